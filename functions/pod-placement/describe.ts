import type { Gated, Observed } from './decide.js';
import type { ImageResult } from '../../shared/registry/inspector.js';
import { listPlatforms } from './placement.js';

export function describe(observed: Observed): Record<string, string> {
  if (observed.type === 'gated') return describeGated(observed);
  if (observed.type === 'exempt') return { Gate: 'present', Exempt: observed.why };
  return observed.type === 'free' && observed.pod ? { Gate: 'absent' } : {};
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

function outcomeOf(finding: ImageResult): string {
  if ('architectures' in finding) return finding.architectures.toSorted().join(', ');
  return 'failure' in finding ? finding.failure.error : `unknown: ${finding.unreachable}`;
}
