import { once } from 'node:events';
import net from 'node:net';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { GATE, multiarch } from '../../functions/pod-placement/names.js';
import { isGated } from '../../functions/pod-placement/pod.js';
import {
  boundNode,
  clusterConfig,
  gatedPod,
  namespaceConfig,
  nodeOf,
  OPTED_IN,
  plainPod,
  preferredOf,
  released,
  requiredOf,
  scoring,
  wouldGate,
} from '../actors/placement.js';
import type { Json } from '../sandbox/cluster.js';
import { eventing, NAMESPACE } from '../sandbox/sandbox.js';
import { installStandIns } from '../sandbox/stand-in-apis.js';
import { useSandbox } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';

const components = ['pod-placement', 'placement-validation'];
const sandbox = useSandbox({ components, gates: ['pods-v1beta1'], scheduler: true });

const SHOP = 'shop';
const ANY_IMAGE = 'registry.invalid/never-read:1';
const example = (name: string) => eventing('examples', `${name}.yaml`);
const gates = (pod: Json) => wouldGate(sandbox.cluster, pod);
const place = async (pod: Json) => released(sandbox.cluster, await sandbox.cluster.create(pod));
const configure = (spec: object) => sandbox.cluster.patch(clusterConfig(), [{ op: 'add', path: '/spec', value: spec }]);
const errorOf = (pod: Json) => pod.metadata.annotations?.[multiarch('image-inspect-error')];
const reasonsOn = async (pod: Json) => (await sandbox.cluster.eventsOf(pod)).map(({ reason }) => reason);

describe('the gate', () => {
  test('does nothing until there is a config, then gates the namespaces that opted in', async () => {
    await sandbox.cluster.createNamespace(SHOP, OPTED_IN);
    expect(await gates(plainPod(SHOP, ANY_IMAGE))).toBe(false);
    await sandbox.cluster.kubectl('apply', '-f', example('cluster-pod-placement-config'));
    await until(() => gates(plainPod(SHOP, ANY_IMAGE)), { timeoutMs: 50_000 });
    expect(await gates(plainPod('default', ANY_IMAGE))).toBe(false);
  });

  test.each<[string, object, boolean]>([
    ['names its node', { nodeName: 'a' }, false],
    ['selects masters', { nodeSelector: { 'node-role.kubernetes.io/master': '' } }, false],
    ['selects the control plane', { nodeSelector: { 'node-role.kubernetes.io/control-plane': '' } }, false],
    ['selects something else', { nodeSelector: { disk: 'ssd' } }, true],
    ['has another gate', { schedulingGates: [{ name: 'example.com/quota' }] }, true],
    ['has our gate already', { schedulingGates: [{ name: GATE }] }, true],
    ['repeats a pull secret', { imagePullSecrets: [{ name: 'a' }, { name: 'a' }] }, true],
  ])('a pod that %s', async (_name, spec, gated) => {
    expect(await gates(plainPod(SHOP, ANY_IMAGE, { spec }))).toBe(gated);
  });

  test.each([
    ['DaemonSet', true, false],
    ['DaemonSet', undefined, true],
    ['ReplicaSet', true, true],
  ])('a pod owned by a %s (controller: %s)', async (kind, controller, gated) => {
    const pod = plainPod(SHOP, ANY_IMAGE);
    pod.metadata.ownerReferences = [{ apiVersion: 'apps/v1', kind, name: 'owner', uid: 'owner', controller }];
    expect(await gates(pod)).toBe(gated);
  });

  test('selects namespaces by each operator, and never those that Sluice needs', async () => {
    const off = await sandbox.cluster.createNamespace('off', { 'kube-sluice.dev/placement': 'off' });
    const gated = () => Promise.all([SHOP, off, 'default'].map((namespace) => gates(plainPod(namespace, ANY_IMAGE))));
    const cases: [string, string[] | undefined, boolean[]][] = [
      ['Exists', undefined, [true, true, false]],
      ['In', ['on', 'yes'], [true, false, false]],
      ['NotIn', ['on'], [false, true, true]],
      ['NotIn', [], [false, false, false]],
      ['DoesNotExist', undefined, [false, false, true]],
    ];
    for (const [operator, values, expected] of cases) {
      await configure({
        namespaceSelector: { matchExpressions: [{ key: 'kube-sluice.dev/placement', operator, values }] },
      });
      await until(async () => expect(await gated(), operator).toEqual(expected));
    }

    await configure({});
    await until(async () => expect(await gated()).toEqual([true, true, true]));
    const others = [
      'openshift-dns',
      'knative-serving',
      'knative-serving-ingress',
      'knative-eventing',
      'kourier-system',
    ];
    for (const name of others) await sandbox.cluster.createNamespace(name);
    // Sluice's own namespace admits only restricted pods.
    const securityContext = {
      runAsNonRoot: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
    };
    const spec = { containers: [{ name: 'main', image: ANY_IMAGE, securityContext }] };
    for (const name of [NAMESPACE, 'kube-system', ...others]) {
      expect(await gates(plainPod(name, ANY_IMAGE, { spec })), name).toBe(false);
    }
  });
});

