// The MachineConfigs of a pool, and the objects that the machine-config operator turns into more of them.
import { isRecord } from '../../../../shared/data/json.js';
import { sameJson } from '../../../../shared/data/merge-patch.js';
import { decodeContents } from '../../../../shared/kube/ignition.js';
import { controllerOf, sameKind, type Kind, type KubeObject } from '../../../../shared/kube/objects.js';
import { MACHINE_CONFIG, MACHINE_CONFIG_API, poolSelects, type Pool } from '../../../../shared/kube/pools.js';
import type { LabelSelector } from '../../../../shared/kube/selectors.js';
import type { Subject } from '../../../../shared/sdk/contract.js';
import type { Difference } from './comparison.js';
import { GENERATED } from '../../tuneds/kinds.js';
import { KUBELET_CONFIG } from '../../tuneds/profile-objects.js';
import type { Outcome } from './outcome.js';

export const RUNTIME_CONFIG: Kind = {
  apiVersion: MACHINE_CONFIG_API,
  kind: 'ContainerRuntimeConfig',
  plural: 'containerruntimeconfigs',
  namespaced: false,
};

export interface Config {
  /** Such as `KubeletConfig performance-radio`. */
  title: string;
  appliesTo(pool: Pool): boolean;
  content: unknown;
}

type Stored = KubeObject & { spec?: unknown };

/** All of a cluster's configs. Only a MachineConfig that is edited is read whole: rendered ones take a megabyte each. */
export async function configsOf({ world, profiles }: Outcome, edits: Subject[]): Promise<Config[]> {
  const [listed, edited, kubeletConfigs, runtimeConfigs] = await Promise.all([
    world.list({ ...MACHINE_CONFIG, metadataOnly: true }),
    Promise.all(
      edits
        .filter(({ kind }) => sameKind(kind, MACHINE_CONFIG))
        .map(({ target }) => world.get(MACHINE_CONFIG, target.metadata.name)),
    ),
    world.list(KUBELET_CONFIG),
    world.list(RUNTIME_CONFIG),
  ]);
  const rendered = [...profiles.values()].flatMap((profile) => profile.rendered ?? []);
  const configs = [
    ...listed.filter(isSource).map(({ metadata }) => machineConfig({ metadata })),
    ...edited.flatMap((config) => (config && isSource(config) ? machineConfig(config) : [])),
    ...rendered.map((objects) => machineConfig(objects.machineConfig)),
    ...[...kubeletConfigs, ...rendered.map(({ kubeletConfig }) => kubeletConfig)].map(selecting(KUBELET_CONFIG)),
    ...runtimeConfigs.map(selecting(RUNTIME_CONFIG)),
  ];
  // The later of two with one name stands.
  return [...new Map(configs.map((config) => [config.title, config])).values()];
}

/** Kernel arguments are compared apart, and a MachineConfig that follows from another object by that object. */
function isSource(config: KubeObject): boolean {
  const owner = controllerOf(config)?.kind ?? '';
  const isDerived = [KUBELET_CONFIG.kind, RUNTIME_CONFIG.kind, 'MachineConfigPool'].includes(owner);
  return !isDerived && config.metadata.annotations?.[GENERATED] === undefined;
}

const machineConfig = ({ metadata, spec }: Stored): Config => ({
  title: `MachineConfig ${metadata.name}`,
  appliesTo: (pool) => poolSelects(pool.spec?.machineConfigSelector, metadata.labels),
  content: withoutZeroes(spec),
});

const selecting =
  ({ kind }: Kind) =>
  ({ metadata, spec }: Stored): Config => {
    const { machineConfigPoolSelector, ...content } = isRecord(spec) ? spec : {};
    return {
      title: `${kind} ${metadata.name}`,
      appliesTo: (pool) => poolSelects(machineConfigPoolSelector as LabelSelector | undefined, pool.metadata.labels),
      content,
    };
  };

/** A client written in Go stores `fips: false` or `extensions: null` where the file in git has nothing. */
function withoutZeroes(spec: unknown): Record<string, unknown> {
  const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  return Object.fromEntries(Object.entries(isRecord(spec) ? spec : {}).filter(([, value]) => isSet(value)));
}

export function compareConfigs(before: Config[], after: Config[]): Difference[] {
  const contents = (configs: Config[]) => new Map(configs.map(({ title, content }) => [title, content]));
  const old = contents(before);
  const next = contents(after);
  return [...new Set([...old.keys(), ...next.keys()])].sort().flatMap((object) => {
    const raw = { object, before: old.get(object), after: next.get(object) };
    if (sameJson(raw.before, raw.after)) return [];
    const decoded = { object, before: readable(raw.before), after: readable(raw.after) };
    // A file that is only encoded in another way is still a new config.
    return sameJson(decoded.before, decoded.after) ? raw : decoded;
  });
}

/** Files and units by name, with their text decoded, so that a diff shows the line that changes and says where. */
function readable(value: unknown): unknown {
  if (typeof value === 'string') return decoded(value);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, readable(item)]));
  if (!Array.isArray(value)) return value;
  const named = value.filter(isRecord).flatMap(({ path, name, ...rest }) => {
    const key = path ?? name;
    return typeof key === 'string' ? [[key, readable(rest)] as const] : [];
  });
  return named.length > 0 && new Map(named).size === value.length ? Object.fromEntries(named) : value.map(readable);
}

/** What is no data URL, or not UTF-8, stays as it is. */
function decoded(source: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(decodeContents({ source }));
  } catch {
    return source;
  }
}
