import { NODE, type Node } from '../../shared/kube/kinds.js';
import { editTaints, hasTaint } from '../../shared/kube/taints.js';
import { ALL, type SharedState, type Plan, type Wake } from '../../shared/sdk/contract.js';
import { OUR_TAINTS, OUTDATED, POOL_TAINTS } from './marks.js';
import { poolPlans, rulePlans, type ProgressReason } from './progress.js';
import { poolDecision, rolloutsOf, type PoolObjects, type PoolReason, type Rollouts } from './rollouts.js';
import { ruleDecision, type Newest, type RuleReason, type Rules } from './rules.js';

/** Recheck after a write: it may be based on a stale pool, and our own write triggers no event that would fix it. */
const VERIFY_MS = 2000;
/** Poll while nodes update: some steps change neither the pool nor a rule, so no event would remove the taint. */
const FOLLOW_MS = 30_000;

export interface Observed extends PoolObjects {
  key: string;
  /** Every node for the key `ALL`; otherwise that node, unless it is gone. */
  nodes: Node[];
  rules: Rules;
  newest: Newest;
  /** What the last pass found newest. Absent if no rule asks, or Redis does not answer. */
  state?: SharedState<Newest>;
}

export type Reason = PoolReason | RuleReason | ProgressReason | 'NodeGone' | 'Following' | 'Settled' | 'NewestChanged';

export function decide(observed: Observed, now: number): Plan<Reason>[] {
  return observed.key === ALL ? decideAll(observed, now) : [decideOne(observed, now)];
}

function decideAll(observed: Observed, now: number): Plan<Reason>[] {
  const rollouts = rolloutsOf(observed);
  const verify = [{ key: ALL, at: now + VERIFY_MS }];
  const judged = observed.nodes.map((node) => judge(node, rollouts, observed));
  const moving = judged.filter(({ isMoving }) => isMoving).length;
  return [
    ...judged.map(({ plan }) => (plan.steps?.length ? { ...plan, wake: verify } : plan)),
    ...poolPlans(
      rollouts,
      judged.map(({ byPool }) => byPool),
    ),
    ...rulePlans(observed.rules, observed.nodes, observed.newest),
    ...rememberNewest(observed),
    moving
      ? { key: ALL, reason: 'Following', message: `Nodes being followed: ${moving}.`, recheckAt: now + FOLLOW_MS }
      : { key: ALL, reason: 'Settled', message: 'No tainted node is on its way to an update.' },
  ];
}

function decideOne(observed: Observed, now: number): Plan<Reason> {
  const [node] = observed.nodes;
  if (!node) return { key: observed.key, reason: 'NodeGone', message: 'The node does not exist.' };

  const { plan, isMoving } = judge(node, rolloutsOf(observed), observed);
  const wake: Wake[] = [];
  if (plan.steps?.length) wake.push({ key: observed.key, at: now + VERIFY_MS });
  if (isMoving) wake.push({ key: ALL, at: now + FOLLOW_MS });
  // One node's run cannot tell the newest version or retaint the others, so it schedules a pass over all nodes.
  const restsOnState = Object.keys(observed.newest).length > 0 && Boolean(plan.steps?.length);
  if (restsOnState || differsFromState(observed)) wake.push({ key: ALL, at: now + VERIFY_MS });
  return { ...plan, wake };
}

/** Pools and rules own different taints, so their decisions never clash and go out in one write. */
function judge(node: Node, rollouts: Rollouts, { rules, newest }: Observed) {
  const byPool = poolDecision(node, rollouts);
  const byRule = ruleDecision(node, rules, newest);
  const add = [...byPool.add, ...byRule.add];
  const remove = [...byPool.remove, ...byRule.remove];
  const had = OUR_TAINTS.filter((taint) => hasTaint(node, taint));
  const keeps = [...add, ...had.filter((taint) => !remove.includes(taint))];

  const keptByPool = keeps.some((taint) => POOL_TAINTS.includes(taint));
  const ruleExplains = keeps.includes(OUTDATED) || (byPool.reason === 'NoPool' && byRule.reason !== 'NoRule');
  const warn = byPool.reason === 'RivalPools' || byPool.reason === 'Degraded';
  const { reason, message } = ruleExplains && !keptByPool && !warn ? byRule : byPool;
  const plan: Plan<Reason> = {
    key: node.metadata.name,
    reason,
    message,
    warn,
    subject: { kind: NODE, target: node },
    // A node that is only about to be tainted is not held yet.
    hold: had.length ? { ends: !keeps.length } : undefined,
    steps: editTaints(node, { add, remove }),
  };
  const poolRuns = byPool.pool !== undefined && !byPool.pool.spec?.paused;
  return { plan, byPool, isMoving: (keptByPool && poolRuns) || byRule.reason === 'Outdated' };
}

const differsFromState = ({ newest, state }: Observed): boolean =>
  Object.entries(newest).some(([rule, version]) => state?.value?.[rule] !== version);

function rememberNewest(observed: Observed): Plan<Reason>[] {
  if (!observed.state || !differsFromState(observed)) return [];
  const message = 'Notes the newest kubelet version of each rule.';
  return [
    {
      key: ALL,
      reason: 'NewestChanged',
      message,
      steps: [{ do: 'compareAndSet', was: observed.state, value: observed.newest }],
    },
  ];
}
