import { execFile } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { GATE, multiarch } from '../../functions/pod-placement/names.js';
import { isGated } from '../../functions/pod-placement/pod.js';
import {
  boundNode,
  gatedPod,
  nodeOf,
  OPTED_IN,
  plainPod,
  preferredOf,
  released,
  requiredOf,
  wouldGate,
} from '../actors/placement.js';
import type { Json } from '../sandbox/cluster.js';
import { eventing } from '../sandbox/sandbox.js';
import { installStandIns } from '../sandbox/stand-in-apis.js';
import { useSandbox } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';
import { PROJECT } from '../sandbox/workspace.js';

const components = ['pod-placement'];
const sandbox = useSandbox({ components, gates: ['pods-v1beta1'], scheduler: true });

const SHOP = 'shop';
const example = (name: string) => eventing('examples', `${name}.yaml`);
const place = async (pod: Json) => released(sandbox.cluster, await sandbox.cluster.create(pod));
const errorOf = (pod: Json) => pod.metadata.annotations?.[multiarch('image-inspect-error')];
const reasonsOn = async (pod: Json) => (await sandbox.cluster.eventsOf(pod)).map(({ reason }) => reason);

describe('placing', () => {
  let armOnly: string, portable: string;
  beforeAll(async () => {
    if (!sandbox.cluster) return;
    await sandbox.cluster.createNamespace(SHOP, OPTED_IN);
    await sandbox.cluster.kubectl('apply', '-f', example('cluster-pod-placement-config'));
    await sandbox.cluster.kubectl('apply', '-n', SHOP, '-f', example('pod-placement-config'));
    for (const arch of ['amd64', 'arm64']) await sandbox.cluster.create(nodeOf(arch, arch));
    armOnly = await sandbox.registry.push('arm-only:1', 'arm64');
    portable = await sandbox.registry.push('portable:1', 'amd64', 'arm64');
    await until(() => wouldGate(sandbox.cluster, plainPod(SHOP, portable)), { timeoutMs: 50_000 });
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
    const probe = await cluster.create(plainPod('default', portable, { spec: { nodeName: 'amd64' } }));
    const touch = () => cluster.patch(probe, { metadata: { labels: { at: `${Date.now()}` } } });
    await until(() => expect(touch()).rejects.toThrow('frozen'));

    const pod = await cluster.create(plainPod(SHOP, armOnly));
    await until(async () => expect(await reasonsOn(pod)).toEqual(['ArchAwareSchedGateRemovalFailed']));
    await cluster.delete(binding);
    expect(requiredOf(await released(cluster, pod))).toEqual(['arm64']);
  });

  test('a Namespace event finds a pod whose own event was lost', async () => {
    const { cluster, sources } = sandbox;
    const { channel } = sources;
    sources.channel = async () => undefined;
    onTestFinished(() => void (sources.channel = channel));
    const pod = await cluster.create(plainPod(SHOP, armOnly));
    const decisions = await sandbox.send({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: SHOP } });
    expect(decisions.map(({ reason }) => reason)).toEqual(expect.arrayContaining(['SweepsScheduled', 'Swept']));
    expect(requiredOf(await released(cluster, pod))).toEqual(['arm64']);
  });

  test('`sluice release` frees a pod that has the gate but not its label', async () => {
    const { cluster } = sandbox;
    const spec = { schedulingGates: [{ name: GATE }, { name: 'example.com/quota' }] };
    const pod = await cluster.create(plainPod('default', armOnly, { spec }));
    const command = ['dist/cli.cjs', 'release', '--pods', '--kubeconfig', cluster.kubeconfig];
    await promisify(execFile)(process.execPath, command, { cwd: PROJECT });
    const freed = await cluster.get(pod);
    expect([freed.spec.schedulingGates, freed.spec.affinity]).toEqual([[{ name: 'example.com/quota' }], undefined]);
    expect(freed.metadata.labels).toEqual({ [GATE]: 'removed' });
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