describe('validation', () => {
  test('refuses an architecture that is named twice', async () => {
    const twice = scoring(['amd64', 1], ['arm64', 2], ['arm64', 3]);
    await expect(configure(twice)).rejects.toThrow('names arm64 more than once');
    await expect(sandbox.cluster.create(namespaceConfig('default', 'twice', twice))).rejects.toThrow('names arm64');
  });

  test('refuses a priority that is taken in the same namespace', async () => {
    const { cluster } = sandbox;
    const [here, there] = [await cluster.createNamespace(), await cluster.createNamespace()];
    const config = (namespace: string, name: string, priority: number) =>
      namespaceConfig(namespace, name, { priority, ...scoring(['arm64', 1]) });
    const first = await cluster.create(config(here, 'first', 7));
    const second = await cluster.create(config(here, 'second', 8));
    await cluster.create(config(there, 'elsewhere', 7));

    const path = `/apis/${first.apiVersion}/namespaces/${here}/podplacementconfigs?dryRun=All`;
    const third = () => cluster.api.call({ method: 'POST', path, body: config(here, 'third', 7) });
    await until(() => expect(third()).rejects.toThrow('spec.priority 7 is taken by PodPlacementConfig first'));
    await expect(cluster.patch(second, { spec: { priority: 7 } })).rejects.toThrow('is taken');
    await expect(cluster.patch(first, { spec: scoring(['amd64', 2]) })).resolves.toMatchObject({
      spec: { priority: 7 },
    });
  });

  test.each([
    ['spec.priority', { priority: 256, ...scoring(['arm64', 1]) }],
    ['weight', scoring(['arm64', 101])],
    ['architecture', scoring(['mips', 1])],
    ['platforms', scoring()],
  ])('the schema refuses a bad %s', async (field, spec) => {
    await expect(sandbox.cluster.create(namespaceConfig('default', 'bad', spec))).rejects.toThrow(field);
  });
});

