// The webhook gate on a real API server: equal to the policy, harmless when broken, and in charge of its certificate.
import fc from 'fast-check';
import type { ChildProcess } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { GATE } from '../../functions/pod-placement/names.js';
import { isGated } from '../../functions/pod-placement/pod.js';
import { GATE_LABEL } from '../../functions/static-pod-gate/gate.js';
import { checkCertificate } from '../../shared/webhook/certificate.js';
import { issue } from '../../shared/webhook/issue.js';
import { NAMES } from '../../shared/kube/install.js';
import { WEBHOOK_CONFIGURATION } from '../../shared/webhook/names.js';
import { SECRET } from '../../shared/kube/kinds.js';
import { clusterConfig, OPTED_IN, plainPod } from '../actors/placement.js';
import { gateObjects, mockWebhook, replica, review, startGate } from '../actors/webhook.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { NAMESPACE } from '../sandbox/sandbox.js';
import { useSandbox } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';
import { end, freePort, frozen, LOOPBACK } from '../sandbox/workspace.js';

const sandbox = useSandbox({ components: [] });

const ANY_IMAGE = 'registry.invalid/never-read:1';
const HOST = `${NAMES.webhook}.${NAMESPACE}.svc`;
const DAY_MS = 86_400_000;
const NODE_OPT_IN = 'kube-sluice.dev/static-pod-gate';
const NAMESPACES = {
  shop: OPTED_IN,
  off: { 'kube-sluice.dev/placement': 'off' },
  bare: {},
  'openshift-apps': OPTED_IN,
  'openshift-dns': {},
};
const EXEMPT = ['kube-extra', 'knative-serving'];
const WAYS = ['policy', 'webhook', 'both'];

const port = await freePort();
const secret = ref(SECRET, NAMES.webhook, NAMESPACE);
const podConfiguration = ref(WEBHOOK_CONFIGURATION, 'sluice-pod-gate');
let gate: ChildProcess;

/** Both kinds of gate are on at once. An object's annotation `via` keeps one of them away from it. */
async function applyGates(...folders: string[]) {
  const notVia = (way: string) => ({ name: 'via', expression: `object.metadata.annotations.via != '${way}'` });
  const items = folders.flatMap((folder) => gateObjects(folder, port));
  for (const { kind, spec, webhooks = [] } of items) {
    if (kind === 'MutatingAdmissionPolicy') (spec.matchConditions ??= []).push(notVia('webhook'));
    for (const webhook of webhooks) (webhook.matchConditions ??= []).push(notVia('policy'));
  }
  const file = sandbox.workspace.write('gates.json', { apiVersion: 'v1', kind: 'List', items });
  await sandbox.cluster.kubectl('apply', '--warnings-as-errors', '-f', file);
}

/** As admission leaves it, without what differs between two requests. */
async function admitted(object: Json, via: string): Promise<Json> {
  const collection = object.kind === 'Node' ? 'nodes' : `namespaces/${object.metadata.namespace}/pods`;
  const body = { ...object, metadata: { ...object.metadata, annotations: { via } } };
  const { metadata, spec } = await sandbox.cluster.api.call<Json>({
    method: 'POST',
    path: `/api/v1/${collection}?dryRun=All`,
    body,
  });
  return { metadata: { labels: metadata.labels, ownerReferences: metadata.ownerReferences }, spec };
}

/** It tries again, as on a busy machine the webhook may take over its two seconds. */
const sameEachWay = (object: Json): Promise<Json> =>
  until(async () => {
    const [byPolicy, ...others] = await Promise.all(WAYS.map((way) => admitted(object, way)));
    expect(others, JSON.stringify(object)).toEqual([byPolicy, byPolicy]);
    return byPolicy;
  });

const webhookGates = async (namespace = 'shop') => isGated(await admitted(plainPod(namespace, ANY_IMAGE), 'webhook'));
const configure = (spec: object) => sandbox.cluster.patch(clusterConfig(), [{ op: 'add', path: '/spec', value: spec }]);
const decoded = (text = '') => Buffer.from(text, 'base64').toString();
const caBundle = async () => decoded((await sandbox.cluster.get(podConfiguration)).webhooks[0].clientConfig.caBundle);

