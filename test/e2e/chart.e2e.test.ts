// The chart's life on a real API server. There is no kubelet, so the test runs each Job's command itself.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { NAMES } from '../../shared/kube/install.js';
import { isGated } from '../../functions/pod-placement/pod.js';
import { isTainted } from '../../functions/static-pod-gate/gate.js';
import { checkCertificate } from '../../shared/webhook/certificate.js';
import { WEBHOOK_CONFIGURATION } from '../../shared/webhook/names.js';
import { issue, type KeyPair } from '../../shared/webhook/issue.js';
import { KNATIVE_SERVICE } from '../../shared/kube/knative.js';
import { CONFIG_MAP, POD, SECRET } from '../../shared/kube/kinds.js';
import { PARKED } from '../../shared/runtime/timers/ping-source.js';
import { clusterConfig, plainPod, released, requiredOf, wouldGate } from '../actors/placement.js';
import { replica } from '../actors/webhook.js';
import { podsOf } from '../manifests/rendered.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { helm } from '../sandbox/helm.js';
import { eventing, NAMESPACE } from '../sandbox/sandbox.js';
import { needs, useSandbox } from '../sandbox/vitest.js';
import { sleep, until } from '../sandbox/wait.js';
import { freePort, LOOPBACK, PROJECT } from '../sandbox/workspace.js';
import { Reader } from './install.fixtures.js';

needs('helm');
const sandbox = useSandbox({ apis: ['certManager'] });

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

const job = (name: string) =>
  until(async () => (await sandbox.cluster.get(ref(JOB, name, NAMESPACE))) ?? false, { timeoutMs: 90_000 });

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

const upgrade = (values: object, ...flags: string[]) =>
  release(
    'upgrade',
    eventing('chart'),
    '--set',
    VALUES,
    '-f',
    sandbox.workspace.write('values.json', values),
    ...flags,
  );

/** Puts TLS in front of a port of this machine, and gives the new address. */
async function behindTls(pair: KeyPair, port: string): Promise<string> {
  const server = createServer(pair, (client) =>
    pipeline(client, connect(Number(port), LOOPBACK), client, () => undefined),
  );
  const own = await freePort();
  await once(server.listen(own, LOOPBACK), 'listening');
  onTestFinished(() => void server.close());
  return `localhost:${own}`;
}

test('the authorities of extraCACerts are trusted for Redis and for registries', async () => {
  const { cluster, env, redis, registry, service, workspace } = sandbox;
  const pair = await issue('localhost', Date.now());
  await cluster.create({ ...ref(CONFIG_MAP, 'corporate', NAMESPACE), data: { 'root.pem': pair.cert } });
  await upgrade({ extraCACerts: { configMap: 'corporate', key: 'root.pem' } });

  // What the kubelet would make of the Service's volume and variable.
  const { containers, volumes } = (await cluster.get(ref(KNATIVE_SERVICE, 'sluice', NAMESPACE))).spec.template.spec;
  const { name, items } = volumes.find(({ name }: Json) => name === containers[0].volumeMounts[0].name).configMap;
  expect(containers[0].env).toContainEqual({
    name: 'NODE_EXTRA_CA_CERTS',
    value: `${containers[0].volumeMounts[0].mountPath}/${items[0].path}`,
  });
  const { data } = await cluster.get(ref(CONFIG_MAP, name, NAMESPACE));
  const { port, password } = new URL(redis.url);
  await service.scaleToZero();
  await redis.command('FLUSHALL');
  env.NODE_EXTRA_CA_CERTS = workspace.write('ca.crt', data[items[0].key]);
  env.REDIS_URL = `rediss://:${password}@${await behindTls(pair, port)}`;
  onTestFinished(async () => {
    delete env.REDIS_URL;
    await service.scaleToZero();
  });

  await registry.push('private:1', 'arm64');
  const host = await behindTls(pair, registry.host.split(':')[1]);
  const pod = await cluster.create(plainPod('default', `${host}/private:1`));
  expect(requiredOf(await released(cluster, pod))).toEqual(['arm64']);
  await until(async () => expect(await redis.command('DBSIZE')).toBeGreaterThan(0));
});

