import { Redis } from 'ioredis';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { listen, TestRegistry, TLS } from '../../shared/registry/registry.fixtures.js';
import { ARCH, GATE, multiarch } from '../../functions/pod-placement/names.js';
import { base64 } from '../../shared/registry/logins.fixtures.js';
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
import { eventing, NAMESPACE } from '../sandbox/sandbox.js';
import { installStandIns } from '../sandbox/stand-in-apis.js';
import { useSandbox } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';
import { PROJECT } from '../sandbox/workspace.js';

const components = ['pod-placement'];
const sandbox = useSandbox({
  components,
  gates: ['pods-v1beta1'],
  scheduler: true,
  env: { TOLERATE_ARCHITECTURES: 'arm64' },
});

const SHOP = 'shop';
const example = (name: string) => eventing('examples', `${name}.yaml`);
const place = async (pod: Json) => released(sandbox.cluster, await sandbox.cluster.create(pod));
const errorOf = (pod: Json) => pod.metadata.annotations?.[multiarch('image-inspect-error')];
const reasonsOn = async (pod: Json) =>
  (await sandbox.cluster.eventsOf(pod)).map(({ reason }) => reason).filter((reason) => reason.startsWith('Arch'));

const sluice = (args: string[], env?: object) =>
  promisify(execFile)(process.execPath, ['dist/cli.cjs', ...args], { cwd: PROJECT, env: { ...env } });

/** Until the test ends, the function hears of no pod. */
function loseEvents(): void {
  const { sources } = sandbox;
  const { channel } = sources;
  sources.channel = async () => undefined;
  onTestFinished(() => void (sources.channel = channel));
}

/** Until the test ends, nothing but the test wakes the function: a sweep would place a pod that must stay gated. */
async function keepAsleep(): Promise<void> {
  loseEvents();
  sandbox.pings.muted.add('sluice-timer');
  onTestFinished(() => void sandbox.pings.muted.delete('sluice-timer'));
  await sandbox.service.scaleToZero();
}

/** Until `lift`, admission refuses each update of a pod for which the CEL expression is false. */
async function refuseUpdatesUnless(name: string, expression: string): Promise<{ lift(): Promise<unknown> }> {
  const { cluster } = sandbox;
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const metadata = { name };
  const resourceRules = [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['UPDATE'] }];
  const validations = [{ expression: `object.metadata.name != '${name}-probe' && (${expression})` }];
  await cluster.create({
    apiVersion,
    kind: 'ValidatingAdmissionPolicy',
    metadata,
    spec: { matchConstraints: { resourceRules }, validations },
  });
  const spec = { policyName: name, validationActions: ['Deny'] };
  const binding = await cluster.create({ apiVersion, kind: 'ValidatingAdmissionPolicyBinding', metadata, spec });
  const probe = await cluster.create(
    plainPod('default', 'probe', { name: `${name}-probe`, spec: { nodeName: 'amd64' } }),
  );
  const touch = () => cluster.patch(probe, { metadata: { labels: { at: `${Date.now()}` } } });
  await until(() => expect(touch()).rejects.toThrow(name));
  return { lift: () => cluster.delete(binding).then(() => until(touch)) };
}

