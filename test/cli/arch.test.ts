// `sluice arch` on files. What the images hold is given with --images, unless a test starts a registry.
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { TestRegistry, TLS } from '../../shared/registry/registry.fixtures.js';
import { ownedBy, pod, podSpec, requiring, workload } from '../../functions/pod-placement/cli/arch/arch.fixtures.js';
import type { Json } from '../sandbox/cluster.js';
import { PROJECT, Workspace } from '../sandbox/workspace.js';
import { offline } from './sluice.fixtures.js';

const workspace = new Workspace();
afterAll(() => workspace.destroy());

const ARCH = 'kubernetes.io/arch';
/** Never dialled: the command refuses loopback unless it is told otherwise. */
const HOST = '127.0.0.1:1';
const [WEB, AGENT, LEDGER, WASM, LOST] = ['web', 'agent', 'ledger', 'wasm', 'lost'].map((name) => `${HOST}/${name}`);
const LONG = `${HOST}/a-team-with-a-long-name/and-a-long-repository@sha256:${'ab'.repeat(32)}`;
const IMAGES = workspace.write('images.json', {
  images: [
    { image: WEB, architectures: ['amd64', 'arm64'] },
    { image: AGENT, architectures: ['amd64'] },
    { image: LONG, architectures: ['amd64'] },
    { image: LEDGER, architectures: ['amd64', 's390x'] },
    { image: WASM, architectures: [], anyCpu: true },
  ],
});

const arch = (objects: Json[], flags = '-o json', columns?: number) =>
  offline(['arch', '-f', '-', '--images', IMAGES, ...flags.split(' ').filter(Boolean)], {
    stdin: JSON.stringify(objects),
    env: { DOCKER_CONFIG: workspace.path('absent'), NO_COLOR: '1' },
    columns,
  });
const rowsOf = ({ workloads }: Json) =>
  workloads.map(({ kind, name, verdict, cpuMillis }: Json) => `${kind} ${name} ${verdict} ${cpuMillis}`);
const web = podSpec({ [WEB]: 1 });
const archIs = (operator: string, ...values: string[]) => ({ key: ARCH, operator, values });

test('the shipped example needs no cluster and no network', async () => {
  const file = (name: string) => path.join(PROJECT, 'eventing/examples/arch', `${name}.yaml`);
  const { code, out } = await offline(['arch', '-f', file('workloads'), '--images', file('images')]);
  expect(code).toBe(0);
  expect(out).toMatch(
    /^arm64: 3 of 6 workloads can run, with 20 of 36 requested CPUs \(56%\)\. 1 is pinned \(11%\)\.\n/,
  );
  expect(out).toMatch(/agent:3 +amd64 +2 +7.5\n/);
});

test.each<[string, Json, string, object?]>([
  ['a lacking image wins over an unread one', podSpec({ [AGENT]: 1, [LOST]: 1 }), 'Blocked'],
  ['an init container counts', { ...web, initContainers: [{ name: 'a', image: AGENT }] }, 'Blocked'],
  ['an unread image wins over a pin', podSpec({ [LOST]: 1 }, { nodeSelector: { [ARCH]: 'amd64' } }), 'Unknown'],
  ['an image volume counts', { ...web, volumes: [{ name: 'a', image: { reference: AGENT } }] }, 'Blocked'],
  ['WebAssembly runs anywhere', podSpec({ [WASM]: 1 }), 'Ready'],
  ['a node selector for it', { ...web, nodeSelector: { [ARCH]: 'arm64' } }, 'Ready'],
  ['the old label', { ...web, nodeSelector: { [`beta.${ARCH}`]: 'amd64' } }, 'Pinned'],
  ['every term', { ...web, ...requiring([archIs('In', 'amd64')], [archIs('NotIn', 'arm64')], []) }, 'Pinned'],
  ['not every term', { ...web, ...requiring([archIs('In', 'amd64')], [{ key: 'a', operator: 'Exists' }]) }, 'Ready'],
  [
    'a term that Sluice wrote',
    { ...web, ...requiring([archIs('In', 'amd64')]) },
    'Ready',
    { labels: { 'multiarch.openshift.io/node-affinity': 'set' } },
  ],
])('verdict: %s', async (_name, spec, verdict, metadata) => {
  expect((await arch([pod('a', spec, metadata)])).json.workloads[0].verdict).toBe(verdict);
});

