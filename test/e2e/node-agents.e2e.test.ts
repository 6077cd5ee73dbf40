// The node gate beside the real DaemonSet controller and scheduler, with only the shipped sources and roles.
import fc from 'fast-check';
import type { ChildProcess } from 'node:child_process';
import pLimit from 'p-limit';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { isMeantFor, untolerated } from '../../functions/static-pod-gate/daemon-sets.js';
import { CONDITION } from '../../functions/static-pod-gate/gate.js';
import { DAEMON_SET } from '../../functions/static-pod-gate/kinds.js';
import { hasStatus } from '../../shared/kube/api-error.js';
import { findCondition } from '../../shared/kube/conditions.js';
import { CONFIG_MAP, NODE, POD } from '../../shared/kube/kinds.js';
import { trimmed } from '../../shared/kube/reads.js';
import { PARKED } from '../../shared/runtime/timers/ping-source.js';
import { boundAgent, csiNode, daemonSet, reportReady } from '../actors/daemon-sets.js';
import { GATE_TAINT, GATED, registerNode, taintKeys, workloadPod } from '../actors/kubelet.js';
import { bundled } from '../cli/sluice.fixtures.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { eventing, NAMESPACE } from '../sandbox/sandbox.js';
import { needs, useSandbox } from '../sandbox/vitest.js';
import { throughout, until } from '../sandbox/wait.js';

const CONFIG = ref(CONFIG_MAP, 'static-pod-gate', NAMESPACE);
const PATIENT = { timeoutMs: 60_000 };

const hasControllers = needs('kube-controller-manager');
const sandbox = useSandbox({ components: ['static-pod-gate'] });
let scheduler: ChildProcess;

beforeAll(() => {
  if (!hasControllers || !sandbox.cluster) return;
  scheduler = sandbox.plane.startScheduler();
  sandbox.plane.startControllers('daemonset');
});

beforeEach(async () => {
  for (const kind of [DAEMON_SET, NODE, POD]) await sandbox.cluster.deleteAll(kind);
  await sandbox.cluster.delete(CONFIG);
});

function reaches(node: Json, reason: string, message: unknown = expect.any(String)): Promise<Json> {
  return until(async () => {
    const now = await sandbox.cluster.get(node);
    expect(findCondition(now, CONDITION)).toMatchObject({ reason, message });
    return now;
  }, PATIENT);
}

test('an ordinary pod stays off a new node until its agents are Ready, and then the function sleeps', async () => {
  const { cluster, service } = sandbox;
  await cluster.kubectl('apply', '-f', eventing('examples', 'static-pod-gate.yaml'));
  for (const name of ['cilium', 'kube-proxy']) await cluster.create(daemonSet(name));
  const work = await cluster.create(workloadPod('10m'));
  const node = await registerNode(cluster, 'new', GATED);

  await reportReady(cluster, await boundAgent(cluster, 'kube-proxy', 'new'));
  const cni = await boundAgent(cluster, 'cilium', 'new');
  await reaches(node, 'Waiting', 'Missing: DaemonSet kube-system/cilium');
  await until(async () => findCondition(await cluster.get(work), 'PodScheduled')?.reason === 'Unschedulable');
  await throughout(2500, async () => !(await cluster.get(work)).spec.nodeName);

  service.idleMs = 2000;
  await reportReady(cluster, cni);
  await until(async () => (await cluster.get(work)).spec.nodeName === 'new', PATIENT);
  await reaches(node, 'Registered');

  await until(async () => (await sandbox.timerSchedule()) === PARKED && !service.running, { timeoutMs: 100_000 });
  // An agent that fails later wakes nothing, and closes nothing.
  await cluster.delete(cni);
  await boundAgent(cluster, 'cilium', 'new');
  await throughout(2500, () => service.running === 0);
  expect(taintKeys(await cluster.get(node))).toEqual([]);
  service.idleMs = 90_000;
}, 240_000);

