// A cluster that has its own machine-config operator.
import { isRecord } from '../../../../shared/data/json.js';
import { NODE, POD, type Node } from '../../../../shared/kube/kinds.js';
import { isLabelKey, isLabelValue } from '../../../../shared/kube/names.js';
import { byName, controllerOf, type Labels } from '../../../../shared/kube/objects.js';
import { isEmptySelector, selectorFault, selectorText, type LabelSelector } from '../../../../shared/kube/selectors.js';
import {
  CURRENT_CONFIG,
  MACHINE_CONFIG,
  membership,
  POOL,
  poolFinder,
  poolSelects,
  type MachineConfig,
  type Pool,
} from '../../../../shared/kube/pools.js';
import { ALL } from '../../../../shared/sdk/contract.js';
import { objectSlot } from '../../create-or-patch.js';
import { readMatcher, type Matcher } from '../matching.js';
import {
  counts,
  holdersAmong,
  NTO_PREFIX,
  READ,
  type Generated,
  type Platform,
  type PlatformDefinition,
  type Selection,
  type StoredProfile,
  type TuningState,
} from '../platform.js';
import { DEFERRED, GENERATED, PERFORMANCE_PROFILE, PROFILE, TUNED, type Tuned } from '../../tuneds/kinds.js';
import { NODE_TUNING_OPERATOR } from '../rival.js';
import { scopeOf, type Scope } from '../../tuneds/scope.js';
import { readOutputs } from './outputs.js';

const MACHINE_CONFIG_METADATA = { ...MACHINE_CONFIG, metadataOnly: true };

export const openshift = (namespace: string): PlatformDefinition => ({
  namespace,
  declare: ({ onProfile, onNode, objects }) => ({
    routedRevisionOnly: true,
    rival: { ...NODE_TUNING_OPERATOR, namespace },
    watches: [
      { kind: TUNED, keys: () => [ALL], source: { namespace } },
      { kind: PROFILE, keys: onProfile, source: { namespace } },
      { kind: NODE, keys: onNode, source: { component: 'watch-all-nodes' } },
      { kind: POOL, keys: () => [ALL], source: {} },
      ...objects.watches,
    ],
    access: [
      { kind: TUNED, verbs: READ, namespace },
      { kind: PROFILE, verbs: READ, namespace },
      { kind: NODE, verbs: READ },
      { kind: POOL, verbs: ['list'] },
      { kind: POD, verbs: ['list'] },
      ...objects.access,
    ],
  }),
  create: (release) => create(release, namespace),
});

const create = (release: string, namespace: string): Platform => ({
  namespace,
  release,

  async tuningState(world, without) {
    const [tuneds, pools] = await Promise.all([
      world.list(TUNED, { namespace, fresh: true }),
      world.list(POOL, { fresh: true }),
    ]);
    const counted = tuneds.filter((tuned) => counts(tuned, without));
    return tuningStateOf(tuneds, scopeOf(release, counted), pools.toSorted(byName), await readMatcher(world, counted));
  },

  kindsForKernelArguments: [TUNED, MACHINE_CONFIG],

  kernelArguments: async (world, pool) =>
    objectSlot(MACHINE_CONFIG, await world.get(MACHINE_CONFIG, NTO_PREFIX + pool)),

  async generated(world) {
    // Most are the pools' rendered configs, of about a megabyte each.
    const configs = await world.list(MACHINE_CONFIG_METADATA);
    const ours = await Promise.all(
      configs.filter(isGenerated).map(({ metadata }) => world.get(MACHINE_CONFIG, metadata.name)),
    );
    return ours.flatMap((config) => (config && isGenerated(config) ? asGenerated(config, configs) : []));
  },

  async bootConfigs(world, pool, nodes) {
    const selected = (await world.list(MACHINE_CONFIG_METADATA))
      .filter(({ metadata }) => poolSelects(pool.spec?.machineConfigSelector, metadata.labels))
      .map(({ metadata }) => metadata.name);
    const running = nodes.flatMap(({ metadata }) => metadata.annotations?.[CURRENT_CONFIG] ?? []);
    return Promise.all([...new Set([...selected, ...running])].map((name) => world.get(MACHINE_CONFIG, name)));
  },

  async performanceProfiles(world) {
    const profiles = await world.list(PERFORMANCE_PROFILE, { fresh: true });
    return profiles.map((profile) => ({
      subject: { kind: PERFORMANCE_PROFILE, target: profile },
      profile,
      status: profile.status,
    }));
  },

  // Finding a profile proves that its kind is served.
  kindsForProfiles: (_key, found) => (found.length === 0 ? [PERFORMANCE_PROFILE] : []),
  profileNodeQuery,
  outputs: (world, stored) => readOutputs(world, namespace, stored),
});

