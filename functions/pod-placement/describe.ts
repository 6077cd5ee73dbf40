import type { Gated, Seen } from './decide.js';
import type { Finding } from './image/inspector.js';
import { listPlatforms } from './placement.js';

export function describe(seen: Seen): Record<string, string> {
  if (seen.is === 'gated') return describeGated(seen);
  if (seen.is === 'exempt') return { Gate: 'present', Exempt: seen.why };
  return seen.is === 'free' && seen.pod ? { Gate: 'absent' } : {};
}

function describeGated({ policy, findings }: Gated): Record<string, string> {
  return {
    Gate: 'present',
    ...(!findings && { Images: 'not inspected' }),
    ...Object.fromEntries(findings?.map((finding) => [`Image ${finding.image}`, outcomeOf(finding)]) ?? []),
    ...Object.fromEntries(policy.sources.map(({ name, platforms }) => [name, listPlatforms(platforms)])),
    Fallback: policy.fallback ?? 'none',
  };
}

function outcomeOf(finding: Finding): string {
  if ('architectures' in finding) return finding.architectures.toSorted().join(', ');
  return 'failure' in finding ? finding.failure.error : `unknown: ${finding.unseen}`;
}
