// Pod security, the confinement of our accounts, the Redis password and the dry run, as an API server and Redis enforce them.
import { Redis } from 'ioredis';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { isGated } from '../../functions/pod-placement/pod.js';
import { functions } from '../../functions/list.js';
import { writeOutside } from '../../shared/manifests/outside.js';
import { issue } from '../../shared/webhook/issue.js';
import { NODE, POD, SECRET } from '../../shared/kube/kinds.js';
import { loadKubeconfig } from '../../shared/kube/client/kubeconfig.js';
import { clusterConfig, gatedPod, plainPod, released, requiredOf, scoring } from '../actors/placement.js';
import { mockWebhook, review } from '../actors/webhook.js';
import { ofKind, render } from '../manifests/rendered.js';
import { Cluster, ref, type Json } from '../sandbox/cluster.js';
import { eventing, EVERYTHING, NAMESPACE } from '../sandbox/sandbox.js';
import { findTool } from '../sandbox/tools.js';
import { useSandbox } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';
import { freePort, LOOPBACK } from '../sandbox/workspace.js';
import { verdict } from './confinement.fixtures.js';

const sandbox = useSandbox(EVERYTHING);

const redisPod = () => ofKind(render(eventing('base')), 'Deployment')[0].spec.template.spec;

describe('the namespace', () => {
  const admit = (spec: object, namespace = NAMESPACE) => {
    const path = `/api/v1/namespaces/${namespace}/pods?dryRun=All`;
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

  test('alone may use our priority', async () => {
    const { spec } = plainPod('default', 'localhost/any', { spec: { priorityClassName: 'sluice' } });
    await until(() => expect(admit(spec, 'default')).rejects.toThrow('Only pods in the namespace of Sluice'));
    await expect(admit({ ...spec, priorityClassName: undefined }, 'default')).resolves.toBeDefined();
  });
});

describe('the confinement policy', () => {
  const GATE = 'kube-sluice.dev/static-pods-pending';
  const THEIRS = { key: 'example.com/theirs', effect: 'NoSchedule' };
  const OURS = { key: GATE, effect: 'NoExecute' };
  const READY = { type: 'Ready', status: 'True' };
  const STATUS = { subresource: 'status' };
  const IMAGE = [{ op: 'replace', path: '/spec/containers/0/image', value: 'localhost/other' }];
  const labels = (labels: object) => ({ metadata: { labels } });
  const taints = (...taints: object[]) => ({ spec: { taints } });
  const conditions = (...conditions: object[]) => ({ status: { conditions } });
  const hook = (path: string, value: unknown) => [{ op: 'add', path: `/webhooks/0/${path}`, value }];
  const objects: Record<string, Json> = {
    timer: ref({ apiVersion: 'sources.knative.dev/v1', kind: 'PingSource' }, 'sluice-timer', NAMESPACE),
  };
  const ask = (account: string, name: string, body: object, request = {}) =>
    verdict(sandbox.cluster, account, objects[name], body, request);

  beforeAll(async () => {
    if (!sandbox.cluster) return;
    const { cluster, sources } = sandbox;
    // The function must not lift these gates.
    const { channel } = sources;
    sources.channel = () => Promise.resolve();
    await sandbox.service.scaleToZero();
    await cluster.kubectl('apply', '-k', eventing('gates/pods-webhook'));
    await cluster.kubectl('delete', 'mutatingwebhookconfiguration', 'sluice-pod-gate');
    await cluster.kubectl('apply', '-k', eventing('gates/nodes-webhook/configuration'));
    const gates = ['multiarch.openshift.io/scheduling-gate', 'example.com/quota'].map((name) => ({ name }));
    const metadata = { name: 'confined', labels: { pool: 'a', [GATE]: 'true' }, annotations: { note: 'a' } };
    const hosted = { apiVersion: 'hypershift.openshift.io/v1beta1', kind: 'HostedCluster' };
    Object.assign(objects, {
      running: await cluster.create(plainPod('default', 'localhost/any')),
      gated: await cluster.create(gatedPod('default', 'localhost/any', { spec: { schedulingGates: gates } })),
      node: await cluster.create({ ...ref(NODE, ''), metadata, ...taints(THEIRS, OURS), ...conditions(READY) }),
      hosted: await cluster.create({ ...ref(hosted, 'a', 'default'), spec: { release: { image: 'a', pin: true } } }),
      webhook: ref(
        { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'MutatingWebhookConfiguration' },
        'sluice-node-gate',
      ),
    });
    await until(async () => expect(await ask('sluice', 'running', IMAGE)).toBe('+spec.containers'));
    return async () => {
      for (const name of ['running', 'gated', 'node', 'hosted']) await cluster.delete(objects[name]);
      sources.channel = channel;
    };
  });

  // prettier-ignore
  test.for<[string, string, object, string, object?]>([
    ['sluice', 'gated', { spec: { schedulingGates: [{ name: 'example.com/quota' }] } }, 'allowed'],
    ['sluice', 'gated', { spec: { schedulingGates: null } }, '-spec.schedulingGates.example.com/quota'],
    ['sluice', 'gated', IMAGE, '+spec.containers'],
    ['sluice', 'gated', IMAGE, '+spec.containers', { manager: '' }],
    ['sluice', 'gated', labels({ app: 'payments' }), '+metadata.labels.app'],
    ['sluice', 'gated', { metadata: { finalizers: ['example.com/stay'] } }, '+metadata.finalizers'],
    ['sluice', 'running', labels({ 'multiarch.openshift.io/arm64': '' }), '+metadata.labels.multiarch.openshift.io/arm64'],
    ['sluice-safety-net', 'gated', labels({ 'multiarch.openshift.io/arm64': '' }), 'allowed'],
    ['sluice-safety-net', 'running', IMAGE, '+spec.containers'],
    ['sluice', 'node', { ...labels({ [GATE]: null }), ...taints(THEIRS) }, 'allowed'],
    ['sluice', 'node', taints(THEIRS, OURS, { key: 'UpdateInProgress', effect: 'PreferNoSchedule' }), 'allowed'],
    ['sluice', 'node', taints(THEIRS, OURS, { key: 'UpdateInProgress', effect: 'NoExecute' }), '+spec.taints.UpdateInProgress:NoExecute'],
    ['sluice', 'node', taints(THEIRS, OURS, { key: GATE, effect: 'NoSchedule' }), `+spec.taints.${GATE}:NoSchedule`],
    ['sluice', 'node', taints(OURS), '-spec.taints.example.com/theirs:NoSchedule'],
    ['sluice', 'node', { spec: { unschedulable: true } }, '+spec.unschedulable'],
    ['sluice', 'node', labels({ pool: 'b' }), '+metadata.labels.pool'],
    ['sluice', 'node', labels({ pool: null }), '-metadata.labels.pool'],
    ['sluice', 'node', labels({ pool: 'b' }), '+metadata.labels.pool', STATUS],
    ['sluice', 'node', labels({ pool: 'b' }), '+metadata.labels.pool', { manager: 'kubelet' }],
    ['sluice', 'node', { metadata: { labels: { pool: 'b' }, managedFields: [{}] } }, '+metadata.labels.pool'],
    ['sluice', 'node', { metadata: { annotations: { note: 'b' } } }, '+metadata.annotations.note'],
    ['sluice', 'node', conditions(READY, { type: 'kube-sluice.dev/StaticPodsRegistered', status: 'False' }), 'allowed', STATUS],
    ['sluice', 'node', conditions({ ...READY, status: 'False' }), '-status.conditions.Ready', STATUS],
    ['sluice', 'node', { status: { addresses: [{ type: 'Hostname', address: 'b' }] } }, '+status.addresses', STATUS],
    ['sluice', 'hosted', labels({ 'hypershift.openshift.io/hosted-cluster-size': 'small' }), 'allowed'],
    ['sluice', 'hosted', { spec: { release: { pin: null } } }, '+spec.release'],
    ['sluice', 'hosted', conditions({ type: 'Available', status: 'False' }), '+status.conditions.Available', STATUS],
    ['sluice', 'timer', { spec: { schedule: '1 1 * * *' } }, 'allowed'],
    ['sluice', 'timer', { spec: { sink: { uri: '/elsewhere' } } }, '+spec.sink'],
    ['sluice-gate', 'webhook', hook('clientConfig/caBundle', 'eA=='), 'allowed'],
    ['sluice-gate', 'webhook', hook('rules/0/resources', ['secrets']), '+webhooks'],
    ['sluice-gate', 'webhook', hook('clientConfig/service/name', 'other'), '+webhooks'],
    ['sluice-gate', 'webhook', hook('failurePolicy', 'Fail'), '+webhooks'],
  ])('%s on the %s object: %j is %s', async ([account, name, body, expected, request]) => {
    expect(await ask(account, name, body, request)).toBe(expected);
  });

  test('binds no account of the same name in another namespace', async () => {
    await sandbox.cluster.kubectl(
      'create',
      'clusterrolebinding',
      'namesake',
      '--clusterrole=cluster-admin',
      '--serviceaccount=default:sluice',
    );
    await until(async () => expect(await ask('sluice', 'running', IMAGE, { namespace: 'default' })).toBe('allowed'));
  });

  test("allows for another webhook's changes to the same request, and for no more", async ({ onTestFinished }) => {
    const { cluster, registry } = sandbox;
    const [pair, port] = [await issue('localhost', Date.now()), await freePort()];
    let patch: object[] = [
      { op: 'add', path: '/metadata/labels/stamp', value: 'yes' },
      { op: 'add', path: '/metadata/annotations', value: { stamp: 'yes' } },
    ];
    const answer = (uid: string) =>
      review({ uid, allowed: true, patchType: 'JSONPatch', patch: btoa(JSON.stringify(patch)) });
    const mock = await mockWebhook(pair, port, (uid) => [200, answer(uid)]);
    const webhook = {
      name: 'stamp.example.com',
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { url: `https://localhost:${port}/`, caBundle: btoa(pair.cert) },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods', 'nodes'], operations: ['UPDATE'] }],
    };
    const stamp = await cluster.create({ ...objects.webhook, metadata: { name: 'stamp' }, webhooks: [webhook] });
    onTestFinished(() => cluster.delete(stamp).then(() => mock.close()));
    await until(async () => (await ask('sluice', 'node', taints(THEIRS))) && mock.calls > 0);

    expect(await ask('sluice', 'node', taints(THEIRS))).toBe('allowed');
    expect(await ask('sluice', 'node', labels({ pool: 'b' }))).toBe('+metadata.labels.pool');
    // As a webhook that pins images does.
    patch = [...patch, ...IMAGE];
    await cluster.delete(objects.gated);
    // Under a manager of its own: the tests' client goes by our name.
    const pod = await cluster.apply(
      gatedPod('default', await registry.push('stamped:1', 'arm64'), { name: 'stamped' }),
      'tenant',
    );
    await sandbox.send(pod);
    const placed = await released(cluster, pod);
    expect([requiredOf(placed), placed.metadata.labels.stamp]).toEqual([['arm64'], 'yes']);
  });

  test('lets an outside function write what it declares, or anything on a kind where it names no field', async () => {
    const access = [
      { kind: NODE, verbs: ['patch'], fields: ['spec.unschedulable'] },
      { kind: POD, verbs: ['patch'] },
    ];
    const folder = sandbox.workspace.path('outside');
    writeOutside(folder, [{ name: 'cordon', declare: () => ({ watches: [], access }) } as Json], functions);
    const top = path.join(folder, 'kustomization.yaml');
    const overlay = path.relative(folder, eventing('overlays/kubernetes'));
    writeFileSync(top, readFileSync(top, 'utf8').replace(/(?<=resources: ).*/, `[${overlay}]`));
    for (const object of render(folder).filter(({ metadata }) => metadata.name === 'sluice-confinement')) {
      await sandbox.cluster.apply(object, 'test');
    }

    await until(async () => expect(await ask('sluice', 'node', { spec: { unschedulable: true } })).toBe('allowed'));
    expect(await ask('sluice', 'node', taints(OURS))).toBe('-spec.taints.example.com/theirs:NoSchedule');
    expect(await ask('sluice', 'running', IMAGE)).toBe('allowed');
    expect(await ask('sluice-safety-net', 'running', IMAGE)).toBe('+spec.containers');
    await sandbox.cluster.kubectl('apply', '-f', eventing('base/confinement.yaml'));
  });
});

describe('the placement configs', () => {
  test('lose nothing to a write through v1alpha1', async ({ onTestFinished }) => {
    const { cluster } = sandbox;
    const config = await cluster.create(clusterConfig({ fallbackArchitecture: 'amd64', ...scoring(['arm64', 50]) }));
    onTestFinished(() => cluster.delete(config));
    await cluster.patch(
      { ...config, apiVersion: 'multiarch.openshift.io/v1alpha1' },
      { spec: { logVerbosity: 'Debug' } },
    );
    expect((await cluster.get(config)).spec).toEqual({ ...config.spec, logVerbosity: 'Debug' });
  });

  test("of a namespace are for its admins and editors to write, and the cluster's is not", async ({
    onTestFinished,
  }) => {
    const { cluster, plane } = sandbox;
    const aggregator = plane.startControllers('clusterrole-aggregation');
    onTestFinished(() => void aggregator.kill());
    const roles = ['admin', 'edit', 'view'];
    for (const role of roles)
      await cluster.kubectl('create', 'rolebinding', role, `--clusterrole=${role}`, `--user=${role}`);
    const may = async (user: string, verb: string, resource: string) => {
      const spec = {
        user,
        resourceAttributes: { group: 'multiarch.openshift.io', namespace: 'default', verb, resource },
      };
      const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
      return (await cluster.api.call<Json>({ method: 'POST', path, body: { spec } })).status.allowed;
    };
    const who = (verb: string, resource: string) => Promise.all(roles.map((user) => may(user, verb, resource)));
    await until(async () => expect(await who('list', 'podplacementconfigs')).toEqual([true, true, true]), {
      timeoutMs: 60_000,
    });
    await until(async () => expect(await who('create', 'podplacementconfigs')).toEqual([true, true, false]));
    expect(await who('create', 'clusterpodplacementconfigs')).toEqual([false, false, false]);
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

test('an apply leaves an armed timer alone, and shows no drift', async () => {
  const { cluster, service } = sandbox;
  await service.scaleToZero();
  const [{ apiVersion, kind, metadata }] = ofKind(render(eventing('base')), 'PingSource').filter(
    ({ metadata }) => metadata.name === 'sluice-timer',
  );
  const spec = { schedule: '0 0 0 31 2 *', data: '{"resync":true}' };
  await cluster.patch({ apiVersion, kind, metadata }, { spec });
  // Exits with 1 if there is a difference.
  await cluster.kubectl('diff', '-f', eventing('base/pings.yaml'));
  for (const flags of [[], ['--server-side']])
    await cluster.kubectl('apply', ...flags, '-f', eventing('base/pings.yaml'));
  expect((await cluster.get({ apiVersion, kind, metadata })).spec).toMatchObject(spec);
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
