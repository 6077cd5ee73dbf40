// The text of a TuneD profile, as TuneD's INI reader takes it.
import { quote } from '../../../../shared/data/quote.js';

/** Sections and keys, each in the order in which it first appears. */
export type Ini = Map<string, Map<string, string>>;

export class TunedTextError extends Error {}

/** A repeated section or key overrides the earlier one, and a line that is indented further continues a value. */
export function parseIni(text: string): Ini {
  const ini: Ini = new Map();
  let section: Map<string, string> | undefined;
  let last: { key: string; indent: number } | undefined;

  for (const raw of text.split(/\r\n?|\n/)) {
    const line = raw.replace(/(^|\s)#.*/, '').trim();
    if (!line || line.startsWith(';')) continue;
    const indent = raw.search(/\S/);
    if (section && last && indent > last.indent) {
      section.set(last.key, `${section.get(last.key) ?? ''}\n${line}`.trim());
      continue;
    }

    const name = /^\[(.+)\]/.exec(line)?.[1];
    if (name !== undefined) {
      section = ini.get(name) ?? new Map<string, string>();
      ini.set(name, section);
      last = undefined;
      continue;
    }
    const equals = line.indexOf('=');
    if (!section) throw new TunedTextError(`${quote(line)} stands before any [section]`);
    if (equals < 1) throw new TunedTextError(`${quote(line)} is neither a [section] nor key=value`);
    last = { key: line.slice(0, equals).trim(), indent };
    section.set(last.key, line.slice(equals + 1).trim());
  }
  return ini;
}

/** Splits at `separators`, but neither inside `${...}`, which may nest, nor inside double quotes. */
export function splitOutside(text: string, separators: RegExp): string[] {
  const parts: string[] = [];
  let start = 0;
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (text.startsWith('${', at)) depth++;
    else if (character === '}' && depth > 0) depth--;
    else if (character === '"' && depth === 0) quoted = !quoted;
    else if (depth === 0 && !quoted && separators.test(character)) {
      parts.push(text.slice(start, at));
      start = at + 1;
    }
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean);
}
