import { findCondition, timestamp } from '../../shared/kube/conditions.js';
import { splitKey } from '../../shared/kube/objects.js';
import { ALL } from '../../shared/sdk/contract.js';
import type { Member } from './count.js';
import { formatDuration } from './duration.js';
import { CONDITION, SIZE_LABEL } from './kinds.js';
import type { Observed } from './observe.js';
import type { Policy } from './policy.js';
import { currentSize, recordedWait, type Dated } from './record.js';
import { findTarget } from './target.js';
import { isLimited } from './window.js';

export function describe({ key, unserved, policy, members, fleet }: Observed): Record<string, string> {
  if (unserved !== undefined || fleet) return {};
  if ('fault' in policy) return { Configuration: `invalid: ${policy.fault}` };
  const [member] = splitKey(key).name === ALL ? [] : members;
  const { sizes, delayMs, limit, windowMs } = policy;
  return {
    ...(member && describeMember(member, policy)),
    Classes: sizes.map(({ name, from, to }) => `${name} ${from}${to === undefined ? '+' : `-${to}`}`).join(', '),
    Delays: `${formatDuration(delayMs.increase)} to grow, ${formatDuration(delayMs.decrease)} to shrink`,
    Window: windowMs ? `${limit} in ${formatDuration(windowMs)}` : 'no limit',
  };
}

function describeMember(member: Member, policy: Policy): Record<string, string> {
  const { cluster } = member;
  const size = currentSize(cluster, policy);
  const target = findTarget(member, policy, size);
  return {
    Size: describeDated(size),
    Label: cluster.metadata.labels?.[SIZE_LABEL] ?? 'none',
    'API server available': findCondition(cluster, CONDITION.apiServer)?.status ?? 'not reported',
    Target: 'cause' in target ? `none: ${target.cause}` : `${target.size.name} (${target.basis})`,
    'Waiting for': describeDated(recordedWait(cluster)),
    'Needs a slot': isLimited(cluster, policy) ? 'yes' : 'no',
  };
}

const describeDated = (dated: Dated | undefined): string =>
  dated ? `${dated.size}, since ${timestamp(dated.since)}` : 'none';
