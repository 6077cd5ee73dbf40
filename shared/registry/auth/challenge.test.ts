import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseChallenge } from './challenge.js';

const SEEDED = { seed: 2, numRuns: 1000 };

test.each([
  ['Basic realm="registry"', { scheme: 'basic' }],
  [
    'Bearer realm="https://a.io/t",service="a",scope="repository:x:pull,push repository:y:pull"',
    {
      scheme: 'bearer',
      realm: 'https://a.io/t',
      service: 'a',
      scopes: ['repository:x:pull,push', 'repository:y:pull'],
    },
  ],
  [
    'bearer Service = a , REALM=https://a.io/t?x=1',
    { scheme: 'bearer', realm: 'https://a.io/t?x=1', service: 'a', scopes: [] },
  ],
  ['Basic realm="one", Bearer realm="two"', { scheme: 'bearer', realm: 'two', scopes: [] }],
  ['Bearer error="no realm", Basic realm="one"', { scheme: 'basic' }],
  ['Digest realm="Basic, Bearer realm=x"', undefined],
  ['', undefined],
])('reads %s', (header, challenge) => {
  expect(parseChallenge(header)).toEqual(challenge);
});

test('any quoted value comes back whole', () => {
  const quote = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;
  const property = fc.property(fc.string({ minLength: 1 }), fc.string(), (realm, service) => {
    expect(parseChallenge(`Bearer service=${quote(service)}, realm=${quote(realm)}`)).toEqual({
      scheme: 'bearer',
      realm,
      service,
      scopes: [],
    });
  });
  fc.assert(property, SEEDED);
});

test('garbage gives no challenge that it does not name', () => {
  const long = [...' "\\=a'].map((character) => character.repeat(4000));
  const property = fc.property(
    fc.string({ unit: fc.constantFrom(...' ,="\\é', 'Bearer', 'Basic', 'realm', ...long) }),
    (header) => {
      expect(header.toLowerCase()).toContain(parseChallenge(header)?.scheme ?? '');
    },
  );
  fc.assert(property, SEEDED);
});
