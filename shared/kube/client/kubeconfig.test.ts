import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { afterAll, expect, test } from 'vitest';
import { Workspace } from '../../../test/sandbox/workspace.js';
import type { Context } from './context.js';
import { loadKubeconfig } from './kubeconfig.js';

const workspace = new Workspace();
afterAll(() => workspace.destroy());

const file = (name, current) =>
  workspace.write(name, {
    'current-context': current,
    clusters: ['shared', name].map((each) => ({ name: each, cluster: { server: `https://127.0.0.1/${name}` } })),
    contexts: ['shared', name].map((each) => ({ name: each, context: { cluster: each } })),
  });
const merged = [workspace.path('absent'), file('first'), file('second', 'shared')].join(':');

test('of merged files, the first to define a name wins, and missing ones are skipped', () => {
  expect(loadKubeconfig(merged).getCurrentCluster().server).toBe('https://127.0.0.1/first');
  expect(loadKubeconfig(merged, { context: 'second' }).getCurrentCluster().server).toBe('https://127.0.0.1/second');
});

test('names what is wrong, and never quotes the file', () => {
  expect(() => loadKubeconfig(workspace.path('absent'))).toThrow(/absent does not exist/);
  expect(() => loadKubeconfig(workspace.path('first'))).toThrow(/sets no current context/);
  expect(() => loadKubeconfig(merged, { context: 'third' })).toThrow(/has no context "third"/);
  const broken = workspace.write('broken', 'users: [{ token: hunter2 }\n');
  expect(() => loadKubeconfig(broken)).toThrow(/^(?!.*hunter2).*broken is not a kubeconfig/s);
});

let saved = 0;
const SERVER = 'https://127.0.0.1:6443';
const withUser = (user: object, cluster: object = { server: SERVER }) =>
  loadKubeconfig(
    workspace.write(`config-${++saved}`, {
      'current-context': 'lab',
      clusters: [{ name: 'lab', cluster }, { name: 'no-server', cluster: {} }, { cluster: null }],
      users: [
        { name: 'robin', user },
        { name: 'gone', user: { tokenFile: 'absent' } },
      ],
      contexts: [
        { name: 'lab', context: { cluster: 'lab', user: 'robin' } },
        { name: 'typo', context: {} },
      ],
    }),
  );

async function optionsOf(config: ReturnType<typeof loadKubeconfig>) {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return options;
}

workspace.write('token', 'from-file\n');

test.each<[string, object, object, object?]>([
  ['a tokenFile beside the file', { tokenFile: 'token' }, { Authorization: 'Bearer from-file' }],
  ['a tokenFile wins over a token', { token: 'own', tokenFile: 'token' }, { Authorization: 'Bearer from-file' }],
  ['unless it cannot be read', { token: 'own', tokenFile: 'absent' }, { Authorization: 'Bearer own' }],
  ['a token wins over a plugin', { token: 'own', exec: { command: './absent' } }, { Authorization: 'Bearer own' }],
  [
    'plain HTTP gets no credential',
    { token: 'own', as: 'a' },
    { 'Impersonate-User': ['a'] },
    { server: '127.0.0.1:1' },
  ],
  [
    'impersonation',
    { as: 'zoë', 'as-uid': '7', 'as-groups': ['a', 'b'], 'as-user-extra': { 'lab.test/why': ['drill'] } },
    {
      'Impersonate-User': [Buffer.from('zoë').toString('latin1')],
      'Impersonate-Uid': ['7'],
      'Impersonate-Group': ['a', 'b'],
      'Impersonate-Extra-lab.test%2Fwhy': ['drill'],
    },
  ],
])('%s', async (_name, user, headers, cluster) => {
  expect((await optionsOf(withUser(user, cluster))).headers).toEqual(headers);
});

test('a context with no user still trusts its cluster, in a file as PowerShell and people write it', async () => {
  const text = `\uFEFFcurrent-context: old
current-context: lab
contexts: [{ name: lab, context: { cluster: lab } }]
clusters: [{ name: lab, cluster: { server: "${SERVER}/", insecure-skip-tls-verify: yes } }]
users:`;
  const odd = workspace.path('arn:aws:eks');
  writeFileSync(odd, text.replaceAll('\n', '\r\n'), 'utf16le');
  expect(await optionsOf(loadKubeconfig(odd))).toMatchObject({ rejectUnauthorized: false });
  expect(loadKubeconfig(`${workspace.write('empty', '')}::${merged}`).currentContext).toBe('shared');
});

test('a field of the wrong type is named, and its value is not', () => {
  expect(() => withUser({ token: ['hunter2'] })).toThrow(/config-\d+: user "robin": token must be text$/);
  expect(() => withUser({}, {})).toThrow(/has no server for cluster "lab"/);
});

function plugin(name: string, status: object) {
  const script = `#!${process.execPath}
    require('fs').appendFileSync(process.env.LOG, process.env.KUBERNETES_EXEC_INFO + '\\n');
    console.log(JSON.stringify({ status: ${JSON.stringify(status)} }));`;
  chmodSync(workspace.write(`${name}.cjs`, script), 0o755);
  const log = workspace.write(`${name}.log`, '');
  const exec = {
    apiVersion: 'v',
    command: `./${name}.cjs`,
    env: [{ name: 'LOG', value: log }],
    interactiveMode: 'Never',
  };
  return {
    exec,
    runs: () =>
      readFileSync(log, 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}

test('a plugin beside the file is told of the cluster, and runs again only once its token is refused', async () => {
  const { exec, runs } = plugin('lasting', { token: 'given' });
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'lab' } }];
  const config = withUser({ exec: { ...exec, provideClusterInfo: true } }, { server: SERVER, extensions });
  await Promise.all([optionsOf(config), optionsOf(config)]);
  expect((await optionsOf(config)).headers).toEqual({ Authorization: 'Bearer given' });
  const spec = { interactive: false, cluster: { server: SERVER, config: { audience: 'lab' } } };
  expect(runs()).toEqual([{ apiVersion: 'v', kind: 'ExecCredential', spec }]);

  (config as Context).refused();
  await optionsOf(config);
  expect(runs()).toHaveLength(2);
});

test("a plugin's certificate is used until it expires", async () => {
  const status = { clientCertificateData: 'cert', clientKeyData: 'key', expirationTimestamp: '2001-01-01T00:00:00Z' };
  const { exec, runs } = plugin('brief', status);
  const config = withUser({ exec });
  expect(await optionsOf(config)).toMatchObject({ cert: 'cert', key: 'key' });
  await optionsOf(config);
  expect(runs().map(({ spec }) => spec)).toEqual([{ interactive: false }, { interactive: false }]);
});

test.each([
  [{ command: './absent', installHint: 'Install it.' }, /absent is not installed\. Install it\.$/],
  [{ command: process.execPath, args: ['-e', 'process.exit(3)'] }, /failed with exit code 3$/],
  [{ command: process.execPath, args: ['-p', '"hunter2"'] }, /^(?!.*hunter2).*printed no ExecCredential/],
])('a plugin that fails says how: %j', async (exec, message) => {
  await expect(optionsOf(withUser({ exec }))).rejects.toThrow(message);
});
