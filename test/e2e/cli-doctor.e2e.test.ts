// A sound install, broken in one way after another. Faults that do not mask each other are provoked together.
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { CLUSTER_CONFIG, NAMESPACE_CONFIG } from '../../functions/pod-placement/configs.js';
import { CONFIG_MAP, SECRET } from '../../shared/kube/kinds.js';
import { clusterConfig, nodeOf, OPTED_IN } from '../actors/placement.js';
import { bundled } from '../cli/sluice.fixtures.js';
import { ref, type Json, type Ref } from '../sandbox/cluster.js';
import { EVERYTHING, NAMESPACE, RELEASE_VERSION } from '../sandbox/sandbox.js';
import { TUNING_NAMESPACE } from '../sandbox/stand-in-apis.js';
import { useSandbox } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';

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
const SAFETY_NET = own('batch/v1', 'CronJob', 'sluice-safety-net');
const POD_GATE = admission('MutatingAdmissionPolicyBinding', 'sluice-pod-gate');
const NODE_GATE = admission('MutatingAdmissionPolicyBinding', 'sluice-node-gate');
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
  const { status, ...was } = (await cluster.get(object)) ?? {};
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

beforeAll(async () => {
  const { cluster, registry } = sandbox;
  if (!cluster) return;
  sandbox.sources.close();
  sandbox.pings.muted.add('sluice-timer');
  const image = await registry.push('sluice:both', 'amd64', 'arm64');
  const labels = { 'networking.knative.dev/visibility': 'cluster-local' };
  await cluster.create({ ...SERVICE, metadata: { ...SERVICE.metadata, labels }, ...running(image) });
  await cluster.patch(SETTINGS, { data: { RELEASE_VERSION } });
  await cluster.patch(REDIS, redisAt('redis://:hunter2@sluice-redis:6379'));
  await cluster.patch(SAFETY_NET, netImage(image));
  await cluster.create(clusterConfig({ namespaceSelector: { matchLabels: OPTED_IN } }));
  for (const architecture of ['amd64', 'arm64']) await cluster.create(nodeOf(architecture, architecture));
  for (const name of ['knative-serving', 'istio-system', 'cache', 'hypershift']) await cluster.createNamespace(name);
});

test('the install as shipped has no finding', async () => {
  await finds([]);
  const { code, out, err } = await doctor();
  expect([code, err]).toEqual([0, '']);
  expect(out).toMatch(/^Sluice in sluice-system: pod-placement, .*\n\n(ok +\S+\n){10}\nNo problems.\n$/);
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

test('gates that nothing lifts', async () => {
  await change(SETTINGS, [{ op: 'replace', path: '/data', value: {} }]);
  await finds(['NoFunction', 'GateUnattended', 'GateUnattended']);
  await sandbox.cluster.patch(SETTINGS, { data: { FUNCTIONS: 'pod-placement,static-pod-gate', DRY_RUN: 'true' } });
  await finds(['DryRun', 'GateUnattended', 'GateUnattended']);
});

test('parts that are missing', async () => {
  await Promise.all(
    [SERVICE, REDIS, SAFETY_NET, ping('sluice-timer'), own('v1', 'ServiceAccount', 'sluice-sources')].map(remove),
  );
  await remove(admission('MutatingAdmissionPolicy', 'sluice-node-gate'));
  await finds(['NoService', 'NoRedisUrl', 'NoSafetyNet', 'MissingPing', 'MissingAccount', 'MissingPolicy']);
});

test('a Service that is public, has the wrong account and is not ready, and sources that are not', async () => {
  await change(SERVICE, { metadata: { labels: null }, spec: { template: { spec: { serviceAccountName: null } } } });
  const others = await Promise.all([ping('sluice-resync'), source('sluice-pod-placement-pods')].map(kept));
  for (const object of [SERVICE, ...others]) await sandbox.cluster.patchStatus(object, NOT_READY);
  const { text } = await finds(['PublicService', 'WrongAccount', 'NotReady', 'NotReady', 'NotReady']);
  expect(text).toContain('Service sluice is not ready: it is broken');
});

test('sources count by what they watch, and roles by what they allow', async () => {
  const pods = await sandbox.cluster.get(source('sluice-pod-placement-pods'));
  await remove(pods);
  const renamed = await add({ ...source('mine'), spec: pods.spec });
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
  expect(text).toContain('ServiceAccount sluice-safety-net may not list/patch pods.');
});

test('what may well be meant is advice, and does not fail', async () => {
  const { sink } = (await sandbox.cluster.get(ping('sluice-resync'))).spec;
  await remove(NODE_GATE);
  await remove(ref(CLUSTER_CONFIG, 'cluster'));
  await add({
    ...source('all-nodes'),
    spec: {
      resources: [{ apiVersion: 'v1', kind: 'Node' }],
      serviceAccountName: 'sluice-sources',
      sink,
    },
  });
  await change(SERVICE, running(`${sandbox.registry.host}/absent:1`));
  const quota = ref({ apiVersion: 'v1', kind: 'ResourceQuota' }, 'full', 'istio-system');
  await add({ ...quota, spec: { hard: { pods: '0' } }, status: { hard: { pods: '0' }, used: { pods: '0' } } });
  expect((await finds(['GateOff', 'GateIdle', 'NeverIdle', 'ImageUnknown', 'NamespaceUnknown'])).code).toBe(0);
});

test("gates that could deadlock: an ingress's or Redis's namespace, and every node", async () => {
  await change(ref(CLUSTER_CONFIG, 'cluster'), { spec: { namespaceSelector: null } });
  await change(REDIS, redisAt('redis://redis.cache.svc:6379'));
  await change(NODE_GATE, {
    spec: { matchResources: { objectSelector: { matchExpressions: null, matchLabels: null } } },
  });
  const { text } = await finds(['GatedNamespace', 'GatedNamespace', 'EveryNodeGated']);
  expect(text.match(/(?<=in namespace )\S+/g)).toEqual(['cache', 'istio-system']);
  expect(await sandbox.cluster.list({ apiVersion: 'v1', kind: 'Pod' })).toEqual([]);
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
  expect(out).toMatch(/ok +settings\n[^]*unknown +service\n[^]*No problems, of what could be checked/);
  expect(err).toContain('missing permission: get services.serving.knative.dev in namespace sluice-system');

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
  await Promise.all(gone.map((name) => cluster.delete(crd(name))));
  const { text } = await finds(['NoKnative', 'NoService', 'MissingCrd', 'MissingCrd', 'UnservedSource', 'GateOff']);
  expect(text).toContain('podplacementconfigs.multiarch.openshift.io. kubectl apply --server-side -k eventing/crds');
  expect(text).toContain('take cluster-sizing out of your overlay');
});
