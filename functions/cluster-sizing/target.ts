// The class that a cluster should have, or why that cannot be told.
import { quote } from '../../shared/data/quote.js';
import { findCondition, isTrue, timeOf } from '../../shared/kube/conditions.js';
import { countNodes, describeCount, type Member, type NoCount } from './count.js';
import { annotationOf, CONDITION, type HostedCluster } from './kinds.js';
import { classFor, classNamed, directionOf, type Policy, type SizeClass } from './policy.js';
import type { Dated } from './record.js';

/** An API server whose condition changes later than this in a cluster's life is taken to have been up. */
const COMES_UP_WITHIN_MS = 30 * 60_000;

export interface Target {
  size: SizeClass;
  /** Why this class, as a phrase for messages. */
  basis: string;
  overridden?: boolean;
}

export interface NoTarget {
  reason: 'UnknownOverride' | 'ApiServerUnavailable' | NoCount['reason'];
  cause: string;
}

export function findTarget(member: Member, policy: Policy, current: Dated | undefined): Target | NoTarget {
  const { cluster } = member;
  const override = annotationOf(cluster, 'override');
  const chosen = classNamed(policy, override);
  if (chosen) return { size: chosen, basis: 'its override', overridden: true };
  if (current && override) {
    return { reason: 'UnknownOverride', cause: `its override ${quote(override)} names no class` };
  }

  const target = targetByLoad(member, policy, current !== undefined);
  if (!current || isTrue(cluster, CONDITION.apiServer)) return target;
  const grows = 'size' in target && directionOf(policy, current.size, target.size) === 'increase';
  if (grows && isComingUp(cluster, current)) return target;
  return { reason: 'ApiServerUnavailable', cause: 'its API server is not available, so no count can be trusted' };
}

function targetByLoad(member: Member, policy: Policy, sized: boolean): Target | NoTarget {
  const isAsked = annotationOf(member.cluster, 'resourceBased') === 'true';
  const size = isAsked ? classNamed(policy, annotationOf(member.cluster, 'recommended')) : undefined;
  const recommended = size && { size, basis: 'its recommendation' };
  if (recommended && policy.source === 'auto') return recommended;

  const count = countNodes(member, sized);
  if ('cause' in count) return count;
  const counted = { size: classFor(policy, count.nodes), basis: describeCount(count) };
  // The recommender is off, so its last word may be out of date. It can keep a cluster large, but never small.
  return recommended && recommended.size.from > counted.size.from ? recommended : counted;
}

/** Tells a first start from an outage. A cluster without workers completes no version, so its age counts as well. */
function isComingUp(cluster: HostedCluster, current: Dated): boolean {
  if (cluster.status?.version?.history?.some(({ state }) => state === 'Completed')) return false;
  const bornAt = Math.min(timeOf(cluster.metadata.creationTimestamp) ?? Infinity, current.since);
  const downSince = timeOf(findCondition(cluster, CONDITION.apiServer)?.lastTransitionTime) ?? bornAt;
  return downSince - bornAt < COMES_UP_WITHIN_MS;
}