test("each workload takes its own values, and Knative's flags and pod security are checked first", async () => {
  const { cluster } = sandbox;
  const own = (name: string) => ({
    tolerations: [{ key: name, operator: 'Exists' }],
    nodeSelector: { pool: name },
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: name }] } },
    resources: { limits: { memory: '2Gi' } },
    podLabels: { team: name },
    podAnnotations: { team: `"${name}" {{ é }}` },
    imagePullSecrets: [{ name }],
  });
  const certManager = { enabled: true, issuerRef: { kind: 'ClusterIssuer', name: 'corporate' } };
  const values = {
    ...own('function'),
    extraCACerts: { secret: 'corporate' },
    redis: { ...own('redis'), image: { tag: 8 }, initImage: { repository: 'localhost/node' } },
    webhook: { ...own('webhook'), hostNetwork: true, port: 9443, certManager },
    safetyNet: own('net'),
  };
  const features = ref(CONFIG_MAP, 'config-features', await cluster.createNamespace('knative-serving'));
  await cluster.create(features);
  await expect(upgrade(values)).rejects.toThrow('nodeSelector needs kubernetes.podspec-nodeselector');
  const flags = ['nodeselector', 'tolerations', 'affinity'].map((field) => [`kubernetes.podspec-${field}`, 'Enabled']);
  await cluster.patch(features, { data: Object.fromEntries(flags) });
  await expect(upgrade(values)).rejects.toThrow('webhook.hostNetwork needs the label');
  await cluster.kubectl(
    'label',
    '--overwrite',
    'namespace',
    NAMESPACE,
    'pod-security.kubernetes.io/enforce=privileged',
  );
  await upgrade(values);

  const stored = async (kinds: string) =>
    JSON.parse(await cluster.kubectl('get', kinds, '-n', NAMESPACE, '-o', 'json')).items;
  const hooks = parseAllDocuments(
    await helm(sandbox.workspace, 'get', 'hooks', 'sluice', '-n', NAMESPACE, '--kubeconfig', cluster.kubeconfig),
  );
  const pods = podsOf([...(await stored('ksvc,deployments,cronjobs')), ...hooks.map((hook) => hook.toJS())]);
  const owners = ['function', 'webhook', 'redis', 'net', 'net', 'net', 'net'];
  expect(pods).toHaveLength(owners.length);
  for (const [index, { metadata, spec }] of pods.entries()) {
    const { tolerations, nodeSelector, affinity, resources, podLabels, podAnnotations, imagePullSecrets } = own(
      owners[index],
    );
    // Knative would name the container, and give its probes a port.
    const [container] = spec.containers;
    container.name ??= 'user-container';
    for (const probe of [container.livenessProbe, container.readinessProbe])
      if (probe?.httpGet) probe.httpGet.port ||= 8080;
    const body = { metadata: { ...metadata, name: 'trial' }, spec };
    expect(
      await cluster.api.call({ method: 'POST', path: `/api/v1/namespaces/${NAMESPACE}/pods?dryRun=All`, body }),
    ).toMatchObject({
      metadata: { labels: podLabels, annotations: podAnnotations },
      spec: {
        tolerations: expect.arrayContaining([...tolerations, { key: heldNode.spec.taints[0].key, operator: 'Exists' }]),
        nodeSelector: { ...nodeSelector, 'kubernetes.io/os': 'linux' },
        affinity,
        containers: [{ resources }],
        imagePullSecrets: expect.arrayContaining(imagePullSecrets),
      },
    });
  }
  const env = expect.arrayContaining([
    { name: 'PORT', value: '9443' },
    { name: 'GATE_CERTIFICATE', value: 'external' },
  ]);
  expect(pods[1].spec).toMatchObject({ hostNetwork: true, containers: [{ ports: [{ containerPort: 9443 }], env }] });
  expect(pods[2].spec).toMatchObject({
    containers: [{ image: 'docker.io/library/redis:8' }],
    initContainers: [{ image: 'localhost/node:24-alpine' }],
  });
  expect(await stored('issuers,certificates')).toMatchObject([{ spec: { issuerRef: certManager.issuerRef } }]);
  expect((await cluster.get(nodeGate)).metadata.annotations['cert-manager.io/inject-ca-from']).toBe(
    `${NAMESPACE}/sluice-gate`,
  );

  await upgrade({});
  await cluster.kubectl('apply', '-f', eventing('base/namespace.yaml'));
});

test("neither a replacing upgrade nor a rollback changes Redis's password", async () => {
  const url = async () => atob((await sandbox.cluster.get(ref(SECRET, 'sluice-redis', NAMESPACE))).data.url);
  const before = await url();
  expect(before).toMatch(/^redis:\/\/:\w{48}@sluice-redis:6379$/);
  await upgrade({}, '--force-replace', '--server-side=false');
  expect(await url()).toBe(before);
  await release('rollback', '1');
  expect(await url()).toBe(before);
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
  const kinds =
    'clusterroles,clusterrolebindings,serviceaccounts,jobs,cronjobs,mutatingadmissionpolicies,validatingadmissionpolicies';
  expect(await cluster.kubectl('get', kinds, '-A', '-o', 'name')).not.toContain('sluice');
  expect(await cluster.get(clusterConfig())).toBeDefined();
});

test('the commands of chart.md and webhook-gate.md run as printed', async () => {
  const reader = new Reader(sandbox, PROJECT, ['chart.md', 'webhook-gate.md']);
  const podGate = ref(WEBHOOK_CONFIGURATION, 'sluice-pod-gate');
  await reader.follow('Helm, Argo CD and Flux', 'Upgrade');
  expect(await sandbox.cluster.get(podGate)).toBeDefined();
  await reader.follow('Moving to the policy');
  expect(await sandbox.cluster.get(podGate)).toBeUndefined();

  const uninstalling = reader.follow('Uninstall');
  for (const name of ['sluice-pre-delete', 'sluice-post-delete']) await runJob(await job(name));
  await uninstalling;
  expect(reader.notRun()).toEqual([]);
});
