// sluice preview on repositories as teams keep them, and what it prints for a pull request.
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { nodeRole, performanceProfile } from '../actors/tuning-objects.js';
import type { Json } from '../sandbox/cluster.js';
import {
  check,
  clusterConfig,
  file,
  files,
  folder,
  ignition,
  kubeletConfig,
  machineConfig,
  MCO,
  object,
  pool,
  preview,
  saved,
  verdicts,
} from './preview.fixtures.js';
import { offline } from './sluice.fixtures.js';

const ACM = 'policy.open-cluster-management.io/v1';
const CLUSTER = [...pool('master', 1), ...pool('worker', 2), ...pool('radio', 3)];
const ALL = (verdict: string) => `master ${verdict}, radio ${verdict}, worker ${verdict}`;
const args = (role: string, ...kernelArguments: string[]) => machineConfig('50-args', role, { kernelArguments });
const configMap = (name: string, namespace: string, data: object) => ({
  ...object('v1', 'ConfigMap', name, undefined, { namespace }),
  data,
});

const configuration = (spec: object) => object(ACM, 'ConfigurationPolicy', 'inner', spec, { namespace: 'fleet' });
const wrapping = (spec: object, outer?: object, name = 'nodes') =>
  object(
    ACM,
    'Policy',
    name,
    { 'policy-templates': [{ objectDefinition: configuration(spec) }], ...outer },
    { namespace: 'fleet' },
  );
const templates = (complianceType: string, objectDefinition: Json) => ({
  'object-templates': [{ complianceType, objectDefinition }],
});
const policy = (type: string, inner: Json, more?: object) => wrapping({ ...templates(type, inner), ...more });

type Row = [name: string, before: Json[], after: Json[], expected: string];

const expects = (base: Json[], rows: Row[]) =>
  test.for(rows)('%s', async ([, before, after, expected]) => {
    const result = await check(
      ...(base.length ? ['--base', saved(...base)] : []),
      '--before',
      saved(...before),
      '-f',
      saved(...after),
    );
    expect([verdicts(result), result.code, result.json.errors]).toEqual([expected, expected ? 1 : 0, []]);
  });

describe('two revisions and no cluster', () => {
  const [radio] = pool('radio', 0);
  const patch = (spec: object) => object(`${MCO}/v1`, 'MachineConfigPool', 'worker', spec);
  const upgrade = (version: string) => clusterConfig('ClusterVersion', { desiredUpdate: { version } }, 'version');
  // prettier-ignore
  expects([], [
    ['the last file is deleted', [args('master', 'a')], [], 'master reboot'],
    ['the first is added', [], [kubeletConfig('k', 'worker', { logLevel: 3 })], 'worker reboot'],
    ['a profile is deleted', [radio, performanceProfile('radio')], [radio], 'radio reboot'],
    ['a profile for a pool that is not in git stays', [performanceProfile('radio')], [performanceProfile('radio')], ''],
    ['a patch of a stock pool', [args('worker', 'a')], [args('worker', 'a'), patch({ maxUnavailable: 2 })], ''],
    ['a pause is taken out of a patch', [patch({ paused: true })], [patch({ maxUnavailable: 2 })], 'worker maybe'],
    ['a new pool, which nodes may have the label of', [], [radio, args('radio', 'a')], 'radio maybe'],
    ['a deleted pool', [radio, args('radio', 'a')], [], 'worker maybe'],
    ['an upgrade', [upgrade('4.22.0')], [upgrade('4.22.1')], 'master reboot, worker reboot'],
  ]);

  test('the size of a stock pool is unknown', async () => {
    const { json } = await check('--before', saved(), '-f', saved(args('master', 'a')));
    expect(json.pools[0]).toMatchObject({ name: 'master', nodes: null, reboots: 'yes' });
  });

  test.for([[args('radio', 'a')], [performanceProfile('radio')]])(
    'what is for an unknown pool does not pass',
    async ([gone]) => {
      expect(await check('--before', saved(gone), '-f', saved())).toMatchObject({
        code: 1,
        err: expect.stringMatching(/all\.json.*no pool/),
      });
    },
  );
});

