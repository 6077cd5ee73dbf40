// Pod security, the Redis password and the dry run, as an API server and Redis enforce them.
import { Redis } from 'ioredis';
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { isGated } from '../../functions/pod-placement/pod.js';
import { SECRET } from '../../shared/kube/kinds.js';
import { loadKubeconfig } from '../../shared/kube/client/kubeconfig.js';
import { gatedPod, plainPod, released } from '../actors/placement.js';
import { ofKind, render } from '../manifests/rendered.js';
import { Cluster, ref, type Json } from '../sandbox/cluster.js';
import { eventing, EVERYTHING, NAMESPACE } from '../sandbox/sandbox.js';
import { findTool } from '../sandbox/tools.js';
import { useSandbox } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';
import { freePort, LOOPBACK } from '../sandbox/workspace.js';

const sandbox = useSandbox(EVERYTHING);

const redisPod = () => ofKind(render(eventing('base')), 'Deployment')[0].spec.template.spec;

describe('the namespace', () => {
  const admit = (spec: object) => {
    const path = `/api/v1/namespaces/${NAMESPACE}/pods?dryRun=All`;
    return sandbox.cluster.api.call({ method: 'POST', path, body: { metadata: { name: 'trial' }, spec } });
  };

  test('refuses a pod that is not restricted', async () => {
    await expect(admit(plainPod(NAMESPACE, 'localhost/any').spec)).rejects.toThrow('restricted');
  });

  test('admits Redis and the safety net, ahead of other pods and the latter at no cost', async () => {
    const [safetyNet] = ofKind(render(eventing('gates/safety-net')), 'CronJob');
    await expect(admit(redisPod())).resolves.toMatchObject({ spec: { priority: 1e9 } });
    // As admitted, since a limit fills in a request that is left out.
    await expect(admit(safetyNet.spec.jobTemplate.spec.template.spec)).resolves.toMatchObject({
      spec: { priority: 1e9, containers: [{ resources: { requests: { cpu: '0', memory: '0' } } }] },
    });
  });
});

describe('the Redis pod', () => {
  const secret = ref(SECRET, 'sluice-redis', NAMESPACE);
  const storedUrl = async () => Buffer.from((await sandbox.cluster.get(secret)).data?.url ?? '', 'base64').toString();
  const setUrl = (url: string) => sandbox.cluster.patch(secret, { stringData: { url } });
  /** The pod's mounts lie in the workspace. */
  const mounted = (text: string) => (text.startsWith('/') ? sandbox.workspace.path(text) : text);
  let account: Cluster;

  beforeAll(async () => {
    if (!sandbox.cluster) return;
    const { workspace, plane, cluster } = sandbox;
    account = new Cluster(await plane.kubeconfigOfAccount(NAMESPACE, redisPod().serviceAccountName));
    for (const folder of ['script', 'account', 'config']) mkdirSync(workspace.path(folder));
    const { data } = await cluster.get({ ...secret, kind: 'ConfigMap' });
    workspace.write('script/password.mjs', data['password.mjs']);
    workspace.write('account/token', loadKubeconfig(account.kubeconfig).getCurrentUser()?.token);
    workspace.write('account/ca.crt', plane.servingCertificate().cert.toString());
    workspace.write('account/namespace', NAMESPACE);
    return () => account.close();
  });

  function initialise() {
    const [{ command, env }] = redisPod().initContainers;
    const { hostname, port } = new URL(sandbox.plane.server);
    const own = Object.fromEntries(env.map(({ name, value }: Json) => [name, mounted(value)]));
    return spawnSync(process.execPath, command.slice(1).map(mounted), {
      env: { ...own, KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port },
      encoding: 'utf8',
    });
  }

  /** Gives the Secret's URL, pointed at the new server. */
  async function startRedis(): Promise<URL> {
    const [{ command, args }] = redisPod().containers;
    const url = new URL(await storedUrl());
    url.host = `${LOOPBACK}:${await freePort()}`;
    const all = [...command.slice(1).map(mounted), ...args, '--bind', LOOPBACK, '--port', url.port];
    const server = sandbox.workspace.start(`redis-${url.port}`, findTool('redis-server'), all);
    onTestFinished(() => void server.kill());
    await sandbox.workspace.started(`redis-${url.port}`, server, () => call(url.href, 'PING'));
    return url;
  }

  function call(url: string, name: string, ...args: string[]) {
    const client = new Redis(url, { retryStrategy: () => null }).on('error', () => undefined);
    return client.call(name, ...args).finally(() => client.disconnect());
  }

  test('makes a password once, which neither a restart nor an apply changes', async () => {
    expect(await storedUrl()).toBe('');
    expect(initialise()).toMatchObject({ status: 0, stdout: '', stderr: '' });
    const url = await storedUrl();
    expect(url).toMatch(/^redis:\/\/:[0-9a-f]{64}@sluice-redis:6379$/);

    await sandbox.cluster.kubectl('apply', '-k', sandbox.overlay(EVERYTHING.components));
    expect(initialise().status).toBe(0);
    expect(await storedUrl()).toBe(url);
  });

  test('serves the function, and nobody without the password', async () => {
    const url = await startRedis();
    await expect(call(`redis://${url.host}`, 'GET', 'sluice:any')).rejects.toThrow();
    await expect(call(url.href, 'FLUSHALL')).rejects.toThrow('NOPERM');

    await sandbox.service.scaleToZero();
    sandbox.env.REDIS_URL = url.href;
    onTestFinished(() => void delete sandbox.env.REDIS_URL);
    const image = await sandbox.registry.push('cached:1', 'arm64');
    await released(sandbox.cluster, await sandbox.cluster.create(gatedPod('default', image)));
    await sandbox.service.scaleToZero();
    const [, keys] = (await call(url.href, 'SCAN', '0', 'COUNT', '1000')) as [string, string[]];
    expect(keys).toEqual(expect.arrayContaining(['marker', 'memo'].map((part) => expect.stringContaining(part))));
    expect(await call(url.href, 'INFO', 'stats')).toContain('acl_access_denied_cmd:1\r\nacl_access_denied_key:0');
  });

  test("takes the user's own password, whatever is in it", async () => {
    await setUrl(`redis://:${encodeURIComponent('a "b" #c\n@')}@sluice-redis`);
    expect(initialise().status).toBe(0);
    expect(await call((await startRedis()).href, 'PING')).toBe('PONG');
  });

  test.for(['redis://sluice-redis', 'hunter2', 'redis://:%zz@sluice-redis'])('does not start for %s', async (url) => {
    await setUrl(url);
    expect(initialise()).toMatchObject({ status: 1, stderr: expect.stringMatching(/^Secret sluice-redis: .+\n$/) });
    expect(await storedUrl()).toBe(url);
  });

  test('may read no other Secret', async () => {
    await expect(account.get(ref(SECRET, 'other', NAMESPACE))).rejects.toThrow('forbidden');
  });
});

