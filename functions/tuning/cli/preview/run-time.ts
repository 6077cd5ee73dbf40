// What an edit makes TuneD change on running nodes, with no reboot.
import { sameJson } from '../../../../shared/data/merge-patch.js';
import type { Node } from '../../../../shared/kube/kinds.js';
import type { Difference } from './comparison.js';
import { isLinux } from '../../tuneds/kinds.js';
import type { Rule } from '../../tuneds/scope.js';
import { isBootloader } from './command-line.js';
import { expanderOf, flatten } from './flatten.js';
import { membersOf, type Outcome } from './outcome.js';

/** One difference for each pair of profiles that a node of the pool has before and after. */
export function compareRunTime(before: Outcome, after: Outcome, pool: string): Difference[] {
  const ruleOf = ({ tuning }: Outcome, node?: Node) => node && tuning.select(node)?.rule;
  const pairs = new Map<string, [Rule | undefined, Rule | undefined]>();
  for (const node of membersOf(after, pool).filter(isLinux)) {
    const old = ruleOf(before, before.nodes.get(node.metadata.name));
    const next = ruleOf(after, node);
    pairs.set(`${old?.profile ?? ''}\n${next?.profile ?? ''}`, [old, next]);
  }

  return [...pairs.values()].flatMap(([old, next]) => {
    const difference = { before: settingsOf(before, old), after: settingsOf(after, next) };
    const deferred = next && ['always', 'update'].includes(after.tuning.deferral(next.tuned) ?? '');
    const object = `TuneD profile ${(next ?? old)?.profile ?? ''}${deferred ? ', deferred until the next reboot' : ''}`;
    return sameJson(difference.before, difference.after) ? [] : { object, ...difference };
  });
}

/** Sorted lines such as `[sysctl] vm.swappiness=10`. */
function settingsOf({ library }: Outcome, rule: Rule | undefined): string[] {
  if (!rule) return [];
  const flat = flatten(library, rule.profile);
  const expand = expanderOf(flat);
  const settings = [...flat.sections]
    .filter(([name, entries]) => name !== 'variables' && !isBootloader(name, entries))
    .flatMap(([name, entries]) => [...entries].map(([key, value]) => `[${name}] ${key}=${expand(value)}`));
  return [...flat.unfollowed.map((entry) => `[main] include=${entry}`), ...settings].sort();
}