describe('ACM', () => {
  const templated = args('radio', '{{hub fromConfigMap "" "site" "a" hub}}');
  const raw = (kind: string) =>
    wrapping({ 'object-templates-raw': `{{ range $a := .B }}\n- objectDefinition:\n    kind: ${kind}\n{{ end }}` });
  const site = (a: string) => configMap('site', 'fleet', { a });
  const units = (...all: object[]) => machineConfig('50-units', 'radio', ignition({ systemd: { units: all } }));
  const unit = { name: 'a.service', contents: 'a', enabled: true };
  // prettier-ignore
  expects(CLUSTER, [
    ['musthave adds to a list', [args('radio', 'a')], [policy('MustHave', args('radio', 'b'))], 'radio reboot'],
    ['and takes nothing out', [args('radio', 'a', 'b')], [policy('musthave', args('radio', 'b'))], ''],
    ['it merges items by name', [units(unit)], [policy('musthave', units({ name: 'a.service', enabled: false }))], 'radio reboot'],
    ['mustonlyhave replaces', [args('radio', 'a', 'b')], [policy('mustonlyhave', args('radio', 'b'))], 'radio reboot'],
    ['mustnothave deletes', [policy('musthave', args('radio', 'a'))], [policy('mustnothave', args('radio', 'a'))], 'radio reboot'],
    ['a bare ConfigurationPolicy', [], [configuration(templates('musthave', args('radio', 'a')))], 'radio reboot'],
    ['a disabled Policy', [], [wrapping(templates('musthave', args('radio', 'a')), { disabled: true })], ''],
    ['a removed Policy', [policy('musthave', args('radio', 'a'))], [], ''],
    ['one that prunes', [policy('musthave', args('radio', 'a'), { pruneObjectBehavior: 'DeleteIfCreated' })], [], 'radio reboot'],
    ['a status to wait for', [], [policy('musthave', { ...object(`${MCO}/v1`, 'MachineConfigPool', 'radio'), status: { machineCount: 0 } }), args('radio', 'a')], 'radio reboot'],
    ['a new template', [], [policy('musthave', templated)], 'radio maybe'],
    ['one for a role that is not known', [], [policy('musthave', args('{{ .Role }}', 'a'))], ALL('maybe')],
    ['one that stays', [policy('musthave', templated), site('1')], [policy('musthave', templated), site('1')], ''],
    ['one whose values change', [policy('musthave', templated), site('1')], [policy('musthave', templated), site('2')], 'radio maybe'],
    ['raw templates of a kind that reboots', [], [raw('MachineConfig')], ALL('maybe')],
    ['of another kind', [], [raw('Subscription')], ''],
  ]);
});

describe('other kinds', () => {
  const network = (spec: object) => object('operator.openshift.io/v1', 'Network', 'cluster', spec);
  const sriov = (numVfs: number) =>
    object(
      'sriovnetwork.openshift.io/v1',
      'SriovNetworkNodePolicy',
      'a',
      { numVfs, nodeSelector: nodeRole('radio') },
      { namespace: 'sriov' },
    );
  const proxy = clusterConfig('Proxy', { noProxy: 'a' });
  // prettier-ignore
  expects([...CLUSTER, clusterConfig('Proxy', { noProxy: 'b' })], [
    ['a feature gate', [], [clusterConfig('FeatureGate', { featureSet: 'TechPreviewNoUpgrade' })], ALL('maybe')],
    ['the cgroup mode', [], [clusterConfig('Node', { cgroupMode: 'v2' })], ALL('maybe')],
    ['a proxy that differs from the base alone', [proxy], [proxy], ''],
    ['a deleted image policy', [clusterConfig('ClusterImagePolicy', { scopes: ['a'] })], [], ALL('maybe')],
    ['a migration of the network', [], [network({ migration: { mtu: { machine: { to: 9000 } } } })], ALL('maybe')],
    ["the network's other settings", [], [network({ logLevel: 'Debug' })], ''],
    ['a layered image', [], [object(`${MCO}/v1`, 'MachineOSConfig', 'a', { machineConfigPool: { name: 'radio' } })], 'radio maybe'],
    ['virtual functions', [sriov(4)], [sriov(8)], 'radio maybe'],
    ['a wrapper that is not known', [], [{ ...object('template.openshift.io/v1', 'Template', 'a'), objects: [args('radio', 'a')] }], ALL('maybe')],
    ["other projects' namesakes", [], [object('karpenter.sh/v1', 'NodePool', 'a', {}), clusterConfig('Network', {})], ''],
  ]);

  test('a changed object of an unknown kind is named, and an unchanged one is not', async () => {
    const route = (name: string, host: string) => object('route.openshift.io/v1', 'Route', name, { host });
    const { code, json } = await check(
      '--before',
      saved(route('same', 'a'), route('edited', 'a'), route('gone', 'a')),
      '-f',
      saved(route('same', 'a'), route('edited', 'b')),
    );
    expect([code, json.notes]).toEqual([0, expect.arrayContaining([expect.stringMatching(/Route edited, gone\.$/)])]);
  });
});

