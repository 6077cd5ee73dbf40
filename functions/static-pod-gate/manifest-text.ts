// Reads a static pod's manifest. The kubelet's YAML parser is more lenient than ours, above all about indentation.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { isRecord } from '../../shared/data/json.js';
import { firstDocument, TooComplex } from '../../shared/kube/yaml-text.js';

/** Blank lines and comments, which are dropped before the manifest is parsed. */
const BLANK_OR_COMMENT = /(?<=^|\n)(?:#[^\n]*)?\n/g;
const DOCUMENT_MARK = /^(?:---|\.\.\.)(?:\s|$)/;

const POD_FIELDS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];
const METADATA_FIELDS = [
  ...['name', 'namespace', 'generateName', 'uid', 'creationTimestamp'],
  ...['labels', 'annotations', 'finalizers', 'ownerReferences'],
];

/** The first document; of a Pod that is not YAML 1.2, only what names it. Throws if not even that can be read. */
export function readManifest(bytes: Buffer): unknown {
  // Like the kubelet, this reads UTF-8, and UTF-16 that has a byte order mark.
  const text = legacyHookDecode(bytes).replace(/\r\n?/g, '\n').replace(BLANK_OR_COMMENT, '');
  try {
    return firstDocument(text);
  } catch (error) {
    const head = error instanceof TooComplex ? undefined : headOfPod(text);
    if (!head) throw error;
    return head;
  }
}

/** Parses the fields that name the pod one by one, so that no other field can hide them. */
function headOfPod(text: string): object | undefined {
  const top = fieldsIn(firstDocumentLines(text), POD_FIELDS);
  const inner = fieldsIn(top.get('metadata')?.slice(1) ?? [], METADATA_FIELDS);
  const apiVersion = valueOf(top.get('apiVersion'));
  const kind = valueOf(top.get('kind'));
  const metadata = valueOf(top.get('metadata')) ?? {
    name: valueOf(inner.get('name')),
    namespace: inner.has('namespace') ? valueOf(inner.get('namespace')) : null,
  };
  const isNamed = isRecord(metadata) && typeof metadata.name === 'string';
  const lostNamespace = inner.has('namespace') && isRecord(metadata) && metadata.namespace === undefined;
  return apiVersion === 'v1' && kind === 'Pod' && isNamed && !lostNamespace
    ? { apiVersion, kind, metadata }
    : undefined;
}

function firstDocumentLines(text: string): string[] {
  const lines = text.split('\n').filter((line) => !/^\s*(?:#|$)|^%/.test(line));
  const start = DOCUMENT_MARK.test(lines[0] ?? '') ? 1 : 0;
  const end = lines.findIndex((line, index) => index >= start && DOCUMENT_MARK.test(line));
  return lines.slice(start, end < 0 ? undefined : end);
}

/** The lines of each field of a block mapping. A line that starts none of `names` belongs to the field before it. */
function fieldsIn(lines: string[], names: string[]): Map<string, string[]> {
  const indent = lines[0]?.search(/[^ ]/) ?? 0;
  const fields = new Map<string, string[]>();
  let current: string[] = [];
  for (const line of lines) {
    const [, spaces, name = ''] = /^( *)["']?(\w+)["']?[ \t]*:/.exec(line) ?? [];
    if (spaces?.length === indent && names.includes(name)) fields.set(name, (current = []));
    current.push(line);
  }
  return fields;
}

/** Undefined if the field is absent or cannot be parsed. */
function valueOf([first, ...rest]: string[] = []): unknown {
  if (first === undefined) return undefined;
  try {
    // Indenting the later lines also mends a list or a string that goes on too far to the left.
    const field = firstDocument([first.trimStart(), ...rest].join('\n '));
    return isRecord(field) ? Object.values(field)[0] : undefined;
  } catch {
    return undefined;
  }
}
