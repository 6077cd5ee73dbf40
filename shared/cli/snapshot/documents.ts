// From the bytes of one file to its YAML or JSON documents.
// It uses js-yaml: on a dump of some megabytes, `yaml` takes over ten times as long and several times the memory.
import * as yaml from 'js-yaml';
import { isRecord, scanContainers } from '../../data/json.js';

export const DEEPEST = 100;
/** How many values aliases may add to those that a file spells out. */
export const MOST_ALIASED = 1_000_000;

/** Its message names the file, and the line if there is one. It never quotes the file, which may hold Secrets. */
export class BrokenFile extends Error {
  constructor(file: string, problem: string, line?: number) {
    super(`${file}${line === undefined ? '' : `:${line}`}: ${problem}`);
  }
}

/** Without the timestamp type, which would turn times into `Date`s. */
const SCHEMA = yaml.CORE_SCHEMA.extend({
  implicit: [new yaml.Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' })],
});

/** What comes along from a web page or an editor, and makes the parser fail only some lines later. */
const PASTED = [
  [/^```/m, 'Markdown fence'],
  [/^\/\//m, '// comment'],
  [/(^|:)\u00a0/m, 'non-breaking space'],
] as const;

const TOO_DEEP = `nested over ${DEEPEST} deep`;

export function decodeText(file: string, bytes: Buffer): string {
  const [first, second] = bytes;
  const mark = bytes.toString('hex', 0, 4);
  if (/^(1f8b|504b0304)/.test(mark)) throw new BrokenFile(file, 'this is an archive; unpack it first');
  if (/^(fffe0000|0000feff)/.test(mark)) throw new BrokenFile(file, 'this is UTF-32; save it as UTF-8');
  // A manifest starts with an ASCII character, so without a byte order mark a zero byte gives UTF-16 away.
  const big = first === 0 || (first === 0xfe && second === 0xff);
  const little = second === 0 || (first === 0xff && second === 0xfe);
  if (!big && !little) return withoutMarks(bytes.toString());
  const pairs = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
  return withoutMarks((big ? pairs.swap16() : pairs).toString('utf16le'));
}

/** Files that were joined have a byte order mark each. */
const withoutMarks = (text: string): string => text.replace(/^\uFEFF/gm, '');

/** Null fields are dropped, as the API server drops them. */
export function parseDocuments(file: string, text: string): unknown[] {
  const { documents, end } = leadingJson(file, text);
  // Blank lines stand in for what has been read, so that line numbers hold.
  const rest = text.slice(end).trim() ? '\n'.repeat(lineAt(text, end) - 1) + text.slice(end) : '';
  let allowance = text.length + MOST_ALIASED;

  const settled = (value: unknown, depth: number): unknown => {
    if (depth > DEEPEST) throw new BrokenFile(file, TOO_DEEP);
    if (--allowance < 0) throw new BrokenFile(file, `its aliases expand to over ${MOST_ALIASED} values`);
    if (Array.isArray(value)) return value.map((item) => settled(item, depth + 1));
    if (!isRecord(value)) return value;
    const fields = Object.entries(value).filter(([, field]) => field !== null);
    return Object.fromEntries(fields.map(([name, field]) => [name, settled(field, depth + 1)]));
  };
  return [...documents, ...parseYaml(file, rest)].map((document) => settled(document, 0));
}

function parseYaml(file: string, text: string): unknown[] {
  const options = { schema: SCHEMA, maxDepth: DEEPEST, maxTotalMergeKeys: MOST_ALIASED };
  try {
    return yaml.loadAll(text, undefined, options);
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw new BrokenFile(file, 'not valid YAML');
    for (const [pattern, what] of PASTED) {
      const at = text.search(pattern);
      if (at >= 0) throw new BrokenFile(file, `not valid YAML: remove the ${what}`, lineAt(text, at));
    }
    const mark = error.mark as yaml.Mark | undefined;
    const line = mark ? mark.line + 1 : lineAt(text, text.indexOf('\0'));
    throw new BrokenFile(file, yamlProblem(error.reason), line);
  }
}

function yamlProblem(reason: string): string {
  if (reason.includes('maxDepth')) return TOO_DEEP;
  if (reason.includes('maxTotalMergeKeys')) return `its aliases expand to over ${MOST_ALIASED} values`;
  if (reason.includes('duplicated mapping key')) return 'a key is repeated; if dumps were joined, put --- between them';
  return `not valid YAML: ${reason.replace(/ (["!].*)/s, '')}`;
}

/** JSON values may follow one another with nothing between them, as `jq` and `kubectl get --watch` print them. */
function leadingJson(file: string, text: string): { documents: unknown[]; end: number } {
  const opening = /\s*(?=(?:\[\s*)?\{\s*")/y;
  const documents: unknown[] = [];
  let end = 0;
  while (opening.test(text)) {
    const start = opening.lastIndex;
    opening.lastIndex = end = endOfJson(file, text, start);
    try {
      documents.push(JSON.parse(text.slice(start, end)));
    } catch (error) {
      const [, problem, position] = /^([^"]*) in JSON at position (\d+)/.exec((error as Error).message) ?? [];
      const line = lineAt(text, position ? start + Number(position) : faultIn(text, start, end));
      throw new BrokenFile(file, `not valid JSON${problem ? `: ${problem}` : ''}`, line);
    }
  }
  return { documents, end };
}

const endOfJson = (file: string, text: string, start: number): number =>
  scanContainers(text, start, (depth, index) => {
    if (depth > DEEPEST) throw new BrokenFile(file, TOO_DEEP, lineAt(text, index));
  });

/** For an unexpected token V8 gives no position, so this looks for the shortest start of the text that has one. */
function faultIn(text: string, start: number, end: number): number {
  let [sound, faulty] = [start, end];
  while (faulty - sound > 1) {
    const middle = (sound + faulty) >>> 1;
    if (hasUnexpectedToken(text.slice(start, middle))) faulty = middle;
    else sound = middle;
  }
  return sound;
}

function hasUnexpectedToken(json: string): boolean {
  try {
    JSON.parse(json);
    return false;
  } catch (error) {
    return (error as Error).message.startsWith('Unexpected token');
  }
}

function lineAt(text: string, position: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < position; at = text.indexOf('\n', at + 1)) line++;
  return line;
}