/** The selector is not validated yet. Illegal terms are left out, or the API server would refuse the list. */
function profileNodeQuery({ profile }: StoredProfile): string | undefined {
  const selector = isRecord(profile?.spec) && isRecord(profile.spec.nodeSelector) ? profile.spec.nodeSelector : {};
  const terms = Object.entries(selector).flatMap(([key, value]) =>
    isLabelKey(key) && typeof value === 'string' && isLabelValue(value) ? `${key}=${value}` : [],
  );
  return terms.join() || undefined;
}

function tuningStateOf(tuneds: Tuned[], scope: Scope, pools: Pool[], matches: Matcher): TuningState {
  const poolsByName = new Map(pools.map((pool) => [pool.metadata.name, pool]));
  const byNode = poolFinder(pools, 'nodeSelector');
  const byConfig = poolFinder(pools, 'machineConfigSelector');
  const selecting = (labels: Labels | undefined) => (labels ? byConfig(labels).map(nameOf) : []);
  const reached = new Map(scope.rules.map((rule) => [rule, selecting(rule.machineConfigLabels)]));
  const tuned = new Set([...reached.values()].flat());
  const poolsOf = ({ metadata: { labels } }: Node) => membership(labels, byNode(labels)).pools.map(nameOf);

  function select(node: Node): Selection | undefined {
    const own = poolsOf(node);
    for (const rule of scope.rules) {
      const byLabel = rule.match !== undefined || rule.machineConfigLabels === undefined;
      if (byLabel && matches(rule, node)) return { rule, by: 'label' };
      if (reached.get(rule)?.some((pool) => own.includes(pool))) return { rule, by: 'pool' };
    }
    return undefined;
  }

  /** A rule that several pools select can have written only an object that bears its labels. */
  function isNamed(pool: string, labels: Labels = {}): boolean {
    const bears = (wanted: Labels = {}) => Object.entries(wanted).every(([key, value]) => labels[key] === value);
    return [...reached].some(
      ([rule, names]) => names.includes(pool) && (names.length === 1 || bears(rule.machineConfigLabels)),
    );
  }

  return {
    tuneds,
    pools: [...poolsByName.keys()],
    lacksPools: pools.length === 0,
    mirror: { declared: [], unreadable: [], surplus: [], lagging: new Set() },
    scope: () => scope,
    poolNamed: (pool) => poolsByName.get(pool),
    poolOf: (node) => poolsOf(node)[0],
    poolOfTuned: () => undefined,
    deferral: ({ metadata }) => metadata.annotations?.[DEFERRED],
    select,
    nodeQuery: (pool) => queryFor(poolsByName.get(pool)?.spec?.nodeSelector),
    isTuned: (pool) => tuned.has(pool),
    isNamed,
    holders: holdersAmong(scope.tuneds),
    reach: (rule) => ({ labels: rule.machineConfigLabels, pools: reached.get(rule) ?? [] }),
    poolsFor({ profile }) {
      const labels = (profile?.spec as { nodeSelector?: Labels } | undefined)?.nodeSelector;
      return labels ? byNode(labels) : [];
    },
    labelMismatch,
    shareScope: () => true,
  };
}

function labelMismatch({ metadata, spec }: Pool, labels: Labels): string | undefined {
  if (Object.keys(metadata.labels ?? {}).length === 0) return 'has no labels, so no KubeletConfig can select it';
  if (poolSelects(spec?.machineConfigSelector, labels)) return undefined;
  const text = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return `has no machineConfigSelector that selects ${text.join()}`;
}

const nameOf = (pool: Pool): string => pool.metadata.name;

const queryFor = (selector: LabelSelector | undefined): string | undefined =>
  isEmptySelector(selector) || selectorFault(selector) ? undefined : selectorText(selector);

const isGenerated = ({ metadata }: MachineConfig): boolean => metadata.annotations?.[GENERATED] !== undefined;

function asGenerated(config: MachineConfig, all: MachineConfig[]): Generated {
  const { name, labels = {} } = config.metadata;
  const companions = all.flatMap((other) => {
    const owner = controllerOf(other);
    const sharesLabel = Object.entries(labels).some(([key, value]) => other.metadata.labels?.[key] === value);
    return owner?.kind === PERFORMANCE_PROFILE.kind && sharesLabel ? owner.name : [];
  });
  const pool = name.startsWith(NTO_PREFIX) ? name.slice(NTO_PREFIX.length) : undefined;
  return { subject: { kind: MACHINE_CONFIG, target: config }, pool, companions };
}
