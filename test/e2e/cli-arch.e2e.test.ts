// `sluice arch` on a real API server and registry, and the kubeconfigs with which kubectl would reach that server.
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import http from 'node:http';
import net, { type AddressInfo } from 'node:net';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { ownedBy, pod, podSpec, workload } from '../../functions/pod-placement/cli/arch/arch.fixtures.js';
import { ApiClient } from '../../shared/kube/client/api-client.js';
import { loadKubeconfig } from '../../shared/kube/client/kubeconfig.js';
import { nodeOf } from '../actors/placement.js';
import { BUNDLE, bundled } from '../cli/sluice.fixtures.js';
import { runInShell } from '../playground/transcript.js';
import type { Json } from '../sandbox/cluster.js';
import { findTool } from '../sandbox/tools.js';
import { needs, useSandbox } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';
import { LOOPBACK, PROJECT } from '../sandbox/workspace.js';

const sandbox = useSandbox({ components: [] });
let admin: { cluster: Json; user: Json };
let saved = 0;

beforeAll(async () => {
  const { cluster, registry } = sandbox;
  if (!cluster) return;
  const { clusters, users } = JSON.parse(readFileSync(cluster.kubeconfig, 'utf8'));
  admin = { cluster: clusters[0].cluster, user: users[0].user };

  const web = await registry.push('web:1', 'amd64', 'arm64');
  const agent = await registry.push('agent:1', 'amd64');
  await Promise.all([cluster.createNamespace('shop'), cluster.create(nodeOf('arm', 'arm64'))]);
  const ofSet = { ...ownedBy('ReplicaSet', 'api-7d'), labels: { 'pod-template-hash': '7d' } };
  const objects = [
    workload('Deployment', 'api', podSpec({ [web]: 1 }), { replicas: 9 }),
    pod('api-7d-a', podSpec({ [web]: 1, [agent]: '100m' }), ofSet),
    pod('api-7d-b', podSpec({ [web]: 1, [agent]: '100m' }, { nodeName: 'arm' }), ofSet),
    workload('CronJob', 'nightly', podSpec({ [web]: 1 })),
    workload('DaemonSet', 'logs', podSpec({ [agent]: 1 })),
  ];
  await Promise.all(objects.map((object) => cluster.create(object)));
});

const kubeconfig = (cluster: object, user: object = admin.user) =>
  sandbox.workspace.write(`kubeconfig-${++saved}`, {
    'current-context': 'lab',
    contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'robin' } }, { name: 'half-made' }],
    clusters: [{ name: 'lab', cluster: { ...admin.cluster, ...cluster } }],
    users: [{ name: 'robin', user }],
  });

const arch = (flags: string, env: Record<string, string> = {}) =>
  bundled(`arch -o json ${flags}`.trim(), {
    KUBECONFIG: sandbox.cluster.kubeconfig,
    REGISTRY_ALLOW_LOOPBACK: 'true',
    REGISTRY_INSECURE: sandbox.registry.host,
    DOCKER_CONFIG: sandbox.workspace.path('none'),
    ...env,
  });

const rowsOf = ({ workloads }: Json) =>
  workloads.map(({ kind, name, verdict, cpuMillis }: Json) => `${kind} ${name} ${verdict} ${cpuMillis}`);

test('pods are counted with their sidecars, templates with no pod are added, and a misplaced pod is named', async () => {
  const { code, json } = await arch('-n shop');
  expect(rowsOf(json)).toEqual(['DaemonSet logs Blocked 0', 'Deployment api Blocked 2200', 'CronJob nightly Ready 0']);
  expect(json).toMatchObject({ misplaced: [{ name: 'api-7d-b', node: 'arm' }], notes: [], errors: [] });
  expect(code).toBe(0);
  expect(await arch('-n shpo')).toMatchObject({ code: 1, err: 'error: there is no namespace shpo\n' });
});

test('someone who may only list pods, here as an impersonated group, gets a report but no passing check', async () => {
  await sandbox.cluster.kubectl(...'create role pods -n shop --verb=list --resource=pods'.split(' '));
  await sandbox.cluster.kubectl(...'create rolebinding pods -n shop --role=pods --group=équipe'.split(' '));
  const env = { KUBECONFIG: kubeconfig({}, { ...admin.user, as: 'robin', 'as-groups': ['other', 'équipe'] }) };
  await until(async () => (await arch('-n shop', env)).code === 0);

  const { json } = await arch('-n shop', env);
  expect(rowsOf(json)).toEqual(['Deployment api Blocked 2200']);
  expect(json.notes).toEqual([expect.stringContaining('cronjobs.batch'), expect.stringContaining('nodes')]);
  expect((await arch('-n shop --require amd64', env)).code).toBe(1);
  expect((await arch('', env)).err).toContain('list pods in all namespaces; choose one with -n');
});