describe('placing', () => {
  let armOnly: string, portable: string;
  beforeAll(async () => {
    if (!sandbox.cluster) return;
    await sandbox.cluster.createNamespace(SHOP, OPTED_IN);
    await sandbox.cluster.kubectl('apply', '-f', example('cluster-pod-placement-config'));
    await sandbox.cluster.kubectl('apply', '-n', SHOP, '-f', example('pod-placement-config'));
    await sandbox.cluster.create(nodeOf('amd64', 'amd64'));
    // Tainted as on GKE, so a pod gets there only with the toleration that placement adds.
    const taints = [{ key: ARCH, value: 'arm64', effect: 'NoSchedule' }];
    await sandbox.cluster.create({ ...nodeOf('arm64', 'arm64'), spec: { taints } });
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
    await until(async () => expect(await reasonsOn(batch)).toEqual(['ArchAwarePredicateSet']));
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
    expect([requiredOf(freed), preferredOf(freed)]).toEqual([['amd64'], ['amd64:20']]);
    expect(freed.spec.tolerations).toEqual(stuck.spec.tolerations);
  });

  test('a pod that is at the limit for annotations is placed without ours', async () => {
    const pod = plainPod(SHOP, `${sandbox.registry.host}/absent:1`);
    pod.metadata.annotations = { big: 'é'.repeat(128 * 1024 - 10) };
    const freed = await place(pod);
    expect([requiredOf(freed), freed.metadata.annotations]).toEqual([['amd64'], pod.metadata.annotations]);
  });

  test('where labels may not change, a pod keeps its affinity and is told who refused the rest', async () => {
    const policy = await refuseUpdatesUnless(
      'fixed-labels',
      "object.metadata.namespace != 'shop' || object.metadata.labels == oldObject.metadata.labels",
    );
    const pod = await place(plainPod(SHOP, armOnly));
    expect([requiredOf(pod), pod.metadata.labels[GATE]]).toEqual([['arm64'], 'gated']);
    const warnings = async () => (await sandbox.cluster.eventsOf(pod)).filter(({ type }) => type === 'Warning');
    await until(async () =>
      expect(await warnings()).toMatchObject([
        { message: expect.stringMatching(/^Left out the labels, .*fixed-labels/) },
      ]),
    );
    await policy.lift();
  });

  test('a refused write is reported, and made when it is allowed again', async () => {
    const { cluster } = sandbox;
    const policy = await refuseUpdatesUnless('frozen', 'false');
    const pod = await cluster.create(plainPod(SHOP, armOnly));
    await until(async () => expect(await reasonsOn(pod)).toEqual(['ArchAwareSchedGateRemovalFailed']));
    await policy.lift();
    const required = requiredOf(await released(cluster, pod));
    await until(async () => {
      // The policy may end between two steps down. Then the lesser write is made, and an Event must say so.
      const refused = (await cluster.eventsOf(pod)).find(({ reason }) => reason === 'ArchAwareWriteRefused');
      expect(required).toEqual(/^Left out [^,]*affinity.*frozen/.test(refused?.message) ? undefined : ['arm64']);
    });
  });

  test("an adapter's restart finds a pod whose own event was lost, even one without the label", async () => {
    const { cluster } = sandbox;
    loseEvents();
    const pod = await cluster.create(plainPod('default', armOnly, { spec: { schedulingGates: [{ name: GATE }] } }));
    await sandbox.send({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'apiserversource-x', namespace: NAMESPACE },
    });
    expect(requiredOf(await released(cluster, pod))).toEqual(['arm64']);
  });

  test('the safety net requires the fallback, and frees a pod without it if admission refuses that', async () => {
    const { cluster } = sandbox;
    await keepAsleep();
    const policy = await refuseUpdatesUnless(
      'no-affinity',
      "object.metadata.name != 'strict' || !has(object.spec.affinity)",
    );
    const spec = { schedulingGates: [{ name: GATE }, { name: 'example.com/quota' }] };
    const pods = await Promise.all(
      ['lenient', 'strict'].map((name) => cluster.create(plainPod('default', portable, { name, spec }))),
    );

    await sluice([
      'release',
      '--pods',
      '--kubeconfig',
      await sandbox.plane.kubeconfigOfAccount(NAMESPACE, 'sluice-safety-net'),
    ]);
    const freed = await Promise.all(pods.map((pod) => cluster.get(pod)));
    expect(freed.map((pod) => [pod.spec.schedulingGates, requiredOf(pod), preferredOf(pod)])).toEqual([
      [[{ name: 'example.com/quota' }], ['amd64'], []],
      [[{ name: 'example.com/quota' }], undefined, []],
    ]);
    expect(freed[1].metadata.labels).toEqual({ [GATE]: 'removed' });
    await policy.lift();
  });

  test("a cloud's token opens a listed registry, stays in the process, and is never the command's to get", async () => {
    const { cluster, env, service, workspace } = sandbox;
    const password = 'minted-by-the-cloud';
    const registry = await TestRegistry.start({ auth: 'basic', login: `AWS:${password}` });
    const calls: unknown[] = [];
    const aws = http.createServer(({ url }, response) => {
      calls.push(url);
      const keys = {
        AccessKeyId: 'KEY',
        SecretAccessKey: 'secret',
        Token: 'session',
        Expiration: '2999-01-01T00:00:00Z',
      };
      const authorizationData = [
        { authorizationToken: base64(`AWS:${password}`), expiresAt: Date.now() / 1000 + 3600 },
      ];
      response.end(JSON.stringify(url === '/agent' ? keys : { authorizationData }));
    });
    const endpoint = `http://${await listen(aws)}`;
    const cloud = {
      REGISTRY_CLOUD_LOGINS: `${registry.host}=ecr`,
      NODE_EXTRA_CA_CERTS: workspace.write('registry.crt', TLS.cert),
      AWS_REGION: 'eu-west-1',
      AWS_ENDPOINT_URL_ECR: endpoint,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONTAINER_CREDENTIALS_FULL_URI: `${endpoint}/agent`,
      AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: workspace.write('identity', 'of-the-pod'),
    };
    await keepAsleep();
    Object.assign(env, cloud);
    onTestFinished(async () => {
      for (const name of Object.keys(cloud)) delete env[name];
      await service.scaleToZero();
    });
    const pod = await cluster.create(
      plainPod('default', registry.image, { spec: { schedulingGates: [{ name: GATE }] } }),
    );

    const explain = ['explain', `pod/${pod.metadata.name}`, '-n', 'default', '--kubeconfig', cluster.kubeconfig];
    const { stdout } = await sluice(explain, { ...cloud, REGISTRY_ALLOW_LOOPBACK: 'true' }).catch((error) => error);
    expect([stdout, calls]).toEqual([expect.stringContaining('answered 401'), []]);

    await sandbox.send(pod);
    const placed = await released(cluster, pod);
    expect([requiredOf(placed), calls]).toEqual([
      ['amd64', 'arm64'],
      ['/agent', '/'],
    ]);
    await until(async () => expect(await reasonsOn(pod)).toContain('ArchAwarePredicateSet'));
    const redis = new Redis(sandbox.redis.url);
    onTestFinished(() => redis.disconnect());
    const stored = await redis.mget(await redis.keys('sluice:*'));
    const traces = JSON.stringify([placed, stored, service.log(), await cluster.eventsOf(pod)]);
    expect([password, base64(`AWS:${password}`)].filter((secret) => traces.includes(secret))).toEqual([]);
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

  test("on OpenShift, the shipped roles read the cluster's trust bundles and ImageContentSourcePolicies", async () => {
    const { cluster } = sandbox;
    const [builtIn, company] = await Promise.all([TestRegistry.start(), TestRegistry.start()]);
    const isRead = (image: string) =>
      until(async () => expect(errorOf(await place(gatedPod(SHOP, image)))).toBeUndefined());
    const trust = (namespace: string, name: string, key: string) =>
      cluster.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name }, data: { [key]: TLS.cert } });

    await trust('openshift-config-managed', 'image-registry-ca', builtIn.host.replace(':', '..'));
    await isRead(builtIn.image);
    expect(errorOf(await place(gatedPod(SHOP, company.image)))).toContain('certificate');
    await trust('openshift-config', 'user-ca-bundle', 'ca-bundle.crt');
    await isRead(company.image);

    const source = `${sandbox.registry.host}/elsewhere`;
    const image = `${source}@${company.tag({ manifests: [company.entry('s390x')] })}`;
    expect(errorOf(await place(gatedPod(SHOP, image)))).toContain('404');
    await cluster.create({
      apiVersion: 'operator.openshift.io/v1alpha1',
      kind: 'ImageContentSourcePolicy',
      metadata: { name: 'operators' },
      spec: { repositoryDigestMirrors: [{ source, mirrors: [company.image] }] },
    });
    await isRead(image);
  });
});