async function storedPair() {
  const { data } = await sandbox.cluster.get(secret);
  return { cert: decoded(data['tls.crt']), key: decoded(data['tls.key']) };
}

const oneOf = fc.constantFrom;
const owner = (kind: string, controller?: boolean) => [
  { apiVersion: 'apps/v1', kind, name: 'a', uid: 'a', controller },
];
const gates = (...names: string[]) => names.map((name) => ({ name }));

const pods = fc.record({
  apiVersion: oneOf('v1'),
  kind: oneOf('Pod'),
  metadata: fc.record({
    generateName: oneOf('pod-'),
    name: oneOf(undefined, 'named'),
    namespace: oneOf('shop', 'shop', 'shop', ...Object.keys(NAMESPACES), ...EXEMPT),
    labels: oneOf<unknown>(undefined, {}, { app: 'a' }, { [GATE]: 'gated' }, { [GATE]: 'removed', app: 'a' }),
    ownerReferences: oneOf(undefined, undefined, owner('DaemonSet', true), owner('DaemonSet'), owner('Job', true)),
  }),
  spec: fc
    .tuple(
      oneOf<object>(
        {},
        { schedulingGates: [] },
        { schedulingGates: gates('example.com/a') },
        { schedulingGates: gates(GATE) },
        { schedulingGates: gates('example.com/a', GATE, 'example.com/b') },
        { priorityClassName: 'system-cluster-critical' },
        { nodeName: 'a' },
        { nodeName: 'a', schedulingGates: gates(GATE) },
      ),
      oneOf<unknown>(undefined, undefined, { disk: 'ssd' }, { 'node-role.kubernetes.io/control-plane': '' }),
      oneOf(undefined, gates('twice', 'twice')),
    )
    .map(([scheduling, nodeSelector, imagePullSecrets]) => ({
      containers: [{ name: 'main', image: ANY_IMAGE }],
      ...scheduling,
      nodeSelector,
      imagePullSecrets,
    })),
});

/** Where no gate looks, a pod with both a node and a gate is refused, as it is without Sluice. */
const canBeCreated = (pod: Json) => !(EXEMPT.includes(pod.metadata.namespace) && pod.spec.nodeName && isGated(pod));

const taint = (key: string, effect = 'NoSchedule') => ({ key, effect });
const nodes = fc.record({
  apiVersion: oneOf('v1'),
  kind: oneOf('Node'),
  metadata: fc.record({
    name: oneOf('node'),
    labels: oneOf<unknown>(
      undefined,
      { [NODE_OPT_IN]: 'disabled' },
      { [NODE_OPT_IN]: 'enabled' },
      { [NODE_OPT_IN]: 'enabled', [GATE_LABEL]: 'true' },
      { [NODE_OPT_IN]: 'enabled', [GATE_LABEL]: 'false' },
    ),
  }),
  spec: oneOf<unknown>(
    undefined,
    { taints: [] },
    { taints: [taint('other')] },
    { taints: [taint('other'), taint(GATE_LABEL)] },
    { taints: [taint(GATE_LABEL, 'NoExecute')] },
  ),
});

