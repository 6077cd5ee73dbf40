// From the bytes of one file to its YAML or JSON documents.
import { YAMLException, type LoadOptions, type Mark } from 'js-yaml';
import { visit } from 'jsonc-parser';
import { checkExpansion, DEEPEST, loadDocuments, TooDeep, TooManyAliases } from '../../data/bounded-yaml.js';
import { decodeText } from '../../data/decode-text.js';
import { scanContainers } from '../../data/json.js';
import { withoutNulls } from '../../data/merge-patch.js';
import { AS_KUBECTL } from '../../kube/kubectl-yaml.js';

/** How many values aliases may add to those that a file spells out. */
const MOST_ALIASED = 1_000_000;

/** Its message names the file, and the line if there is one. It never quotes the file, which may hold Secrets. */
export class BrokenFile extends Error {
  constructor(file: string, problem: string, line?: number) {
    super(`${file}${line === undefined ? '' : `:${line}`}: ${problem}`);
  }
}

/** What comes along from a web page or an editor, and makes the parser fail only some lines later. */
const PASTED = [
  [/^```/m, 'Markdown fence'],
  [/^\/\//m, '// comment'],
  [/(^|:)\u00a0/m, 'non-breaking space'],
] as const;

/** What `kubectl cluster-info dump` prints between its lists. A log may lack its last line break, or be cut off. */
const CONTAINER_LOG = /^==== START (logs for .*) ====\r?$[\s\S]*?(?:(==== END \1 ====)|$(?![\s\S]))/gm;

/** The text of a file, with blank lines in place of any containers' logs. */
export function textOf(file: string, bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 4);
  if (/^(1f8b|504b0304)/.test(mark)) throw new BrokenFile(file, 'this is an archive; unpack it first');
  if (/^(fffe0000|0000feff)/.test(mark)) throw new BrokenFile(file, 'this is UTF-32; save it as UTF-8');
  const text = decodeText(bytes);
  return text.replace(CONTAINER_LOG, (log, _title, end: string | undefined, at: number) => {
    if (!end) throw new BrokenFile(file, 'the dump is cut off in this log', lineAt(text, at));
    return log.replace(/[^\n]+/g, '');
  });
}

/** Null fields are dropped, as the API server drops them. */
export function parseDocuments(file: string, text: string): unknown[] {
  const { documents, end, fault } = leadingJson(file, text);
  // Blank lines stand in for what has been read, so that line numbers hold.
  const rest = text.slice(end).trim() ? '\n'.repeat(lineAt(text, end) - 1) + text.slice(end) : '';
  const all = [...documents, ...parseYaml(file, rest, fault)];
  try {
    // A long text counts as many values, or its aliases would multiply the work of whatever searches it.
    checkExpansion(all, text.length + MOST_ALIASED, ({ length }) => length >> 6);
  } catch (error) {
    throw overLimit(file, error) ?? error;
  }
  return all.map(withoutNulls);
}

/** `jsonFault` is reported if the text, which began as JSON does, is not YAML either. */
function parseYaml(file: string, text: string, jsonFault?: BrokenFile): unknown[] {
  try {
    return loadDocuments(text, MOST_ALIASED, { ...AS_KUBECTL, listener: refusingJoinedDumps(file) });
  } catch (error) {
    if (jsonFault) throw jsonFault;
    if (error instanceof BrokenFile) throw error;
    for (const [pattern, what] of PASTED) {
      const at = text.search(pattern);
      if (at >= 0) throw new BrokenFile(file, `not valid YAML: remove the ${what}`, lineAt(text, at));
    }
    if (!(error instanceof YAMLException)) throw overLimit(file, error) ?? new BrokenFile(file, 'not valid YAML');
    const mark = error.mark as Mark | undefined;
    const line = mark ? mark.line + 1 : lineAt(text, text.indexOf('\0'));
    throw new BrokenFile(file, `not valid YAML: ${error.reason.replace(/ (["!].*)/s, '')}`, line);
  }
}

function overLimit(file: string, error: unknown): BrokenFile | undefined {
  if (error instanceof TooDeep) return new BrokenFile(file, error.message, error.line);
  if (!(error instanceof TooManyAliases)) return undefined;
  return new BrokenFile(file, `its aliases expand to over ${MOST_ALIASED} values`, error.line);
}

/** A key may be repeated, but a document with two kinds is two dumps, of which all but the last would be lost. */
function refusingJoinedDumps(file: string): LoadOptions['listener'] {
  let depth = 0;
  let kinds = 0;
  return (event, { input, position, line, result }) => {
    depth += event === 'open' ? 1 : -1;
    if (depth === 0) kinds = 0;
    if (event === 'close' && depth === 1 && result === 'kind' && input[position] === ':' && ++kinds > 1) {
      throw new BrokenFile(file, 'a key is repeated; if dumps were joined, put --- between them', line + 1);
    }
  };
}

/** JSON values may follow one another with nothing between them, as `jq` and `kubectl get --watch` print them. */
function leadingJson(file: string, text: string): { documents: unknown[]; end: number; fault?: BrokenFile } {
  const opening = /\s*(?=(?:\[\s*)?\{\s*")/y;
  const documents: unknown[] = [];
  let end = 0;
  while (opening.test(text)) {
    const start = opening.lastIndex;
    const next = endOfJson(file, text, start);
    try {
      documents.push(JSON.parse(text.slice(start, next)));
      opening.lastIndex = end = next;
    } catch {
      const fault = new BrokenFile(file, 'not valid JSON', lineAt(text, start + faultIn(text.slice(start, next))));
      if (documents.length) throw fault;
      // It may be YAML in flow style, such as JSON with a comment or a trailing comma.
      return { documents, end, fault };
    }
  }
  return { documents, end };
}

const endOfJson = (file: string, text: string, start: number): number =>
  scanContainers(text, start, (depth, index) => {
    if (depth > DEEPEST) throw new BrokenFile(file, `nested over ${DEEPEST} deep`, lineAt(text, index));
  });

/** The offset of the first fault. JSON.parse has it only in the text of some of its errors. */
function faultIn(json: string): number {
  let fault = json.length - 1;
  const onError = (_code: unknown, offset: number) => {
    fault = Math.min(fault, offset);
    throw new Error('stop');
  };
  try {
    visit(json, { onError }, { disallowComments: true });
  } catch {
    // Thrown above: the parser would otherwise recover and read on, past where we have checked the depth.
  }
  return fault;
}

function lineAt(text: string, position: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < position; at = text.indexOf('\n', at + 1)) line++;
  return line;
}
