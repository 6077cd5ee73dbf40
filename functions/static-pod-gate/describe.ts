import { timestamp } from '../../shared/kube/conditions.js';
import { heldSince, type Seen } from './decide.js';
import { isTainted } from './gate.js';

export function describe(seen: Seen): Record<string, string> {
  if (seen.is === 'sweep') {
    const { rules, rulesFault, timeoutSeconds, onTimeout } = seen.config;
    const gated = seen.gated.join(', ') || 'none';
    return { gated, rules: rulesFault ? 'invalid' : String(rules.length), timeout: `${timeoutSeconds} s`, onTimeout };
  }
  if (seen.is !== 'gated') return {};

  const { node, config, expected } = seen;
  const since = heldSince(node);
  const deadline =
    since === undefined
      ? `${config.timeoutSeconds} s after it is first held`
      : timestamp(since + config.timeoutSeconds * 1000);
  return {
    taint: isTainted(node) ? 'present' : 'absent',
    expects:
      'unresolved' in expected
        ? 'unknown'
        : `${[...new Set(expected.entries)].join(', ') || 'no static pod'} (from ${expected.from})`,
    deadline: `${deadline}, then ${config.onTimeout}`,
  };
}
