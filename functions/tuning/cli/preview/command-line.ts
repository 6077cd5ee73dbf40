// The kernel command line that a TuneD profile comes to, as text, and whether two such texts differ for certain.
import { diffArrays } from 'diff';
import type { Reboots } from './comparison.js';
import { expanderOf, isOn, type Flat } from './flatten.js';
import { splitOutside } from './ini.js';

/** Keys of `[bootloader]` by which the node decides whether the section applies, or that edit a profile on the node. */
const CONDITIONS = ['uname_regex', 'cpuinfo_regex'];
const EDITS = ['replace', 'drop'];
/** TuneD's own profiles build their kernel arguments from variables with names like these. */
const READ_BY_TUNED = /isolat|no_balance/;

export interface CommandLine {
  args: string[];
  /** Whatever else the command line depends on that only the node can work out, each as a line for the user. */
  unknowns: string[];
}

export const NO_COMMAND_LINE: CommandLine = { args: [], unknowns: [] };

export const isBootloader = (name: string, entries: Map<string, string>): boolean =>
  (entries.get('type') ?? name) === 'bootloader';

/** `rendered` names the profiles that Sluice renders, whose empty keys only keep a place in the order. */
export function commandLineOf(flat: Flat, rendered: Set<string>): CommandLine {
  const expand = expanderOf(flat);
  const hasHidden = flat.unfollowed.length > 0;
  const unknowns = flat.unfollowed.map((entry) => `include=${entry}`);
  let args: string[] = [];

  for (const [name, entries] of flat.sections) {
    if (!isBootloader(name, entries) || !isOn(entries.get('enabled') ?? 'true')) continue;
    for (const [key, value] of entries) {
      if (CONDITIONS.includes(key) || (hasHidden && EDITS.includes(key))) unknowns.push(`[${name}] ${key}=${value}`);
      if (!key.startsWith('cmdline')) continue;
      const words = splitOutside(expand(value.replace(/^([+-]|\\(?=[\\+-]))/, '')), /\s/);
      if (!value.startsWith('-')) {
        args = [...args, ...words];
        continue;
      }
      const mayBeHidden = hasHidden || args.some(isComputed);
      const unmatched = words.filter((word) => !args.includes(word) && (mayBeHidden || isComputed(word)));
      unknowns.push(...unmatched.map((word) => `[${name}] without ${word}`));
      args = args.filter((word) => !words.includes(word));
    }
  }
  return { args, unknowns: hasHidden ? [...unknowns, ...inputsOfHidden(flat, rendered, expand)] : unknowns };
}

/** What the Tuneds hand to the profiles on the node, or take from them. */
function inputsOfHidden({ sections, merged }: Flat, rendered: Set<string>, expand: (text: string) => string): string[] {
  const values = [...sections.values()].flatMap((entries) => [...entries.values()]).join('\n');
  // A variable that no Tuned uses is there for a profile on the node.
  const variables = [...(sections.get('variables') ?? [])]
    .filter(([name]) => READ_BY_TUNED.test(name) || !values.includes(`\${${name}}`))
    .map(([name, value]) => `[variables] ${name}=${expand(value)}`);
  const blanked = merged
    .filter(({ name }) => !rendered.has(name))
    .flatMap(({ ini }) => [...(ini.get('bootloader') ?? [])])
    .filter(([key, value]) => key.startsWith('cmdline') && value === '')
    .map(([key]) => `[bootloader] ${key}=`);
  return [...variables.sort(), ...blanked.sort()];
}

const isComputed = (word: string): boolean => word.includes('${');

/** `yes` unless all that differs is what the node computes. A new order counts, as it does for the machine config. */
export function compareCommandLines(before: CommandLine, after: CommandLine): Reboots {
  const { removed, added } = changedWords(before.args, after.args);
  const isCertain = (word: string, others: string[]) =>
    !word.startsWith('${') && !others.some((other) => mayExpandAlike(word, other));
  if (removed.some((word) => isCertain(word, added)) || added.some((word) => isCertain(word, removed))) return 'yes';
  return removed.length + added.length > 0 || before.unknowns.join('\n') !== after.unknowns.join('\n') ? 'maybe' : 'no';
}

export function changedWords(before: string[], after: string[]): { removed: string[]; added: string[] } {
  const parts = diffArrays(before, after);
  return {
    removed: parts.flatMap(({ removed, value }) => (removed ? value : [])),
    added: parts.flatMap(({ added, value }) => (added ? value : [])),
  };
}

function mayExpandAlike(a: string, b: string): boolean {
  const couldBecome = (computed: string, word: string) =>
    isComputed(computed) && word.startsWith(computed.slice(0, computed.indexOf('${')));
  return a !== b && (couldBecome(a, b) || couldBecome(b, a));
}
