// Decides all that concerns one cluster alone. Whether a move gets a slot is left to grant-slots.ts.
import { quote } from '../../shared/data/quote.js';
import { findCondition, timeOf, timestamp } from '../../shared/kube/conditions.js';
import { keyOf } from '../../shared/kube/objects.js';
import type { Member } from './count.js';
import { WINDOW } from './keys.js';
import { CONDITION, HOSTED_CLUSTER, SIZE_LABEL, type HostedCluster } from './kinds.js';
import { pauseEnd } from './pause.js';
import { classNamed, directionOf, type Direction, type Policy } from './policy.js';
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
import { findTarget, type NoTarget, type Target } from './target.js';

/** A change of size that is called for. */
export interface Move {
  key: string;
  cluster: HostedCluster;
  from?: Dated;
  /** Dated when the need was first seen. */
  to: Dated;
  basis: string;
  /** A first size counts as an increase. */
  kind: Direction | 'override';
  /** The count has fallen below `to`, so another wait follows. */
  partial: boolean;
  /** When its delay, and any pause, is over. */
  readyAt: number;
  /** When its delay ends. Unset once the window has refused it: when a slot came free is not recorded. */
  dueAt?: number;
}

/** A plan; or a move whose delay is over, which the window may still refuse. */
export function evaluate(member: Member, policy: Policy, now: number): SizingPlan | Move {
  const { cluster } = member;
  if (cluster.metadata.deletionTimestamp) return about(cluster, 'Terminating', 'is being deleted');
  const resumesAt = pauseEnd(cluster.spec?.pausedUntil);
  if (resumesAt === undefined || resumesAt > now) return paused(cluster, resumesAt, calledFor(member, policy, now));

  const from = currentSize(cluster, policy);
  const target = findTarget(member, policy, from);
  if ('cause' in target) return hold(cluster, from, target, now);
  if (target.size.name === from?.size) return stay(cluster, from, target, now);

  const move = moveTo(target, cluster, policy, now);
  if (move.readyAt <= now) return move;
  const message = `waits out the ${move.kind} delay until ${timestamp(move.readyAt)} to ${describeMove(move)}`;
  return {
    ...about(cluster, 'TransitionDelayNotElapsed', message),
    hold: { since: move.to.since },
    steps: waitWrites(move, 'TransitionDelayNotElapsed', now),
    recheckAt: move.readyAt,
  };
}

/** The move that the cluster will make if nothing changes, whether it is ready or not. */
export function nextMove(member: Member, policy: Policy, now: number): Move | undefined {
  const { metadata, spec } = member.cluster;
  const resumesAt = pauseEnd(spec?.pausedUntil) ?? Infinity;
  if (metadata.deletionTimestamp || resumesAt === Infinity) return undefined;
  return calledFor(member, policy, Math.max(now, resumesAt));
}

function calledFor(member: Member, policy: Policy, now: number): Move | undefined {
  const from = currentSize(member.cluster, policy);
  const target = findTarget(member, policy, from);
  return 'cause' in target || target.size.name === from?.size ? undefined : moveTo(target, member.cluster, policy, now);
}

function moveTo(target: Target, cluster: HostedCluster, policy: Policy, now: number): Move {
  const from = currentSize(cluster, policy);
  const to = continueWait(cluster, from, target, policy) ?? { size: target.size.name, since: wholeSecond(now) };
  const direction = from ? directionOf(policy, from.size, target.size) : 'increase';
  const delayEnd = from && !target.overridden ? to.since + policy.delayMs[direction] : undefined;
  return {
    key: keyOf(cluster.metadata),
    cluster,
    from,
    to,
    basis: target.basis,
    kind: target.overridden ? 'override' : direction,
    partial: to.size !== target.size.name,
    readyAt: Math.max(delayEnd ?? now, now),
    dueAt: wasRefused(cluster) ? undefined : delayEnd,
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
    wake: move.partial ? [{ key: move.key }] : undefined,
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

/** The cluster counts as held only if the pause keeps it from a move. */
function paused(cluster: HostedCluster, end: number | undefined, move: Move | undefined): SizingPlan {
  const plan = (how: string): SizingPlan => ({
    ...about(cluster, 'Paused', move ? `${how}, and so does not ${describeMove(move)}` : how),
    hold: move && { since: recordedWait(cluster)?.since },
  });
  if (end === Infinity) return plan('is paused');
  if (end !== undefined) return { ...plan(`is paused until ${timestamp(end)}`), recheckAt: end };
  const value = JSON.stringify(cluster.spec?.pausedUntil);
  return { ...plan(`counts as paused: spec.pausedUntil ${value} is not true, false or a time`), warn: true };
}

function stay(cluster: HostedCluster, size: Dated, { basis }: Target, now: number): SizingPlan {
  const label = cluster.metadata.labels?.[SIZE_LABEL];
  const fault = label === undefined ? 'is missing' : `says ${quote(label)}`;
  const plan =
    label === size.size
      ? about(cluster, 'Steady', `stays ${size.size} (${basis})`)
      : about(cluster, 'LabelCorrected', `is ${size.size} (${basis}), so its label, which ${fault}, is put right`);
  return { ...plan, ...settle(cluster, size, now) };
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
  from: Dated | undefined,
  { size, overridden }: Target,
  policy: Policy,
): Dated | undefined {
  const wait = recordedWait(cluster);
  const awaited = classNamed(policy, wait?.size);
  if (!wait || !awaited) return undefined;
  const [was, is] = [awaited, size].map((each) => from && directionOf(policy, from.size, each));
  if (was !== is) return undefined;
  // Shrink only to the largest class needed during the delay, or a brief dip at its end would undersize the cluster.
  const keepsLarger = is === 'decrease' && !overridden && awaited.from > size.from;
  return keepsLarger ? wait : { size: size.name, since: wait.since };
}
