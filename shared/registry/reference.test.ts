import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isDigest, parseReference } from './reference.js';

const SEEDED = { seed: 2, numRuns: 1000 };
const DIGEST = `sha256:${'a'.repeat(64)}`;

test.each([
  ['nginx', 'docker.io', 'library/nginx', 'latest'],
  ['team/app:1.0', 'docker.io', 'team/app', '1.0'],
  ['index.docker.io/nginx', 'docker.io', 'library/nginx', 'latest'],
  ['a.io:5000', 'docker.io', 'library/a.io', '5000'],
  ['Registry/app', 'registry', 'app', 'latest'],
  ['my_registry.corp/app', 'my_registry.corp', 'app', 'latest'],
  ['localhost/app', 'localhost', 'app', 'latest'],
  ['Registry:5000/a/b__c/d--e:V_1', 'registry:5000', 'a/b__c/d--e', 'V_1'],
  ['[fd00::1]:5000/app', '[fd00::1]:5000', 'app', 'latest'],
  [`a.io/app:1@${DIGEST}`, 'a.io', 'app', DIGEST],
])('reads %s', (image, host, path, version) => {
  expect(parseReference(image)).toEqual({ host, path, version });
});

test.each([
  ['', 'path'],
  ['a.io/App', 'path'],
  ['a.io/a/../b', 'path'],
  ['a.io/app?x=1', 'path'],
  [`a.io/${'a'.repeat(256)}`, 'path'],
  ['https://a.io/app', 'registry'],
  ['a.io:99999/app', 'registry'],
  ['a.io#.b.io/app', 'registry'],
  ['app:', 'tag'],
  ['app:..', 'tag'],
  ['app@sha256:abc', 'digest'],
  [`app@md5:${'a'.repeat(32)}`, 'digest'],
])('refuses "%s" for its %s', (image, part) => {
  expect(() => parseReference(image)).toThrow(`not an image reference: its ${part}`);
});

test('gives back the parts that a reference was made of', () => {
  const parts = fc.record({
    host: fc.stringMatching(/^[a-z]{1,8}(\.[a-z]{2,4}(:[1-9][0-9]{0,3})?|:5000)$/),
    path: fc.stringMatching(/^[a-z0-9]{1,5}(([._/]|__|--?)[a-z0-9]{1,5}){0,4}$/),
    tag: fc.option(fc.stringMatching(/^\w[\w.-]{0,20}$/)),
    digest: fc.option(fc.stringMatching(/^sha256:[a-f0-9]{64}$/)),
  });
  const property = fc.property(parts, ({ host, path, tag, digest }) => {
    const image = `${host}/${path}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
    expect(parseReference(image)).toEqual({ host, path, version: digest ?? tag ?? 'latest' });
  });
  fc.assert(property, SEEDED);
});

test('garbage gives a clear error, or parts that cannot escape their place in a URL', () => {
  const pieces = fc.constantFrom(
    ...'aZ0.-_/:@[]%?#\\ \né',
    '..',
    'a.io/',
    'localhost',
    DIGEST,
    'a'.repeat(5000),
    'a-'.repeat(120),
  );
  const property = fc.property(fc.oneof(fc.string({ unit: pieces }), fc.string({ unit: 'binary' })), (image) => {
    let reference;
    try {
      reference = parseReference(image);
    } catch (error) {
      expect((error as Error).message).toMatch(/^not an image reference: /);
      return;
    }
    const { host, path, version } = reference;
    const url = new URL(`https://${host}/v2/${path}/manifests/${version}`);
    expect([url.username, url.pathname]).toEqual(['', `/v2/${path}/manifests/${version}`]);
    expect(parseReference(`${host}/${path}${isDigest(version) ? '@' : ':'}${version}`)).toEqual(reference);
  });
  fc.assert(property, { ...SEEDED, numRuns: 5000 });
});