describe('placing', () => {
  let armOnly: string, portable: string;
  beforeAll(async () => {
    if (!sandbox.cluster) return;
    await sandbox.cluster.kubectl('apply', '-f', example('cluster-pod-placement-config'));
    await sandbox.cluster.kubectl('apply', '-n', SHOP, '-f', example('pod-placement-config'));
    for (const arch of ['amd64', 'arm64']) await sandbox.cluster.create(nodeOf(arch, arch));
    armOnly = await sandbox.registry.push('arm-only:1', 'arm64');
    portable = await sandbox.registry.push('portable:1', 'amd64', 'arm64');
  });

  test('pods wake the function and are bound by their images and the example configs', async () => {
    await sandbox.service.scaleToZero();
    const pods = [
      plainPod(SHOP, armOnly),
      plainPod(SHOP, portable),
      plainPod(SHOP, portable, { labels: { tier: 'batch' } }),
    ];
    const created = await Promise.all(pods.map((pod) => sandbox.cluster.create(pod)));
    expect(created.map(({ metadata }) => metadata.labels[GATE])).toEqual(['gated', 'gated', 'gated']);
    expect(await Promise.all(created.map((pod) => boundNode(sandbox.cluster, pod)))).toEqual([
      'arm64',
      'amd64',
      'arm64',
    ]);

    const batch = await sandbox.cluster.get(created[2]);
    expect([requiredOf(batch), preferredOf(batch)]).toEqual([
      ['amd64', 'arm64'],
      ['arm64:80', 'amd64:20'],
    ]);
    await until(async () => expect(await reasonsOn(batch)).toContain('ArchAwareSchedGateRemovalSuccess'));
    const patches = () => sandbox.writes().filter(({ verb, name }) => verb === 'patch' && name === batch.metadata.name);
    await until(() => expect(patches()).toHaveLength(1));
  });

  test('the example template is placed with no policy', async () => {
    const text = await sandbox.cluster.kubectl(
      'create',
      '--dry-run=server',
      '-ojson',
      '-f',
      example('gated-deployment'),
    );
    const { metadata, spec } = JSON.parse(text).spec.template;
    spec.containers[0].image = armOnly;
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name: 'web', namespace: 'default' }, spec };
    expect(requiredOf(await place(pod))).toEqual(['arm64']);
  });

  test('what one process inspected, the next finds in Redis; Always asks again', async () => {
    const image = await sandbox.registry.push('moving:1', 'amd64');
    await place(plainPod(SHOP, image));
    await sandbox.service.scaleToZero();
    await sandbox.registry.push('moving:1', 'arm64');
    expect(requiredOf(await place(plainPod(SHOP, image)))).toEqual(['amd64']);
    expect(requiredOf(await place(plainPod(SHOP, image, { pull: 'Always' })))).toEqual(['arm64']);
  });

  test('a broken registry frees its pods after five attempts, and delays no other pod', async () => {
    const server = net.createServer((socket) => socket.resetAndDestroy()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    const image = `127.0.0.1:${(server.address() as net.AddressInfo).port}/app:1`;

    const stuck = await sandbox.cluster.create(plainPod(SHOP, image));
    await place(plainPod(SHOP, portable));
    expect(isGated(await sandbox.cluster.get(stuck))).toBe(true);
    const freed = await released(sandbox.cluster, stuck);
    expect(freed.metadata.labels[multiarch('image-inspect-error-count')]).toBe('5');
    expect([requiredOf(freed), preferredOf(freed)]).toEqual([undefined, ['amd64:20']]);
  });

  test('a refused write is reported, and made when it is allowed again', async () => {
    const { cluster } = sandbox;
    const apiVersion = 'admissionregistration.k8s.io/v1';
    const metadata = { name: 'frozen' };
    const resourceRules = [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['UPDATE'] }];
    const policy = { matchConstraints: { resourceRules }, validations: [{ expression: 'false' }] };
    await cluster.create({ apiVersion, kind: 'ValidatingAdmissionPolicy', metadata, spec: policy });
    const spec = { policyName: 'frozen', validationActions: ['Deny'] };
    const binding = await cluster.create({ apiVersion, kind: 'ValidatingAdmissionPolicyBinding', metadata, spec });
    const probe = await cluster.create(plainPod('default', ANY_IMAGE, { spec: { nodeName: 'amd64' } }));
    const touch = () => cluster.patch(probe, { metadata: { labels: { at: `${Date.now()}` } } });
    await until(() => expect(touch()).rejects.toThrow('frozen'));

    const pod = await cluster.create(plainPod(SHOP, armOnly));
    await until(async () => expect(await reasonsOn(pod)).toEqual(['ArchAwareSchedGateRemovalFailed']));
    await cluster.delete(binding);
    expect(requiredOf(await released(cluster, pod))).toEqual(['arm64']);
  });

  test('on OpenShift, no registry is asked until the rules can be read; then mirrors and blocks apply', async () => {
    const { cluster, registry } = sandbox;
    await installStandIns(cluster, ['openshift']);
    const create = (kind: string, spec: object) =>
      cluster.create({ apiVersion: 'config.openshift.io/v1', kind, metadata: { name: 'cluster' }, spec });
    const registrySources = { blockedRegistries: [`${registry.host}/portable`] };
    await create('Image', { registrySources, additionalTrustedCA: { name: 'absent' } });
    const mirroring = {
      source: `${registry.host}/far`,
      mirrors: [registry.host],
      mirrorSourcePolicy: 'NeverContactSource',
    };
    await create('ImageTagMirrorSet', { imageTagMirrors: [mirroring] });
    const mirrored = gatedPod(SHOP, `${registry.host}/far/arm-only:1`);
    await until(async () => expect(errorOf(await place(mirrored))).toMatch(/cannot be read.*forbidden/));

    await cluster.kubectl('apply', '-k', sandbox.overlay([...components, 'pod-placement-openshift']));
    await until(async () => expect(requiredOf(await place(mirrored))).toEqual(['arm64']));
    expect(errorOf(await place(gatedPod(SHOP, portable)))).toContain('blockedRegistries');
  });
});