describe('beside the policy', () => {
  test('gates nothing until there is a config', async () => {
    for (const [name, labels] of Object.entries(NAMESPACES)) await sandbox.cluster.createNamespace(name, labels);
    for (const name of EXEMPT) await sandbox.cluster.createNamespace(name, OPTED_IN);
    await applyGates('pods-webhook', 'nodes-webhook/configuration', 'pods-v1beta1', 'nodes-v1beta1');
    gate = await startGate(sandbox, port);

    const node = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'a', labels: { [NODE_OPT_IN]: 'enabled' } } };
    for (const way of WAYS) {
      await until(async () => expect((await admitted(node, way)).spec.taints).toEqual([taint(GATE_LABEL)]));
    }
    expect(await webhookGates()).toBe(false);

    await sandbox.cluster.create(clusterConfig({ namespaceSelector: { matchLabels: OPTED_IN } }));
    await until(webhookGates);
    await until(async () => isGated(await admitted(plainPod('shop', ANY_IMAGE), 'policy')), { timeoutMs: 60_000 });
  });

  test('generated pods come out the same through the policy, the webhook and both', async () => {
    const results = [];
    for (const pod of fc.sample(pods.filter(canBeCreated), { seed: 13, numRuns: 150 }))
      results.push(await sameEachWay(pod));
    expect(
      results.filter(({ metadata }) => metadata.labels?.['multiarch.openshift.io/node-affinity']).length,
    ).toBeGreaterThan(20);
    expect(results.filter((pod) => !isGated(pod)).length).toBeGreaterThan(20);
  });

  test('so do generated nodes', async () => {
    const results = [];
    for (const node of fc.sample(nodes, { seed: 13, numRuns: 50 })) results.push(await sameEachWay(node));
    expect(new Set(results.map(({ metadata }) => metadata.labels?.[GATE_LABEL]))).toEqual(new Set([undefined, 'true']));
  });

  test.for<[string, string[] | undefined, string[]]>([
    ['Exists', undefined, ['shop', 'off', 'openshift-apps']],
    ['NotIn', [], []],
    ['In', ['on', 'not a label value'], ['shop', 'openshift-apps']],
    ['Exists', ['on'], []],
    ['NotIn', ['on'], ['off', 'bare']],
    ['DoesNotExist', undefined, ['bare']],
  ])('both select namespaces alike by %s %j', async ([operator, values, expected]) => {
    await configure({
      namespaceSelector: { matchExpressions: [{ key: 'kube-sluice.dev/placement', operator, values }] },
    });
    for (const name of Object.keys(NAMESPACES)) {
      await until(async () =>
        expect(isGated(await sameEachWay(plainPod(name, ANY_IMAGE)))).toBe(expected.includes(name)),
      );
    }
  });

  test('callers that leave connections open lose the oldest, and shut nobody out', async () => {
    await configure({});
    const sockets = [];
    onTestFinished(() => sockets.forEach((socket) => socket.destroy()));
    while (sockets.length < 450) {
      const socket = net.connect(port, LOOPBACK).on('error', () => undefined);
      sockets.push(socket.resume());
      await once(socket, 'connect');
    }
    await until(() => sockets.slice(0, 50).every(({ closed }) => closed));
    await until(webhookGates);
    expect(sockets.at(-1).closed).toBe(false);
  });

  test('each takes its gate off a pod that a later webhook gives a node', async () => {
    await configure({});
    await until(async () => isGated(await sameEachWay(plainPod('shop', ANY_IMAGE))));
    const changes = [
      { op: 'add', path: '/spec/nodeName', value: 'chosen' },
      { op: 'add', path: '/spec/nodeSelector', value: { 'node-role.kubernetes.io/control-plane': '' } },
    ];
    const patch = Buffer.from(JSON.stringify(changes)).toString('base64');
    const pair = await storedPair();
    const placerPort = await freePort();
    const placer = await mockWebhook(pair, placerPort, (uid) => [
      200,
      review({ uid, allowed: true, patchType: 'JSONPatch', patch }),
    ]);
    const [ours] = (await sandbox.cluster.get(podConfiguration)).webhooks;
    const clientConfig = { ...ours.clientConfig, service: { ...ours.clientConfig.service, port: placerPort } };
    // Webhooks run in the order of their configurations' names.
    const later = await sandbox.cluster.create({
      ...ref(WEBHOOK_CONFIGURATION, 'tenant-placer'),
      webhooks: [{ ...ours, clientConfig, reinvocationPolicy: 'Never', matchConditions: [] }],
    });

    const pod = plainPod('shop', ANY_IMAGE, { labels: { app: 'a' } });
    await until(async () => expect((await sameEachWay(pod)).spec.nodeName).toBe('chosen'));
    const { metadata, spec } = await sameEachWay(pod);
    expect(metadata.labels).toEqual({ app: 'a' });
    expect(spec.schedulingGates).toBeUndefined();

    await sandbox.cluster.delete(later);
    await placer.close();
    await until(webhookGates);
  });
});

