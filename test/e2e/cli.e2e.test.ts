// The command against a real cluster. No event reaches the function unless a test sends one, so what waits stays waiting.
import { spawn } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { GATE } from '../../functions/pod-placement/names.js';
import { product } from '../../functions/product.js';
import { controlledBy } from '../../functions/tuning/create-or-patch.js';
import { PERFORMANCE_PROFILE } from '../../functions/tuning/tuneds/kinds.js';
import { run } from '../../shared/cli/program.js';
import { WEBHOOK_CONFIGURATION } from '../../shared/webhook/names.js';
import type { Call } from '../../shared/kube/client/api-client.js';
import { NODE, POD } from '../../shared/kube/kinds.js';
import { MACHINE_CONFIG, POOL } from '../../shared/kube/pools.js';
import { configureSizing, deleteHostedClusters, Guest } from '../actors/hosted-clusters.js';
import { GATE_TAINT, gatedUntil, mirrorPod, registerNode, taintKeys } from '../actors/kubelet.js';
import { clusterConfig, gatedPod, OPTED_IN, plainPod, wouldGate } from '../actors/placement.js';
import { daemonAnnotations } from '../actors/rollout.js';
import { addTunablePool, performanceProfile } from '../actors/tuning-objects.js';
import { BUNDLE, bundled } from '../cli/sluice.fixtures.js';
import { ref, type Json } from '../sandbox/cluster.js';
import type { Environment } from '../sandbox/knative/service.js';
import { EVERYTHING, NAMESPACE } from '../sandbox/sandbox.js';
import { useSandbox } from '../sandbox/vitest.js';
import { sleep, until } from '../sandbox/wait.js';
import { end, freePort, LOOPBACK } from '../sandbox/workspace.js';

const sandbox = useSandbox({ ...EVERYTHING, gates: ['pods-v1beta1', 'nodes-v1beta1'] });

const WAITING = { key: 'UpdateInProgress', effect: 'PreferNoSchedule' };
const RBAC = 'rbac.authorization.k8s.io/v1';
let image = '';

const sluice = (line: string, env: Environment = {}) =>
  bundled(line, {
    KUBECONFIG: sandbox.cluster.kubeconfig,
    RELEASE_VERSION: 'any',
    REGISTRY_INSECURE: sandbox.registry.host,
    REGISTRY_ALLOW_LOOPBACK: 'true',
    ...env,
  });

const addPod = (name: string, spec?: object, namespace = 'shop') =>
  sandbox.cluster.create(gatedPod(namespace, image, { name, spec }));
const gatesOf = async (pod: Json) =>
  ((await sandbox.cluster.get(pod)).spec.schedulingGates ?? []).map(({ name }: Json) => name);

/** A pool that wants config b, and a node of it that has `config`. */
async function addRollout(config: string, taints?: Json[]) {
  const labels = { 'node-role.kubernetes.io/worker': '' };
  const spec = { nodeSelector: { matchLabels: labels }, configuration: { name: 'b' } };
  await sandbox.cluster.create({ ...ref(POOL, 'worker'), spec });
  const annotations = daemonAnnotations({ currentConfig: config, desiredConfig: config });
  return registerNode(sandbox.cluster, 'worker-0', { labels, annotations, taints });
}

/** A kubeconfig for a new account with just these rules. */
async function userWith(name: string, ...rules: [resource: string, ...verbs: string[]][]): Promise<string> {
  const { cluster, plane } = sandbox;
  await cluster.create(ref({ apiVersion: 'v1', kind: 'ServiceAccount' }, name, 'default'));
  await cluster.create({
    ...ref({ apiVersion: RBAC, kind: 'ClusterRole' }, name),
    rules: rules.map(([resource, ...verbs]) => ({ apiGroups: ['*'], resources: [resource], verbs })),
  });
  await cluster.kubectl(
    'create',
    'clusterrolebinding',
    name,
    `--clusterrole=${name}`,
    `--serviceaccount=default:${name}`,
  );
  return plane.kubeconfigOfAccount('default', name);
}