test('each kind has its copies; DaemonSets and CronJobs are outside the share, and a blocked DaemonSet is first', async () => {
  const { json } = await arch([
    workload('Deployment', 'three', web, { replicas: 3 }),
    workload('StatefulSet', 'off', web, { replicas: 0 }),
    workload('Rollout', 'custom', podSpec({ [AGENT]: 4 })),
    workload('Job', 'hook', web, { parallelism: 2 }, { name: undefined, generateName: 'hook-' }),
    workload('CronJob', 'nightly', web, { parallelism: 5 }),
    workload('DaemonSet', 'logs', podSpec({ [AGENT]: '100m' })),
    workload('Deployment', 'modest', podSpec({ [WEB]: undefined })),
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'three', namespace: 'shop' },
      spec: { replicas: 9 },
    },
  ]);
  expect(rowsOf(json)).toEqual([
    'DaemonSet logs Blocked 100',
    'Rollout custom Blocked 4000',
    'CronJob nightly Ready 5000',
    'Deployment three Ready 3000',
    'Job hook-xxxxx Ready 2000',
    'Deployment modest Ready 0',
    'StatefulSet off Ready 0',
  ]);
  expect(json.summary).toMatchObject({ Ready: { workloads: 5, cpuMillis: 5000 }, Blocked: { cpuMillis: 4000 } });
  expect(json.notes).toContain('No CPU is requested by 1 workload.');
});

test('in a dump, pods are counted and their templates are not', async () => {
  const injected = podSpec({ [WEB]: 1, [AGENT]: '100m' });
  const ofSet = (name: string, hash: string) => ({
    ...ownedBy('ReplicaSet', `${name}-${hash}`),
    labels: { 'pod-template-hash': hash },
  });
  const { json } = await arch([
    workload('Deployment', 'api', web, { replicas: 7 }),
    workload('ReplicaSet', 'api-new', web, { replicas: 7 }, ownedBy('Deployment', 'api')),
    workload('ReplicaSet', 'api-old', podSpec({ [LEDGER]: 1 }), { replicas: 0 }, ownedBy('Deployment', 'api')),
    pod('api-new-a', injected, ofSet('api', 'new')),
    pod('api-new-b', injected, ofSet('api', 'new')),
    pod('api-new-c', injected, ofSet('api', 'new'), { phase: 'Failed' }),
    pod('lone-5f-a', web, ofSet('lone', '5f')),
    workload('StatefulSet', 'db', web, { replicas: 2 }, ownedBy('Database', 'main')),
    workload('CronJob', 'nightly', web),
    workload('Job', 'nightly-1', web, {}, ownedBy('CronJob', 'nightly')),
    pod('nightly-1-a', web, ownedBy('Job', 'nightly-1')),
    { ...workload('Job', 'done', web), status: { conditions: [{ type: 'Complete', status: 'True' }] } },
    pod('etcd-a', web, ownedBy('Node', 'a')),
  ]);
  expect(rowsOf(json)).toEqual([
    'Deployment api Blocked 2200',
    'StatefulSet db Ready 2000',
    'Pod etcd-a Ready 1000',
    'Deployment lone Ready 1000',
    'CronJob nightly Ready 1000',
  ]);
  expect(json.workloads[0]).toMatchObject({ blockedBy: [AGENT], containers: [{ name: 'agent', image: AGENT }] });
});

test('an image is charged with the CPU that it alone blocks', async () => {
  const { json } = await arch([pod('a', podSpec({ [AGENT]: 1 })), pod('b', podSpec({ [AGENT]: 4, [LEDGER]: 4 }))]);
  expect(json.blockers).toEqual([
    { image: AGENT, architectures: ['amd64'], workloads: 2, cpuMillis: 1000 },
    { image: LEDGER, architectures: ['amd64', 's390x'], workloads: 1, cpuMillis: 0 },
  ]);
});

test('a pod on the wrong node is misplaced, unless its container is ready', async () => {
  const bound = podSpec({ [WEB]: 1, [AGENT]: 1 }, { nodeName: 'arm' });
  const ready = (name: string) => ({ phase: 'Running', containerStatuses: [{ name, ready: true }] });
  const { json } = await arch(
    [
      { apiVersion: 'v1', kind: 'Node', metadata: { name: 'arm', labels: { [ARCH]: 'arm64' } } },
      pod('crashing', bound, {}, ready('web')),
      pod('emulated', bound, {}, ready('agent')),
      pod('over', bound, {}, { phase: 'Failed' }),
    ],
    '-o json --for s390x',
  );
  expect(json.misplaced).toEqual([
    { namespace: 'shop', name: 'crashing', node: 'arm', architecture: 'arm64', images: [AGENT] },
  ]);
  expect(json.notes).toEqual([
    expect.stringMatching(/^Ready on a node .*: shop\/emulated\.$/),
    expect.stringMatching(/^Took 2/),
  ]);
});

