// A TuneD profile with its includes merged in, as far as that can be done away from the node.
import { parseIni, splitOutside, TunedTextError, type Ini } from './ini.js';

/** Variables that are defined by each other can double in length at each step. */
const LONGEST_VALUE = 65_536;
const DEEPEST_INCLUDE = 100;

/** OpenShift's profiles on the node, and what each includes. None sets a kernel argument. */
const OPENSHIFT_PROFILES = new Map([
  ['openshift-node', ['openshift']],
  ['openshift-control-plane', ['openshift']],
  ['openshift', []],
]);

/** The text of each profile that the Tuneds define, by name. */
export type Library = Map<string, string>;

export interface Flat {
  sections: Ini;
  /** The profiles of the library that were merged, in order. */
  merged: { name: string; ini: Ini }[];
  /** The includes that only the node can follow: TuneD's own profiles, and `${f:...}`. */
  unfollowed: string[];
  /** The profiles of the library that an include of `${f:...}` may choose. */
  choices: string[];
}

/** `chosen` is the one of the `choices` to take as included. Throws a `TunedTextError`. */
export function flatten(library: Library, profile: string, chosen?: string): Flat {
  const flat: Flat = { sections: new Map(), merged: [], unfollowed: [], choices: [] };
  const seen = new Set<string>();
  const path: string[] = [];

  function include(entry: string): void {
    // A leading `-` only makes the profile optional.
    const name = entry.replace(/^-/, '');
    const text = library.get(name);
    if (name.includes('${')) includeComputed(name);
    // A profile that includes its own name gets the node's profile of that name.
    else if (text === undefined || path.includes(name)) includeFromNode(name);
    else if (!seen.has(name)) includeText(name, text);
  }

  function includeText(name: string, text: string): void {
    if (path.length === DEEPEST_INCLUDE) throw new TunedTextError(`includes nest more than ${DEEPEST_INCLUDE} deep`);
    seen.add(name);

    const ini = parseIni(text);
    path.push(name);
    for (const each of splitOutside(ini.get('main')?.get('include') ?? '', /[,;]/)) include(each);
    path.pop();
    flat.merged.push({ name, ini });
    for (const [section, entries] of ini) if (section !== 'main') merge(flat.sections, section, entries);
  }

  function includeComputed(entry: string): void {
    const prefix = entry.slice(0, entry.indexOf('${'));
    const words = new Set(entry.split(/[\s,;:{}]/));
    // `provider-${f:...}` completes a name, where `cpu-partitioning${f:...:,other:}` adds one.
    const isStem = prefix.endsWith('-');
    const choices = [...library.keys()].filter((name) => words.has(name) || (isStem && name.startsWith(prefix)));
    if (prefix && !isStem) include(prefix);
    flat.unfollowed.push(entry);
    flat.choices.push(...choices);
    if (chosen !== undefined && choices.includes(chosen)) include(chosen);
  }

  function includeFromNode(name: string): void {
    const includes = OPENSHIFT_PROFILES.get(name);
    if (includes) includes.forEach(include);
    else if (!flat.unfollowed.includes(name)) flat.unfollowed.push(name);
  }

  splitOutside(profile, /\s/).forEach(include);
  return flat;
}

export const isOn = (value = ''): boolean => ['true', 'True', '1'].includes(value);

/** A key that is set again keeps its place, which for `[bootloader]` is the order of the command line. */
function merge(sections: Ini, name: string, entries: Map<string, string>): void {
  const earlier = new Map(isOn(entries.get('replace')) ? [] : sections.get(name));
  for (const key of entries.get('drop')?.split(/\s*[,;]\s*/) ?? []) earlier.delete(key);
  // These two hold for the last mention of a section alone.
  earlier.delete('enabled');
  earlier.delete('type');
  const added = isOn(entries.get('prepend')) ? [...entries].filter(([key]) => !earlier.has(key)) : [];
  sections.set(name, new Map([...added, ...earlier, ...entries]));
}

/** Fills in the profile's `[variables]`. What they do not define stays as it is written. */
export function expanderOf({ sections }: Flat): (text: string) => string {
  const values = new Map<string, string>();
  const expand = (text: string): string => {
    let length = text.length;
    return text.replace(/(?<!\\)\$\{(\w+)\}/g, (reference, name: string) => {
      const value = values.get(name) ?? reference;
      length += value.length;
      if (length > LONGEST_VALUE) throw new TunedTextError(`a value expands to over ${LONGEST_VALUE} characters`);
      return value;
    });
  };
  for (const [name, value] of sections.get('variables') ?? []) values.set(name, expand(value));
  return expand;
}