describe('NodePools', () => {
  const hosted = (kind: string, name: string, spec: object) =>
    object('hypershift.openshift.io/v1beta1', kind, name, spec, { namespace: 'c' });
  const nodePool = (spec?: object, upgradeType = 'InPlace') =>
    hosted('NodePool', 'du', {
      clusterName: 'edge',
      replicas: 4,
      management: { upgradeType },
      config: [{ name: 'config' }],
      tuningConfig: [{ name: 'tuning' }],
      ...spec,
    });
  const holding = (key: string, inner: Json, indent = 0) =>
    configMap(key, 'c', { [key]: JSON.stringify(inner, undefined, indent) });
  const tuned = (data: string, rule?: object) =>
    holding(
      'tuning',
      object('tuned.openshift.io/v1', 'Tuned', 't', {
        profile: [{ name: 't', data }],
        recommend: [{ profile: 't', priority: 20, ...rule }],
      }),
    );
  const aws = (more: object) => ({ platform: { aws: { instanceType: 'a', ...more } } });
  const rest = [nodePool(), holding('config', args('worker', 'a')), tuned('[main]')];
  const edited = (name: string, edit: Json, expected: string): Row => [
    name,
    rest,
    [...rest.filter((each) => each.metadata.name !== edit.metadata.name), edit],
    expected,
  ];
  // prettier-ignore
  expects([], [
    edited('a config', holding('config', args('worker', 'b')), 'c/du reboot'),
    edited('its layout', holding('config', args('worker', 'a'), 2), ''),
    edited('a ConfigMap that is missing', nodePool({ config: [{ name: 'other' }] }), 'c/du maybe'),
    edited('a sysctl', tuned('[sysctl]\na=1'), ''),
    edited('a kernel argument', tuned('[bootloader]\ncmdline_a=quiet'), 'c/du reboot'),
    edited('of a rule that matches by label', tuned('[bootloader]\ncmdline_a=quiet', { match: [{ label: 'a' }] }), ''),
    edited('a profile', holding('tuning', performanceProfile('any')), 'c/du reboot'),
    edited('the release', nodePool({ release: { image: 'a' } }), 'c/du reboot'),
    edited('the platform, in place', nodePool(aws({})), ''),
    ['the platform', [nodePool(aws({}), 'Replace')], [nodePool(aws({ instanceType: 'b' }), 'Replace')], 'c/du reboot'],
    ['its tags', [nodePool(aws({}), 'Replace')], [nodePool(aws({ resourceTags: [{ key: 'a' }] }), 'Replace')], ''],
    ["the cluster's proxy", [nodePool(), hosted('HostedCluster', 'edge', {})], [nodePool(), hosted('HostedCluster', 'edge', { configuration: { proxy: { noProxy: 'a' } } })], 'c/du reboot'],
  ]);

  test('nodes that are replaced are said to be', async () => {
    const { out } = await preview([nodePool({}, 'Replace')], [nodePool({ release: { image: 'a' } }, 'Replace')]);
    expect(out).toMatch(/^c\/du +REPLACED +4 nodes/);
  });
});

