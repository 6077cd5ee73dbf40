import fc from 'fast-check';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import type { MachineConfig } from '../../shared/kube/pools.js';
import { decodeContents } from '../../shared/kube/ignition.js';
import { staticPodsOf } from './manifests.js';

const PATH = '/etc/kubernetes/manifests/proxy.yaml';
const POD = 'apiVersion: v1\nkind: Pod\nmetadata:\n  name: proxy\n  namespace: kube-system\n';
const LOOSE_SPEC = 'spec:\n  containers:\n  - name: main\n    command: [\n    "a",\n    "b"\n    ]\n';
const MIB = 2 ** 20;

const plain = (text: string) => ({ source: `data:,${encodeURIComponent(text)}` });
const percent = (bytes: Uint8Array) => `data:,${Buffer.from(bytes).toString('hex').replace(/../g, '%$&')}`;
const base64 = (bytes: Uint8Array | string) => `data:text/plain;base64,${Buffer.from(bytes).toString('base64')}`;
const zipped = (text: string) => ({ compression: 'gzip', source: base64(gzipSync(text)) });
const withFiles = (files: unknown) => ({ spec: { config: { storage: { files } } } }) as MachineConfig;
const podsIn = (contents: unknown, path = PATH) => staticPodsOf(withFiles([{ path, contents }]));

test.each<[string, object]>([
  ['percent escapes', plain(POD)],
  ['base64', { source: base64(POD), compression: '' }],
  ['gzip in percent escapes', { source: percent(gzipSync(POD)), compression: 'gzip' }],
  ['JSON', plain('{"apiVersion":"v1","kind":"Pod","metadata":{"name":"proxy","namespace":"kube-system"}}')],
  ['the first document', plain(`# comment\n---\n${POD}---\n${POD.replace('proxy', 'second')}`)],
  ['a BOM and CRLF', plain(`\ufeff${POD}\n# comment\n`.replaceAll('\n', '\r\n'))],
  ['CR alone', plain(`# comment\n${POD}`.replaceAll('\n', '\r'))],
  ['UTF-16', { source: base64(Buffer.from(`\ufeff${POD}`, 'utf16le')) }],
  ['big-endian UTF-16', { source: base64(Buffer.from(`\ufeff${POD}`, 'utf16le').swap16()) }],
  ['a list that is not indented', plain(`${POD}${LOOSE_SPEC}`)],
  ['such a list before the name', plain(`---\n${LOOSE_SPEC}${POD}---\n${POD.replace('proxy', 'second')}`)],
  ['such a list in the metadata', plain(POD.replace('  name:', '  finalizers: [\n"a",\n"b"\n]\n  name:'))],
  ['an escape that only the kubelet knows', plain(`${POD}  annotations: {a: "it\\'s"}\n`)],
  [
    'metadata in braces that are not indented',
    plain(`apiVersion: v1\nkind: Pod\nmetadata: {\nname: proxy,\nnamespace: kube-system\n}\n${LOOSE_SPEC}`),
  ],
  [
    'exactly 10 MiB',
    zipped(
      '# padding\n'
        .repeat(MIB - 10)
        .concat(POD)
        .padEnd(10 * MIB, '\n'),
    ),
  ],
])('reads %s', (_name, contents) => {
  expect(podsIn(contents)).toEqual(['kube-system/proxy']);
});

test.each<[string, object | undefined]>([
  ['no contents', undefined],
  ['no source', { compression: 'gzip' }],
  ['an empty file', plain('')],
  ['plain text', plain('Put manifests here.')],
  ['another kind', plain(POD.replace('Pod', 'Deployment'))],
  ['a name that the kubelet refuses', plain(POD.replace('proxy', 'Not_A_Name'))],
])('skips %s', (_name, contents) => {
  expect(podsIn(contents)).toEqual([]);
});

test.each([
  '/etc/kubernetes/manifests/.hidden',
  '/etc/kubernetes/manifests/sub/proxy.yaml',
  '/etc/kubernetes/manifests-old/proxy.yaml',
])('does not decode %s', (path) => {
  expect(podsIn({ source: 'damaged' }, path)).toEqual([]);
});

test.each<[string, unknown]>([
  ['its source is not a data: URL', { source: 'https://config.invalid/proxy.yaml' }],
  ['its data: URL has no comma', { source: 'data:text/plain' }],
  ['its data: URL has a bad percent escape', { source: 'data:,100%' }],
  ['its data: URL is not valid base64', { source: 'data:;base64,ab!d' }],
  ['unknown compression "xz"', { ...plain(POD), compression: 'xz' }],
  ['bad gzip', { ...plain(POD), compression: 'gzip' }],
  ['it is larger than 10 MiB', zipped(POD.padEnd(10 * MIB + 1))],
  ['more than 200000 YAML tokens', zipped(`[${'0,'.repeat(MIB)}]`)],
  ['its contents are not', { source: 7 }],
  ['not YAML', plain('{ unclosed')],
  ['not YAML', plain(POD.replace('proxy', '[proxy'))],
  ['not YAML', plain(POD.replace('kube-system', '"kube-system'))],
])('refuses a manifest: %s', (cause, contents) => {
  expect(() => podsIn(contents)).toThrow(`${PATH} cannot be decoded: ${cause}`);
});

test('a config without files has no static pods; one whose files are no list is refused', () => {
  expect(staticPodsOf({ metadata: { name: 'empty' } })).toEqual([]);
  expect(() => staticPodsOf(withFiles('files'))).toThrow('not a list of files');
});

test('any bytes survive each encoding', () => {
  const property = fc.property(fc.uint8Array(), fc.constantFrom(percent, base64), (bytes, encode) => {
    expect(decodeContents({ source: encode(bytes) })).toEqual(Buffer.from(bytes));
    expect(decodeContents({ source: encode(gzipSync(bytes)), compression: 'gzip' })).toEqual(Buffer.from(bytes));
  });
  fc.assert(property, { seed: 1 });
});

test('any contents give no pod, or an error that names the file and a known cause', () => {
  const piece = fc.constantFrom(';base64', '%1f%8b', '%', '%f', 'AAAA', 'é', ...',=\n{[:');
  const source = fc.string({ unit: piece, maxLength: 8 }).map((rest) => `data:${rest}`);
  const contents = fc.oneof(fc.record({ source, compression: fc.constantFrom('', 'gzip') }), fc.jsonValue());
  const property = fc.property(contents, (given) => {
    let pods: string[];
    try {
      pods = podsIn(given);
    } catch (error) {
      expect((error as Error).message).toMatch(/proxy\.yaml cannot be decoded: (its |bad gzip|not YAML)/);
      return;
    }
    expect(pods).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
