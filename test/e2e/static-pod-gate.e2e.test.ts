// Only the shipped sources and the shipped policy run here.
import { execFile } from 'node:child_process';
import { isDeepStrictEqual, promisify } from 'node:util';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { findCondition, timestamp } from '../../shared/kube/conditions.js';
import { CONFIG_MAP, NODE, POD, type Taint } from '../../shared/kube/kinds.js';
import { NAMES } from '../../shared/kube/install.js';
import { MACHINE_CONFIG } from '../../shared/kube/pools.js';
import {
  GATE_TAINT,
  gatedUntil,
  mirrorPod,
  nodeObject,
  registerNode,
  taintKeys,
  workloadPod,
} from '../actors/kubelet.js';
import { daemonAnnotations } from '../actors/rollout.js';
import { runSafetyNet } from '../actors/safety-nets.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { NAMESPACE } from '../sandbox/sandbox.js';
import { useSandbox } from '../sandbox/vitest.js';
import { sleep, throughout, until } from '../sandbox/wait.js';
import { PROJECT } from '../sandbox/workspace.js';

const OPT_IN = { 'kube-sluice.dev/static-pod-gate': 'enabled' };
const CONFIG = ref(CONFIG_MAP, 'static-pod-gate', NAMESPACE);
const FOREIGN = { key: 'dedicated', value: 'edge', effect: 'NoSchedule' };

const sandbox = useSandbox({
  components: ['static-pod-gate', 'static-pod-gate-openshift', 'watch-mirror-pods'],
  apis: ['openshift'],
  gates: ['nodes-v1beta1'],
  replicas: 2,
});

/** What admission makes of a Node that its own kubelet registers, under NodeRestriction. Nothing is stored. */
function admitted(labels: Record<string, string>, taints?: Taint[]): Promise<Json> {
  const headers = { 'impersonate-user': 'system:node:trial', 'impersonate-group': 'system:nodes' };
  const body = nodeObject('trial', { labels, taints });
  return sandbox.cluster.api.call({ method: 'POST', path: '/api/v1/nodes?dryRun=All', headers, body });
}

beforeAll(async () => {
  // The API server takes a moment to load a new policy.
  if (sandbox.cluster) await until(async () => taintKeys(await admitted(OPT_IN)).length > 0);
});

afterEach(async () => {
  if (!sandbox.cluster) return;
  for (const kind of [NODE, POD, MACHINE_CONFIG]) await sandbox.cluster.deleteAll(kind);
  await sandbox.cluster.delete(CONFIG);
});

const conditionOf = (node: Json) => findCondition(node, 'kube-sluice.dev/StaticPodsRegistered');

function reaches(node: Json, reason: string, message: unknown = expect.any(String)): Promise<Json> {
  return until(async () => {
    const now = await sandbox.cluster.get(node);
    expect(conditionOf(now)).toMatchObject({ reason, message });
    return now;
  });
}

test.each<[string, Taint[] | undefined, Taint[]]>([
  ['no taints', undefined, [GATE_TAINT]],
  ['other taints', [FOREIGN], [FOREIGN, GATE_TAINT]],
  ['the taint already', [GATE_TAINT, FOREIGN], [GATE_TAINT, FOREIGN]],
])('the policy gates a node that opts in with %s', async (_name, taints, expected) => {
  const { spec, metadata } = await admitted(OPT_IN, taints);
  expect([spec.taints, metadata.labels[GATE_TAINT.key]]).toEqual([expected, 'true']);
});

test('the policy gates no other node, nor one that opts in after it has registered', async () => {
  const node = await registerNode(sandbox.cluster, 'plain');
  expect(taintKeys(node)).toEqual([]);
  expect(taintKeys(await sandbox.cluster.patch(node, { metadata: { labels: OPT_IN } }))).toEqual([]);
});

test('a gated node opens on the event of its last mirror pod', async () => {
  const { cluster } = sandbox;
  const rules = `
- pods: [kube-system/keepalived]
- { nodeSelector: { matchLabels: { example.com/pool: edge } }, pods: [kube-system/haproxy] }`;
  await cluster.create({ ...CONFIG, data: { rules } });
  const labels = { ...OPT_IN, 'example.com/pool': 'edge' };
  const node = await registerNode(cluster, 'edge', { labels, taints: [FOREIGN] });
  await reaches(node, 'Waiting', 'Missing: kube-system/haproxy-edge, kube-system/keepalived-edge');
  await mirrorPod(cluster, node, 'kube-system/keepalived');
  const held = await reaches(node, 'Waiting', 'Missing: kube-system/haproxy-edge');
  expect(held.spec.taints).toEqual([FOREIGN, GATE_TAINT]);

  // At zero and without the timer's ping, only the pod's own event can do it.
  sandbox.pings.muted.add('sluice-timer');
  await throughout(1000, async () => taintKeys(await cluster.get(node)).length === 2);
  await sandbox.service.scaleToZero();
  await mirrorPod(cluster, node, 'kube-system/haproxy');
  const open = await reaches(node, 'Registered');
  sandbox.pings.muted.delete('sluice-timer');
  expect(open.spec.taints).toEqual([FOREIGN]);
  expect(open.metadata.labels).not.toHaveProperty([GATE_TAINT.key]);
});

test('ordinary pods and ungated nodes do not wake it', async () => {
  const { cluster, service, pings } = sandbox;
  pings.muted.add('sluice-timer');
  await until(async () => {
    await service.scaleToZero();
    // An earlier test's event may have been cut off, and a source pauses up to 1.6 s before it tries again.
    await throughout(3000, () => service.running === 0);
  });
  await registerNode(cluster, 'plain');
  await cluster.create(workloadPod('10m', { nodeName: 'plain' }));
  await throughout(1500, () => service.running === 0);
  pings.muted.delete('sluice-timer');
});

