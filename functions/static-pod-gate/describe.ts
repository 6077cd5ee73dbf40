import { timestamp } from '../../shared/kube/conditions.js';
import type { Observed } from './decide.js';
import { isTainted } from './gate.js';

export function describe(observed: Observed): Record<string, string> {
  if (observed.type === 'sweep') {
    const gated = observed.gated.join(', ') || 'none';
    if (!observed.config) return { gated, rules: 'unknown' };
    const { rules, rulesFault, timeoutSeconds, onTimeout } = observed.config;
    return { gated, rules: rulesFault ? 'invalid' : String(rules.length), timeout: `${timeoutSeconds} s`, onTimeout };
  }
  if (observed.type !== 'gated') return {};

  const { node, timeout, expected, agents, since } = observed;
  const taint = isTainted(node) ? 'present' : 'absent';
  const { timeoutSeconds, onTimeout } = timeout;
  const time =
    since === undefined ? `${timeoutSeconds} s after it is first held` : timestamp(since + timeoutSeconds * 1000);
  const deadline = `${time}, then ${onTimeout}`;
  if (!expected || !agents) return { taint, expects: 'unknown', deadline };

  const lists = { ...agents, conditions: agents.conditions.map(({ type, status }) => `${type}=${status}`) };
  const named = Object.entries(lists).flatMap(([field, names]) =>
    names.length ? [[field, names.join(', ')] as const] : [],
  );
  return {
    taint,
    expects:
      'unresolved' in expected
        ? 'unknown'
        : `${[...new Set(expected.entries)].join(', ') || 'no static pod'} (from ${expected.from})`,
    ...Object.fromEntries(named),
    deadline,
  };
}