test('a DaemonSet that does not tolerate the gate is named by the node and by doctor, and the advice works', async () => {
  const { cluster } = sandbox;
  const rules = '[{daemonSets: [kube-system/shy], csiDrivers: [disk.example.com]}]';
  await cluster.create({ ...CONFIG, data: { rules } });
  const shy = await cluster.create(daemonSet('shy', {}));
  await cluster.create(csiNode('new', 'disk.example.com'));
  const node = await registerNode(cluster, 'new', GATED);
  const toleration = `{key: ${GATE_TAINT.key}, operator: Exists}`;
  await reaches(node, 'Unresolved', expect.stringContaining(toleration));

  const { out } = await bundled('doctor -o json', { KUBECONFIG: cluster.kubeconfig });
  expect(JSON.parse(out).checks.find(({ check }: Json) => check === 'deadlocks')).toMatchObject({
    status: 'problem',
    findings: [{ reason: 'GateNotTolerated', fix: expect.stringContaining(toleration) }],
  });
  expect(await cluster.list(POD)).toEqual([]);

  const patch = `{spec: {template: {spec: {tolerations: [${toleration}]}}}}`;
  await cluster.kubectl('patch', 'daemonset', shy.metadata.name, '-n', 'kube-system', '-p', `---\n${patch}`);
  await reportReady(cluster, await boundAgent(cluster, 'shy', 'new'));
  await sandbox.send(node);
  await reaches(node, 'Registered');
});

test('the deadline frees a node whose condition is refused, across a restart', async () => {
  const { cluster, service } = sandbox;
  // It has been open before, so its creation says nothing of when this hold began.
  const node = await registerNode(cluster, 'mute');
  await cluster.patchStatus(node, { conditions: [{ type: 'kube-sluice.dev/StaticPodsRegistered', status: 'True' }] });
  const type = (kind: string) => ref({ apiVersion: 'admissionregistration.k8s.io/v1', kind }, 'no-status');
  const rule = { apiGroups: [''], apiVersions: ['v1'], resources: ['nodes/status'], operations: ['UPDATE'] };
  const validations = [{ expression: "object.metadata.name != 'mute'" }];
  const policy = { matchConstraints: { resourceRules: [rule] }, validations };
  await cluster.create({ ...type('ValidatingAdmissionPolicy'), spec: policy });
  const binding = { policyName: 'no-status', validationActions: ['Deny'] };
  await cluster.create({ ...type('ValidatingAdmissionPolicyBinding'), spec: binding });
  await cluster.create({ ...CONFIG, data: { rules: '[{csiDrivers: [never.example.com]}]' } });
  await until(() => expect(cluster.patchStatus(node, {})).rejects.toThrow('no-status'));

  await cluster.patch(node, { metadata: { labels: GATED.labels }, spec: { taints: GATED.taints } });
  await until(async () => (await cluster.get(node)).metadata.annotations?.['kube-sluice.dev/held-since'] ?? false);
  await service.scaleToZero();
  expect(taintKeys(await cluster.get(node))).toEqual([GATE_TAINT.key]);
  await cluster.patch(CONFIG, { data: { timeoutSeconds: '1' } });
  await until(async () => !taintKeys(await cluster.get(node)).length);
  expect(Object.keys((await cluster.get(node)).metadata.annotations)).toEqual(['kube-sluice.dev/lifted-at']);
});

const NAMES = Array.from({ length: 10 }, (_, index) => `node-${index}`);
const SYSTEM = ['not-ready', 'unreachable', 'unschedulable', 'network-unavailable', 'disk-pressure', 'pid-pressure'];
const TAINT_KEYS = ['a', 'b', ...[...SYSTEM, 'memory-pressure'].map((name) => `node.kubernetes.io/${name}`)];

const labelKey = fc.constantFrom('pool', 'cores', 'zone');
const labelValue = fc.constantFrom('', 'x', '4', '016', '9007199254740993');
const effect = fc.constantFrom('NoSchedule', 'NoExecute', 'PreferNoSchedule');
const taintValue = fc.constantFrom('', 'x');
const upTo = <T>(maxLength: number, item: fc.Arbitrary<T>, minLength = 0) => fc.array(item, { minLength, maxLength });