const admin = (): Json => JSON.parse(readFileSync(sandbox.cluster.kubeconfig, 'utf8'));

/** A kubeconfig for a proxy to the API server, which passes a request on, with all rights, if `admit` says so. */
async function proxied(
  admit: (request: IncomingMessage) => Promise<boolean>,
  user: object = {},
  refusal = 401,
): Promise<string> {
  const options = { ...sandbox.plane.servingCertificate(), requestCert: true, rejectUnauthorized: false };
  const proxy = https.createServer(options, async (request, response) => {
    if (!(await admit(request))) return void response.writeHead(refusal).end();
    const sent = await text(request);
    const headers = { 'content-type': request.headers['content-type'] };
    const call = { method: request.method, path: request.url, headers, body: sent ? JSON.parse(sent) : undefined };
    await sandbox.cluster.api.call(call as Call).then(
      (body) => response.end(JSON.stringify(body)),
      (error) => response.writeHead(error.status).end(),
    );
  });
  await once(proxy.listen(0, LOOPBACK), 'listening');
  onTestFinished(() => void proxy.close());

  const { port } = proxy.address() as AddressInfo;
  const config = admin();
  config.clusters[0].cluster.server = `https://${LOOPBACK}:${port}`;
  config.users[0].user = user;
  return sandbox.workspace.write(`proxy-${port}`, config);
}

beforeAll(async () => {
  if (!sandbox.cluster) return;
  sandbox.sources.channel = () => Promise.resolve();
  sandbox.pings.muted.add('sluice-timer');
  image = await sandbox.registry.push('shop/web:1', 'amd64', 'arm64');
  await sandbox.cluster.createNamespace('shop');
});

beforeEach(async () => {
  await sandbox.service.scaleToZero('SIGKILL');
  for (const kind of [POD, NODE, POOL]) await sandbox.cluster.deleteAll(kind);
  await deleteHostedClusters(sandbox.cluster);
});

