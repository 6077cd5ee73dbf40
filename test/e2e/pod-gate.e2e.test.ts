// What admission does with no help from the function: the pod gate, and the checks on placement configs.
import { describe, expect, test } from 'vitest';
import { GATE } from '../../functions/pod-placement/names.js';
import { clusterConfig, namespaceConfig, OPTED_IN, plainPod, scoring, wouldGate } from '../actors/placement.js';
import type { Json } from '../sandbox/cluster.js';
import { eventing, NAMESPACE } from '../sandbox/sandbox.js';
import { useSandbox } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';

const sandbox = useSandbox({ components: ['placement-validation'], gates: ['pods-v1beta1'] });

const SHOP = 'shop';
const ANY_IMAGE = 'registry.invalid/never-read:1';
const gates = (pod: Json) => wouldGate(sandbox.cluster, pod);
const configure = (spec: object) => sandbox.cluster.patch(clusterConfig(), [{ op: 'add', path: '/spec', value: spec }]);

describe('the gate', () => {
  test('does nothing until there is a config, then gates the namespaces that opted in', async () => {
    await sandbox.cluster.createNamespace(SHOP, OPTED_IN);
    expect(await gates(plainPod(SHOP, ANY_IMAGE))).toBe(false);
    await sandbox.cluster.kubectl('apply', '-f', eventing('examples', 'cluster-pod-placement-config.yaml'));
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

    await sandbox.cluster.createNamespace('openshift-apps', OPTED_IN);
    await until(async () => expect(await gates(plainPod('openshift-apps', ANY_IMAGE))).toBe(true));
    for (const priorityClassName of ['system-node-critical', 'system-cluster-critical']) {
      expect(await gates(plainPod('default', ANY_IMAGE, { spec: { priorityClassName } })), priorityClassName).toBe(
        false,
      );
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
