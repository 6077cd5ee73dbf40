// Decides which of the size changes that are due get a slot in the fleet's sliding window.
import { isDeepStrictEqual } from 'node:util';
import { timestamp } from '../../shared/kube/conditions.js';
import { keyOf } from '../../shared/kube/objects.js';
import { writesOf } from '../../shared/sdk/plans.js';
import type { Member } from './count.js';
import { formatDuration } from './duration.js';
import { about, carryOut, describeMove, waitWrites, type Move } from './evaluate.js';
import { WINDOW } from './keys.js';
import { lineUp } from './line.js';
import type { Policy } from './policy.js';
import type { Reason, SizingPlan } from './reasons.js';
import { labelWrites, recordedSize, recordedWait, statusWrites } from './record.js';
import { isLimited, SEND_WITHIN_MS, type Fleet } from './window.js';

export function grantSlots(members: Member[], fleet: Fleet, policy: Policy, now: number): SizingPlan[] {
  const { window, granted, waiting: line } = lineUp(members, fleet, policy, now);
  const [admitted, undecided] = window.isReliable ? [granted, []] : [[], granted];
  const refused = line.map((turn, index) => ({ ...turn, place: index + 1 })).filter(({ move }) => move.readyAt <= now);
  const due = new Set([...granted, ...refused.map(({ move }) => move)].map(({ key }) => key));

  // A move must not be written before its claim is in Redis. Plans are applied concurrently, so each one starts by
  // storing all the claims.
  const claims = window.store(due);
  const upkeep = admitted.length ? [] : claims.filter(({ was, value }) => !isDeepStrictEqual(was.value, value));
  const usage = `${window.taken} of ${policy.limit} slots in the window of ${formatDuration(policy.windowMs)} are taken`;
  return [
    ...admitted.map((move) => {
      const plan = carryOut(move, now);
      return { ...plan, key: WINDOW, steps: [...claims, ...(plan.steps ?? [])], expiresAt: now + SEND_WITHIN_MS };
    }),
    ...refused.map(({ move, at, place }) => ({
      ...waiting(
        move,
        'ConcurrencyLimitReached',
        `${usage}, and as number ${place} in line it moves at ${timestamp(at)}`,
      ),
      steps: waitWrites(move, 'ConcurrencyLimitReached', now),
      recheckAt: at,
    })),
    ...undecided.map((move) => postpone(move, window.reliableAt, now)),
    {
      key: WINDOW,
      reason: 'WindowCounted',
      message: policy.windowMs ? `${usage}.` : 'A window of 0s limits no move.',
      steps: upkeep,
      recheckAt: refused.length ? window.opensAt() : undefined,
      // A move that was cut short after its status write leaves a stale label. The cluster's own run repairs that.
      wake: fleet.clusters
        .filter((cluster) => isLimited(cluster, policy) && labelWrites(cluster, recordedSize(cluster)?.size).length)
        .map(({ metadata }) => ({ key: keyOf(metadata) }))
        .filter(({ key }) => !due.has(key)),
    },
  ];
}

const waiting = (move: Move, reason: Reason, cause: string): SizingPlan => ({
  ...about(move.cluster, reason, `waits to ${describeMove(move)}: ${cause}`),
  key: WINDOW,
  hold: { since: move.to.since },
});

/** Defers a move until the claims can be trusted. While Redis is down no timer is set: its return starts a resync. */
function postpone(move: Move, until: number, now: number): SizingPlan {
  const steps = repairs(move, now);
  if (until === Infinity) {
    const cause = 'the conditions leave a slot free, but only Redis can tell whether another cluster has claimed it';
    const withheld = writesOf(carryOut(move, now));
    return { ...waiting(move, 'RedisUnavailable', cause), steps, withheld, dueAt: move.dueAt };
  }
  const cause = 'Redis was found empty, and moves that were under way get a moment to show';
  return { ...waiting(move, 'WindowSettling', cause), steps, recheckAt: until };
}

/** Keeps a deferred cluster's conditions and label true. No new wait is recorded, as the window is not full. */
function repairs(move: Move, now: number) {
  const { cluster, from, to } = move;
  const wait = recordedWait(cluster);
  if (wait && !isDeepStrictEqual(wait, to)) return waitWrites(move, 'ConcurrencyLimitReached', now);
  return from && !recordedSize(cluster) ? statusWrites(cluster, { size: from }, now) : labelWrites(cluster, from?.size);
}
