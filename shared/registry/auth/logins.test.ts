import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { base64, secretWith } from '../logins.fixtures.js';
import { refuseExcess } from '../limits.js';
import { keyringOf, loginsFor } from './logins.js';
import { parseReference } from '../reference.js';

const SEEDED = { seed: 2, numRuns: 1000 };
const fits = (key: string, image: string) =>
  loginsFor(parseReference(image), keyringOf([secretWith({ [key]: 'a:b' })])).length > 0;

test.each([
  ['a.io', 'a.io/app', true],
  ['https://A.io/v1/', 'a.io/app', true],
  ['http://a.io/v2/', 'a.io/app', true],
  ['a.io', 'a.io:5000/app', false],
  ['a.io:5000', 'a.io/app', false],
  ['a.io', 'a.io.evil.io/app', false],
  ['*.a.io', 'x.a.io/app', true],
  ['*.a.io', 'a.io/app', false],
  ['*.a.io', 'x.y.a.io/app', false],
  ['eu-*-?.a.io', 'eu-west-1.a.io/app', true],
  ['eu-[a-c1].a.io', 'eu-b.a.io/app', true],
  ['eu-[a-c1].a.io', 'eu-1.a.io/app', true],
  ['eu-[a-c1].a.io', 'eu-d.a.io/app', false],
  ['[fd00::1]:5000', '[fd00::1]:5000/app', true],
  ['https://a.io/v2/team', 'a.io/team/app', true],
  ['a.io/v1/team/', 'a.io/team/app', true],
  ['a.io/v2/team', 'a.io/other/app', false],
  ['a.io/v2team', 'a.io/v2team/app', true],
  ['https://robot@a.io', 'a.io/app', true],
  ['a.io@b.io', 'a.io/app', false],
  ['https://a.io/team%2Fapp?x=1', 'a.io/team/app', true],
  ['a.io#note', 'a.io/app', true],
  ['a.io:', 'a.io/app', true],
  ['a.io/%zz', 'a.io/app', false],
  ['*.docker.io', 'nginx', true],
  ['a.io/team', 'a.io/team/app', true],
  ['a.io/team', 'a.io/other/team', false],
  ['https://index.docker.io/v1/', 'nginx', true],
  ['registry-1.docker.io', 'index.docker.io/team/app', true],
  ['docker.io/library', 'nginx', true],
  [`${'*a'.repeat(100)}b.io`, `${'a'.repeat(63)}.io/app`, false],
])('the key %s for %s: %s', (key, image, expected) => {
  expect(fits(key, image)).toBe(expected);
});

test('logins come longest key first, each once, from either type and either form', async () => {
  const data = { '.dockercfg': base64(JSON.stringify({ 'a.io/team/app': { username: 'old', password: 'p:w' } })) };
  const secrets = [
    secretWith({ 'a.io': 'wide:1', 'a.io/team': 'team:1', 'a.io/t': null, 'a.io/te': {}, 'a.io/tea': 'no colon' }),
    undefined,
    { ...secretWith({ 'a.io': 'opaque:1' }), type: 'Opaque' },
    { ...secretWith({}), data: { '.dockerconfigjson': base64('{') } },
    secretWith({ 'https://a.io': 'wide:2', '*.io': 'wide:1' }),
    { metadata: { name: 'old' }, type: 'kubernetes.io/dockercfg', data },
  ];
  const logins = loginsFor(parseReference('a.io/team/app'), keyringOf(secrets));
  const obtained = await Promise.all(logins.map((login) => login.obtain()));
  expect(obtained.map((each) => `${each?.username}:${each?.password}`)).toEqual([
    'old:p:w',
    'team:1',
    'wide:1',
    'wide:2',
  ]);
});

test('a key fits exactly the hosts that the same glob, as a regular expression, does', () => {
  const hostOf = (part: RegExp) =>
    fc
      .tuple(fc.array(fc.stringMatching(part), { minLength: 1, maxLength: 2 }), fc.constantFrom('.io', '.io:5000'))
      .map(([parts, end]) => parts.join('.') + end);
  const property = fc.property(hostOf(/^[ab*?]{1,4}$/), hostOf(/^[ab]{1,4}$/), (key, host) => {
    const pattern = key.replaceAll('.', '\\.').replaceAll('*', '[ab]*').replaceAll('?', '[ab]');
    expect(fits(key, `${host}/app`)).toBe(new RegExp(`^${pattern}$`).test(host));
  });
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
});

