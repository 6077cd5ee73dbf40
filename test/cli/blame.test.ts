// status and explain never clear Sluice when it is the cause, and plan shows what an edit or an upgrade would write.
import { describe, expect, test } from 'vitest';
import { GATE, multiarch } from '../../functions/pod-placement/names.js';
import { NAMESPACE, Rig } from '../../functions/tuning/rig.fixtures.js';
import { PERFORMANCE_PROFILE, PROFILE, TUNED } from '../../functions/tuning/tuneds/kinds.js';
import { KUBELET_CONFIG, RUNTIME_CLASS } from '../../functions/tuning/tuneds/profile-objects.js';
import { NODE } from '../../shared/kube/kinds.js';
import type { Kind } from '../../shared/kube/objects.js';
import { MACHINE_CONFIG, POOL } from '../../shared/kube/pools.js';
import { GATE_TAINT } from '../actors/kubelet.js';
import { namespaceConfig, scoring } from '../actors/placement.js';
import { linuxNode, performanceProfile } from '../actors/tuning-objects.js';
import type { Json } from '../sandbox/cluster.js';
import { EXAMPLE, offline } from './sluice.fixtures.js';

const CREATED = '2030-01-01T00:00:00Z';
const after = (seconds: number) => `--at ${new Date(Date.parse(CREATED) + seconds * 1000).toISOString()}`;
const ARCH = 'kubernetes.io/arch';

/** The images name a loopback address, which is refused before anything is dialled. */
const IMAGE = '127.0.0.1:1/shop/web:1';

function pod(name: string, labels: Record<string, string>, spec: object = {}, annotations?: object): Json {
  const ours = Object.fromEntries(Object.entries(labels).map(([key, value]) => [multiarch(key), value]));
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: 'shop', uid: name, creationTimestamp: CREATED, labels: ours, annotations },
    spec: { containers: [{ name: 'main', image: IMAGE }], ...spec },
  };
}
const GATED = { schedulingGates: [{ name: GATE }], nodeSelector: { [ARCH]: 'amd64' } };
const gated = (name: string) => pod(name, { 'scheduling-gate': 'gated' }, GATED);

function placed(architecture: string, spec: object = {}): Json {
  const nodeSelectorTerms = [{ matchExpressions: [{ key: ARCH, operator: 'In', values: [architecture] }] }];
  const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
  return pod(
    'web',
    { 'scheduling-gate': 'removed', 'node-affinity': 'set', [architecture]: '' },
    { affinity, ...spec },
  );
}
const node = (name: string, ...taints: object[]): Json => ({
  ...linuxNode(name, { [ARCH]: 'amd64' }),
  spec: { taints },
});

const event = (reason: string, message: string, more: object = {}): Json => ({
  apiVersion: 'v1',
  kind: 'Event',
  metadata: { name: reason.toLowerCase(), namespace: 'shop' },
  involvedObject: { kind: 'Pod', name: 'web', uid: 'web' },
  source: { component: 'sluice-pod-placement' },
  type: 'Warning',
  reason,
  message,
  ...more,
});

const sluice = (line: string, objects: Json[], env: object = {}, columns?: number) =>
  offline([...line.trim().split(' '), '-f', '-'], {
    stdin: JSON.stringify(objects),
    env: { FUNCTIONS: 'pod-placement,static-pod-gate', NO_COLOR: '1', ...env },
    columns,
  });

