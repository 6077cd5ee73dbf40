// The table of hosted clusters in `sluice status`.
import { duration, fromNow } from '../../../shared/cli/output/wording.js';
import type { Listing } from '../../../shared/cli/review.js';
import { unlessRefused } from '../../../shared/cli/session/world.js';
import { keyOf } from '../../../shared/kube/objects.js';
import { countNodes, type Member } from '../count.js';
import { nextMove } from '../evaluate.js';
import { WINDOW } from '../keys.js';
import { HOSTED_CLUSTER, SIZE_LABEL } from '../kinds.js';
import { lineUp } from '../line.js';
import { observe, readMembers, type Observed } from '../observe.js';
import { countSource, type Policy } from '../policy.js';
import { currentSize, recordedSize } from '../record.js';
import { findTarget } from '../target.js';

export const fleetListing: Listing = {
  fn: 'cluster-sizing',
  field: 'hostedClusters',
  columns: ['HOSTED CLUSTER', 'SIZE', 'NODES', 'COUNTED FROM', 'TARGET', 'WHEN'],
  wideColumns: ['SIZED', 'REASON', 'BASIS'],
  async rows({ world, settings, now }, plans, namespace) {
    const source = countSource(settings);
    const members = await readMembers(await world.list(HOSTED_CLUSTER, { namespace }), world, source);
    if (!members.length) return [];
    // Whoever may read only one namespace still gets its sizes and counts.
    const observed = await observe(WINDOW, world, source).catch(unlessRefused);
    const policy = observed && 'sizes' in observed.policy ? observed.policy : undefined;
    const turns = turnsIn(observed, now);
    const reasons = new Map(
      plans
        .toSorted((a, b) => Number(a.key === WINDOW) - Number(b.key === WINDOW))
        .flatMap(({ subject, reason }) =>
          subject?.kind === HOSTED_CLUSTER ? [[keyOf(subject.target.metadata), reason]] : [],
        ),
    );

    return members.map((member) => {
      const key = keyOf(member.cluster.metadata);
      const reason = reasons.get(key);
      // A cluster has no plan of its own while sizing as a whole stands still, and then no time can be promised.
      const movesAt = reason && policy ? (turns.get(key) ?? nextMove(member, policy, now)?.readyAt) : undefined;
      const { sizedAt, ...facts } = factsOf(member, policy);
      const when = movesAt === undefined ? (reason === 'Paused' ? 'paused' : undefined) : fromNow(movesAt, now);
      const age = sizedAt === undefined ? undefined : `${duration(now - sizedAt)} ago`;
      const { size, nodes, countedFrom, target, basis } = facts;
      return {
        cells: [key, size, nodes, countedFrom, target, when, age, reason, basis].map((cell) => String(cell ?? '-')),
        json: { ...facts, sizedAt: timeText(sizedAt), movesAt: timeText(movesAt), reason },
      };
    });
  },
};

const timeText = (time: number | undefined) => (time === undefined ? undefined : new Date(time).toJSON());

/** When each cluster that waits for a slot gets one. */
function turnsIn(observed: Observed | undefined, now: number): Map<string, number> {
  if (!observed?.fleet || 'fault' in observed.policy) return new Map();
  const { waiting } = lineUp(observed.members, observed.fleet, observed.policy, now);
  return new Map(waiting.map(({ move, at }) => [move.key, at]));
}

function factsOf(member: Member, policy: Policy | undefined) {
  const { cluster } = member;
  const { namespace, name, labels } = cluster.metadata;
  const current = policy ? currentSize(cluster, policy) : recordedSize(cluster);
  const count = countNodes(member, current !== undefined);
  const target = policy && findTarget(member, policy, current);
  return {
    namespace,
    name,
    size: current?.size ?? labels?.[SIZE_LABEL],
    sizedAt: current?.since,
    ...('nodes' in count && { nodes: count.nodes, countedFrom: count.source }),
    target: target && 'size' in target ? target.size.name : undefined,
    basis: target && ('size' in target ? target.basis : target.cause),
  };
}