const APP = parseReference('a.io/app');
const secretOf = (content: string, name = 'login') => ({
  metadata: { name },
  type: 'kubernetes.io/dockerconfigjson',
  data: { '.dockerconfigjson': base64(content) },
});

test.each<[string, string, string?]>([
  ['capitals', '{"Auths":{"a.io":{"Username":"u","PASSWORD":"p"}}}', 'u:p'],
  ['Auth, over the other fields', `{"auths":{"a.io":{"username":"x","Auth":"${base64('u:p')}"}}}`, 'u:p'],
  ['an empty auth', '{"auths":{"a.io":{"auth":"","username":"u","password":"p"}}}', 'u:p'],
  ['null beside a value', '{"auths":{"a.io":{"username":"u","Username":null,"password":"p","auth":null}}}', 'u:p'],
  ['the last of two spellings', '{"auths":{"a.io":{"username":"x","USERNAME":"u","password":"p"}}}', 'u:p'],
  ['base64 with no padding', '{"auths":{"a.io":{"auth":"dTpwdw"}}}', 'u:pw'],
  ['base64 in lines', '{"auths":{"a.io":{"auth":"dTpw\\ndw==\\n"}}}', 'u:pw'],
  ['a password beyond ASCII', `{"auths":{"a.io":{"auth":"${base64('u:pä:ss')}"}}}`, 'u:pä:ss'],
  ['other fields', '{"credsStore":"x","auths":{"a.io":{"username":"u","password":"p","email":"e"}}}', 'u:p'],
  ['a byte order mark and CRLF', '\uFEFF{\r\n"auths":{"a.io":{"username":"u","password":"p"}}}\r\n', 'u:p'],
  ['a number for a password', '{"auths":{"a.io":{"username":"u","password":1}}}'],
  ['an identity token, which the kubelet ignores', '{"auths":{"a.io":{"identitytoken":"t"}}}'],
])('a secret with %s', async (_name, content, expected) => {
  const credentials = await loginsFor(APP, keyringOf([secretOf(content)]))[0]?.obtain();
  expect(credentials && `${credentials.username}:${credentials.password}`).toBe(expected);
});

test('the global secret comes last, however long its key', async () => {
  const keyring = keyringOf([secretWith({ 'a.io': 'own:1' })], secretWith({ 'a.io/app': 'global:1' }));
  const obtained = await Promise.all(loginsFor(APP, keyring).map((login) => login.obtain()));
  expect(obtained.map((each) => each?.username)).toEqual(['own', 'global']);
});

test('a secret full of garbage is no error', () => {
  const fields = fc.dictionary(fc.constantFrom('auth', 'Username', 'password', '__proto__'), fc.jsonValue());
  const entries = fc.dictionary(fc.oneof(fc.string(), fc.constant('a.io')), fc.oneof(fc.jsonValue(), fields));
  const property = fc.property(entries, (auths) => {
    for (const { id } of loginsFor(APP, keyringOf([secretOf(JSON.stringify({ auths }))]))) {
      expect(id).toMatch(/^[0-9a-f]{64}$/);
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 300 });
});

test('each version of a secret is parsed once, however often it is read or named', () => {
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  const idOf = (login: string) => {
    const secrets = Array.from({ length: 5 }, () => secretWith({ 'a.io': login }));
    return loginsFor(APP, keyringOf(secrets))[0]?.id;
  };
  const ids = ['v:1', 'v:1', 'v:2', 'v:2'].map(idOf);
  expect([parse.mock.calls.length, new Set(ids).size]).toEqual([2, 2]);
});

test('past a limit, the refusal names it', () => {
  const names = (count: number) => Array.from({ length: count }, (_, i) => `n${i}`);
  const refusal = (images: number, secrets: number) =>
    refuseExcess(
      names(images).map((name) => ({ name, fresh: false })),
      names(secrets),
      0,
    );
  const failing = (error: string) => [{ image: 'n0', failure: { error, attempts: 1, at: 0 } }];
  expect(refusal(128, 64)).toBeUndefined();
  expect(refusal(129, 1)).toEqual(failing('the pod names 129 images, and the limit is 128'));
  expect(refusal(1, 65)).toEqual(failing('the pod names 65 pull secrets, and the limit is 64'));

  const large = names(17).map((name) => secretOf(' '.repeat(2 ** 20), name));
  expect(() => loginsFor(APP, keyringOf(large))).toThrow('over the limit of 16 MiB');
  const wild = secretWith(Object.fromEntries(names(257).map((name) => [`*.${name}`, 'u:p'])));
  expect(() => loginsFor(APP, keyringOf([wild]))).toThrow('over the limit of 256 hosts with wildcards');
});