describe("a namespace's placement configs", () => {
  const config = (name: string, spec: object) => namespaceConfig('shop', name, { ...scoring(['arm64', 50]), ...spec });
  const configs = [
    config('everyone', { priority: 10 }),
    config('outranked', { priority: 5 }),
    config('late', {}),
    config('misspelt', { priority: 200, labelSelector: { matchLabels: { app: 'wbe' } } }),
    config('invalid', { priority: 100, labelSelector: { matchExpressions: [{ key: 'app', operator: 'Near' }] } }),
    config('off', { priority: 20, plugins: {} }),
    namespaceConfig('bank', 'elsewhere', {}),
  ];
  const rowsFor = async (subject: Json) => {
    const { json } = await sluice('explain pod/shop/web -o json', [subject, ...configs]);
    return Object.entries(json.functions[0].sees).flatMap((row) =>
      row[0].startsWith('Config ') ? row.join(': ') : [],
    );
  };

  test('are all listed for a placed pod, the strongest first, each with what it did', async () => {
    const sources = 'arm64:50:PodPlacementConfig-everyone,arm64:50:PodPlacementConfig-outranked:skipped';
    const web = pod(
      'web',
      { 'scheduling-gate': 'removed' },
      {},
      { [multiarch('preferred-affinity-sources')]: sources },
    );
    expect(await rowsFor(web)).toEqual([
      "Config misspelt: priority 200, does not apply: the pod's labels do not match app=wbe",
      expect.stringMatching(/^Config invalid: priority 100, invalid: .*operator/),
      expect.stringMatching(/^Config off: priority 20, does not apply: .*not enabled/),
      'Config everyone: priority 10, applied: arm64 (weight 50)',
      expect.stringMatching(/^Config outranked: priority 5, added nothing/),
      expect.stringMatching(/^Config late: priority 0, did not apply: it selects the pod now/),
    ]);
  });

  test('are listed for a gated pod', async () => {
    expect(await rowsFor(gated('web'))).toContain('Config late: priority 0, selects the pod: arm64 (weight 50)');
  });

  test('can be explained, and an invalid one needs attention', async () => {
    const explain = async (name: string) =>
      (await sluice(`explain podplacementconfig/${name} -n shop`, [gated('web'), ...configs])).out;
    expect(await explain('misspelt')).toMatch(/Priority +200\n.*app=wbe: 0 of the pods.*\n.*arm64 \(weight 50\)/);
    expect(await explain('everyone')).toContain('every pod: 1 of the pods');
    expect(await explain('invalid')).toMatch(/needs attention: InvalidConfig[^]*operator/);
    const { code, json } = await sluice('status -o json', configs);
    expect([code, json.attention]).toMatchObject([1, [{ reason: 'InvalidConfig', object: { name: 'invalid' } }]]);
  });
});

