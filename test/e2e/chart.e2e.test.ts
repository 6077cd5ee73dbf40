// The chart's life on a real API server. There is no kubelet, so the test runs each Job's command itself.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { NAMES } from '../../shared/kube/install.js';
import { isGated } from '../../functions/pod-placement/pod.js';
import { isTainted } from '../../functions/static-pod-gate/gate.js';
import { checkCertificate } from '../../shared/webhook/certificate.js';
import { WEBHOOK_CONFIGURATION } from '../../shared/webhook/names.js';
import { POD, SECRET } from '../../shared/kube/kinds.js';
import { PARKED } from '../../shared/runtime/timers/ping-source.js';
import { clusterConfig, plainPod, wouldGate } from '../actors/placement.js';
import { replica } from '../actors/webhook.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { helm } from '../sandbox/helm.js';
import { eventing, NAMESPACE } from '../sandbox/sandbox.js';
import { needs, useSandbox } from '../sandbox/vitest.js';
import { sleep, until } from '../sandbox/wait.js';
import { PROJECT } from '../sandbox/workspace.js';

needs('helm');
const sandbox = useSandbox();

const JOB = { apiVersion: 'batch/v1', kind: 'Job' };
// No node here has the label that would call the webhook, which has no pod.
const VALUES = 'image=registry.invalid/sluice:1,gates.pods=policy-v1beta1,gates.nodes=webhook';
const nodeGate = ref(WEBHOOK_CONFIGURATION, 'sluice-node-gate');
const heldNode = {
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name: 'held', labels: { 'kube-sluice.dev/static-pods-pending': 'true' } },
  spec: { taints: [{ key: 'kube-sluice.dev/static-pods-pending', effect: 'NoSchedule' }] },
};

const release = (verb: string, ...args: string[]) =>
  helm(sandbox.workspace, verb, 'sluice', ...args, '-n', NAMESPACE, '--kubeconfig', sandbox.cluster.kubeconfig);
const newPod = () => plainPod('default', `${sandbox.registry.host}/absent:1`);

/** With the rights of its account. Pod security and the priority class judge its pod first. */
async function runJob(job: Json): Promise<void> {
  const { cluster, plane } = sandbox;
  const { spec } = job.spec.template;
  await wouldGate(cluster, { ...ref(POD, job.metadata.name, NAMESPACE), spec });
  const env = { KUBECONFIG: await plane.kubeconfigOfAccount(NAMESPACE, spec.serviceAccountName) };
  await promisify(execFile)(process.execPath, [path.join(PROJECT, 'dist/cli.cjs'), ...spec.containers[0].args], {
    env,
  });

  const now = new Date().toISOString();
  const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True' }));
  await cluster.patchStatus(job, { startTime: now, completionTime: now, succeeded: 1, conditions });
}

test('installs, gates nothing until there is a config, and parks its timer at the first ping', async () => {
  const { cluster, service, pings } = sandbox;
  await cluster.kubectl('apply', '-f', eventing('base/namespace.yaml'));
  await release('install', eventing('chart'), '--set', VALUES);
  expect(await wouldGate(cluster, newPod())).toBe(false);

  await pings.fire(NAMES.timer);
  await until(async () => {
    await service.scaleToZero();
    expect(await sandbox.timerSchedule()).toBe(PARKED);
  });
  await cluster.create(clusterConfig());
  await until(() => wouldGate(cluster, newPod()), { timeoutMs: 60_000 });
});

test('an upgrade keeps all that Sluice has written: the armed timer, the Secrets and the caBundle', async () => {
  const { cluster, service, sources, pings } = sandbox;
  // Its deadline is a timer, as the static pod never comes.
  await cluster.kubectl('apply', '-f', eventing('examples/static-pod-gate.yaml'));
  await sandbox.send(await cluster.create(heldNode));
  // From here on nothing wakes the function, so what is held stays held.
  sources.close();
  pings.close();
  await service.scaleToZero();
  await cluster.patch(ref(SECRET, 'sluice-redis', NAMESPACE), { stringData: { url: 'redis://:secret@sluice-redis' } });
  await checkCertificate(await replica(sandbox));

  const written = async () => ({
    schedule: await sandbox.timerSchedule(),
    url: (await cluster.get(ref(SECRET, 'sluice-redis', NAMESPACE))).data.url,
    key: (await cluster.get(ref(SECRET, 'sluice-gate', NAMESPACE))).data['tls.key'],
    caBundle: (await cluster.get(nodeGate)).webhooks[0].clientConfig.caBundle,
  });
  const before = await written();
  expect(before.schedule).not.toBe(PARKED);
  expect(Object.values(before)).not.toContain(undefined);

  await release('upgrade', eventing('chart'), '--set', `${VALUES},settings.LOG_LEVEL=debug`);
  expect(await written()).toEqual(before);
  expect((await sandbox.environment()).LOG_LEVEL).toBe('debug');
});

test('an uninstall, while pods are being created, leaves nothing held and nothing behind but the configs', async () => {
  const { cluster } = sandbox;
  const pods = await Promise.all(Array.from({ length: 10 }, () => cluster.create(newPod())));
  expect(pods.every(isGated)).toBe(true);
  expect(isTainted(await cluster.get(heldNode))).toBe(true);

  let done = false;
  const uninstalling = release('uninstall').finally(() => (done = true));
  const creating = (async () => {
    for (; !done; await sleep(100)) await cluster.create(newPod());
  })();
  const job = (name: string) =>
    until(async () => (await cluster.get(ref(JOB, name, NAMESPACE))) ?? false, { timeoutMs: 90_000 });
  const gatedPods = async () => (await cluster.list(POD)).filter(isGated);

  await runJob(await job('sluice-pre-delete'));
  expect(await gatedPods()).toEqual([]);
  expect(await cluster.get(nodeGate)).toBeUndefined();
  // As the function may, until it has lost its rights.
  await cluster.patch(heldNode, heldNode);
  await runJob(await job('sluice-post-delete'));
  await Promise.all([uninstalling, creating]);

  expect(await gatedPods()).toEqual([]);
  expect(isTainted(await cluster.get(heldNode))).toBe(false);
  const kinds = 'clusterroles,clusterrolebindings,serviceaccounts,jobs,cronjobs,mutatingadmissionpolicies';
  expect(await cluster.kubectl('get', kinds, '-A', '-o', 'name')).not.toContain('sluice');
  expect(await cluster.get(clusterConfig())).toBeDefined();
});
