// The example snapshot, saved in each of the ways that people save dumps.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import type { Json } from '../sandbox/cluster.js';
import { EXAMPLE, offline } from './sluice.fixtures.js';

type Files = Record<string, string | Buffer>;

const scratch = mkdtempSync(path.join(tmpdir(), 'sluice-spellings-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function folderOf(files: Files): string {
  const folder = mkdtempSync(path.join(scratch, 'dump-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

const plan = (source: string, stdin?: Buffer | Iterable<Buffer>) =>
  offline(['plan', '-f', source, '--at', '2026-03-02T10:00:00Z'], { stdin });
const expected = await plan(EXAMPLE);

const objects: Json[] = readdirSync(EXAMPLE)
  .flatMap((file) => parseAllDocuments(readFileSync(path.join(EXAMPLE, file), 'utf8')))
  .flatMap((document) => document.toJS().items ?? document.toJS());
const list = { apiVersion: 'v1', kind: 'List', items: objects };
const documents = objects.map((object) => stringify(object));
const stream = documents.join('---\n');
const windows = (text: string) => text.replaceAll('\n', '\r\n');
const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const typedList = (kind: string) => {
  const items = objects.filter((object) => object.kind === kind);
  return {
    apiVersion: items[0].apiVersion,
    kind: `${kind}List`,
    items: items.map(({ apiVersion, kind, ...rest }) => rest),
  };
};
const typedLists = [...new Set<string>(objects.map(({ kind }) => kind))].map(typedList);

test.each<[string, string | Buffer]>([
  ['several documents', stream],
  ['in reverse order', documents.toReversed().join('---\n')],
  ['empty documents, comments and end marks', `---\n# saved today\n---\n${documents.join('...\n---\n\n---\n')}---\n`],
  ['a List', stringify(list, { indentSeq: false })],
  ['anchors and aliases', stringify({ ...list, items: [...objects, ...objects] })],
  ['flow style', stringify(list, { collectionStyle: 'flow' })],
  ['a JSON List', JSON.stringify(list, undefined, 4)],
  ['a JSON array', JSON.stringify(objects)],
  ['JSON values one after another', objects.map((object) => JSON.stringify(object, undefined, 2)).join('\n')],
  ['JSON documents between ---', objects.map((object) => JSON.stringify(object)).join('\n---\n')],
  ["the API server's typed lists", typedLists.map((each) => JSON.stringify(each)).join('')],
  ['CRLF', windows(stream)],
  ['a BOM', `\uFEFF${stream}`],
  ['joined files with a BOM each', documents.map((document) => `\uFEFF${document}`).join('---\n')],
  ['UTF-16 YAML from PowerShell', utf16(`\uFEFF${windows(stream)}`)],
  ['UTF-16 JSON from PowerShell', utf16(`\uFEFF${windows(JSON.stringify(list, undefined, 2))}`)],
  ['big-endian UTF-16', utf16(`\uFEFF${stream}`).swap16()],
  ['UTF-16 without a BOM', utf16(stream)],
  ['unrelated kinds', `apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n---\n${stream}`],
])('%s: the same plan from a file and from standard input', async (_name, content) => {
  expect(expected).toMatchObject({ code: 0, out: expect.stringContaining('patch Node worker-2') });
  expect(await plan(path.join(folderOf({ dump: content }), 'dump'))).toEqual(expected);
  expect(await plan('-', Buffer.from(content))).toEqual(expected);
});

test('a must-gather tree, with each object twice and files that are no manifests', async () => {
  const single = objects.map((object) => {
    const { namespace, name } = object.metadata;
    const scope = namespace ? `namespaces/${namespace}` : 'cluster-scoped-resources';
    return [`image-sha256-1/${scope}/${object.kind}/${name}.yaml`, `---\n${stringify(object)}`];
  });
  const lists = typedLists.map((each) => [`image-sha256-1/lists/${each.kind}.YML`, stringify(each)]);
  const others = {
    timestamp: 'today',
    'pods/current.log': '{[',
    'etcd/members.json': '[1]',
    '._nodes.yaml': '\0\u0005',
  };
  expect(await plan(folderOf({ ...Object.fromEntries([...single, ...lists]), ...others }))).toEqual(expected);
});

test('a broken file in a folder stops the plan if it may hold our objects, and is only named if not', async () => {
  const unrelated = await plan(folderOf({ 'all.yaml': stream, 'chart.yaml': 'a: 1\nb: [\n' }));
  expect(unrelated).toMatchObject({
    code: 0,
    out: expected.out,
    err: expect.stringMatching(/Skipped \S+chart.yaml:3:/),
  });

  const ours = await plan(folderOf({ 'all.yaml': stream, 'node.yaml': 'kind: Node\nmetadata:\n  name: a\n uid: b\n' }));
  expect(ours).toEqual({ code: 1, out: '', err: expect.stringMatching(/^error: \S+node.yaml:4: not valid YAML.*\n$/) });
});

test.each<[string, () => Parameters<typeof plan>, string]>([
  ['no such file', () => [path.join(scratch, 'absent.yaml')], 'absent.yaml: no such file or directory'],
  ['an empty folder', () => [folderOf({})], 'no object that Sluice reads is in'],
  ["kubectl's table", () => ['-', Buffer.from('NAME STATUS\na Ready\n')], 'save one with kubectl get -o yaml'],
  ['an endless pipe', () => ['-', Array(300).fill(Buffer.alloc(2 ** 20))], 'standard input: over 256 MiB'],
  [
    'a huge file',
    () => {
      const file = path.join(folderOf({ 'huge.yaml': '' }), 'huge.yaml');
      truncateSync(file, 257 * 2 ** 20);
      return [file];
    },
    'huge.yaml: over 256 MiB',
  ],
])('%s: one line names the cause', async (_name, args, cause) => {
  const { code, out, err } = await plan(...args());
  expect([code, out, err.split('\n').length]).toEqual([1, '', 2]);
  expect(err).toContain(cause);
});
