// A HyperShift hosted cluster: a label names each node's pool, and ConfigMaps hold the objects that reboot it.
import { isRecord } from '../../../../shared/data/json.js';
import { NODE, type ConfigMap, type Node } from '../../../../shared/kube/kinds.js';
import { isLabelValue } from '../../../../shared/kube/names.js';
import { ALL, type World } from '../../../../shared/sdk/contract.js';
import {
  configMapSlot,
  MANAGEMENT_CONFIG_MAP,
  LABEL,
  NO_NODE_POOL,
  nodePoolOf,
  readYaml,
  statusName,
} from '../config-maps.js';
import { readMatcher, type Matcher } from '../matching.js';
import {
  counts,
  holdersAmong,
  type Platform,
  type PlatformDefinition,
  type TuningState,
  type Mirror,
  type Selection,
  type StoredProfile,
} from '../platform.js';
import {
  DEFAULT_PROFILE,
  DEFAULT_TUNED,
  GENERATED,
  PERFORMANCE_PROFILE,
  PROFILE,
  TUNED,
  type Tuned,
} from '../../tuneds/kinds.js';
import { NODE_TUNING_OPERATOR } from '../rival.js';
import { scopeOf, type Rule, type Scope } from '../../tuneds/scope.js';
import { mirrorOf, poolOfCopy } from './mirror.js';
import { readOutputs } from './outputs.js';

const POLL_MS = 30_000;
const NTO_CONFIG_MAP_PREFIX = 'nto-mc-';

/** `managementNamespace` is that of the hosted control plane, in the management cluster. */
export const hypershift = (namespace: string, managementNamespace: string): PlatformDefinition => ({
  namespace,
  declare: ({ onProfile, onNode, configMaps }) => ({
    routedRevisionOnly: true,
    rival: { ...NODE_TUNING_OPERATOR, namespace: managementNamespace, cluster: 'management' },
    watches: [
      // A hosted cluster cannot send events: its kinds get no source, and are polled.
      { kind: TUNED, keys: () => [ALL] },
      { kind: PROFILE, keys: onProfile },
      { kind: NODE, keys: onNode },
      {
        kind: MANAGEMENT_CONFIG_MAP,
        keys: () => [ALL],
        source: { namespace: managementNamespace, selector: LABEL.nodePool },
      },
    ],
    // In the hosted cluster, the rights are those of the kubeconfig that HyperShift provides.
    access: [{ kind: MANAGEMENT_CONFIG_MAP, verbs: configMaps, namespace: managementNamespace }],
  }),
  create: (release) => create(release, namespace, managementNamespace),
});

function create(release: string, namespace: string, managementNamespace: string): Platform {
  const labelled = (world: World, label: string) =>
    world.list(MANAGEMENT_CONFIG_MAP, { namespace: managementNamespace, labels: `${label}=true`, fresh: true });

  return {
    namespace,
    release,
    pollMs: POLL_MS,

    async tuningState(world, without) {
      const tuneds = await world.list(TUNED, { namespace, fresh: true });
      const counted = tuneds.filter((tuned) => counts(tuned, without));
      const [configMaps, matches] = await Promise.all([labelled(world, LABEL.tuned), readMatcher(world, counted)]);
      const mirror = mirrorOf(configMaps, counted, namespace, without);
      return { tuneds, holders: holdersAmong(configMaps), ...tuningStateOf(release, counted, mirror, matches) };
    },

    kindsForKernelArguments: [TUNED],

    async kernelArguments(world, pool) {
      const name = NTO_CONFIG_MAP_PREFIX + pool;
      return configMapSlot(await world.get(MANAGEMENT_CONFIG_MAP, name, { namespace: managementNamespace }), 'config', {
        name,
        namespace: managementNamespace,
        labels: { [LABEL.machineConfig]: 'true', [LABEL.nodePool]: pool },
        annotations: { [LABEL.nodePool]: pool },
      });
    },

    async generated(world) {
      const configMaps = await labelled(world, LABEL.machineConfig);
      const ours = configMaps.filter(({ metadata }) => metadata.annotations?.[GENERATED] !== undefined);
      return ours.map((target) => {
        const pool = nodePoolOf(target);
        const owners = configMaps.flatMap(
          (other) => (nodePoolOf(other) === pool && other.metadata.ownerReferences) || [],
        );
        return { subject: { kind: MANAGEMENT_CONFIG_MAP, target }, pool, companions: owners.map(({ name }) => name) };
      });
    },

    // The MachineConfigs that a NodePool refers to are in its own namespace, which Sluice may not read.
    bootConfigs: () => Promise.resolve(undefined),

    async performanceProfiles(world) {
      const [inputs, statuses] = await Promise.all([
        labelled(world, LABEL.performanceProfile),
        labelled(world, LABEL.status),
      ]);
      const texts = new Map(statuses.map(({ metadata, data }) => [metadata.name, data?.status]));
      return inputs.map((target) => ({
        subject: { kind: MANAGEMENT_CONFIG_MAP, target },
        status: readStatus(texts.get(statusName(target.metadata.name))),
        ...readProfile(target),
      }));
    },

    // ConfigMaps are always served, so finding a profile says nothing of the hosted cluster.
    kindsForProfiles: (key) => (key === ALL ? [TUNED] : []),

    profileNodeQuery(stored) {
      const pool = poolOfProfile(stored);
      return pool && `${LABEL.nodePool}=${pool}`;
    },

    outputs: (world, stored, all) => readOutputs(world, namespace, stored, all),
  };
}