describe('status', () => {
  test('a pod whose images share no architecture needs attention', async () => {
    const torn = pod('web', { 'scheduling-gate': 'removed', 'no-supported-arch': '' });
    const { code, json } = await sluice('status -o json', [torn]);
    expect([code, json.attention]).toMatchObject([1, [{ reason: 'NoCommonArchitecture', object: { name: 'web' } }]]);

    const recorded = event('NoSupportedArchitecturesFound', 'a has amd64; b has arm64', { type: 'Normal' });
    const { out } = await sluice('explain pod/shop/web', [torn, recorded]);
    expect(out).toMatch(/^pod\/shop\/web {2}made unschedulable by pod-placement\n[^]*a has amd64; b has arm64/);
  });

  test('a gated pod without the label is listed once, with that as the cause', async () => {
    const { json } = await sluice('status -o json', [pod('web', {}, GATED)]);
    expect(json.held).toMatchObject([{ reason: 'LabelMissing' }]);
  });

  test('pods that are overdue are one row and one sentence', async () => {
    const pods = Array.from({ length: 44 }, (_, index) => gated(`web-${index}`));
    const { code, out } = await sluice(`status ${after(180)}`, pods);
    expect([code, out.match(/sluice doctor/g)?.length, out.match(/^pod\//gm)?.length]).toEqual([1, 1, 1]);
    expect(out).toMatch(
      /^44 objects held; 44 overdue\.\n[^]*^pod\/shop\/web-0 and 43 more +pod-placement +3m +overdue/m,
    );
  });

  test.each([
    ['within a minute', after(59), 0],
    ['after a minute', after(61), 1],
    ['in a snapshot of unknown age', '', 0],
  ])('a gated pod %s', async (_name, at, code) => {
    const old = {
      ...gated('web'),
      metadata: { ...gated('web').metadata, creationTimestamp: at ? CREATED : '2020-01-01T00:00:00Z' },
    };
    expect((await sluice(`status ${at}`, [old])).code).toBe(code);
  });

  // The example's node has been held since 09:58:20, and its deadline is 10:03:20.
  test.each([
    ['10:03:00', false],
    ['10:04:00', false],
    ['10:04:30', true],
  ])('a node is overdue from its deadline, not from the start of its wait: at %s, %s', async (time, overdue) => {
    const args = ['status', '-o', 'json', '-f', `${EXAMPLE}/new-node.yaml`, '--at', `2026-03-02T${time}Z`];
    const { json } = await offline(args, { env: { FUNCTIONS: 'static-pod-gate' } });
    expect(json.held).toMatchObject([{ object: { name: 'edge-1' }, overdue }]);
  });

  // Its need to grow is recorded at CREATED, and the delay is 30 s.
  test.each([
    ['TransitionDelayNotElapsed', 80, false],
    ['TransitionDelayNotElapsed', 100, true],
    ['ConcurrencyLimitReached', 600, false],
  ])('a hosted cluster that waits as %s, after %d s: overdue is %s', async (reason, seconds, overdue) => {
    const condition = (type: string, why: string) => ({
      type,
      status: 'True',
      reason: why,
      lastTransitionTime: CREATED,
    });
    const conditions = [
      condition('KubeAPIServerAvailable', 'AsExpected'),
      condition('ClusterSizeComputed', 'small'),
      condition('ClusterSizeTransitionRequired', 'large'),
      condition('ClusterSizeTransitionPending', reason),
    ];
    const metadata = { name: 'blue', namespace: 'clusters', uid: 'blue' };
    const blue = {
      apiVersion: 'hypershift.openshift.io/v1beta1',
      kind: 'HostedCluster',
      metadata,
      status: { conditions },
    };
    const line = `status -o json -f ${EXAMPLE}/hosted-clusters.yaml ${after(seconds)}`;
    const { json } = await sluice(line, [blue], { FUNCTIONS: 'cluster-sizing' });
    expect(json.held[0]).toMatchObject({ object: { name: 'blue' }, reason: 'RedisUnavailable', overdue });
  });

  test("the server's cloud logins are never the command's", async () => {
    const { code, json } = await sluice('status -o json', [gated('web')], { REGISTRY_CLOUD_LOGINS: 'not even valid' });
    expect([code, json.errors]).toEqual([0, []]);
  });

  test('pods that went uninspected are counted by registry, as a note', async () => {
    const uninspected = (name: string, error: string, ...images: string[]) =>
      pod(
        name,
        { 'image-inspect-error': '' },
        { nodeName: 'a', containers: images.map((image) => ({ name: 'c', image })) },
        { [multiarch('image-inspect-error')]: error },
      );
    const { code, json } = await sluice('status -o json', [
      uninspected('a', 'quay.example answered 401', 'quay.example/a', 'nginx'),
      uninspected('b', 'quay.example answered 401', 'quay.example/b'),
      uninspected('c', 'no answer', 'nginx'),
    ]);
    expect([code, json.notes.filter((note: string) => note.includes('uninspected'))]).toEqual([
      0,
      [
        expect.stringMatching(/^1 pod .* docker.io .*no answer/),
        expect.stringMatching(/^2 pods .* quay.example .*401/),
      ],
    ]);
  });

  test.each([
    { FUNCTIONS: '', ENABLE_POD_PLACEMENT: 'true', ENABLE_UPDATE_TAINT: 'perhaps' },
    { FUNCTIONS: 'pod-placement,misspelt' },
    { FUNCTIONS: 'pod-placement,bootcmdline' },
    { FUNCTIONS: 'pod-placement,cluster-sizing', CLUSTER_SIZING_SOURCE: 'moon' },
    { DRY_RUN: 'perhaps' },
    { REDIS_URL: 'nowhere' },
  ])('a bad setting is named, and what is held is still listed: %j', async (env) => {
    const { code, json } = await sluice('status -o json', [gated('web')], env);
    expect([code, json.held]).toMatchObject([1, [{ reason: 'UserDecided' }]]);
    expect(json.errors.join()).toContain(Object.keys(env).at(-1));
  });

  test("the Service's environment overrides the ConfigMap", async () => {
    const metadata = { name: 'sluice', namespace: 'sluice-system' };
    const containers = [{ env: [{ name: 'FUNCTIONS', value: 'update-taint' }] }];
    const install = [
      { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { FUNCTIONS: 'pod-placement' } },
      { apiVersion: 'serving.knative.dev/v1', kind: 'Service', metadata, spec: { template: { spec: { containers } } } },
    ];
    const { json } = await sluice('status -o json', [gated('web'), ...install], { FUNCTIONS: '' });
    expect(json.held).toMatchObject([{ reason: 'NotEnabled' }]);
  });
});

describe('explain', () => {
  const ARM_TAINT = { key: ARCH, value: 'arm64', effect: 'NoSchedule' };

  test.each<[string, Json[], string, string]>([
    ['runs', [placed('amd64', { nodeName: 'a' }), node('a', GATE_TAINT)], 'not held', 'requires amd64'],
    [
      'has another gate',
      [placed('amd64', { schedulingGates: [{ name: 'example.com/quota' }] })],
      'held by another gate',
      'example.com/quota',
    ],
    [
      'has only closed nodes',
      [placed('amd64'), node('a', GATE_TAINT)],
      'kept off its nodes by static-pod-gate',
      'sluice explain node/a',
    ],
    [
      'has some closed nodes',
      [placed('amd64'), node('a', GATE_TAINT), node('b')],
      'kept off some nodes by static-pod-gate',
      '1 of the 2 nodes',
    ],
    [
      'tolerates the closed nodes',
      [placed('amd64', { tolerations: [{ operator: 'Exists' }] }), node('a', GATE_TAINT)],
      'not held',
      'requires amd64',
    ],
    [
      'lacks a toleration',
      [placed('amd64'), node('a', ARM_TAINT)],
      'no node takes it',
      `toleration for ${ARCH}:NoSchedule`,
    ],
    [
      'needs what no node is',
      [placed('s390x'), node('a')],
      'made unschedulable by pod-placement',
      'the nodes are amd64',
    ],
  ])('a placed pod that %s', async (_name, objects, verdict, evidence) => {
    const { out } = await sluice('explain pod/shop/web', objects);
    expect([out.split('\n')[0], out]).toEqual([`pod/shop/web  ${verdict}`, expect.stringContaining(evidence)]);
  });

  test("shows our Warning Events on the object, and nobody else's or an earlier pod's", async () => {
    const { out } = await sluice('explain pod/shop/web', [
      gated('web'),
      event('Ours', 'a policy denied it'),
      event('Theirs', 'foreign', { source: { component: 'kubelet' } }),
      event('Earlier', 'stale', { involvedObject: { kind: 'Pod', name: 'web', uid: 'old' } }),
    ]);
    expect(out).toMatch(/^pod\/shop\/web {2}held by pod-placement, which has recorded a warning\n/);
    expect(out.match(/Warning \w+.*/g)).toEqual(['Warning Ours  a policy denied it']);
  });
});

describe('plan', () => {
  const profile = (apiVersion: string) => ({
    apiVersion,
    kind: 'PerformanceProfile',
    metadata: { name: 'low-latency' },
    spec: { cpu: { reserved: '0-3', isolated: '4-15' }, nodeSelector: { 'node-role.kubernetes.io/realtime': '' } },
  });
  const plan = (edit: Json) => offline(['plan', '-f', EXAMPLE, '-f', '-'], { stdin: JSON.stringify(edit) });

  test('an object that is given again without a uid keeps the earlier one', async () => {
    const { out, err } = await plan(profile('performance.openshift.io/v2'));
    expect(out).toMatch(/uid: 00000000-0000-4000-8000-000000000002\n[^]*isolated_cores=4-15/);
    expect(err).not.toContain('is taken for');
  });

  test('without Redis, the writes that wait for it are shown, and marked', async () => {
    const rig = new Rig().addPool('radio', 1).add(performanceProfile('radio'));
    await rig.settle();
    await rig.report('quiet', 'radio-0').settle();
    rig.patch(PERFORMANCE_PROFILE, 'radio', { spec: { numa: { topologyPolicy: 'restricted' } } });
    const kinds: Kind[] = [
      NODE,
      POOL,
      TUNED,
      PROFILE,
      PERFORMANCE_PROFILE,
      MACHINE_CONFIG,
      KUBELET_CONFIG,
      RUNTIME_CLASS,
    ];
    const lists = kinds.map(async ({ trim, ...kind }) =>
      (await rig.list(kind)).map((object) => ({ ...object, apiVersion: kind.apiVersion, kind: kind.kind })),
    );
    const dump = (await Promise.all(lists)).flat();
    const env = { FUNCTIONS: '', RELEASE_VERSION: '4.22.0', WATCH_NAMESPACE: NAMESPACE };

    const { json } = await sluice('plan -o json', dump, env);
    const { reason, changes } = json.plans.find((each: Json) => each.function === 'performance-profile');
    expect([reason, changes.filter(({ waiting }: Json) => waiting)]).toMatchObject([
      'RedisUnavailable',
      [{ write: 'patch KubeletConfig performance-radio', diff: expect.stringMatching(/^\+.*restricted$/m) }],
    ]);
    expect((await sluice('plan', dump, env)).out).toContain('patch KubeletConfig performance-radio (waiting)\n');
  });

  test('says so when it takes a v1 profile for v2', async () => {
    expect((await plan(profile('performance.openshift.io/v1'))).err).toContain(
      'performanceprofile/low-latency is performance.openshift.io/v1, and is taken for performance.openshift.io/v2',
    );
  });
});

test.each(['status', 'plan', 'explain node/edge-1', 'explain pod/shop/checkout', 'explain mcp/realtime'])(
  '%s fits a terminal of 80 columns',
  async (line) => {
    const args = [...line.split(' '), '-f', EXAMPLE, '--at', '2026-03-02T11:00:00Z'];
    const { out } = await offline(args, { columns: 80, env: { NO_COLOR: '1' } });
    expect(out.split('\n').length).toBeGreaterThan(5);
    expect(out.split('\n').filter((each) => each.length > 80)).toEqual([]);
  },
);
