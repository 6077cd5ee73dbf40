import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseConfig, parseManifest } from './documents.js';
import { ImageError } from './failure.js';
import { inspecting } from './inspector.fixtures.js';
import { TestRegistry } from './registry.fixtures.js';

const ALL_FOUR = 'amd64,arm64,ppc64le,s390x';
const BUNDLE = { 'operators.operatorframework.io.bundle.channels.v1': 'stable' };
const ATTESTATION = { annotations: { 'vnd.docker.reference.digest': 'x' } };

type Case = [string, (registry: TestRegistry) => object, string];

const index = (...manifests: unknown[]) => ({ manifests });
const nested = (r: TestRegistry, depth: number): object =>
  depth === 1 ? r.index('s390x') : index(r.wrap(nested(r, depth - 1)));
const absent = (entry: object) => ({ ...entry, digest: `sha256:${'0'.repeat(64)}` });

async function check(_name: string, document: Case[1], expected: string): Promise<void> {
  const registry = await TestRegistry.start();
  registry.tag(document(registry));
  expect((await inspecting()(registry.image)).replace(registry.host, 'HOST')).toBe(expected);
}

test.each([
  ['x86_64', 'amd64'],
  ['X86-64', 'amd64'],
  ['aarch64', 'arm64'],
  ['ARM64', 'arm64'],
  ['riscv64', 'riscv64'],
  ['i386', '386,amd64'],
  ['armhf', 'arm'],
  ['armel', 'arm'],
  ['wasm', 'any'],
  ['wasm32', 'any'],
  ['no such cpu', 'any'],
])('%s means %s, in a config and in an index', async (name, expected) => {
  await check(name, (r) => r.manifest(name), expected);
  await check(name, (r) => r.index(name), expected);
});

test.each<Case>([
  ['32 bits beside 64', (r) => r.index('386', 'amd64', 'arm', 'arm64'), '386,amd64,arm,arm64'],
  ['32-bit Arm is not arm64', (r) => r.index('amd64', 'arm'), 'amd64,arm'],
  ['WebAssembly beside a CPU', (r) => r.index('wasm', 'amd64'), 'amd64'],
  ['a bundle', (r) => r.manifest('amd64', BUNDLE), ALL_FOUR],
  ['a bundle with no architecture', (r) => r.manifest('', BUNDLE), ALL_FOUR],
  ['an index of a bundle', (r) => index(r.entry('unknown'), r.entry('amd64', { labels: BUNDLE })), ALL_FOUR],
  ['entries to skip', (r) => index(null, {}, { ...r.entry('amd64'), ...ATTESTATION }, r.entry('s390x')), 's390x'],
  [
    'two systems',
    (r) => index(r.entry('amd64', { os: 'windows' }), r.entry('arm64', { os: 'Linux' }), r.entry('s390x', { os: '' })),
    'arm64,s390x',
  ],
  ['only another system', (r) => index(r.entry('amd64', { os: 'windows' })), 'amd64'],
  ['fields in capitals', (r) => ({ Config: { Digest: r.store({ Architecture: 'arm64', Config: null }) } }), 'arm64'],
  ['a manifest with null for entries', (r) => ({ ...r.manifest('arm64'), manifests: null }), 'arm64'],
])('platforms: %s', check);