const poolOfProfile = ({ subject }: StoredProfile): string | undefined => nodePoolOf(subject.target);

const isForPool = ({ match, profile }: Rule): boolean => match === undefined && profile !== DEFAULT_PROFILE;

function tuningStateOf(
  release: string,
  tuneds: Tuned[],
  mirror: Mirror,
  matches: Matcher,
): Omit<TuningState, 'tuneds' | 'holders'> {
  const scopes = new Map<string | undefined, Scope>();
  function scope(pool: string | undefined): Scope {
    const isIn = (tuned: Tuned) => tuned.metadata.name === DEFAULT_TUNED || (pool && poolOfCopy(tuned) === pool);
    const found = scopes.get(pool) ?? scopeOf(release, tuneds.filter(isIn));
    scopes.set(pool, found);
    return found;
  }
  const poolOf = ({ metadata }: Node) => metadata.labels?.[LABEL.nodePool] || undefined;

  function select(node: Node): Selection | undefined {
    const rule = scope(poolOf(node)).rules.find((each) => matches(each, node));
    return rule && { rule, by: isForPool(rule) ? 'pool' : 'label' };
  }

  // A pool whose copies lag counts as tuned, or its kernel arguments would be pruned before its rules arrive.
  const isTuned = (pool: string) => mirror.lagging.has(pool) || scope(pool).rules.some(isForPool);

  return {
    pools: [...new Set([...tuneds, ...mirror.declared].flatMap((tuned) => poolOfCopy(tuned) ?? []))],
    mirror,
    scope,
    poolNamed: () => undefined,
    poolOf,
    poolOfTuned: poolOfCopy,
    deferral: () => undefined,
    select,
    nodeQuery: (pool) => (isLabelValue(pool) ? `${LABEL.nodePool}=${pool}` : undefined),
    isTuned,
    isNamed: (pool) => isTuned(pool) || mirror.unreadable.some((each) => each.pool === pool),
    reach: (_rule, pool) => ({ pools: [pool] }),
    poolsFor(stored) {
      const name = poolOfProfile(stored);
      return name ? [{ metadata: { name } }] : [];
    },
    // A NodePool takes the ConfigMaps that name it, whatever the labels of the objects inside.
    labelMismatch: () => undefined,
    // Each NodePool has Tuneds of its own. A profile that is being deleted leaves them to the one that replaces it.
    shareScope: (a, b) => poolOfProfile(a) === poolOfProfile(b) && !b.subject.target.metadata.deletionTimestamp,
  };
}

function readProfile(input: ConfigMap): Pick<StoredProfile, 'profile' | 'fault'> {
  if (!nodePoolOf(input)) return { fault: `metadata.annotations: ${NO_NODE_POOL}` };
  const { documents, fault } = readYaml(input.data?.tuning ?? '');
  if (fault) return { fault: `data.tuning: ${fault}` };
  const [document, extra] = documents;
  if (document?.kind !== PERFORMANCE_PROFILE.kind || extra)
    return { fault: 'data.tuning: must hold one PerformanceProfile' };
  const { metadata } = document;
  // The name becomes the value of a label.
  if (!isRecord(metadata) || typeof metadata.name !== 'string' || !metadata.name || !isLabelValue(metadata.name)) {
    return { fault: 'metadata.name: must be a name of at most 63 characters' };
  }
  const { creationTimestamp } = input.metadata;
  return { profile: { ...document, metadata: { ...metadata, name: metadata.name, creationTimestamp } } };
}

/** Anyone may have edited the text: what is not a list of conditions counts as no status. */
function readStatus(text = ''): StoredProfile['status'] {
  const [status] = readYaml(text).documents;
  return Array.isArray(status?.conditions) && status.conditions.every(isRecord) ? status : undefined;
}
