// Finds and reads the files that `-f` names.
import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { decodeText } from '../../data/decode-text.js';
import { sameKind, type Kind } from '../../kube/objects.js';
import { BrokenFile, parseDocuments, textOf } from './documents.js';
import { objectsIn, type FileObject, type Wanted } from './objects.js';
import { statedKinds } from './own-kinds.js';

export const LARGEST_MIB = 256;
const MANIFEST = /\.(ya?ml|json|jsonl|ndjson)$/i;
/** Hidden files, and what macOS and npm leave in folders. */
const CLUTTER = /^(\.|__MACOSX$|node_modules$)/;
const KUSTOMIZATION = /^(kustomization\.ya?ml|Kustomization)$/;

export interface Reading extends Wanted {
  stdin: AsyncIterable<Buffer>;
  /**
   * The command, such as `sluice arch`, that takes the files for what will be deployed. A kustomize folder is then
   * refused, as only its build tells that, and linked folders are followed.
   */
  checkedBy?: string;
  /** Called for each file that is named or is in a folder, manifest or not, before any is read. It may throw. */
  onEntry?(file: string): void;
  onFile?(done: number, total: number): void;
  /** With it, a broken file in a folder that is of none of `kinds` is reported here, and does not fail the command. */
  onSkip?(problem: string): void;
}

/** Each of `sources` is a file, a folder or `-`. Throws `BrokenFile`. */
export async function readObjects(sources: string[], reading: Reading): Promise<FileObject[]> {
  const entries = (await Promise.all(sources.map((source) => filesIn(source, reading)))).flat();
  if (reading.checkedBy) refuseKustomize(entries, reading.checkedBy);
  for (const file of entries) reading.onEntry?.(file);
  const files = entries.filter((file) => sources.includes(file) || MANIFEST.test(file));
  const objects: FileObject[][] = [];
  for (const [index, file] of files.entries()) {
    reading.onFile?.(index, files.length);
    const name = file === '-' ? 'standard input' : file;
    const bytes = await (file === '-' ? collect(name, reading.stdin) : readBytes(file));
    let documents: unknown[] = [];
    try {
      documents = parseDocuments(name, textOf(name, bytes));
    } catch (error) {
      if (!reading.onSkip || sources.includes(file) || isOfKinds(decodeText(bytes), reading.kinds)) throw error;
      reading.onSkip((error as Error).message);
    }
    objects.push(objectsIn(name, documents, reading));
  }
  return objects.flat();
}

export const readDocuments = async (file: string): Promise<unknown[]> =>
  parseDocuments(file, textOf(file, await readBytes(file)));

const isOfKinds = (text: string, kinds: Kind[]): boolean =>
  statedKinds(text).some(({ kind, apiVersion }) =>
    kinds.some((ours) => sameKind(ours, { kind, apiVersion: apiVersion ?? ours.apiVersion })),
  );

function refuseKustomize(files: string[], command: string): void {
  const [file] = files.filter((each) => KUSTOMIZATION.test(path.basename(each))).sort((a, b) => a.length - b.length);
  if (!file) return;
  const pipe = `kustomize build ${path.dirname(file)} | ${command} -f -`;
  throw new BrokenFile(file, `kustomize changes what is in this folder, so pipe its build: ${pipe}`);
}

async function filesIn(source: string, { checkedBy }: Reading): Promise<string[]> {
  if (source === '-' || !(await stat(source).catch(unreadable(source))).isDirectory()) return [source];
  const root = await realpath(source);
  const seen = new Set<string>();
  const files: string[] = [];

  async function search(folder: string): Promise<void> {
    // Links may form a loop, or lead up to a folder that holds the source.
    const real = await realpath(folder);
    if (seen.has(real) || (real !== root && root.startsWith(path.join(real, path.sep)))) return;
    seen.add(real);
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(unreadable(folder))) {
      if (CLUTTER.test(entry.name)) continue;
      const file = path.join(folder, entry.name);
      const onDangling = MANIFEST.test(file) ? unreadable(file) : () => undefined;
      const target = entry.isSymbolicLink() ? await stat(file).catch(onDangling) : entry;
      if (target?.isFile()) files.push(file);
      else if (checkedBy ? target?.isDirectory() : entry.isDirectory()) await search(file);
    }
  }
  await search(source);
  return files.sort();
}

async function readBytes(file: string): Promise<Buffer> {
  checkSize(file, (await stat(file).catch(unreadable(file))).size);
  // A pipe has no size, so it is counted as it comes.
  return collect(file, createReadStream(file)).catch(unreadable(file));
}

async function collect(file: string, stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    checkSize(file, (size += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function checkSize(file: string, bytes: number): void {
  if (bytes > LARGEST_MIB * 2 ** 20) {
    throw new BrokenFile(file, `over ${LARGEST_MIB} MiB; split it, by kind or by namespace`);
  }
}

const unreadable = (file: string) => (error: NodeJS.ErrnoException) => {
  const [, problem] = getSystemErrorMap().get(error.errno ?? 0) ?? [];
  throw problem ? new BrokenFile(file, problem) : error;
};
