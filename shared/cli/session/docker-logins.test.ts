import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Workspace } from '../../../test/sandbox/workspace.js';
import { dockerLogins } from './docker-logins.js';

const workspace = new Workspace();
afterAll(() => workspace.destroy());

const HELPERS = {
  store: `printf '{"Username":"store","Secret":"%s"}' "$key"`,
  special: `echo '{"Username":"special","Secret":"s"}'`,
  empty: 'echo credentials not found in native keychain; exit 1',
  broken: 'echo hunter2; exit 3',
  token: `echo '{"Username":"<token>","Secret":"refresh"}'`,
};
for (const [name, script] of Object.entries(HELPERS)) {
  const head = '#!/bin/sh\nread -r key\necho "$1 $key" >> "$DOCKER_CONFIG/runs"\n';
  chmodSync(workspace.write(`docker-credential-${name}`, head + script), 0o755);
}

function loginsWith(config: object | string) {
  workspace.write('config.json', typeof config === 'string' ? config : JSON.stringify(config));
  const runs = workspace.write('runs', '');
  const notes: string[] = [];
  const folder = workspace.path('.');
  const logins = dockerLogins(
    { DOCKER_CONFIG: folder, PATH: folder, HOME: folder, XDG_RUNTIME_DIR: folder },
    { skipped: (note) => notes.push(note) },
  );
  return { logins, notes, runs: () => readFileSync(runs, 'utf8') };
}

const auth = (pair: string) => ({ auth: Buffer.from(pair).toString('base64') });
const auths = { 'a.test': auth('file:p:q') };

test.each<[string, object | string, string, string | undefined, RegExp?]>([
  ['auths', { auths }, 'a.test', 'file:p:q'],
  ['only for its own host', { auths }, 'a.test:5000', undefined],
  ['a URL as the key', { auths: { 'https://a.test/v1/': { username: 'u', password: 'p' } } }, 'a.test', 'u:p'],
  ['Docker Hub in auths', { auths: { 'https://index.docker.io/v1/': auth('hub:p') } }, 'docker.io', 'hub:p'],
  ['Docker Hub in a store', { credsStore: 'store' }, 'docker.io', 'store:https://index.docker.io/v1/'],
  ['credsStore wins over auths', { auths, credsStore: 'store' }, 'a.test', 'store:a.test'],
  [
    'credHelpers wins over both',
    { auths, credsStore: 'store', credHelpers: { 'a.test': 'special' } },
    'a.test',
    'special:s',
  ],
  ['an empty helper means auths', { auths, credsStore: 'store', credHelpers: { 'a.test': '' } }, 'a.test', 'file:p:q'],
  ['not in the keychain', { credsStore: 'empty' }, 'a.test', undefined],
  ['a helper that fails', { credsStore: 'broken' }, 'a.test', undefined, /docker-credential-broken failed \(3\)\.$/],
  ['a helper that is missing', { credsStore: 'absent' }, 'a.test', undefined, /absent is not on the PATH/],
  ['a refresh token for ACR', { credsStore: 'token' }, 'a.azurecr.io', '00000000-0000-0000-0000-000000000000:refresh'],
  ['one for another host', { auths: { 'a.test': { identitytoken: 'r' } } }, 'a.test', undefined, /identity token/],
  ['a byte order mark', `\uFEFF${JSON.stringify({ auths })}`, 'a.test', 'file:p:q'],
  ['an empty file', '', 'a.test', undefined],
  ['a broken file', '{"auths": hunter2', 'a.test', undefined, /^(?!.*hunter2).*config.json were not read/],
])('%s', async (_name, config, host, expected, note) => {
  const { logins, notes } = loginsWith(config);
  const found = await logins(host)[0]?.obtain();
  expect(found && `${found.username}:${found.password}`).toBe(expected);
  expect(notes).toEqual(note ? [expect.stringMatching(note)] : []);
});

test('a helper runs only when a login is needed, and once for each host', async () => {
  const { logins, runs } = loginsWith({ credsStore: 'store' });
  const all = ['a.test', 'b.test', 'a.test'].flatMap((host) => logins(host));
  expect(runs()).toBe('');
  await Promise.all(all.map((login) => login.obtain()));
  expect(runs()).toBe('get a.test\nget b.test\n');
});

async function usersFor(name: string, files: Record<string, object>, env: Record<string, string> = {}) {
  const home = new Workspace();
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(path.dirname(home.path(file)), { recursive: true });
    home.write(file, JSON.stringify(content));
  }
  const paths = Object.entries({ HOME: '.', XDG_RUNTIME_DIR: 'run', ...env }).map(([key, to]) => [key, home.path(to)]);
  const [host, ...repository] = name.split('/');
  const logins = dockerLogins(Object.fromEntries(paths), { skipped: expect.unreachable })(host, repository.join('/'));
  home.destroy();
  return Promise.all(logins.map(async (login) => (await login.obtain())?.username));
}

test("Podman's files are read before Docker's, and one login that is saved twice is tried once", async () => {
  const as = (user: string) => ({ auths: { 'a.test': auth(`${user}:p`) } });
  const files = {
    'run/containers/auth.json': as('runtime'),
    '.config/containers/auth.json': as('config'),
    '.docker/config.json': as('docker'),
    '.dockercfg': as('legacy').auths,
    'named.json': as('named'),
    'xdg/containers/auth.json': as('docker'),
  };
  expect(await usersFor('a.test/app', files)).toEqual(['runtime', 'config', 'docker', 'legacy']);
  const env = { REGISTRY_AUTH_FILE: 'named.json', XDG_CONFIG_HOME: 'xdg' };
  expect(await usersFor('a.test/app', files, env)).toEqual(['named', 'docker', 'legacy']);
});

test.each([
  ['a.test/team/app', ['app', 'team', 'host']],
  ['a.test/team/apple', ['team', 'host']],
  ['a.test/teams/app', ['host']],
  ['docker.io/team/app', ['hub']],
  ['docker.io/library/app', []],
  ['b.test/app', ['api']],
])('for %s the longest key comes first, in whichever file: %j', async (name, users) => {
  const files = {
    'run/containers/auth.json': { auths: { 'a.test': auth('host:p'), 'a.test/team/': auth('team:p') } },
    '.docker/config.json': {
      auths: { 'a.test/team/app': auth('app:p'), 'index.docker.io/team': auth('hub:p'), 'b.test/v2/': auth('api:p') },
    },
  };
  expect(await usersFor(name, files)).toEqual(users);
});