const anyNode = fc.record({
  labels: fc.dictionary(labelKey, labelValue, { minKeys: 1 }),
  taints: fc.uniqueArray(fc.record({ key: fc.constantFrom(...TAINT_KEYS), value: taintValue, effect }), {
    maxLength: 2,
    selector: ({ key }) => key,
  }),
});

const expression = fc.oneof(
  fc.record({ key: labelKey, operator: fc.constantFrom('In', 'NotIn'), values: upTo(2, labelValue, 1) }),
  fc.record({ key: labelKey, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
  fc.record({
    key: labelKey,
    operator: fc.constantFrom('Gt', 'Lt'),
    values: upTo(1, fc.constantFrom('4', '8', '16', 'x', '9007199254740992', '9223372036854775808'), 1),
  }),
);
const field = fc.record({
  key: fc.constant('metadata.name'),
  operator: fc.constantFrom('In', 'NotIn', 'NotIn'),
  values: upTo(1, fc.constantFrom(...NAMES), 1),
});
const term = fc.record({ matchExpressions: upTo(2, expression), matchFields: upTo(1, field) });
const toleration = fc.oneof(
  fc.record({ key: fc.constantFrom('', ...TAINT_KEYS), operator: fc.constant('Exists'), effect: fc.option(effect) }),
  fc.record({ key: fc.constantFrom(...TAINT_KEYS), value: taintValue, effect: fc.option(effect, { freq: 2 }) }),
);
const seldom = <T>(item: fc.Arbitrary<T>, odds: number) =>
  fc.oneof({ arbitrary: fc.constant(null), weight: odds }, item);
const anyTemplate = fc.record({
  nodeName: seldom(fc.constantFrom(...NAMES), 15),
  nodeSelector: seldom(fc.dictionary(labelKey, labelValue, { maxKeys: 1 }), 4),
  affinity: fc.option(
    upTo(3, term, 1).map((nodeSelectorTerms) => ({
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
    })),
  ),
  tolerations: upTo(3, toleration),
  hostNetwork: fc.boolean(),
});

/** The controller names a pod's node in its affinity. */
const targetOf = ({ spec }: Json): string =>
  spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchFields[0]
    .values[0];

// Last, as it stops the scheduler.
test('affinity and tolerations are judged as the DaemonSet controller judges them', async () => {
  const { cluster } = sandbox;
  scheduler.kill();
  const shapes = fc.sample(anyNode, { seed: 1, numRuns: NAMES.length });
  const nodes = await Promise.all(shapes.map((shape, index) => registerNode(cluster, NAMES[index], shape)));
  const unlessInvalid = (error: unknown) => (hasStatus(error, 422) ? [] : Promise.reject(error));
  const created = await pLimit(8).map(fc.sample(anyTemplate, { seed: 1, numRuns: 200 }), (template, index) =>
    cluster.create(daemonSet(`agent-${index}`, template)).catch(unlessInvalid),
  );
  const daemonSets = created.flat().map((each) => trimmed(DAEMON_SET, each));

  const pairs = daemonSets.flatMap((each) =>
    nodes.map((node) => ({
      id: `${each.metadata.name} on ${node.metadata.name}`,
      meant: isMeantFor(each, node),
      tolerated: !untolerated(each, node.spec.taints).length,
    })),
  );
  const ours = pairs.filter(({ meant, tolerated }) => meant && tolerated).map(({ id }) => id);
  const excluded = pairs.filter(({ meant, tolerated }) => !meant && tolerated);
  const repelled = pairs.filter(({ meant, tolerated }) => meant && !tolerated);
  for (const { length } of [ours, excluded, repelled]) expect(length).toBeGreaterThan(100);

  const isCounted = ({ status }: Json) =>
    status.observedGeneration === 1 && status.currentNumberScheduled === status.desiredNumberScheduled;
  const compare = async () => {
    expect((await cluster.list(DAEMON_SET)).every(isCounted)).toBe(true);
    const theirs = (await cluster.list(POD)).map((pod) => `${pod.metadata.labels.app} on ${targetOf(pod)}`);
    expect(theirs.filter((id) => id.startsWith('agent-')).sort()).toEqual(ours.sort());
  };
  await until(compare, { timeoutMs: 100_000, everyMs: 1000 });
}, 180_000);