describe('explain, status and plan', () => {
  test('say why a node waits and what a pod would get, and change nothing', async () => {
    const { cluster } = sandbox;
    const node = await registerNode(cluster, 'edge', gatedUntil('kube-system/proxy', 'kube-system/dns'));
    await mirrorPod(cluster, node, 'kube-system/proxy');
    const objects = [node, await addPod('web'), await addRollout('a')];

    const [ofNode, ofPod, status, plan] = await Promise.all(
      ['explain node/edge', 'explain pod web -n shop', 'status', 'plan'].map((line) =>
        sluice(line, { REDIS_URL: sandbox.redis.url }),
      ),
    );
    expect([ofNode, ofPod, status, plan].map(({ code, err }) => [code, err])).toEqual(Array(4).fill([0, '']));
    expect(ofNode.out).toMatch(
      /^node\/edge {2}held by static-pod-gate\n[^]*=> Waiting {2}Missing: kube-system\/dns-edge\n/,
    );
    expect(ofPod.out).toMatch(/=> Placed {2}Requires what its images support: amd64, arm64/);
    expect(status.out).toMatch(/^machineconfigpool\/worker +update-taint +░{20} 0\/1 nodes$/m);
    expect(status.out).toMatch(/^pod\/shop\/web +pod-placement +\w+ +now +Placed/m);
    expect(plan.out).toContain('+    key: UpdateInProgress');

    expect(await Promise.all(objects.map((object) => cluster.get(object)))).toEqual(objects);
    expect(await sandbox.redis.command('DBSIZE')).toBe(0);
  });

  test('without Redis, a move that needs it is shown as waiting', async () => {
    await configureSizing(sandbox.cluster, { window: '10m' });
    await Guest.create(sandbox.cluster, 'blue', { size: 'small', pools: [50] });
    const explain = (REDIS_URL?: string) => sluice('explain hc/blue -n clusters', { REDIS_URL });
    const [unset, down, up] = await Promise.all(
      [undefined, `redis://:hunter2@${LOOPBACK}:${await freePort()}`, sandbox.redis.url].map(explain),
    );

    const label = '+    hypershift.openshift.io/hosted-cluster-size: medium';
    const says = ({ out }: Json) => ['RedisUnavailable', '(waiting)', label].map((words) => out.includes(words));
    expect([unset, down, up].map(says)).toEqual([
      [true, true, true],
      [true, true, true],
      [false, false, true],
    ]);
    expect(unset.err).toContain('Redis was not read (REDIS_URL is not set)');
    expect(down.err).toMatch(/Redis was not read \(.*ECONNREFUSED/);
    expect(down.err).not.toContain('hunter2');
  });

  test("a hosted control plane's install needs both of its clusters named", async () => {
    const hosted = { HYPERSHIFT: 'true', FUNCTIONS: 'tuned-profile,bootcmdline,performance-profile' };
    expect(await sluice('plan', hosted)).toMatchObject({
      code: 2,
      err: expect.stringContaining('--management-kubeconfig'),
    });
    expect((await sluice(`plan --management-kubeconfig ${sandbox.cluster.kubeconfig}`, hosted)).code).toBe(0);
  });

  test('a namespace that does not exist is an error', async () => {
    const results = await Promise.all(['status -n shpo', 'release --pods -n shpo'].map((line) => sluice(line)));
    expect(results).toEqual(Array(2).fill({ code: 1, out: '', err: 'error: there is no namespace shpo\n' }));
  });

  test('explain says which image has what, of a pod that placement has made unschedulable', async () => {
    const images = [await sandbox.registry.push('intel:1', 'amd64'), await sandbox.registry.push('arm:1', 'arm64')];
    const pod = await addPod('torn', { containers: images.map((each, index) => ({ name: `c${index}`, image: each })) });
    await sandbox.resync();
    await until(async () => (await gatesOf(pod)).length === 0);
    const { out } = await sluice('explain pod/torn -n shop');
    expect(out).toMatch(/^pod\/shop\/torn {2}made unschedulable[^]*intel:1 +amd64\n.*arm:1 +arm64\n/);
    await sandbox.service.scaleToZero('SIGKILL');
    await sandbox.redis.command('FLUSHALL');
  });

  test('preview lays an edit over the live cluster, and writes nothing', async () => {
    const { cluster } = sandbox;
    await addTunablePool(cluster, 'radio', 2);
    const stored = await cluster.create(performanceProfile('radio', { additionalKernelArgs: ['audit=0'] }));
    onTestFinished(() => cluster.deleteAll(PERFORMANCE_PROFILE));
    const preview = async (spec: object) => {
      const file = sandbox.workspace.write('edit.json', performanceProfile('radio', spec));
      const { code, json } = await sluice(`preview -f ${file} --fail-on-reboot -o json`, { RELEASE_VERSION: '4.22.0' });
      return [code, json.pools.map(({ name, nodes, reboots }: Json) => [name, nodes, reboots]), json.errors];
    };
    expect(await preview({ additionalKernelArgs: ['audit=0'] })).toEqual([0, [['radio', 2, 'no']], []]);
    expect(await preview({})).toEqual([1, [['radio', 2, 'yes']], []]);
    expect(await cluster.get(stored)).toEqual(stored);
  });

  test("a tenant gets their namespace's answer, with one note on the rest", async () => {
    const { cluster, plane } = sandbox;
    await addPod('web');
    await addPod('theirs', undefined, 'default');
    const resources = '--resource=pods,events,podplacementconfigs';
    await cluster.kubectl('create', 'serviceaccount', 'tenant', '-n', 'shop');
    await cluster.kubectl('create', 'role', 'tenant', '-n', 'shop', '--verb=get,list', resources);
    await cluster.kubectl(
      'create',
      'rolebinding',
      'tenant',
      '-n',
      'shop',
      '--role=tenant',
      '--serviceaccount=shop:tenant',
    );
    const env = { KUBECONFIG: await plane.kubeconfigOfAccount('shop', 'tenant'), RELEASE_VERSION: undefined };
    const oneNote = expect.stringMatching(/^note: This answer is for namespace shop.* nodes.*\n$/);

    const status = await until(async () => {
      const result = await sluice('status -n shop -o json', env);
      expect(result).toMatchObject({ code: 0, err: oneNote });
      return result;
    });
    // This cluster has OpenShift's registry rules, which a tenant may not read, so the image is not judged.
    expect(status.json.held).toMatchObject([{ object: { name: 'web' }, reason: 'ImageUnknown' }]);
    expect(await sluice('explain pod/shop/web', env)).toEqual({
      code: 0,
      out: expect.stringContaining('missing permission: get images.config.openshift.io'),
      err: oneNote,
    });

    const elsewhere = await Promise.all(['status', 'status -n default'].map((line) => sluice(line, env)));
    expect(elsewhere.map(({ code }) => code)).toEqual([1, 1]);
  });

  test('where Sluice is not installed, status says that first, and calls no untainted node held', async () => {
    await addRollout('a');
    const { code, out } = await sluice('status --sluice-namespace default');
    expect(code).toBe(0);
    expect(out).toMatch(/^Sluice is not installed in namespace default\..*\nNothing is held\.\n/);
  });

  test('a missing permission is named, and the rest is still shown', async () => {
    await registerNode(sandbox.cluster, 'edge', gatedUntil('kube-system/dns'));
    await addRollout('a', [WAITING]);
    const KUBECONFIG = await userWith(
      'viewer',
      ['nodes', 'get', 'list'],
      ['pods', 'list'],
      ['configmaps', 'get', 'list'],
    );
    const { code, out, err } = await until(async () => {
      const result = await sluice('status', { KUBECONFIG });
      expect(result.err).not.toContain('list nodes');
      return result;
    });

    expect(code).toBe(1);
    expect(err).toContain('error: missing permission: list machineconfigpools.machineconfiguration.openshift.io\n');
    expect(out).toMatch(/node\/edge +static-pod-gate .* Waiting/);
    expect(out).toMatch(/node\/worker-0 +update-taint .* Unknown +It is held, but update-taint could not be asked why/);
  });

  test.each(['status', 'plan', 'explain node/worker-0'])(
    '%s names every missing permission, whichever refusal comes last',
    async (line) => {
      await addRollout('a');
      const refused = ['machineconfigpools', 'machineosconfigs'];
      for (const slow of refused) {
        const admit = async ({ url }: IncomingMessage) => {
          if (url.includes(slow)) await sleep(1000);
          return !refused.some((resource) => url.includes(resource));
        };
        const { json } = await sluice(`${line} -o json`, {
          KUBECONFIG: await proxied(admit, {}, 403),
          FUNCTIONS: 'update-taint',
        });
        expect(json.errors).toEqual([
          ...refused.map((resource) => `missing permission: list ${resource}.machineconfiguration.openshift.io`),
          'update-taint could not decide: a permission is missing',
        ]);
      }
    },
  );
});

describe('kubeconfigs', () => {
  const context = (name: string, user: string, more = {}) => ({ name, context: { cluster: 'sandbox', user, ...more } });
  const write = (name: string, config: object) =>
    sandbox.workspace.write(name, { apiVersion: 'v1', kind: 'Config', ...config });

  test("a merged KUBECONFIG, --context with the context's namespace, and an exec plugin", async () => {
    await addPod('web');
    const credential = { kind: 'ExecCredential', status: { token: admin().users[0].user.token } };
    const plugin = (script: string) => ({
      exec: { apiVersion: 'client.authentication.k8s.io/v1', command: process.execPath, args: ['-e', script] },
    });
    const logins = write('logins', {
      'current-context': 'expired',
      contexts: [context('shop', 'sso', { namespace: 'shop' }), context('expired', 'expired')],
      users: [
        { name: 'sso', user: plugin(`console.log(${JSON.stringify(JSON.stringify(credential))})`) },
        { name: 'expired', user: plugin('console.error("please log in again"); process.exit(1)') },
      ],
    });
    const KUBECONFIG = [logins, sandbox.workspace.path('absent'), sandbox.cluster.kubeconfig].join(path.delimiter);

    const [chosen, current, flagged] = await Promise.all(
      ['explain pod/web --context shop', 'status', `status --kubeconfig ${sandbox.cluster.kubeconfig}`].map((line) =>
        sluice(line, { KUBECONFIG }),
      ),
    );
    expect(chosen).toMatchObject({ code: 0, out: expect.stringMatching(/^pod\/shop\/web/) });
    expect(current).toEqual({
      code: 1,
      out: '',
      err: expect.stringMatching(/^please log in again\nerror: .*plugin.*\n$/),
    });
    expect(flagged.code).toBe(0);
  });

  test('a client certificate', async () => {
    // The sandbox's API server takes only tokens, so a proxy that wants the certificate stands in front of it.
    const pair = sandbox.plane.servingCertificate();
    const admit = async ({ socket }: IncomingMessage) =>
      (socket as TLSSocket).getPeerCertificate().fingerprint === new X509Certificate(pair.cert).fingerprint;
    const status = async (user: object) => sluice('status', { KUBECONFIG: await proxied(admit, user) });

    const [cert, key] = [pair.cert, pair.key].map((pem) => pem.toString('base64'));
    const certified = await status({ 'client-certificate-data': cert, 'client-key-data': key });
    expect(certified).toMatchObject({ code: 0, out: 'Nothing is held.\n' });
    expect(await status({})).toMatchObject({ code: 1, err: expect.stringContaining('log in again') });
  });
});

test('serve runs the functions, and send wakes them by name or from a file', async () => {
  const { cluster, workspace } = sandbox;
  const PORT = String(await freePort());
  const to = `--to http://${LOOPBACK}:${PORT}`;
  const env = { ...(await sandbox.environment()), FUNCTIONS: 'static-pod-gate', ADDRESS: LOOPBACK, PORT };
  const server = spawn(process.execPath, [BUNDLE, 'serve'], { env });
  onTestFinished(() => end(server));
  await until(async () => (await fetch(`http://${LOOPBACK}:${PORT}/health/readiness`)).ok);

  const node = await registerNode(cluster, 'edge', gatedUntil('kube-system/dns'));
  expect((await sluice(`send node/edge ${to}`)).out).toMatch(
    /static-pod-gate +edge +Waiting +Missing: .*\n[^]*looks again in/,
  );

  // Only a mirror pod's body says which node it is on.
  const mirror = await mirrorPod(cluster, node, 'kube-system/dns');
  const byName = await sluice(`send pod/dns-edge -n kube-system -o json ${to}`);
  expect(byName.json.events[0].decisions[0]).toMatchObject({ function: 'static-pod-gate', key: 'edge' });
  expect(taintKeys(await cluster.get(node))).toEqual([]);

  const file = workspace.write('events.json', { kind: 'List', items: [mirror, ref(POOL, 'worker')] });
  expect((await sluice(`send ${file} ${to}`)).out).toMatch(
    /edge +NotGated.*\n.*worker {2}no enabled function cares\n$/,
  );
  const mixed = workspace.write('mixed.json', [
    node,
    ref({ apiVersion: 'apps/v1', kind: 'Deployment' }, 'web', 'shop'),
  ]);
  expect(await sluice(`send ${mixed}`, { SLUICE_URL: `http://${LOOPBACK}:${PORT}` })).toEqual({
    code: 0,
    out: expect.stringContaining('NotGated'),
    err: 'note: No function watches the kind Deployment, so it was not sent.\n',
  });
  expect(await sluice('send node/edge', { SLUICE_URL: 'sluice' })).toMatchObject({ code: 2 });
  expect(await sluice(`send node/edge ${to}/elsewhere`)).toMatchObject({
    code: 1,
    err: expect.stringContaining('404: Post'),
  });

  await end(server, 'SIGTERM');
  expect(server.exitCode).toBe(0);
  expect(await sluice(`send node/edge ${to}`)).toMatchObject({
    code: 1,
    err: expect.stringContaining('does not answer'),
  });
  expect(await sluice('serve')).toEqual({ code: 1, out: '', err: 'sluice: REDIS_URL is required\n' });
});

describe('release, with Redis and the function both gone', () => {
  beforeAll(() => sandbox.redis?.kill());
  const bindings = async () =>
    (await sandbox.cluster.kubectl('get', 'mutatingadmissionpolicybindings', '-o', 'name')).match(/(?<=\/).+/g);

  test("the safety net's command, with its account, frees pods that are old enough and no others", async () => {
    const { cluster, plane } = sandbox;
    const job = await cluster.get(ref({ apiVersion: 'batch/v1', kind: 'CronJob' }, 'sluice-safety-net', NAMESPACE));
    const { spec } = job.spec.jobTemplate.spec.template;
    // The namespace enforces the restricted standard.
    await cluster.api.call({
      method: 'POST',
      path: `/api/v1/namespaces/${NAMESPACE}/pods?dryRun=All`,
      body: { metadata: { name: 'net' }, spec },
    });

    const env = { KUBECONFIG: await plane.kubeconfigOfAccount(NAMESPACE, spec.serviceAccountName) };
    const line: string = spec.containers[0].args.join(' ');
    const pod = await addPod('web');
    expect(await bundled(line, env)).toEqual({ code: 0, out: 'Released 0 objects.\n', err: '' });
    expect(await gatesOf(pod)).toEqual([GATE]);

    await until(() => Date.now() > Date.parse(pod.metadata.creationTimestamp) + 1000);
    expect(await bundled(line.replace('5m', '1s'), env)).toMatchObject({ code: 0, err: '' });
    expect(await gatesOf(pod)).toEqual([]);

    const overreach = await bundled('release', env);
    expect(overreach).toMatchObject({ code: 1, err: expect.stringContaining('missing permission: list nodes') });
    expect(await bindings()).toHaveLength(2);
  });

  test('a node that changes meanwhile is freed all the same, and keeps what was added', async () => {
    const { cluster } = sandbox;
    const node = await registerNode(cluster, 'edge', gatedUntil('kube-system/dns'));
    const pod = await addPod('web');
    const late = { key: 'example.com/late', effect: 'NoSchedule' };
    let meddling: Promise<unknown> | undefined;
    const KUBECONFIG = await proxied(async ({ method }) => {
      if (method === 'PATCH') await (meddling ??= cluster.patch(node, { spec: { taints: [GATE_TAINT, late] } }));
      return true;
    });

    const released = await sluice('release --nodes', { KUBECONFIG });
    expect(released).toMatchObject({ code: 0, out: expect.stringContaining('Released 1 object.') });
    expect((await cluster.list(NODE)).flatMap(taintKeys)).toEqual([late.key]);
    expect([await gatesOf(pod), (await bindings())?.length]).toEqual([[GATE], 2]);
  });

  test('it frees the objects that are named and no others, whatever the settings', async () => {
    const [named, other] = [await addPod('named'), await addPod('other')];
    const node = await registerNode(sandbox.cluster, 'edge', gatedUntil('kube-system/dns'));
    await registerNode(sandbox.cluster, 'other', gatedUntil('kube-system/dns'));
    const bad = { POD_NAMESPACE: '!', MANAGEMENT_KUBECONFIG: '/absent', FUNCTIONS: 'misspelt', REDIS_URL: '?' };

    const { code, json } = await sluice('release pod/named node/edge pod/absent -n shop -o json', bad);
    expect([code, json.errors]).toEqual([1, ['there is no Pod absent in namespace shop']]);
    expect(json.released.map(({ object }: Json) => object.name)).toEqual(['named', 'edge']);
    expect([await gatesOf(named), await gatesOf(other)]).toEqual([[], [GATE]]);
    expect([taintKeys(await sandbox.cluster.get(node)), (await bindings())?.length]).toEqual([[], 2]);
  });

  test('--function frees what that function holds, and leaves the gates on', async () => {
    const pod = await addPod('web');
    const node = await registerNode(sandbox.cluster, 'edge', {
      ...gatedUntil('kube-system/dns'),
      taints: [GATE_TAINT, WAITING],
    });
    expect(await sluice('release --function update-tain')).toMatchObject({
      code: 2,
      err: expect.stringContaining('update-taint,'),
    });
    expect(await sluice('release --function update-taint')).toMatchObject({ code: 0, err: '' });
    expect(taintKeys(await sandbox.cluster.get(node))).toEqual([GATE_TAINT.key]);
    expect([await gatesOf(pod), (await bindings())?.length]).toEqual([[GATE], 2]);
  });

  test("it takes our finalizer off, leaves the stock operator's, and lets nothing be collected", async () => {
    const { cluster } = sandbox;
    onTestFinished(
      async () =>
        void (await Promise.all([PERFORMANCE_PROFILE, MACHINE_CONFIG].map((kind) => cluster.deleteAll(kind)))),
    );
    async function addProfile(name: string, annotations: object, ...others: string[]) {
      const finalizers = ['foreground-deletion', ...others];
      const profile = await cluster.create({ ...performanceProfile(name), metadata: { name, finalizers } });
      const ownerReferences = [controlledBy({ kind: PERFORMANCE_PROFILE, target: profile })];
      const metadata = { name: `50-performance-${name}`, annotations, ownerReferences };
      await cluster.create({ ...ref(MACHINE_CONFIG, metadata.name), metadata });
    }
    const ours = { 'kube-sluice.dev/rendered': 'true' };
    await Promise.all([
      addProfile('deleted', ours),
      addProfile('live', ours, 'example.com/backup'),
      addProfile('stock', {}),
    ]);
    await cluster.kubectl('delete', 'performanceprofile', 'deleted', '--wait=false');

    const { code, err } = await sluice('release --function tuning');
    expect([code, err]).toEqual([0, expect.stringMatching(/deleted was being deleted.*50-performance-deleted/)]);
    const metadataOf = async (kind: Json) => (await cluster.list(kind)).map(({ metadata }) => metadata);
    expect(await metadataOf(PERFORMANCE_PROFILE)).toMatchObject([
      { name: 'live', finalizers: ['example.com/backup'] },
      { name: 'stock', finalizers: ['foreground-deletion'] },
    ]);
    expect((await metadataOf(MACHINE_CONFIG)).map(({ ownerReferences }) => ownerReferences?.[0].name)).toEqual([
      undefined,
      'live',
      'stock',
    ]);
  });

  test("in a hosted control plane's namespace, the finalizer comes off the profile's ConfigMap", async () => {
    const metadata = {
      name: 'input',
      namespace: 'shop',
      labels: { 'hypershift.openshift.io/performanceprofile-config': 'true' },
      finalizers: ['hypershift.openshift.io/foreground-deletion'],
    };
    const input = await sandbox.cluster.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata });
    expect(await sluice('release --function tuning --sluice-namespace shop')).toMatchObject({ code: 0, err: '' });
    expect((await sandbox.cluster.get(input)).metadata.finalizers).toBeUndefined();
  });

  test('a namespace whose writes hang delays no other, even one that meets a conflict', async () => {
    const { cluster } = sandbox;
    await cluster.createNamespace('hanging');
    await Promise.all(Array.from({ length: 40 }, (_, index) => addPod(`p${index}`, undefined, 'hanging')));
    const bystander = await addPod('web');
    let meddling: Promise<unknown> | undefined;
    let freed: Promise<unknown> | undefined;
    const KUBECONFIG = await proxied(async ({ method, url }) => {
      if (method !== 'PATCH') return true;
      if (url.includes('/hanging/')) await (freed ??= until(async () => (await gatesOf(bystander)).length === 0));
      else await (meddling ??= cluster.patch(bystander, { metadata: { labels: { changed: 'meanwhile' } } }));
      return true;
    });
    const released = await sluice('release --pods', { KUBECONFIG });
    expect(released).toMatchObject({ code: 0, err: '', out: expect.stringContaining('Released 41 objects.') });
  });

  test('on a terminal it names the context and asks, and anything but yes changes nothing', async () => {
    const pod = await addPod('web');
    let said = '';
    const terminal = { write: (more: string) => (said += more), isTTY: true, columns: 200 };
    const stdin = Object.assign(Readable.from(['\n']), { isTTY: true });
    const env = { KUBECONFIG: sandbox.cluster.kubeconfig, NO_COLOR: '1' };
    expect(await run(product, ['release'], { env, stdin, stdout: terminal, stderr: terminal })).toBe(1);
    expect(said).toMatch(new RegExp(`in context ${admin()['current-context']} .*\\[y/N\\]\\n[^]*nothing was changed`));
    expect([await gatesOf(pod), (await bindings())?.length]).toEqual([[GATE], 2]);
  });

  test("with no flag it turns the gates off and frees everything, but touches nobody else's gate or taint", async () => {
    const { cluster } = sandbox;
    await cluster.createNamespace('opted-in', OPTED_IN);
    await cluster.create(clusterConfig({ namespaceSelector: { matchLabels: OPTED_IN } }));
    await until(() => wouldGate(cluster, plainPod('opted-in', image)));
    const binding = { apiVersion: 'admissionregistration.k8s.io/v1beta1', kind: 'MutatingAdmissionPolicyBinding' };
    await cluster.create({ ...ref(binding, 'theirs'), spec: { policyName: 'theirs' } });

    const labels = { 'app.kubernetes.io/part-of': 'sluice', 'app.kubernetes.io/component': 'gate' };
    await cluster.create({ ...ref(WEBHOOK_CONFIGURATION, 'ours'), metadata: { name: 'sluice-pod-gate', labels } });
    await cluster.create(ref(WEBHOOK_CONFIGURATION, 'theirs'));

    const quota = { name: 'example.com/quota' };
    const foreign = [
      { key: 'dedicated', value: 'gpu', effect: 'NoSchedule' },
      { ...WAITING, effect: 'NoSchedule' },
    ];
    const pod = await addPod('both', { schedulingGates: [quota, { name: GATE }] });
    const theirPod = await cluster.create(plainPod('shop', image, { spec: { schedulingGates: [quota] } }));
    const taints = [foreign[0], GATE_TAINT, WAITING, foreign[1]];
    const node = await registerNode(cluster, 'edge', { ...gatedUntil('kube-system/dns'), taints });
    const theirNode = await registerNode(cluster, 'theirs', { taints: foreign });
    const current = (...objects: Json[]) => Promise.all(objects.map((object) => cluster.get(object)));

    const rehearsal = await sluice('release --dry-run');
    expect(rehearsal.out).toMatch(
      /would delete \S+\/sluice-pod-gate\n[^]*Would release 2 objects; nothing was changed/,
    );
    expect([await current(pod, node), (await bindings())?.length]).toEqual([[pod, node], 3]);

    const { code, json } = await sluice('release -o json', {
      REDIS_URL: sandbox.redis.url,
      FUNCTIONS: 'cluster-sizing',
    });
    expect([code, json.released.map((each: Json) => `${each.function} ${each.object.name}`)]).toEqual([
      0,
      ['pod-placement both', 'static-pod-gate edge', 'update-taint edge'],
    ]);
    expect(await gatesOf(pod)).toEqual([quota.name]);
    expect((await cluster.get(node)).spec.taints).toEqual(foreign);
    expect(await current(theirPod, theirNode)).toEqual([theirPod, theirNode]);
    expect(await bindings()).toEqual(['theirs']);
    expect((await cluster.list(WEBHOOK_CONFIGURATION)).map(({ metadata }) => metadata.name)).toEqual(['theirs']);
    expect(json.notes).toContainEqual(expect.stringContaining('To restore the gates'));
    expect(await wouldGate(cluster, plainPod('opted-in', image))).toBe(false);
    expect(sandbox.service.running).toBe(0);
  });
});
