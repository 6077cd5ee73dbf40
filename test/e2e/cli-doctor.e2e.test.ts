// A sound install, broken in one way after another. Faults that do not mask each other are provoked together.
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { CLUSTER_CONFIG, NAMESPACE_CONFIG } from '../../functions/pod-placement/configs.js';
import { SOURCE_NAME } from '../../shared/kube/adapters.js';
import { CONFIG_MAP, POD, SECRET } from '../../shared/kube/kinds.js';
import { GATED, nodeObject } from '../actors/kubelet.js';
import { clusterConfig, nodeOf, OPTED_IN } from '../actors/placement.js';
import { bundled } from '../cli/sluice.fixtures.js';
import { ref, type Json, type Ref } from '../sandbox/cluster.js';
import { adapterPod, RUNNING } from '../sandbox/knative/adapter-pod.js';
import { READY } from '../sandbox/knative/adapters.js';
import { API_SERVER_SOURCE } from '../sandbox/knative/sources.js';
import { EVERYTHING, NAMESPACE, RELEASE_VERSION } from '../sandbox/sandbox.js';
import { TUNING_NAMESPACE } from '../sandbox/stand-in-apis.js';
import { useSandbox } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';
import { freePort, LOOPBACK } from '../sandbox/workspace.js';

const sandbox = useSandbox({ ...EVERYTHING, gates: ['pods-v1beta1', 'nodes-v1beta1'], allowDenials: true });

const own = (apiVersion: string, kind: string, name: string) => ref({ apiVersion, kind }, name, NAMESPACE);
const admission = (kind: string, name: string) =>
  ref({ apiVersion: 'admissionregistration.k8s.io/v1beta1', kind }, name);
