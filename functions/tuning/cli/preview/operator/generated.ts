// The MachineConfigs that the operator generates from other objects. Their files stand in for the real ones: each has
// the real path, and changes when the real one does.
import { dump } from 'js-yaml';
import { recordOf, withoutEmpties } from '../../../../../shared/data/loose-json.js';
import type { KubeObject } from '../../../../../shared/kube/objects.js';
import { generatedNumber, inOrderOfEffect, poolSelects, type Pool } from '../../../../../shared/kube/pools.js';
import { parseBytes } from '../../../../../shared/kube/quantity.js';
import type { LabelSelector } from '../../../../../shared/kube/selectors.js';
import { kubeletFaults } from '../../../performance-profile/render/kubelet-fields.js';
import { readSpec, ROLE, type Config, type Origin } from './merge.js';
import { registriesConf } from './registries.js';
import { CA_BUNDLE_FILE, PULL_SECRET_FILE, REGISTRIES_FILE, type Rules } from './releases.js';

export const BUILT_IN = 'machineconfiguration.openshift.io/mco-built-in';
const KUBELET_FILE = '/etc/kubernetes/kubelet.conf';
const LOG_LEVELS = ['fatal', 'panic', 'error', 'warn', 'info', 'debug', 'trace'];
const HIGHEST_NUMBER = 9;

type Fields = Record<string, unknown>;
export type Stored = KubeObject & { spec?: unknown };

export interface Sources {
  rules: Rules;
  pools: Pool[];
  kubeletConfigs: Stored[];
  runtimeConfigs: Stored[];
  mirrorSets: Origin[];
  image: Origin;
  /** The content of these two is the one field that counts. */
  latency: Origin;
  tls: Origin;
  pullSecret: Origin;
  caBundle: Origin;
}

/** `files` has the content by path; undefined for no file. */
function generate(name: string, pool: string, files: Fields, origins: Origin[], { rules }: Sources): Config {
  const present = Object.entries(files).filter(([, content]) => content !== undefined);
  const entries = present.map(([path, content]) => {
    const text = typeof content === 'string' ? content : dump(content, { sortKeys: true, skipInvalid: true });
    return { path, mode: 0o644, contents: { source: `data:;base64,${Buffer.from(text).toString('base64')}` } };
  });
  const { parts } = readSpec({ config: { storage: { files: entries } } }, rules);
  return { name, labels: { [ROLE]: pool }, parts, origins, faults: [] };
}

/** What every `kubelet.conf` of a pool starts from. */
function kubeletBase(pool: string, { latency, tls }: Sources): Fields {
  const profile = recordOf(tls.content).tlsSecurityProfile;
  const latencyProfile = recordOf(pool === 'worker' && latency.content).workerLatencyProfile;
  return {
    tlsSecurityProfile: recordOf(profile).type === 'Intermediate' ? undefined : profile,
    workerLatencyProfile: latencyProfile === 'Default' ? undefined : latencyProfile,
  };
}

/** From the cluster's own configuration. Each replaces the stored MachineConfig of its name. */
export function clusterConfigs(sources: Sources, stored: Map<string, Config>): Config[] {
  const { pools, mirrorSets, image, latency, tls, pullSecret, caBundle } = sources;
  const registries = recordOf(recordOf(image.content).registrySources);
  const { allowedRegistries, blockedRegistries, containerRuntimeSearchRegistries } = registries;
  const registryFiles = {
    [REGISTRIES_FILE]: registriesConf(
      mirrorSets.map(({ content }) => content),
      registries,
    ),
    '/etc/containers/policy.json': withoutEmpties({ allowedRegistries, blockedRegistries }),
    '/etc/containers/registries.conf.d/01-image-searchRegistries.conf': withoutEmpties(
      containerRuntimeSearchRegistries,
    ),
  };

  return pools.flatMap(({ metadata: { name: pool, labels = {} } }) => {
    const isBuiltIn = BUILT_IN in labels || pool === 'master' || pool === 'worker';
    const base = kubeletBase(pool, sources);
    const one = (name: string, files: Fields, ...origins: Origin[]) => generate(name, pool, files, origins, sources);
    // A custom pool gets a kubelet.conf of its own only when the controller restarts, which only the cluster can tell.
    const kubelets = [97, 98].flatMap((number) => {
      const name = `${number}-${pool}-generated-kubelet`;
      if (!stored.has(name) && !(isBuiltIn && withoutEmpties(base))) return [];
      const config = one(name, { [KUBELET_FILE]: base }, tls, latency);
      return { ...config, parts: new Map([...(stored.get(name)?.parts ?? []), ...config.parts]) };
    });
    // These two names sort just after the operator's templates, which have the same files.
    const staticPod = one(
      `01-${pool}-kubelet-tls`,
      { '/etc/kubernetes/manifests/criometricsproxy.yaml': base.tlsSecurityProfile },
      tls,
    );
    if (!isBuiltIn) return [...kubelets, staticPod];
    return [
      ...kubelets,
      staticPod,
      one(`00-${pool}-secret`, { [PULL_SECRET_FILE]: pullSecret.content }, pullSecret),
      one(`00-${pool}-trust`, { [CA_BUNDLE_FILE]: caBundle.content }, caBundle),
      one(`99-${pool}-generated-registries`, registryFiles, image, ...mirrorSets),
    ];
  });
}

