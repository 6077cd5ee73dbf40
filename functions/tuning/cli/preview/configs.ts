// Reads what the model of the machine-config operator needs from one side of a change.
import type { Edit } from '../../../../shared/cli/preview/overlay.js';
import { isOneOf, titleOf } from '../../../../shared/cli/preview/revision.js';
import { unlessRefused } from '../../../../shared/cli/session/world.js';
import { recordOf, valueAt } from '../../../../shared/data/loose-json.js';
import { CONFIG_MAP, SECRET } from '../../../../shared/kube/kinds.js';
import { controllerOf, keyOf, splitKey, type Kind } from '../../../../shared/kube/objects.js';
import { MACHINE_CONFIG, POOL } from '../../../../shared/kube/pools.js';
import { INFRASTRUCTURE } from '../../performance-profile/observe.js';
import { GENERATED } from '../../tuneds/kinds.js';
import { KUBELET_CONFIG } from '../../tuneds/profile-objects.js';
import { API_SERVER, IMAGE, MIRROR_SETS, NODE_CONFIG, OPERATOR_SETTINGS, RUNTIME_CONFIG } from './kinds.js';
import type { Cluster } from './operator/effects.js';
import type { Sources, Stored } from './operator/generated.js';
import type { Origin } from './operator/merge.js';
import type { Rules } from './operator/releases.js';
import { membersOf, type Outcome } from './outcome.js';

const PULL_SECRET = [SECRET, 'openshift-config/pull-secret'] as const;
const CA_BUNDLE = [CONFIG_MAP, 'openshift-config/user-ca-bundle'] as const;

const names = ([kind, key]: readonly [Kind, string], edit: Edit) =>
  isOneOf([kind], edit) && keyOf(edit.target.metadata) === key;

/** Whether it is one of the Secrets and ConfigMaps that become a file on the nodes. */
export const isNodeFile = (edit: Edit): boolean => names(PULL_SECRET, edit) || names(CA_BUNDLE, edit);

/** Less the rendered ones, of up to a megabyte each, and TuneD's kernel arguments, which are compared apart. */
export async function machineConfigsOf({ world, profiles, replaced }: Outcome): Promise<Stored[]> {
  const sources = (await world.list({ ...MACHINE_CONFIG, metadataOnly: true })).filter(
    (config) =>
      controllerOf(config)?.kind !== POOL.kind &&
      config.metadata.annotations?.[GENERATED] === undefined &&
      !replaced.has(titleOf({ kind: MACHINE_CONFIG, target: config })),
  );
  const stored = await Promise.all(sources.map(({ metadata }) => world.get(MACHINE_CONFIG, metadata.name)));
  return [...stored, ...[...profiles.values()].map(({ rendered }) => rendered?.machineConfig)].filter(
    (config) => config !== undefined,
  );
}

export async function operatorSources(outcome: Outcome, rules: Rules, edits: Edit[]): Promise<Sources> {
  const { world, profiles, replaced, pools } = outcome;
  const field = async (kind: Kind<Stored>, name: string): Promise<Origin> => {
    const value = valueAt(await world.get(kind, 'cluster'), `spec.${name}`);
    return { title: `${kind.kind} cluster`, content: value && { [name]: value } };
  };
  // Few may read these, and they count only if they change.
  const ifEdited = async (object: readonly [Kind, string]): Promise<Origin> => {
    const [kind, key] = object;
    const { name, namespace } = splitKey(key);
    const found = edits.some((edit) => names(object, edit)) && (await world.get(kind, name, { namespace }));
    return { title: `${kind.kind} ${key}`, content: recordOf(found).data };
  };
  const mirrorSets = MIRROR_SETS.map(async (kind) =>
    (await world.list(kind)).map((target) => ({ title: titleOf({ kind, target }), content: target.spec })),
  );
  const kubeletConfigs = new Map<string, Stored>(
    (await world.list(KUBELET_CONFIG)).map((target) => [titleOf({ kind: KUBELET_CONFIG, target }), target]),
  );
  // The stored metadata tells a KubeletConfig's place among the pool's others.
  const rendered = [...profiles.values()]
    .flatMap((profile) => profile.rendered?.kubeletConfig ?? [])
    .map((target) => ({
      ...(kubeletConfigs.get(titleOf({ kind: KUBELET_CONFIG, target })) ?? target),
      spec: target.spec,
    }));
  return {
    rules,
    pools,
    kubeletConfigs: [
      ...[...kubeletConfigs].flatMap(([title, config]) => (replaced.has(title) ? [] : config)),
      ...rendered,
    ],
    runtimeConfigs: await world.list(RUNTIME_CONFIG),
    mirrorSets: (await Promise.all(mirrorSets)).flat(),
    image: await field(IMAGE, 'registrySources'),
    latency: await field(NODE_CONFIG, 'workerLatencyProfile'),
    tls: await field(API_SERVER, 'tlsSecurityProfile'),
    pullSecret: await ifEdited(PULL_SECRET),
    caBundle: await ifEdited(CA_BUNDLE),
  };
}

export async function clusterOf(outcome: Outcome, rules: Rules): Promise<Omit<Cluster, 'runsRhel10'>> {
  const { world, nodes } = outcome;
  const topology = valueAt(await world.get(INFRASTRUCTURE, 'cluster'), 'status.controlPlaneTopology');
  const where = { namespace: 'openshift-machine-config-operator', optional: true };
  const override =
    rules.hasDrainOverride &&
    (await world.get(CONFIG_MAP, 'image-registry-override-drain', where).catch(unlessRefused));
  return {
    rules,
    settings: recordOf((await world.get(OPERATOR_SETTINGS, 'cluster'))?.spec),
    isSingleNode: topology
      ? topology === 'SingleReplica'
      : nodes.size === 1 && membersOf(outcome, 'master').length === 1,
    overridesRegistryDrain: Boolean(override),
  };
}