test.each<[Json[], string, number, RegExp]>([
  [[pod('a', podSpec({ [AGENT]: 1, [LOST]: 1 }))], '', 0, /0 of 1 workload can/],
  [[pod('a', { ...web, nodeSelector: { [ARCH]: 'amd64' } })], '--require amd64,arm64', 0, /1 is pinned/],
  [[pod('a', web)], '--require arm64 --require s390x', 1, /The check fails/],
  [[pod('a', podSpec({ [LOST]: 1 }))], '--require amd64', 1, /1 is unknown/],
  [[], '--require amd64', 1, /no workload in standard input/],
  [[pod('a', web), workload('', 'b', web)], '', 1, /object #2: kind is missing/],
  [[pod('a', web)], '--for aarch64', 2, /Give one of amd64, arm64/],
  [[pod('a', web)], '--require ,', 2, /Give one of/],
  [[pod('a', web, { namespace: undefined })], '-n team', 0, /1 of 1/],
  [[workload('Rollout', 'a', web, { replicas: '2' })], '', 1, /Rollout a: spec.replicas must be a whole number/],
  [[workload('CronJob', 'a', { containers: {} })], '', 1, /CronJob a: spec.jobTemplate.*containers must be a list/],
  [[pod('a', podSpec({ [WEB]: 'lots' }))], '', 1, /Pod a: spec.containers.0.resources.requests.cpu must be a quantity/],
])('exit code %#', async (objects, flags, code, said) => {
  const result = await arch(objects, flags);
  expect([result.code, result.out + result.err]).toEqual([code, expect.stringMatching(said)]);
});

test('a terminal of 80 columns gets whole words, a bar for each namespace, and the next step', async () => {
  const many = Array.from({ length: 20 }, (_, index) => pod(`pod-${index}`, podSpec({ [LONG]: 1 })));
  const { out } = await arch([...many, pod('a', podSpec({ [WEB]: 20 })), pod('b', podSpec({ [LOST]: 0 }))], '', 80);
  expect(out.split('\n').filter((line) => line.length > 80 && line.trim().includes(' '))).toEqual([]);
  expect(out).toContain('and 6 more; --full shows all');
  expect(out).toMatch(/\nshop +█{10}░{10} +50% +20 of 40\n/);
  expect(out).toMatch(/\nNext\n- Build\s.*@sha256:(ab){6}…\s[^]*architecture: arm64, weight: 50 }]\n$/);
});

test('names stay text in Markdown', async () => {
  const { out } = await arch([pod('a', podSpec({ '<img src=x>|`[a](b)\n# c': 1 }))], '-o markdown');
  expect(out).toContain('| <code>\\<img src=x\\>\\|\\`\\[a\\](b) \\# c</code> |');
  expect(out).not.toMatch(/(?<!\\)<img|^# c/m);
});

async function fromRegistry(registry: TestRegistry, objects: Json[], command = 'arch', auths = {}) {
  workspace.write('config.json', { auths });
  const env = {
    DOCKER_CONFIG: workspace.path('.'),
    HOME: workspace.folder,
    REGISTRY_ALLOW_LOOPBACK: 'true',
    REGISTRY_CA_CONFIGMAP: 'ca',
    FUNCTIONS: 'pod-placement',
  };
  const metadata = { name: 'ca', namespace: 'sluice-system' };
  const ca = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'ca.crt': TLS.cert } };
  registry.requests.length = 0;
  return (await offline([command, '-f', '-', '-o', 'json'], { stdin: JSON.stringify([...objects, ca]), env })).json;
}

