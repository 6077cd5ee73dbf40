import { afterAll, expect, test } from 'vitest';
import { Workspace } from '../../test/sandbox/workspace.js';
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
  expect(loadKubeconfig(merged, 'second').getCurrentCluster().server).toBe('https://127.0.0.1/second');
});

test('names what is wrong, and never quotes the file', () => {
  expect(() => loadKubeconfig(workspace.path('absent'))).toThrow(/absent does not exist/);
  expect(() => loadKubeconfig(workspace.path('first'))).toThrow(/sets no current context/);
  expect(() => loadKubeconfig(merged, 'third')).toThrow(/has no context "third"/);
  const broken = workspace.write('broken', 'users: [{ token: hunter2 }\n');
  expect(() => loadKubeconfig(broken)).toThrow(/^(?!.*hunter2).*broken is not a kubeconfig/s);
});