test.each<Case>([
  ['nested', (r) => index(r.wrap(r.index('amd64', 'arm64'))), 'amd64,arm64'],
  ['nested, beside a platform', (r) => index(r.entry('s390x'), r.wrap(r.index('arm64'))), 'arm64,s390x'],
  [
    'nested, under a platform',
    (r) => index({ ...r.wrap(r.index('amd64', 'arm64')), platform: { architecture: 'arm64' } }),
    'arm64',
  ],
  [
    'nested by system',
    (r) => index(r.wrap(index(r.entry('amd64', { os: 'windows' }))), r.wrap(r.index('arm64'))),
    'arm64',
  ],
  ['eight deep', (r) => nested(r, 8), 's390x'],
  ['nine deep', (r) => nested(r, 9), 'final: its indexes are nested more than 8 deep'],
  ['no platform named', (r) => index(...['amd64', '', 'aarch64'].map((cpu) => r.wrap(r.manifest(cpu)))), 'amd64,arm64'],
  ['no platform but an attestation', (r) => index(r.entry('unknown'), r.wrap(r.manifest('arm64'))), 'arm64'],
  ['an empty platform', (r) => index({ ...r.wrap(r.manifest('arm64')), platform: {} }), 'arm64'],
  ['one platform named', (r) => index(r.wrap(r.manifest('amd64')), r.entry('arm64')), 'arm64'],
  ['a sparse mirror', (r) => index(absent(r.entry('amd64')), r.entry('arm64'), r.entry('s390x')), 'arm64,s390x'],
  ['a sparse bundle', (r) => index(absent(r.entry('amd64')), r.entry('arm64', { labels: BUNDLE })), ALL_FOUR],
  ['sparse, and no platform named', (r) => index(absent({}), r.wrap(r.manifest('arm64'))), 'arm64'],
  [
    'an absent 64-bit entry, which a node would still choose',
    (r) => index(absent(r.entry('amd64')), r.entry('386')),
    '386',
  ],
  ['every entry absent', (r) => index(absent(r.entry('amd64'))), 'final: HOST answered 404 MANIFEST_UNKNOWN'],
])('indexes: %s', check);

test.each<Case>([
  ['an empty index', () => index(), 'final: its index names no architecture'],
  ['a padded index', () => ({ manifests: Array(5001).fill(0) }), 'final: its index has more than 5000 entries'],
  [
    'an index that fans out',
    (r) => index(...Array<object>(16).fill(r.wrap(index(...Array<object>(16).fill(r.wrap(index())))))),
    'final: it takes more than 64 manifests',
  ],
  ['a config with no architecture', (r) => r.manifest('unknown'), 'final: its config names no architecture'],
  [
    'schema 1',
    () => ({ schemaVersion: 1, architecture: 'amd64' }),
    'final: its manifest is neither an OCI nor a Docker schema 2 document',
  ],
  [
    'a path for a digest',
    () => ({ config: { digest: '../../other' } }),
    'final: its manifest is neither an OCI nor a Docker schema 2 document',
  ],
])('refuses %s', check);

test.each<Case>([
  ['an index that names platforms', (r) => r.index('amd64'), 'amd64'],
  ['one manifest, wherever it was built', (r) => r.manifest('amd64'), 'any'],
  ['an artifact', (r) => r.manifest(''), 'any'],
  ['an index that names none', (r) => index(r.wrap(r.manifest('amd64'))), 'any'],
])('an image volume: %s', async (_name, document, expected) => {
  const registry = await TestRegistry.start();
  registry.tag(document(registry));
  const inspect = inspecting();
  await inspect(registry.image);
  expect(await inspect(registry.image, { volume: true })).toBe(expected);
});

test('after the first entry that is there, no other is asked for', async () => {
  const registry = await TestRegistry.start();
  registry.tag(index(absent(registry.entry('amd64')), registry.entry('arm64'), absent(registry.entry('s390x'))));
  expect([await inspecting()(registry.image), registry.pulls]).toEqual(['arm64,s390x', 3]);
});

test('what does not match its digest is refused', async () => {
  const registry = await TestRegistry.start();
  const digest = registry.tag(registry.manifest('arm64'));
  registry.content.set(digest, JSON.stringify(registry.manifest('amd64')));
  expect(await inspecting()(`${registry.image}@${digest}`)).toMatch(/^final: .* does not match its digest/);
});

test('garbage gives a value or a clear error', () => {
  const keys = fc.constantFrom('manifests', 'config', 'digest', 'platform', 'architecture', 'annotations', 'Labels');
  const values = [fc.jsonValue({ maxDepth: 0 }), fc.constant(`sha256:${'a'.repeat(64)}`)];
  const property = fc.property(fc.object({ key: keys, values, maxDepth: 4 }), (document) => {
    const body = Buffer.from(JSON.stringify(document));
    expect(parseConfig(body, 'linux').isBundle).toBe(false);
    try {
      parseManifest(body, 'linux');
    } catch (error) {
      expect(error).toBeInstanceOf(ImageError);
    }
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});
