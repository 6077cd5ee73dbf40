import { expect, test } from 'vitest';
import { rulesWith, secretWith } from './logins.fixtures.js';
import { fixedLogin } from './auth/login.js';
import { keyringOf } from './auth/logins.js';
import { nameOf, parseReference } from './reference.js';
import { routesFor, type RegistryRules } from './routes.js';

const mirror = (source: string, ...mirrors: string[]) => ({ source, mirrors });
const PINNED = `a.io/team/app@sha256:${'a'.repeat(64)}`;

test.each<[string, string, Partial<RegistryRules>, string[]]>([
  [
    'mirrors in turn, then the source',
    'a.io/team/app',
    { tagMirrors: [mirror('a.io/team', 'b.io/x', 'c.io')] },
    ['b.io/x/app', 'c.io/app', 'a.io/team/app'],
  ],
  [
    'the longest source alone',
    'a.io/team/app',
    { tagMirrors: [mirror('a.io', 'b.io'), mirror('a.io/team/app', 'c.io/x')] },
    ['c.io/x', 'a.io/team/app'],
  ],
  [
    'sets with one source, merged',
    'a.io/app',
    { tagMirrors: [mirror('a.io', 'b.io'), mirror('a.io', 'c.io', 'b.io')] },
    ['b.io/app', 'c.io/app', 'a.io/app'],
  ],
  ['whole path parts only', 'a.io/teams/app', { tagMirrors: [mirror('a.io/team', 'b.io')] }, ['a.io/teams/app']],
  [
    'a wildcard, at any depth',
    'x.y.a.io/app',
    { tagMirrors: [mirror('*.a.io', 'b.io')] },
    ['b.io/app', 'x.y.a.io/app'],
  ],
  [
    'a host before a wildcard',
    'x.a.io/app',
    { tagMirrors: [mirror('*.a.io', 'b.io'), mirror('x.a.io', 'c.io')] },
    ['c.io/app', 'x.a.io/app'],
  ],
  [
    'Docker Hub by any name',
    'nginx',
    { tagMirrors: [mirror('index.docker.io', 'b.io')] },
    ['b.io/library/nginx', 'docker.io/library/nginx'],
  ],
  [
    'digest mirrors for digests',
    PINNED,
    { tagMirrors: [mirror('a.io', 'b.io')], digestMirrors: [mirror('a.io', 'c.io')] },
    ['c.io/team/app', 'a.io/team/app'],
  ],
  [
    'never the source',
    'a.io/app',
    { tagMirrors: [{ ...mirror('a.io', 'b.io'), mirrorSourcePolicy: 'NeverContactSource' }] },
    ['b.io/app'],
  ],
  ['no mirror that is not a repository', 'a.io/app', { tagMirrors: [mirror('a.io', 'https://b.io')] }, ['a.io/app']],
  [
    'the mirror of a blocked source',
    'a.io/app',
    { tagMirrors: [mirror('a.io', 'b.io')], blocked: ['a.io'] },
    ['b.io/app'],
  ],
  ['only what is allowed', 'a.io/app', { tagMirrors: [mirror('a.io', 'b.io')], allowed: ['a.io/app'] }, ['a.io/app']],
  ['nothing while the rules are unknown', 'a.io/app', { unknown: 'forbidden' }, []],
])('asks %s', (_name, image, rules, expected) => {
  const routes = routesFor(parseReference(image), rulesWith(rules), []);
  expect(routes.filter(({ barred }) => !barred).map(nameOf)).toEqual(expected);
});

test('logins and insecurity are those of the host that is contacted', () => {
  const rules = rulesWith({ tagMirrors: [mirror('a.io', 'b.io')], insecure: ['b.io'] });
  expect(routesFor(parseReference('a.io/app'), rules, keyringOf([secretWith({ 'a.io': 'a:b' })]))).toMatchObject([
    { host: 'b.io', insecure: true, logins: [] },
    { host: 'a.io', insecure: false, logins: [{ id: fixedLogin({ username: 'a', password: 'b' }).id }] },
  ]);
});