interface Translation {
  files: Fields;
  faults: string[];
}

function forKubelet(spec: Fields, pool: string, sources: Sources): Translation {
  const { kubeletConfig, logLevel, autoSizingReserved, ...rest } = spec;
  const { apiVersion, kind, systemReserved, ...settings } = recordOf(kubeletConfig);
  const { cpu, memory, 'ephemeral-storage': storage, ...reserved } = recordOf(systemReserved);
  const faults = kubeletFaults(recordOf(kubeletConfig), sources.rules.forbidsStaticPodPath);
  if (Number(logLevel) < 0 || Number(logLevel) > 10) faults.push('logLevel must be from 0 to 10');
  if (autoSizingReserved && withoutEmpties(systemReserved)) faults.push('autoSizingReserved excludes systemReserved');
  const files = {
    [KUBELET_FILE]:
      withoutEmpties({ ...kubeletBase(pool, sources), ...rest, ...settings, systemReserved: reserved }) ?? {},
    '/etc/node-sizing-enabled.env': withoutEmpties({ cpu, memory, storage }) ?? autoSizingReserved,
    '/etc/systemd/system/kubelet.service.d/20-logging.conf': logLevel,
  };
  return { files, faults };
}

function forRuntime(spec: Fields): Translation {
  const { overlaySize, logSizeMax, ...settings } = recordOf(spec.containerRuntimeConfig);
  const { pidsLimit, logLevel } = settings;
  const bytes = (size: unknown) => (size ? Number(parseBytes((size as string | number).toString()) ?? NaN) : 0);
  const size = (given: unknown) => (bytes(given) === 0 ? undefined : bytes(given) || given);
  const dropIns = Object.entries({ ...settings, logSizeMax: size(logSizeMax) })
    .filter(([, value]) => value !== undefined && value !== '')
    .map(([name, value]) => [`/etc/crio/crio.conf.d/01-ctrcfg-${name}`, { [name]: value }] as const);
  const faults = [
    Number(pidsLimit) >= 1 && Number(pidsLimit) <= 19 && 'pidsLimit must be 20 or more',
    bytes(logSizeMax) >= 1 && bytes(logSizeMax) <= 8192 && 'logSizeMax must be over 8192 bytes',
    Boolean(logLevel) && !LOG_LEVELS.includes(logLevel as string) && `logLevel must be one of ${LOG_LEVELS.join(', ')}`,
  ];
  const files = { ...Object.fromEntries(dropIns), '/etc/containers/storage.conf': size(overlaySize) };
  return { files, faults: faults.filter((fault) => fault !== false) };
}

export const poolSelectorOf = ({ spec }: { spec?: unknown }) =>
  recordOf(spec).machineConfigPoolSelector as LabelSelector | undefined;

/**
 * From KubeletConfigs and ContainerRuntimeConfigs. `earlier` are those that have been generated: each keeps its name, and
 * stays as it is if its owner is now refused or selects another pool. A refusal is a config without labels.
 */
export function numberedConfigs(sources: Sources, earlier: Config[], isEdit: boolean): Config[] {
  const configs = new Map(earlier.map((config) => [config.name, config]));
  const kinds = [
    ['KubeletConfig', 'kubelet', sources.kubeletConfigs, forKubelet],
    ['ContainerRuntimeConfig', 'containerruntime', sources.runtimeConfigs, forRuntime],
  ] as const;
  for (const [kind, word, objects, translate] of kinds) {
    const ordered = inOrderOfEffect(objects);
    for (const { metadata } of sources.pools) {
      const pool = metadata.name;
      const stem = `99-${pool}-generated-${word}`;
      const names = Array.from({ length: HIGHEST_NUMBER + 1 }, (_, number) => (number ? `${stem}-${number}` : stem));
      const selecting = ordered.filter((object) => poolSelects(poolSelectorOf(object), metadata.labels));
      for (const object of selecting) {
        const owner = `${kind} ${object.metadata.name}`;
        const { machineConfigPoolSelector, ...content } = recordOf(object.spec);
        const origins = [{ title: owner, content }, sources.tls, sources.latency];
        const { files, faults } = translate(content, pool, sources);
        const known =
          names.find((name) => configs.get(name)?.generated?.owner === owner) ?? names[generatedNumber(object) ?? -1];
        const name = known ?? names[names.findLastIndex((each) => configs.has(each)) + 1];
        if (!name || faults.length > 0) {
          const all = name ? faults : [`a pool takes at most ${names.length} of this kind`];
          const refusal = { name: `${owner} for ${pool}`, labels: {}, parts: new Map(), origins, faults: all };
          configs.set(refusal.name, { ...refusal, generated: { owner, pool } });
          continue;
        }
        const isGuess = !isEdit && !known && selecting.some((other) => other !== object && mayBeAsOld(object, other));
        configs.set(name, { ...generate(name, pool, files, origins, sources), generated: { owner, pool, isGuess } });
      }
    }
  }
  return [...configs.values()];
}

const mayBeAsOld = ({ metadata: a }: Stored, { metadata: b }: Stored): boolean =>
  !a.creationTimestamp || !b.creationTimestamp || a.creationTimestamp === b.creationTimestamp;
