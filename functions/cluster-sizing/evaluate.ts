// Decides all that concerns one cluster alone. Whether a move gets a slot is left to grant-slots.ts.
import { findCondition, timeOf, timestamp } from '../../shared/kube/conditions.js';
import { keyOf } from '../../shared/kube/objects.js';
import { WINDOW } from './keys.js';
import { CONDITION, HOSTED_CLUSTER, type HostedCluster } from './kinds.js';
import { pauseEnd } from './pause.js';
import { classNamed, type Direction, type Policy, type SizeClass } from './policy.js';
import type { Reason, SizingPlan } from './reasons.js';
import {
  currentSize,
  labelWrites,
  recordedWait,
  statusWrites,
  wasRefused,
  wholeSecond,
  type Dated,
  type Waiting,
} from './record.js';
import { findTarget, type Member, type NoTarget, type Target } from './target.js';

/** A change of size that is called for. */
export interface Move {
  cluster: HostedCluster;
  from?: Dated;
  /** Dated when the need was first seen. */
  to: Dated;
  basis: string;
  /** The count has fallen below `to`, so another wait follows. */
  partial: boolean;
  /** When its delay ended. Unset once the window has refused it: when a slot came free is not recorded. */
  dueAt?: number;
}

/** A plan; or a move whose delay is over, which the window may still refuse. */
export function evaluate(member: Member, policy: Policy, now: number): SizingPlan | Move {
  const { cluster } = member;
  const untouched = leaveAlone(cluster, now);
  if (untouched) return untouched;

  const from = currentSize(cluster, policy);
  const target = findTarget(member, policy, from !== undefined);
  if ('cause' in target) return hold(cluster, from, target, now);
  if (target.size.name === from?.size) {
    return { ...about(cluster, 'Steady', `stays ${from.size} (${target.basis})`), ...settle(cluster, from, now) };
  }

  const directionOf = (size: SizeClass): Direction =>
    size.from > (classNamed(policy, from?.size)?.from ?? 0) ? 'increase' : 'decrease';
  const to = continueWait(cluster, target, policy, from && directionOf) ?? {
    size: target.size.name,
    since: wholeSecond(now),
  };
  const move = { cluster, from, to, basis: target.basis, partial: to.size !== target.size.name };
  const direction = directionOf(target.size);
  const due = to.since + policy.delayMs[direction];
  if (!from || target.overridden) return move;
  if (now >= due) return { ...move, dueAt: wasRefused(cluster) ? undefined : due };

  const message = `waits out the ${direction} delay until ${timestamp(due)} to ${describeMove(move)}`;
  return {
    ...about(cluster, 'TransitionDelayNotElapsed', message),
    hold: { since: to.since },
    steps: waitWrites(move, 'TransitionDelayNotElapsed', now),
    recheckAt: due,
  };
}

/** Status first: the label follows from it, so a move that is cut short between the two is completed later. */
export function carryOut(move: Move, now: number): SizingPlan {
  const { cluster, from, to, basis } = move;
  const message = from ? `moves from ${from.size} to ${to.size} (${basis})` : `starts as ${to.size} (${basis})`;
  const size = { size: to.size, since: wholeSecond(now) };
  return {
    ...about(cluster, from ? 'Resized' : 'Sized', message),
    hold: recordedWait(cluster) && { since: to.since, ends: true },
    dueAt: move.dueAt,
    steps: [...statusWrites(cluster, { size }, now), ...labelWrites(cluster, to.size)],
    wake: move.partial ? [{ key: keyOf(cluster.metadata) }] : undefined,
  };
}

export const waitWrites = ({ cluster, from, to }: Move, obstacle: Waiting['obstacle'], now: number) => [
  ...labelWrites(cluster, from?.size),
  ...statusWrites(cluster, { size: from, wait: { ...to, obstacle } }, now),
];

export const describeMove = ({ from, to, basis }: Move): string =>
  `${from ? `move from ${from.size} to` : 'start as'} ${to.size} (${basis})`;

export function about(cluster: HostedCluster, reason: Reason, predicate: string): SizingPlan {
  const key = keyOf(cluster.metadata);
  return { key, reason, message: `${key} ${predicate}.`, subject: { kind: HOSTED_CLUSTER, target: cluster } };
}

function leaveAlone(cluster: HostedCluster, now: number): SizingPlan | undefined {
  if (cluster.metadata.deletionTimestamp) return about(cluster, 'Terminating', 'is being deleted');
  const end = pauseEnd(cluster.spec?.pausedUntil);
  if (end !== undefined && end <= now) return undefined;

  const wait = recordedWait(cluster);
  const paused = (how: string) => ({ ...about(cluster, 'Paused', how), hold: wait && { since: wait.since } });
  if (end === Infinity) return paused('is paused');
  if (end !== undefined) return { ...paused(`is paused until ${timestamp(end)}`), recheckAt: end };
  const value = JSON.stringify(cluster.spec?.pausedUntil);
  return { ...paused(`counts as paused: spec.pausedUntil ${value} is not true, false or a time`), warn: true };
}

function hold(cluster: HostedCluster, size: Dated | undefined, { reason, cause }: NoTarget, now: number): SizingPlan {
  if (!size) {
    const since = timeOf(cluster.metadata.creationTimestamp);
    return { ...about(cluster, reason, `gets no size yet: ${cause}`), hold: { since } };
  }
  const outage = reason === 'ApiServerUnavailable' ? findCondition(cluster, CONDITION.apiServer) : undefined;
  return {
    ...about(cluster, reason, `is held at ${size.size}: ${cause}`),
    ...settle(cluster, size, now),
    hold: { since: timeOf(outage?.lastTransitionTime) },
    warn: reason === 'UnknownOverride',
  };
}

/** Cancels any wait. Wakes the window if it had refused the cluster, so that it drops a timer that nobody needs. */
const settle = (cluster: HostedCluster, size: Dated, now: number): Pick<SizingPlan, 'steps' | 'wake'> => ({
  steps: [...labelWrites(cluster, size.size), ...statusWrites(cluster, { size }, now)],
  wake: wasRefused(cluster) ? [{ key: WINDOW }] : undefined,
});

/**
 * The recorded wait, updated; undefined if there is none or the direction has changed. A first size has no direction.
 */
function continueWait(
  cluster: HostedCluster,
  { size, overridden }: Target,
  policy: Policy,
  directionOf?: (size: SizeClass) => Direction,
): Dated | undefined {
  const wait = recordedWait(cluster);
  const awaited = classNamed(policy, wait?.size);
  if (!wait || !awaited || directionOf?.(awaited) !== directionOf?.(size)) return undefined;
  // Shrink only to the largest class needed during the delay, or a brief dip at its end would undersize the cluster.
  const keepsLarger = directionOf?.(size) === 'decrease' && !overridden && awaited.from > size.from;
  return keepsLarger ? wait : { size: size.name, since: wait.since };
}