describe('a pod is still created, ungated, when the webhook', () => {
  async function createsUngated() {
    const pod = plainPod('shop', ANY_IMAGE);
    pod.metadata.annotations = { via: 'webhook' };
    expect(isGated(await sandbox.cluster.create(pod))).toBe(false);
  }

  test('is slow', () => frozen(gate, createsUngated));

  test('has lost its rights', async () => {
    await sandbox.cluster.kubectl('delete', 'clusterrolebinding', 'sluice-gate-read');
    await until(
      async () => !(await webhookGates()) && /is forbidden.*admitted without/.test(sandbox.workspace.log('gate')),
    );
    await createsUngated();
    await applyGates('webhook');
    await until(webhookGates);
  });

  test('is dead, though it still gates just after SIGTERM', async () => {
    const ended = end(gate, 'SIGTERM');
    await until(webhookGates);
    await ended;
    expect(gate.exitCode).toBe(0);
    await createsUngated();
  });

  test.for<[string, (uid: string) => [number, unknown]]>([
    ['answers 500', () => [500, 'broken']],
    ['answers something else than a review', () => [200, ['nonsense']]],
    ['answers another request', () => [200, review({ uid: 'another', allowed: false })]],
  ])('%s', async ([, answer]) => {
    const mock = await mockWebhook(await storedPair(), port, answer);
    await until(async () => (await createsUngated(), mock.calls > 0));
    await mock.close();
  });

  test('has a certificate that the API server does not trust', async () => {
    const mock = await mockWebhook(await issue(HOST, Date.now()), port, (uid) => [
      200,
      review({ uid, allowed: false }),
    ]);
    await createsUngated();
    expect(mock.calls).toBe(0);
    await mock.close();
  });
});

describe('the certificate', () => {
  const store = (data: object | null) => sandbox.cluster.patch(secret, { stringData: data, ...(!data && { data }) });

  test('survives a restart and an apply, and is put back into a configuration that was made anew', async () => {
    const before = await storedPair();
    gate = await startGate(sandbox, port);
    await until(webhookGates);
    await sandbox.cluster.delete(podConfiguration);
    await applyGates('pods-webhook');
    // Sooner than the check of each minute: the failed handshake of a creation prompts it.
    await until(async () => (await webhookGates()) && (await caBundle()) === before.cert);
    expect(await storedPair()).toEqual(before);
    await end(gate);
  });

  test('is the same for replicas that find the Secret empty at once', async () => {
    await store(null);
    const replicas = await Promise.all([1, 2, 3].map(() => replica(sandbox)));
    await Promise.all(replicas.map((each) => checkCertificate(each)));
    const { cert } = await storedPair();
    expect(new Set(replicas.flatMap(({ served }) => served))).toEqual(new Set([cert]));
    expect(await caBundle()).toBe(cert);
  });

  test('is renewed 90 days before its end, and the old one stays trusted for the other replica', async () => {
    const options = await replica(sandbox);
    const old = await storedPair();
    const expiry = Date.parse(new X509Certificate(old.cert).validTo);
    await checkCertificate(options, expiry - 91 * DAY_MS);
    expect(await storedPair()).toEqual(old);

    await checkCertificate(options, expiry - 89 * DAY_MS);
    await checkCertificate(await replica(sandbox), expiry - 89 * DAY_MS);
    const { cert } = await storedPair();
    expect(cert).not.toBe(old.cert);
    expect(options.served.at(-1)).toBe(cert);
    expect(await caBundle()).toBe(cert + old.cert);
  });

  test('that cannot be used is replaced, unless it is external', async () => {
    const good = await issue(HOST, Date.now());
    const foreign = await issue(LOOPBACK, Date.now());
    for (const { cert, key } of [{ cert: 'junk', key: 'junk' }, foreign, { cert: good.cert, key: foreign.key }]) {
      await store({ 'tls.crt': cert, 'tls.key': key });
      const options = await replica(sandbox);
      await expect(checkCertificate({ ...options, external: true })).rejects.toThrow(`has no tls.crt for ${HOST}`);
      expect(await storedPair()).toEqual({ cert, key });

      await checkCertificate(options);
      expect(options.served).toEqual([await caBundle()]);
      expect(options.served).not.toContain(cert);
    }
  });

  test('that is external is served, and nothing is written', async () => {
    const trusted = await caBundle();
    const pair = await issue(HOST, Date.now());
    await store({ 'tls.crt': pair.cert, 'tls.key': pair.key });
    const options = await replica(sandbox);
    await checkCertificate({ ...options, external: true }, Date.now() + 3640 * DAY_MS);
    expect(options.served).toEqual([pair.cert]);
    expect(await storedPair()).toEqual(pair);
    expect(await caBundle()).toBe(trusted);
  });
});