describe('a dry run, applied over a live install', () => {
  /** Every rule of the function's account that allows more than reading, those that all accounts have aside. */
  async function writeRules(): Promise<Json[]> {
    const namespaces = await sandbox.cluster.list({ apiVersion: 'v1', kind: 'Namespace' });
    const review = ({ metadata }: Json) =>
      sandbox.cluster.api.call<Json>({
        method: 'POST',
        path: '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews',
        headers: { 'impersonate-user': `system:serviceaccount:${NAMESPACE}:sluice` },
        body: { spec: { namespace: metadata.name } },
      });
    return (await Promise.all(namespaces.map(review)))
      .flatMap(({ status }) => status.resourceRules)
      .filter(({ resources }) => !resources[0].startsWith('selfsubject'))
      .filter(({ verbs }) => verbs.some((verb: string) => !['get', 'list'].includes(verb)));
  }

  test('takes every right to write away', async () => {
    await sandbox.service.scaleToZero();
    expect(await writeRules()).not.toEqual([]);
    await sandbox.cluster.kubectl('apply', '-k', sandbox.overlay([...EVERYTHING.components, 'dry-run']));
    await until(async () => expect(await writeRules()).toEqual([]));
  });

  test('logs what it would do, and attempts no write to the cluster or to Redis', async () => {
    const { cluster, service, registry, redis } = sandbox;
    await service.scaleToZero();
    await redis.command('FLUSHALL');
    const calls = sandbox.apiCalls().length;

    const pod = await cluster.create(gatedPod('default', await registry.push('dry:1', 'arm64')));
    await sandbox.resync();
    await until(
      () => service.log().match(new RegExp(`"dryRun":true.*${pod.metadata.name}.*"writes":\\[[^\\]]`)) ?? false,
    );
    await service.scaleToZero();

    expect(isGated(await cluster.get(pod))).toBe(true);
    const verbs = sandbox.apiCalls().map(({ verb }) => verb);
    expect(new Set(verbs.slice(calls))).toEqual(new Set(['get', 'list']));
    expect(await redis.command('DBSIZE')).toBe(0);
  });
});