test.for<[string, Record<string, Json>, RegExp]>([
  ['a kustomize folder', { 'a/Kustomization': '' }, /Kustomization: .*pipe/],
  ['a generator', { 'g.yaml': object('ran.openshift.io/v1', 'PolicyGenTemplate', 'a') }, /g\.yaml: .*pipe/],
  ['Butane that was not run', { 'a.bu': 'variant: openshift\nmetadata: {name: 50-new}' }, /a\.bu: .*50-new/],
  ['a placeholder for the role', { 'a.yaml': args('<mcp>') }, /a\.yaml: .*<mcp>/],
  ['one in a wrapped selector', { 'a.yaml': policy('musthave', kubeletConfig('k', '$mcp', {})) }, /a\.yaml: .*\$mcp/],
  [
    'two objects of one name',
    { 'e/a.yaml': args('radio', 'a'), 'w/a.yaml': args('radio') },
    /w\/a\.yaml: .*e\/a\.yaml/,
  ],
  [
    'two Policies at odds',
    {
      'a.yaml': policy('musthave', args('radio')),
      'b.yaml': wrapping(templates('musthave', args('master')), {}, 'other'),
    },
    /b\.yaml: .*a\.yaml/,
  ],
  [
    'another group',
    { 'a.yaml': { ...args('radio'), apiVersion: 'machineconfig.openshift.io/v1' } },
    /a\.yaml: .*did you mean machineconfiguration/,
  ],
  [
    'a slip inside a Policy',
    { 'a.yaml': policy('musthave', { ...args('radio'), kind: 'MachienConfig' }) },
    /a\.yaml: .*did you mean MachineConfig/,
  ],
  ['an unknown compliance type', { 'a.yaml': policy('shouldhave', args('radio')) }, /a\.yaml: .*complianceType/],
  [
    'a list that is a map',
    { 'a.yaml': machineConfig('a', 'radio', ignition({ systemd: { units: { name: 'a' } } })) },
    /a\.yaml: .*units must be a list/,
  ],
  ['a file that does not parse', { 'a.yaml': 'a: [' }, /a\.yaml:\d+: not valid YAML/],
])('%s is an error in either revision', async ([, tree, message]) => {
  const [bad, good] = [folder(tree), saved(args('worker'))];
  for (const [before, after] of [
    [good, bad],
    [bad, good],
  ]) {
    expect(await check('--before', before, '-f', after)).toMatchObject({
      code: 1,
      err: expect.stringMatching(message),
    });
  }
});

test('Butane beside its output is no error', async () => {
  const tree = folder({ 'a.bu': 'variant: openshift\nmetadata: {name: 50-args}', 'a.yaml': args('worker') });
  expect((await check('--before', tree, '-f', tree)).code).toBe(0);
});

describe('the comment', () => {
  test('has the verdict first, then the cause, decompressed', async () => {
    const contents = { compression: 'gzip', source: `data:;base64,${gzipSync('server a\n').toString('base64')}` };
    const { out } = await preview(
      CLUSTER,
      [machineConfig('a', 'radio', files({ path: '/etc/chrony.conf', contents }))],
      '-o markdown',
    );
    expect(out).toMatch(/^\*\*The change reboots 1 pool\.\*\*\n\n\| Pool[^]*MachineConfig a[^]*server a/);
  });

  test('has an error from reading the files', async () => {
    const result = await offline([
      'preview',
      '--before',
      saved(),
      '-f',
      folder({ 'a.yaml': 'a: [' }),
      '-o',
      'markdown',
    ]);
    expect(result).toMatchObject({
      code: 1,
      out: expect.stringMatching(/^\*\*The change cannot be approved[^]*a\.yaml/),
    });
  });

  test.for([40, 1200])('fits, with the verdicts of %i pools', { timeout: 60_000 }, async (size) => {
    const names = Array.from({ length: size }, (_, at) => `a-pool-with-a-long-name-${at}`);
    const configs = names.map((name) => machineConfig(name, name, files(file('/a', `${name}é\u202e\n`.repeat(60)))));
    const { out } = await preview(
      names.flatMap((name) => pool(name, 0)),
      configs,
      '-o markdown',
    );
    expect(Buffer.byteLength(out)).toBeLessThanOrEqual(65_536);
    expect(names.filter((name) => !out.includes(`\`${name}\``))).toEqual([]);
    expect([out.match(/^```/gm)!.length % 2, out]).toEqual([0, expect.stringMatching(/does not fit here.*\n$/)]);
  });

  test('shows no secret', async () => {
    const revision = (secret: string) => [
      {
        ...object('v1', 'Secret', 'pull-secret', undefined, { namespace: 'openshift-config' }),
        data: { '.dockerconfigjson': secret },
      },
      clusterConfig('Proxy', { httpProxy: `http://user:${secret}@proxy.example` }),
      machineConfig(
        'a',
        'worker',
        ignition({
          storage: { files: [file('/var/lib/kubelet/config.json', secret)] },
          passwd: { users: [{ name: 'core', passwordHash: secret }] },
        }),
      ),
    ];
    const { out } = await preview([...CLUSTER, ...revision('hush0000')], revision('hush1111'), '-o markdown');
    expect(out).toMatch(/passwordHash[^]*Secret openshift-config\/pull-secret[^]*proxy\.example/);
    expect(out).not.toContain('hush');
  });
});