test('each image is asked for once, a 429 makes it unknown, and the report can stand in for the registry', async () => {
  const registry = await TestRegistry.start();
  const pods = ['Always', 'IfNotPresent', 'Never'].map((imagePullPolicy, index) =>
    pod(`pod-${index}`, { containers: [{ name: 'app', image: registry.image, imagePullPolicy }] }),
  );
  const report = await fromRegistry(registry, pods);
  expect(report.summary.Ready.workloads).toBe(3);
  expect(registry.requests.filter(({ url }) => url.endsWith('/latest'))).toHaveLength(1);

  registry.intercept = (_, response) => response.writeHead(429).end();
  expect((await fromRegistry(registry, pods)).images).toEqual([
    { image: registry.image, os: 'linux', error: expect.stringContaining('429') },
  ]);
  const again = await arch(pods, `-o json --images ${workspace.write('report.json', report)}`);
  expect(again.json.workloads).toEqual(report.workloads);
});

test("a pull secret is tried, and then the user's own login, which plan owns up to", async () => {
  const registry = await TestRegistry.start({ auth: 'bearer', login: 'me:mine' });
  const login = (password: string) => ({ [registry.host]: { username: 'me', password } });
  const secret = (password: string) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'pull', namespace: 'shop' },
    type: 'kubernetes.io/dockerconfigjson',
    stringData: { '.dockerconfigjson': JSON.stringify({ auths: login(password) }) },
  });
  const gate = 'multiarch.openshift.io/scheduling-gate';
  const spec = podSpec(
    { [registry.image]: 1 },
    { imagePullSecrets: [{ name: 'pull' }], schedulingGates: [{ name: gate }] },
  );
  const app = pod('app', spec, { labels: { [gate]: 'gated' } });
  const verdict = async (objects: Json[], auths?: object) =>
    (await fromRegistry(registry, objects, 'arch', auths)).workloads[0].verdict;

  expect(await verdict([app, secret('mine')])).toBe('Ready');
  expect(await verdict([app, secret('stale')])).toBe('Unknown');
  expect(await verdict([app, secret('stale')], login('mine'))).toBe('Ready');
  const { plans, notes } = await fromRegistry(registry, [app], 'plan', login('mine'));
  expect(plans[0].reason).toBe('Placed');
  expect(notes).toContainEqual(expect.stringMatching(/^Your own login for .* Sluice does not have it/));
});

test('a stale login gives way to a longer or shorter key, and at last to none', async () => {
  const as = (password: string) => ({ username: 'me', password });
  const verdict = async (registry: TestRegistry, auths: object) =>
    (await fromRegistry(registry, [pod('a', podSpec({ [registry.image]: 1 }))], 'arch', auths)).workloads[0].verdict;

  const locked = await TestRegistry.start({ auth: 'basic', login: 'me:mine' });
  expect(await verdict(locked, { [locked.host]: as('stale'), [locked.image]: as('mine') })).toBe('Ready');
  expect(locked.requests.map(({ authorization }) => authorization)).not.toContain(`Basic ${btoa('me:stale')}`);
  expect(await verdict(locked, { [locked.host]: as('mine'), [locked.image]: as('stale') })).toBe('Ready');
  expect(await verdict(locked, { [`${locked.host}/other`]: as('mine') })).toBe('Unknown');

  const open = await TestRegistry.start({ auth: 'bearer' });
  open.intercept = ({ url, method, headers }, response) =>
    url.startsWith('/token') && (headers.authorization || method === 'POST') && response.writeHead(401).end();
  expect(await verdict(open, { [open.host]: as('stale') })).toBe('Ready');
});

test('an image that a busy registry refused is asked about again', async () => {
  const registry = await TestRegistry.start();
  registry.intercept = (_, response) => registry.requests.length === 1 && response.writeHead(429).end();
  expect((await fromRegistry(registry, [pod('a', podSpec({ [registry.image]: 1 }))])).summary.Ready.workloads).toBe(1);
});

test('an image with no index blocks what runs it, and not what only mounts it', async () => {
  const registry = await TestRegistry.start();
  registry.content.set('data', JSON.stringify(registry.manifest('amd64')));
  const data = `${registry.image}:data`;
  const mounts = podSpec({ [registry.image]: 1 }, { volumes: [{ name: 'data', image: { reference: data } }] });
  const pods = [pod('runs', podSpec({ [data]: 1 })), pod('mounts', mounts)];
  const report = await fromRegistry(registry, pods);
  expect(rowsOf(report)).toEqual(['Pod runs Blocked 1000', 'Pod mounts Ready 1000']);
  const again = await arch(pods, `-o json --images ${workspace.write('report.json', report)}`);
  expect(again.json.workloads).toEqual(report.workloads);
});
