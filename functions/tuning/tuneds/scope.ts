// What a set of Tuneds adds up to: a fingerprint, rules in order, and TuneD profiles.
import { createHash } from 'node:crypto';
import { isLabelKey } from '../../../shared/kube/names.js';
import { byName, compareText, type Labels } from '../../../shared/kube/objects.js';
import type { Match, Recommend, Tuned, TunedProfile } from './kinds.js';

export interface Rule extends Recommend {
  tuned: Tuned;
}

export interface Scope {
  tuneds: Tuned[];
  fingerprint: string;
  /** The first that matches a node wins. */
  rules: Rule[];
  /** One per name, sorted by name. */
  profiles: TunedProfile[];
  /** The names that occur twice with different data. */
  duplicates: string[];
}

export function scopeOf(release: string, unsorted: Tuned[]): Scope {
  const tuneds = unsorted.toSorted(byName);
  const rules = tuneds.flatMap((tuned) => (tuned.spec?.recommend ?? []).map((rule) => ({ ...rule, tuned })));

  const profiles = new Map<string, TunedProfile>();
  const duplicates = new Set<string>();
  for (const profile of tuneds.flatMap(({ spec }) => spec?.profile ?? [])) {
    const first = profiles.get(profile.name);
    if (!first) profiles.set(profile.name, profile);
    else if (first.data !== profile.data) duplicates.add(profile.name);
  }

  return {
    tuneds,
    fingerprint: fingerprint(release, tuneds),
    // The sort is stable, so equal priorities stay in order of Tuned name and position.
    rules: rules.sort((a, b) => a.priority - b.priority),
    profiles: [...profiles.values()].sort((a, b) => compareText(a.name, b.name)),
    duplicates: [...duplicates],
  };
}

/** Includes the UIDs: a recreated Tuned restarts at generation 1, so reports for the old one would pass as current. */
function fingerprint(release: string, tuneds: Tuned[]): string {
  const uids = createHash('sha256').update(tuneds.map(({ metadata }) => metadata.uid).join());
  const generations = tuneds.map(({ metadata }) => `${metadata.name}:${metadata.generation ?? 1}`);
  return [release, ...generations, `kube-sluice.dev/uids:${uids.digest('hex').slice(0, 12)}`].join();
}

/** The fewest edits that lead from one fingerprint to the other. Creating and deleting a Tuned count, as does a release. */
export function editsBetween(from: string, to: string): number {
  if (from === to) return 0;
  const before = parseFingerprint(from);
  const after = parseFingerprint(to);
  const deleted = [...before.generations.keys()].filter((name) => !after.generations.has(name));
  let edits = deleted.length + Number(before.release !== after.release);
  for (const [name, generation] of after.generations)
    edits += Math.abs(generation - (before.generations.get(name) ?? 0));
  // The same names with other UIDs: a Tuned was deleted and created again.
  const sameNames = deleted.length === 0 && before.generations.size === after.generations.size;
  return sameNames && before.uids !== after.uids ? edits + 2 : edits;
}

function parseFingerprint(text: string) {
  const [release, ...rest] = text.split(',');
  const uids = rest.pop();
  const pairs = rest.map((element) => element.split(':'));
  return { release, uids, generations: new Map(pairs.map(([name, generation]) => [name, Number(generation) || 1])) };
}

const isItem = (item: unknown): item is Match => typeof item === 'object' && item !== null;

/** Whether any item holds for a node, given its labels and those of each pod on it. An absent or empty list always does. */
export function holds(match: unknown, node: Labels = {}, pods: Labels[] = []): boolean {
  if (!Array.isArray(match)) return match === undefined || match === null;
  const itemHolds = ({ type, label, value, match: nested }: Match) =>
    typeof label === 'string' &&
    (type === 'pod' ? pods : [node]).some(
      (labels) => Object.hasOwn(labels, label) && (value ?? labels[label]) === labels[label],
    ) &&
    holds(nested, node, pods);
  return match.length === 0 || match.filter(isItem).some(itemHolds);
}

/** The keys of the pod labels that the Tuneds' rules ask for. */
export function podLabelKeys(tuneds: Tuned[]): string[] {
  const keysIn = (match: unknown): string[] =>
    (Array.isArray(match) ? match.filter(isItem) : []).flatMap(({ type, label, match: nested }) => [
      ...(type === 'pod' && typeof label === 'string' && isLabelKey(label) ? [label] : []),
      ...keysIn(nested),
    ]);
  return [...new Set(tuneds.flatMap(({ spec }) => spec?.recommend ?? []).flatMap(({ match }) => keysIn(match)))];
}