const crd = (name: string) => ref({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' }, name);
const ping = (name: string) => own('sources.knative.dev/v1', 'PingSource', name);
const source = (name: string) => own('sources.knative.dev/v1', 'ApiServerSource', name);
const SETTINGS = ref(CONFIG_MAP, 'sluice', NAMESPACE);
const REDIS = ref(SECRET, 'sluice-redis', NAMESPACE);
const SERVICE = own('serving.knative.dev/v1', 'Service', 'sluice');
const NODE_SAFETY_NET = own('batch/v1', 'CronJob', 'sluice-node-safety-net');
const SAFETY_NET = own('batch/v1', 'CronJob', 'sluice-safety-net');
const POD_GATE = admission('MutatingAdmissionPolicyBinding', 'sluice-pod-gate');
const NODE_GATE = admission('MutatingAdmissionPolicyBinding', 'sluice-node-gate');
const ALIAS = own('v1', 'Service', 'sluice');
const INGRESS = ref({ apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice' }, 'gateway-0', 'istio-system');
const waker = (name: string) => ref({ apiVersion: 'apps/v1', kind: 'Deployment' }, name, 'knative-serving');
const NOT_READY = { conditions: [{ type: 'Ready', status: 'False', message: 'it is broken' }] };

const redisAt = (url: string) => ({ data: { url: btoa(url) } });
const netImage = (value: string) => [
  { op: 'replace', path: '/spec/jobTemplate/spec/template/spec/containers/0/image', value },
];
const running = (image: string) => ({
  spec: { template: { spec: { serviceAccountName: 'sluice', containers: [{ image }] } } },
});

const doctor = (flags = '', KUBECONFIG = sandbox.cluster.kubeconfig) =>
  bundled(`doctor ${flags}`.trim(), {
    KUBECONFIG,
    REGISTRY_INSECURE: sandbox.registry.host,
    REGISTRY_ALLOW_LOOPBACK: 'true',
  });

/** Waits, as roles and policies take a moment to count, until the findings have just these reasons. */
function finds(reasons: string[], flags = ''): Promise<{ code: number; text: string }> {
  return until(async () => {
    const { code, json } = await doctor(`-o json ${flags}`.trim());
    const findings: Json[] = json.checks.flatMap((check: Json) => check.findings);
    const text = findings.map(({ message, fix }) => `${message} ${fix}`).join('\n');
    expect([findings.map(({ reason }) => reason).sort(), json.errors], text).toEqual([reasons.toSorted(), []]);
    return { code, text };
  });
}

/** Puts the object back as it is now, when the test ends. */
async function kept(object: Ref): Promise<Ref> {
  const { cluster } = sandbox;
  const was = (await cluster.get(object)) ?? {};
  onTestFinished(async () => {
    await cluster.delete(object);
    const metadata = { ...was.metadata, resourceVersion: undefined, uid: undefined, managedFields: undefined };
    if (was.metadata) await until(() => cluster.create({ ...was, metadata }));
  });
  return object;
}
const change = async (object: Ref, patch: object) => sandbox.cluster.patch(await kept(object), patch);
const remove = async (object: Ref) => sandbox.cluster.delete(await kept(object));
const add = async (object: Json) => sandbox.cluster.create(await kept(object));

/** A pod in Sluice's namespace, with just these labels. */
const addPod = (name: string, labels: object, status: object) =>
  add({ ...adapterPod(SERVICE), metadata: { name, namespace: NAMESPACE, labels }, status });

async function addSource(name: string, spec: object, labels?: object): Promise<Json> {
  await addPod(name, adapterPod(source(name)).metadata.labels, RUNNING);
  return add({ ...source(name), metadata: { name, namespace: NAMESPACE, labels }, spec, status: READY });
}

beforeAll(async () => {
  const { cluster, registry } = sandbox;
  if (!cluster) return;
  sandbox.sources.close();
  sandbox.pings.muted.add('sluice-timer');
  for (const each of await cluster.list(API_SERVER_SOURCE))
    await cluster.create({ ...adapterPod(each), status: RUNNING });
  const image = await registry.push('sluice:both', 'amd64', 'arm64');
  const labels = { 'networking.knative.dev/visibility': 'cluster-local' };
  await cluster.create({ ...SERVICE, metadata: { ...SERVICE.metadata, labels }, ...running(image), status: READY });
  await cluster.patch(SETTINGS, { data: { RELEASE_VERSION } });
  await cluster.patch(REDIS, redisAt('redis://:hunter2@sluice-redis:6379'));
  for (const net of [SAFETY_NET, NODE_SAFETY_NET]) await cluster.patch(net, netImage(image));
  await cluster.create(clusterConfig({ namespaceSelector: { matchLabels: OPTED_IN } }));
  for (const architecture of ['amd64', 'arm64']) await cluster.create(nodeOf(architecture, architecture));
  for (const name of ['knative-serving', 'istio-system', 'cache', 'edge', 'hypershift'])
    await cluster.createNamespace(name);
  await cluster.createNamespace('shop', OPTED_IN);
  for (const name of ['activator', 'autoscaler']) {
    const labels = { 'app.kubernetes.io/name': 'knative-serving' };
    const template = { metadata: { labels }, spec: { containers: [{ name, image }] } };
    const metadata = { ...waker(name).metadata, labels };
    await cluster.create({ ...waker(name), metadata, spec: { selector: { matchLabels: labels }, template } });
    await cluster.patchStatus(waker(name), { replicas: 1, readyReplicas: 1 });
  }
  await cluster.create({
    ...ALIAS,
    spec: { type: 'ExternalName', externalName: 'gateway.istio-system.svc.cluster.local' },
  });
  const metadata = { ...INGRESS.metadata, labels: { 'kubernetes.io/service-name': 'gateway' } };
  await cluster.create({ ...INGRESS, metadata, addressType: 'IPv4', endpoints: [{ addresses: ['192.0.2.1'] }] });
});

test('the install as shipped has no finding', async () => {
  await finds([]);
  const { code, out, err } = await doctor();
  expect([code, err]).toEqual([0, '']);
  expect(out).toMatch(/^Sluice in sluice-system: pod-placement, .*\n\n(ok +\S+\n){12}ok +admission\n\nNo problems.\n$/);
});

test('a namespace without Sluice', async () => {
  const { code, out } = await doctor('-n default');
  expect(code).toBe(1);
  expect(out).toMatch(/problem +settings\n +There is no ConfigMap sluice in namespace default.*\n +fix: Install it/);
  expect(out).toContain('There is no Knative Service sluice.');
});

test('a setting that stops the Service, and a Redis address that is none', async () => {
  await change(SETTINGS, { data: { RELEASE_VERSION: null } });
  await change(REDIS, redisAt('hunter2'));
  const { code, text } = await finds(['BadSetting', 'BadRedisUrl']);
  expect([code, text.includes('RELEASE_VERSION is required'), text.includes('hunter2')]).toEqual([1, true, false]);
});

test("a setting of the server's own that ends every start", async () => {
  await change(SETTINGS, { data: { LOG_LEVEL: 'loud' } });
  expect((await finds(['BadSetting'])).text).toContain('LOG_LEVEL must be one of');
});

test('gates that nothing lifts', async () => {
  await change(SETTINGS, [{ op: 'replace', path: '/data', value: {} }]);
  await finds(['NoFunction', 'GateUnattended', 'GateUnattended']);
  await sandbox.cluster.patch(SETTINGS, { data: { FUNCTIONS: 'pod-placement,static-pod-gate', DRY_RUN: 'true' } });
  // The sources of the functions that are off: sizing's three, tuning's three, and the pools'.
  await finds(['DryRun', 'GateUnattended', 'GateUnattended', ...Array(7).fill('LeftoverSource')]);
});

test("a dry run needs no timer and no right to write, and Redis's address may be in any Secret", async () => {
  const env = [{ name: 'REDIS_URL', valueFrom: { secretKeyRef: { name: 'cache', key: 'address' } } }];
  await change(SERVICE, [{ op: 'add', path: '/spec/template/spec/containers/0/env', value: env }]);
  await add({ ...ref(SECRET, 'cache', NAMESPACE), stringData: { address: 'redis://cache' } });
  await change(SETTINGS, { data: { DRY_RUN: 'true' } });
  const writing = ref(
    { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' },
    'sluice-cluster-sizing-write',
  );
  await change(writing, { rules: [] });
  await Promise.all([REDIS, ping('sluice-timer'), POD_GATE, NODE_GATE].map(remove));
  await finds(['DryRun', 'GateOff', 'GateOff']);
});

test('parts that are missing', async () => {
  await Promise.all(
    [SERVICE, REDIS, SAFETY_NET, ping('sluice-timer'), own('v1', 'ServiceAccount', 'sluice-sources')].map(remove),
  );
  await remove(admission('MutatingAdmissionPolicy', 'sluice-node-gate'));
  await finds([
    'NoService',
    'NoRedisUrl',
    'NoSafetyNet',
    'MissingPing',
    'MissingAccount',
    'MissingPolicy',
    'NotGating',
  ]);
});

test('a Service that is public, has the wrong account and is not ready, and sources that are not', async () => {
  await change(SERVICE, { metadata: { labels: null }, spec: { template: { spec: { serviceAccountName: null } } } });
  const others = await Promise.all([ping('sluice-resync'), source('sluice-pod-placement-pods')].map(kept));
  for (const object of [SERVICE, ...others]) await sandbox.cluster.patchStatus(object, NOT_READY);
  const { text } = await finds(['PublicService', 'WrongAccount', 'NotReady', 'NotReady', 'NotReady']);
  expect(text).toContain('Service sluice is not ready: it is broken');
});

test("a Revision's reason, a source that Knative never got to, and one without a pod", async () => {
  const exited = { type: 'ContainerHealthy', status: 'False', reason: 'ExitCode1', message: 'sluice: no good' };
  await add({ ...own('serving.knative.dev/v1', 'Revision', 'sluice-2'), status: { conditions: [exited] } });
  const conditions = [{ type: 'Ready', status: 'Unknown' }];
  await sandbox.cluster.patchStatus(await kept(SERVICE), { conditions, latestCreatedRevisionName: 'sluice-2' });
  await sandbox.cluster.patchStatus(await kept(source('sluice-core')), { conditions: null });
  const [adapter] = await sandbox.cluster.list(POD, { labels: `${SOURCE_NAME}=sluice-pod-placement-pods` });
  await remove(adapter);

  const { text } = await finds(['NotReady', 'NotReady', 'NoAdapter']);
  expect(text).toContain('Service sluice is not ready: Revision sluice-2 says ExitCode1: sluice: no good');
  expect(text).toContain('sluice-core is not ready: it has no Ready condition');
  expect(text).toContain('sluice-pod-placement-pods has no ready pod');
});

test("each part of an event's path, while the Service says that it is ready", async () => {
  await sandbox.cluster.patchStatus(await kept(waker('activator')), { readyReplicas: 0 });
  await remove(waker('autoscaler'));
  await change(INGRESS, { endpoints: [{ addresses: ['192.0.2.1'], conditions: { ready: false } }] });
  await add({ ...own('serving.knative.dev/v1', 'Revision', 'sluice-3'), status: NOT_READY });
  await sandbox.cluster.patchStatus(await kept(SERVICE), { latestCreatedRevisionName: 'sluice-3' });
  const { code, text } = await finds(['PathDown', 'PathDown', 'PathDown', 'RevisionFailed']);
  expect([code, text]).toEqual([
    1,
    expect.stringMatching(/sluice-3 says it is broken[^]*activator[^]*autoscaler[^]*istio-system.gateway/),
  ]);

  await remove(ALIAS);
  await finds(['PathDown', 'PathDown', 'PathUnchecked', 'RevisionFailed']);
});

test('pods that cannot run while every condition is green', async () => {
  const full = { conditions: [{ type: 'PodScheduled', status: 'False', message: '2 Insufficient cpu.' }] };
  const waiting = (reason: string, message?: string) => ({
    containerStatuses: [
      {
        name: 'receive-adapter',
        state: { waiting: { reason } },
        lastState: message && { terminated: { exitCode: 255, message } },
      },
    ],
  });
  await addPod('waking', { 'serving.knative.dev/service': 'sluice' }, full);
  await addPod('job', { 'app.kubernetes.io/component': 'safety-net' }, full);
  await addPod('redis', { 'app.kubernetes.io/name': 'sluice-redis' }, waiting('ImagePullBackOff'));
  await addPod('rolling', { [SOURCE_NAME]: 'sluice-core' }, waiting('CrashLoopBackOff', 'argument list too long'));
  await addPod('starting', { [SOURCE_NAME]: 'sluice-pod-placement-pods' }, waiting('ContainerCreating'));

  const { text } = await finds(Array(4).fill('PodStuck'));
  expect(text).toMatch(/Pod waking of the Service cannot run: 2 Insufficient cpu.*minimum scale/);
  expect(text).toContain('ApiServerSource sluice-core cannot run: CrashLoopBackOff: argument list too long');
});

test('a safety net that needs room, keeps failing, or has lost its class', async () => {
  const requests = '/spec/jobTemplate/spec/template/spec/containers/0/resources/requests';
  await change(SAFETY_NET, [{ op: 'remove', path: requests }]);
  await finds(['SafetyNetNeedsRoom']);
  const status = { lastSuccessfulTime: '2030-01-01T00:00:05Z', lastScheduleTime: '2030-01-01T00:20:00Z' };
  await sandbox.cluster.patchStatus(SAFETY_NET, status);
  await finds(['SafetyNetFailing']);
  await remove(ref({ apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass' }, 'sluice'));
  // Both safety nets name it.
  await finds(['MissingPriorityClass', 'MissingPriorityClass']);
});

test("the nodes' safety net, which a node that registers with the taint needs too", async () => {
  await remove(own('rbac.authorization.k8s.io/v1', 'RoleBinding', 'sluice-node-safety-net'));
  const status = { lastSuccessfulTime: '2030-01-01T00:00:05Z', lastScheduleTime: '2030-01-01T00:20:00Z' };
  await sandbox.cluster.patchStatus(await kept(NODE_SAFETY_NET), status);
  const { text } = await finds(['SafetyNetFailing', 'MissingPermission']);
  expect(text).toMatch(/sluice-node-safety-net has had no successful run .* nothing frees nodes/);

  await sandbox.cluster.delete(NODE_SAFETY_NET);
  await finds(['NoSafetyNet']);
  await remove(NODE_GATE);
  await finds(['GateOff']);
  await add(nodeObject('joining', GATED));
  await finds(['GateOff', 'NoSafetyNet']);
});

test('a webhook counts as a gate, and the dry runs show that it gates nothing', async () => {
  for (const [binding, resource] of [
    [POD_GATE, 'pods'],
    [NODE_GATE, 'nodes'],
  ] as const) {
    await remove(binding);
    const webhook = {
      name: `${resource}.kube-sluice.dev`,
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      failurePolicy: 'Ignore',
      clientConfig: { url: `https://${LOOPBACK}:${await freePort()}` },
      objectSelector: resource === 'nodes' ? { matchLabels: { pool: 'gated' } } : {},
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: [resource], operations: ['CREATE'] }],
    };
    const type = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'MutatingWebhookConfiguration' };
    await add({ ...type, metadata: binding.metadata, webhooks: [webhook] });
  }
  const { text } = await finds(['NoWebhook', 'NotGating', 'NotGating']);
  expect(text).toContain('A dry-run pod came back ungated in shop');
});

test('a narrowed Pod source must take in every namespace that has opted in', async () => {
  const pods = source('sluice-pod-placement-pods');
  await change(pods, { spec: { namespaceSelector: { matchLabels: OPTED_IN } } });
  await finds([]);
  await sandbox.cluster.patch(pods, { spec: { namespaceSelector: { matchLabels: { team: 'a' } } } });
  expect((await finds(['MissingSource'])).text).toContain('sluice-pod-placement-pods leaves out namespaces');
});

test('tuning and sizing without the right to read which revision has the traffic', async () => {
  const roles = await sandbox.cluster.list({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role' });
  for (const role of roles) {
    const rules = role.rules.filter(({ apiGroups }: Json) => !apiGroups.includes('serving.knative.dev'));
    if (rules.length < role.rules.length) await change(role, { rules });
  }
  expect((await finds(['MissingPermission'])).text).toContain('may not get services.serving.knative.dev sluice');
});

test('a problem is printed before the advice of its check', async () => {
  await remove(NODE_GATE);
  await change(SAFETY_NET, { spec: { suspend: true } });
  const { out } = await doctor();
  expect(out).toMatch(
    /problem +gates\n +CronJob sluice-safety-net is suspended[^]*\nadvice +static-pod-gate is enabled/,
  );
});

test('sources count by what they watch, and roles by what they allow', async () => {
  const pods = await sandbox.cluster.get(source('sluice-pod-placement-pods'));
  await remove(pods);
  const renamed = await addSource('mine', pods.spec);
  await change(SAFETY_NET, { spec: { suspend: true } });
  await finds(['SafetyNetSuspended']);

  await sandbox.cluster.patch(renamed, { spec: { namespaceSelector: null } });
  await sandbox.cluster.patch(SAFETY_NET, [...netImage('kube-sluice'), { op: 'remove', path: '/spec/suspend' }]);
  for (const name of ['sluice-cluster-sizing-write', 'sluice-cluster-sizing-sources', 'sluice-safety-net']) {
    await remove(ref({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRoleBinding' }, name));
  }
  const { text } = await finds(['MissingSource', 'SafetyNetImageUnset', ...Array(3).fill('MissingPermission')]);
  expect(text).toContain(`tells pod-placement of pods labelled multiarch.openshift.io/scheduling-gate=gated`);
  expect(text).toMatch(/ServiceAccount sluice may not .*patch hostedclusters.hypershift.openshift.io\/status/);
  expect(text).toContain('ServiceAccount sluice-safety-net may not list/patch pods');
});

test('what may well be meant is advice, and does not fail', async () => {
  const { sink } = (await sandbox.cluster.get(ping('sluice-resync'))).spec;
  await remove(NODE_GATE);
  await remove(ref(CLUSTER_CONFIG, 'cluster'));
  await addSource('all-nodes', { resources: [{ apiVersion: 'v1', kind: 'Node' }], sink });
  await change(SERVICE, running(`${sandbox.registry.host}/absent:1`));
  const quota = ref({ apiVersion: 'v1', kind: 'ResourceQuota' }, 'full', 'istio-system');
  await add({ ...quota, spec: { hard: { pods: '0' } }, status: { hard: { pods: '0' }, used: { pods: '0' } } });
  expect((await finds(['GateOff', 'GateIdle', 'NeverIdle', 'ImageUnknown', 'NamespaceUnknown'])).code).toBe(0);
});

test("gates that could deadlock: an ingress's or Redis's namespace, and every node", async () => {
  await change(ref(CLUSTER_CONFIG, 'cluster'), { spec: { namespaceSelector: null } });
  await change(REDIS, redisAt('redis://redis.cache.svc:6379'));
  await change(ALIAS, { spec: { externalName: 'in.edge.svc.cluster.local' } });
  await change(NODE_GATE, {
    spec: { matchResources: { objectSelector: { matchExpressions: null, matchLabels: null } } },
  });
  const { text } = await finds([...Array(3).fill('GatedNamespace'), 'EveryNodeGated', 'PathDown']);
  expect(text.match(/(?<=in namespace )\S+/g)).toEqual(['cache', 'edge', 'istio-system']);
  expect(await sandbox.cluster.kubectl('get', 'pods,nodes', '-A')).not.toContain('sluice-doctor');
});

test("an image that lacks a node's architecture", async () => {
  const single = await sandbox.registry.push('sluice:single', 'amd64');
  expect((await finds(['MissingArchitecture'], `--image ${single}`)).text).toContain('on a node of arm64');
  expect(await doctor(`--image ${single}-absent`)).toMatchObject({
    code: 1,
    err: expect.stringContaining('cannot be inspected'),
  });

  await add(nodeOf('mainframe', 's390x'));
  expect((await finds(['MissingArchitecture'])).text).toContain('on a node of s390x');
});

test('stock controllers, unless they are scaled down or switched off', async () => {
  const deploy = (namespace: string, name: string, replicas: number, env: object[] = []) => {
    const labels = { app: name };
    const template = { metadata: { labels }, spec: { containers: [{ name, image: 'localhost/stock', env }] } };
    const spec = { replicas, selector: { matchLabels: labels }, template };
    return sandbox.cluster.apply(
      { ...ref({ apiVersion: 'apps/v1', kind: 'Deployment' }, name, namespace), spec },
      'test',
    );
  };
  const deployAll = (replicas: number, value: string) =>
    Promise.all([
      deploy('default', 'pod-placement-controller', replicas),
      deploy(TUNING_NAMESPACE, 'cluster-node-tuning-operator', replicas),
      deploy('hypershift', 'operator', 1, [{ name: 'ENABLE_SIZE_TAGGING', value }]),
    ]);
  await deployAll(1, '1');
  await finds(Array(3).fill('StockControllerRuns'));
  await deployAll(0, '0');
  await finds([]);
});

test('what the user may not read is named and counts as unknown, not as sound', async () => {
  const { code, out, err } = await doctor('', await sandbox.plane.kubeconfigOfAccount(NAMESPACE, 'sluice'));
  expect(code).toBe(1);
  expect(out).toMatch(/ok +settings\n[^]*unknown +sources\n[^]*No problems, of what could be checked/);
  expect(err).toContain('missing permission: list apiserversources.sources.knative.dev in namespace sluice-system');

  const blind = await doctor('-o json', await sandbox.plane.kubeconfigOfAccount(NAMESPACE, 'sluice-safety-net'));
  expect(new Set(blind.json.checks.map(({ status }: Json) => status))).toEqual(new Set(['unknown']));
});

// Last, as a CRD takes its objects with it.
test('kinds that the cluster does not serve', async () => {
  const { cluster } = sandbox;
  await cluster.delete(POD_GATE);
  const gone = [
    'services.serving.knative.dev',
    `${NAMESPACE_CONFIG.plural}.multiarch.openshift.io`,
    'nodepools.hypershift.openshift.io',
  ];
  // Without OpenShift's kinds, the rights that go with them are not missed.
  await cluster.kubectl('delete', 'rolebinding', '-n', 'openshift-config', '--all');
  gone.push(...['images', 'imagedigestmirrorsets', 'imagetagmirrorsets'].map((name) => `${name}.config.openshift.io`));
  gone.push('imagecontentsourcepolicies.operator.openshift.io');
  await Promise.all(gone.map((name) => cluster.delete(crd(name))));
  const { text } = await finds(['NoKnative', 'NoService', 'MissingCrd', 'MissingCrd', 'UnservedSource', 'GateOff']);
  expect(text).toContain('podplacementconfigs.multiarch.openshift.io. kubectl apply --server-side -k eventing/crds');
  expect(text).toContain('take cluster-sizing out of your overlay');
});