test('a damaged MachineConfig is named in the condition, and holds the node until a good one is current', async () => {
  const { cluster } = sandbox;
  const path = '/etc/kubernetes/manifests/proxy.yaml';
  const manifest = '{"apiVersion":"v1","kind":"Pod","metadata":{"name":"proxy"}}';
  for (const [name, source] of Object.entries({ damaged: 'data:;base64,?', good: `data:;base64,${btoa(manifest)}` })) {
    const config = { storage: { files: [{ path, contents: { source } }] } };
    await cluster.create({ ...ref(MACHINE_CONFIG, name), spec: { config } });
  }
  const annotations = daemonAnnotations({ currentConfig: 'damaged' });
  const node = await registerNode(cluster, 'coreos', { labels: OPT_IN, annotations });
  await mirrorPod(cluster, node, 'default/proxy');
  const held = await reaches(node, 'Unresolved', expect.stringContaining(`MachineConfig damaged: ${path}`));
  expect(held.spec.taints).toEqual([GATE_TAINT]);

  await cluster.patch(node, { metadata: { annotations: daemonAnnotations({ currentConfig: 'good' }) } });
  expect(taintKeys(await reaches(node, 'Registered'))).toEqual([]);
});

test('new settings reach waiting nodes, and two replicas warn once for one deadline', async () => {
  const { cluster } = sandbox;
  const node = await registerNode(cluster, 'slow', gatedUntil('default/never'));
  const message = 'Missing: default/never-slow';
  await reaches(node, 'Waiting', message);

  const config = await cluster.create({ ...CONFIG, data: { timeoutSeconds: '1', onTimeout: 'Hold', rules: 'pods' } });
  expect((await reaches(node, 'TimedOut', message)).spec.taints).toEqual([GATE_TAINT]);
  await cluster.patch(CONFIG, { data: { onTimeout: 'Release' } });
  expect(taintKeys(await reaches(node, 'Released', message))).toEqual([]);

  // Stopping sends the Events that are still queued.
  await sandbox.service.scaleToZero();
  expect(await cluster.eventsOf(node)).toMatchObject([{ type: 'Warning', reason: 'StaticPodsTimedOut', message }]);
  expect(await cluster.eventsOf(config)).toMatchObject([{ message: expect.stringContaining('key rules') }]);
});

test("`sluice release --nodes` opens a held node and clears update-taint's taints, but no other", async () => {
  const { cluster } = sandbox;
  const soft = ['UpdateInProgress', 'kube-sluice.dev/outdated'].map((key) => ({ key, effect: 'PreferNoSchedule' }));
  const taints = [GATE_TAINT, FOREIGN, ...soft];
  const node = await registerNode(cluster, 'stuck', { ...gatedUntil('default/never'), taints });
  await reaches(node, 'Waiting');

  // Without its sources or a timer, the function cannot finish the job for the command.
  sandbox.pings.muted.add('sluice-timer');
  await cluster.kubectl('delete', 'apiserversources', '--all', '-n', NAMESPACE);
  await sandbox.service.scaleToZero();
  const args = ['dist/cli.cjs', 'release', '--nodes', '--kubeconfig', cluster.kubeconfig];
  await promisify(execFile)(process.execPath, args, { cwd: PROJECT });

  const freed = await cluster.get(node);
  expect(freed.spec.taints).toEqual([FOREIGN]);
  expect(freed.metadata.labels).not.toHaveProperty([GATE_TAINT.key]);
  expect(conditionOf(freed)).toMatchObject({ status: 'Unknown', reason: 'Released' });
});

// The test above has left the function with nothing to wake it.
test('the safety net, with its account, lifts only the gate, only past the deadline, and not under Hold', async () => {
  const { cluster } = sandbox;
  const others = [FOREIGN, { key: 'kube-sluice.dev/outdated', effect: 'PreferNoSchedule' }];
  const alias = { key: 'readiness.k8s.io/kube-sluice', effect: 'NoSchedule' };
  const withCondition = (name: string, status: string, minutesAgo: number) => {
    const lastTransitionTime = timestamp(Date.now() - minutesAgo * 60_000);
    const conditions = [{ type: 'kube-sluice.dev/StaticPodsRegistered', status, lastTransitionTime }];
    return cluster.create({ ...nodeObject(name, { taints: [alias, ...others] }), status: { conditions } });
  };
  await Promise.all([
    withCondition('late', 'False', 6),
    withCondition('new', 'False', 1),
    withCondition('again', 'True', 60),
  ]);
  await registerNode(cluster, 'unseen', { labels: OPT_IN, taints: others });
  const openAfterRun = async () => {
    await runSafetyNet(sandbox, NAMES.nodeSafetyNet);
    const open = (await cluster.list(NODE)).filter(({ spec }) => isDeepStrictEqual(spec.taints, others));
    return open.map(({ metadata }) => metadata.name);
  };

  expect(await openAfterRun()).toEqual(['late']);
  await cluster.create({ ...CONFIG, data: { timeoutSeconds: '1', onTimeout: 'hold' } });
  await sleep(1000);
  expect(await openAfterRun()).toEqual(['late']);
  await cluster.patch(CONFIG, { data: { onTimeout: null } });
  expect(await openAfterRun()).toEqual(['again', 'late', 'new', 'unseen']);
});
