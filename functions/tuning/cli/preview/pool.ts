// What a change does to one MachineConfigPool.
import { groupBy } from '../../../../shared/data/group-by.js';
import { sameJson } from '../../../../shared/data/merge-patch.js';
import { MACHINE_CONFIG, type Pool } from '../../../../shared/kube/pools.js';
import { atATime, doubt, verdictOf, worst, type Cause, type PoolOutcome } from './comparison.js';
import { compareArguments, isStandIn, selectedBy, type Source } from './kernel-arguments.js';
import { STOCK_UID } from './kinds.js';
import { causesOf, type Pending } from './operator/causes.js';
import type { Cluster } from './operator/effects.js';
import { configOf, type Configs } from './operator/index.js';
import type { Config } from './operator/merge.js';
import { membersOf, type Outcome } from './outcome.js';
import { compareRunTime } from './run-time.js';

/** One side of the change. */
export interface State {
  outcome: Outcome;
  configs: Configs;
  /** Of TuneD's kernel arguments. */
  sources: Map<string, Source>;
}

export interface States {
  before: State;
  after: State;
  cluster: Omit<Cluster, 'runsRhel10'>;
}

/** `others` are the causes that lie outside its configs. */
export async function comparePool(states: States, pool: Pool, others: Cause[]): Promise<PoolOutcome> {
  const { before, after } = states;
  const { name } = pool.metadata;
  const old = before.outcome.tuning.poolNamed(name);
  const own = old ? await ownCauses(states, old, pool) : [];
  const joins = arrivalsIn(states, pool).flatMap(({ origin, nodes, isCertain }) => {
    const causes = changesFrom(states, origin, pool).map((cause) =>
      isCertain ? cause : { ...cause, maybe: cause.action === 'reboot' },
    );
    const effect = worst(causes);
    const object = `Nodes that ${isCertain ? '' : 'may '}join from pool ${origin}`;
    const arrival = effect && {
      ...effect,
      object,
      before: undefined,
      after: nodes,
      reason: 'the two pools have different configs',
    };
    return arrival ? [arrival, ...causes] : [];
  });

  const members = membersOf(after.outcome, name).length;
  const isEmpty = old?.status?.machineCount === 0;
  const applying = [...own, ...(old ? others : [])].filter(({ action }) => !isEmpty || action === 'degraded');
  const joining = [...joins, ...(members > 0 && (isEmpty || !old) ? others : [])];
  const isCounted = after.outcome.hasNodes && pool.metadata.uid !== STOCK_UID;
  const nodes = members || (isCounted ? 0 : (old?.status?.machineCount ?? null));
  return {
    name,
    nodes,
    atATime: atATime(pool.spec?.maxUnavailable, nodes),
    paused: pool.spec?.paused === true,
    ...verdictOf([...applying, ...joining.filter((cause) => !applying.some((each) => sameJson(each, cause)))]),
    atRunTime: compareRunTime(before.outcome, after.outcome, name),
  };
}

async function ownCauses(states: States, old: Pool, pool: Pool): Promise<Cause[]> {
  const { name } = pool.metadata;
  if (!old.spec?.paused || pool.spec?.paused) return changesFrom(states, name, pool);

  const [running, waiting] = await Promise.all(
    [old.status?.configuration, old.spec.configuration].map(async (configuration) => {
      const stored = configuration?.name && (await states.before.outcome.world.get(MACHINE_CONFIG, configuration.name));
      return stored ? configOf(stored, states.cluster.rules) : undefined;
    }),
  );
  if (running) return changesFrom(states, name, pool, { running, waiting });

  const { machineCount, updatedMachineCount = 0 } = old.status ?? {};
  const resumed = { object: `MachineConfigPool ${name}`, before: { paused: true }, after: { paused: false } };
  const causes = changesFrom(states, name, pool);
  if (machineCount === undefined)
    return [{ ...resumed, ...doubt('it has no status to tell what has waited') }, ...causes];
  const reason = `${machineCount - updatedMachineCount} of its nodes wait for a config`;
  return updatedMachineCount < machineCount ? [{ ...resumed, action: 'reboot', reason }, ...causes] : causes;
}

/** The nodes that come from other pools. Where nothing tells, a pool takes its nodes from the workers, and gives them back. */
function arrivalsIn({ before, after }: States, { metadata: { name }, spec }: Pool) {
  const origins = groupBy(membersOf(after.outcome, name), ({ metadata }) => before.outcome.poolOf.get(metadata.name));
  const known = [...origins].map(([origin, nodes]) => ({
    origin: origin ?? 'worker',
    nodes: nodes.map(({ metadata }) => metadata.name),
    isCertain: origin !== undefined,
  }));
  const selectorIn = ({ outcome }: State, pool: string) => outcome.tuning.poolNamed(pool)?.spec?.nodeSelector;
  const leaving = () =>
    before.outcome.tuning.pools.filter((pool) => !sameJson(selectorIn(before, pool), selectorIn(after, pool)));
  const guesses =
    name === 'worker' ? leaving() : sameJson(selectorIn(before, name), spec?.nodeSelector) ? [] : ['worker'];
  const guessed = before.outcome.hasNodes ? [] : guesses.map((origin) => ({ origin, nodes: [], isCertain: false }));
  return [...known, ...guessed].filter(({ origin }) => origin !== name);
}

/** For a node that goes from what pool `origin` had to what `pool` gets. */
function changesFrom({ before, after, cluster }: States, origin: string, pool: Pool, pending?: Pending): Cause[] {
  const nodesOf = (name: string) => membersOf(after.outcome, name);
  const old = before.configs.byPool.get(origin) ?? [];
  const next = after.configs.byPool.get(pool.metadata.name) ?? [];
  // TuneD's arguments are compared apart, so a stand-in counts only where both sides have it.
  const without = (configs: Config[], others: Config[]) =>
    configs.filter((config) => others.includes(config) || !isStandIn(config));
  const runsRhel10 = nodesOf(pool.metadata.name).some(({ status }) =>
    /CoreOS 10\./.test(status?.nodeInfo?.osImage ?? ''),
  );
  const selected = selectedBy(before.outcome.tuning.poolNamed(origin), before.sources);
  const causes = [
    ...causesOf(without(old, next), without(next, old), { ...cluster, runsRhel10 }, pending),
    ...compareArguments(selected, selectedBy(pool, after.sources), nodesOf),
  ];
  const { hasDisruptionPolicies, release } = cluster.rules;
  const tooOld = doubt(`preview knows the rules from OpenShift 4.17 on, and this is ${release}`);
  return causes.map((cause) =>
    hasDisruptionPolicies || cause.action === 'degraded' ? cause : { ...cause, ...tooOld },
  );
}