describe('the pipeline of the Arm guide', () => {
  needs('helm');

  test('fails for a chart or an overlay with an image that lacks arm64, until that is accepted', async () => {
    const { workspace, registry } = sandbox;
    const guide = readFileSync(`${PROJECT}docs/guides/arm.md`, 'utf8');
    const [{ run }] = parse(guide.split('```yaml\n')[1].split('```')[0]);
    const setup = [
      `cd '${workspace.folder}'`,
      `export REGISTRY_ALLOW_LOOPBACK=true REGISTRY_INSECURE=${registry.host}`,
      `sluice() { '${process.execPath}' '${BUNDLE}' "$@"; }`,
      `helm() { '${findTool('helm')}' "$@"; }`,
      `kustomize() { '${findTool('kubectl')}' kustomize "$2"; }`,
    ];
    const image = (name: string) => `${registry.host}/${name}`;
    const app = (name: string) => workload('Deployment', 'app', { containers: [{ name: 'app', image: name }] });
    for (const folder of ['chart/templates', 'prod']) mkdirSync(workspace.path(folder), { recursive: true });
    workspace.write('chart/Chart.yaml', { apiVersion: 'v2', name: 'shop', version: '1.0.0' });
    workspace.write('chart/templates/app.yaml', app('{{ .Values.image }}'));
    workspace.write('prod/app.yaml', app(image('web:1')));

    async function check(inChart: string, inOverlay: string, accepted: string[] = []) {
      workspace.write('chart/values.yaml', { image: image(`${inChart}:1`) });
      const images = [{ name: image('web'), newName: image(inOverlay) }];
      workspace.write('prod/kustomization.yaml', { resources: ['app.yaml'], images });
      workspace.write('arch-accept.yaml', { images: accepted });
      return runInShell(setup, run, workspace.folder);
    }
    const blocked = { code: 1, output: expect.stringContaining(`app=${image('agent:1')}`) };
    expect(await check('agent', 'web')).toEqual(blocked);
    expect(await check('web', 'agent')).toEqual(blocked);
    expect(await check('web', 'agent', [image('agent:1')])).toMatchObject({ code: 0 });
  });
});

test("a plugin's token that the server refuses is replaced, and a good one is kept", async () => {
  const log = sandbox.workspace.write('plugin.log', '');
  const script = `const fs = require('fs');
    const token = fs.readFileSync(process.argv[1], 'utf8') ? process.argv[2] : 'revoked';
    fs.appendFileSync(process.argv[1], 'ran ');
    console.log(JSON.stringify({ status: { token } }));`;
  const exec = { command: process.execPath, args: ['-e', script, log, admin.user.token], interactiveMode: 'Never' };
  const client = new ApiClient(loadKubeconfig(kubeconfig({}, { exec })));
  const sibling = client.sibling();
  onTestFinished(() => [client, sibling].forEach((each) => each.close()));
  const call = { method: 'GET', path: '/api/v1/nodes/arm' } as const;

  await expect(client.call(call)).rejects.toMatchObject({ status: 401 });
  await Promise.all([client.call(call), client.call(call), sibling.call(call)]);
  expect(readFileSync(log, 'utf8')).toBe('ran ran ');
});

describe('a server whose name only a proxy knows', () => {
  const hidden = { server: 'https://api.sluice.invalid:6443', 'tls-server-name': LOOPBACK };

  function join(client: net.Socket): void {
    const server = net.connect(Number(new URL(sandbox.plane.server).port), LOOPBACK);
    client
      .on('error', () => server.destroy())
      .pipe(server.on('error', () => client.destroy()))
      .pipe(client);
  }

  async function listening(server: net.Server): Promise<string> {
    await once(server.listen(0, LOOPBACK), 'listening');
    onTestFinished(() => void server.close());
    return `${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  }

  test('is reached through HTTPS_PROXY', async () => {
    const asked = new Set<string | undefined>();
    const proxy = http.createServer().on('connect', ({ url }, client: net.Socket) => {
      asked.add(url);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      join(client);
    });
    const env = { KUBECONFIG: kubeconfig(hidden), HTTPS_PROXY: await listening(proxy), NO_PROXY: LOOPBACK };
    expect(rowsOf((await arch('-n shop', env)).json)).toHaveLength(3);
    expect([...asked]).toEqual(['api.sluice.invalid:6443']);
  });

  test('and through a SOCKS proxy-url, which must hold the right certificate all the same', async () => {
    const proxy = net.createServer((client) =>
      client.once('data', () => {
        client.write(Buffer.from('0500', 'hex'));
        client.once('data', () => {
          client.write(Buffer.from('05000001000000000000', 'hex'));
          join(client);
        });
      }),
    );
    const through = { ...hidden, 'proxy-url': `socks5://${await listening(proxy)}` };
    expect(rowsOf((await arch('-n shop', { KUBECONFIG: kubeconfig(through) })).json)).toHaveLength(3);
    const misnamed = kubeconfig({ ...through, 'tls-server-name': 'other.invalid' });
    expect((await arch('-n shop', { KUBECONFIG: misnamed })).err).toContain("does not match certificate's altnames");
  });
});
