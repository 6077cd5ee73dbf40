// What sluice preview says that the machine-config operator does with an edit.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { linuxNode, nodeRole, performanceProfile } from '../actors/tuning-objects.js';
import type { Json } from '../sandbox/cluster.js';
import {
  actions,
  check,
  clusterConfig,
  disruptionPolicy,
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
  runtimeConfig,
  saved,
  verdicts,
} from './preview.fixtures.js';

const CLUSTER = [...pool('worker', 2), ...pool('infra', 2)];
const both = (action: string) => `infra ${action}, worker ${action}`;
const worker = (spec: object, name = '50-a') => machineConfig(name, 'worker', spec);
const infra = (spec: object, name = '50-b') => machineConfig(name, 'infra', spec);
const motd = (text: string, more?: object) => files(file('/etc/motd', text, more));
const users = (...all: object[]) => ignition({ passwd: { users: all } });
const key = users({ name: 'core', sshAuthorizedKeys: ['ssh-ed25519 AAAA'] });
const unit = (more: object) => ignition({ systemd: { units: [{ name: 'a.service', ...more }] } });
const forPath = (path: string, ...types: string[]) => ({ path, actions: actions(...types) });
const policy = (...paths: object[]) => disruptionPolicy({ files: paths });
const pods = (maxPods: number) => ({ kubeletConfig: { maxPods } });
const numbered = (suffix: string) => ({ annotations: { [`${MCO}/mc-name-suffix`]: suffix } });
const runtime = (settings: object, name = 'r') => runtimeConfig(name, 'infra', { containerRuntimeConfig: settings });
const ownedBy = (config: Json, kind: string, name: string) => ({
  ...config,
  metadata: { ...config.metadata, ownerReferences: [{ kind, name, controller: true }] },
});
const mirrors = (type: string, ...all: string[]) =>
  clusterConfig(`Image${type}MirrorSet`, { [`image${type}Mirrors`]: [{ source: 'a.example', mirrors: all }] }, 'm');
const image = (registrySources: object) => clusterConfig('Image', { registrySources });
const registries = (text: string) => worker(files(file('/etc/containers/registries.conf', text)));
const SINGLE_NODE = { ...clusterConfig('Infrastructure', {}), status: { controlPlaneTopology: 'SingleReplica' } };

type Row = [name: string, base: Json[], change: Json[], expected: string, release?: string];

const expects = (rows: Row[]) =>
  test.for(rows)('%s', async ([, base, change, expected, RELEASE_VERSION = '4.22.0']) => {
    const result = await preview([...CLUSTER, ...base], change, '-o json --fail-on-reboot', { RELEASE_VERSION });
    const fails = /reboot|maybe|degraded/.test(expected);
    expect([verdicts(result), result.code, result.json.errors]).toEqual([expected, Number(fails), []]);
  });

// prettier-ignore
describe('generated configs', () => expects([
  ["the workers' KubeletConfig", [], [kubeletConfig('k', 'worker', pods(300))], both('reboot')],
  ['beside a pool with its own', [kubeletConfig('own', 'infra', pods(9))], [kubeletConfig('k', 'worker', pods(300))], 'worker reboot'],
  ['beside one that the controller has given its own', [infra({}, '97-infra-generated-kubelet')], [kubeletConfig('k', 'worker', pods(300))], 'worker reboot'],
  ['but reserved memory is another file', [kubeletConfig('own', 'infra', pods(9))], [kubeletConfig('k', 'worker', { kubeletConfig: { systemReserved: { memory: '2Gi' } } })], both('reboot')],
  ['and so is the log level', [kubeletConfig('own', 'infra', pods(9))], [kubeletConfig('k', 'worker', { logLevel: 4 })], both('reboot')],
  ['a KubeletConfig that a higher one hides', [kubeletConfig('z', 'infra', pods(1), numbered('')), kubeletConfig('a', 'infra', pods(2), numbered('1'))], [kubeletConfig('z', 'infra', pods(3))], ''],
  ['the higher one', [kubeletConfig('z', 'infra', pods(1), numbered('')), kubeletConfig('a', 'infra', pods(2), numbered('1'))], [kubeletConfig('a', 'infra', pods(3))], 'infra reboot'],
  ['one of two whose order nothing tells', [kubeletConfig('a', 'infra', pods(1)), kubeletConfig('b', 'infra', pods(2))], [kubeletConfig('a', 'infra', pods(3))], 'infra maybe'],
  ['one whose stored MachineConfig has a number', [kubeletConfig('k', 'infra', pods(1)), ownedBy(infra(files(file('/etc/kubernetes/kubelet.conf')), '99-infra-generated-kubelet-3'), 'KubeletConfig', 'k')], [kubeletConfig('k', 'infra', pods(3))], 'infra reboot'],
  ['a new selector leaves the old pool as it is', [kubeletConfig('k', 'infra', pods(1))], [kubeletConfig('k', 'worker', pods(1))], 'worker reboot'],
  ['each runtime setting is a file', [runtime({ logLevel: 'info' }), runtime({ pidsLimit: 99 }, 's')], [runtime({ logLevel: 'warn' })], 'infra reboot'],
  ['a size that is spelled otherwise', [runtime({ logSizeMax: '1Mi' })], [runtime({ logSizeMax: '1024Ki' })], ''],
  ['a latency profile', [kubeletConfig('own', 'infra', pods(9))], [clusterConfig('Node', { workerLatencyProfile: 'LowUpdateSlowReaction' })], 'worker reboot'],
  ['a TLS profile', [kubeletConfig('own', 'infra', pods(9))], [clusterConfig('APIServer', { tlsSecurityProfile: { type: 'Old', old: {} } })], both('reboot')],
  ["the API server's other settings", [], [clusterConfig('APIServer', { audit: { profile: 'None' } })], ''],
]));

// prettier-ignore
describe('the merge', () => expects([
  ["a custom pool's file wins", [worker(motd('a')), infra(motd('c'), '10-b')], [worker(motd('b'))], 'worker reboot'],
  ['but by name alone up to 4.14', [worker(motd('a')), infra(motd('c'), '10-b')], [infra(motd('d'), '10-b')], '', '4.14.9'],
  ['an unset mode is inherited', [worker(motd('a', { mode: 420 })), infra(motd('c'))], [worker(motd('a', { mode: 384 }))], both('reboot')],
  ['defaults and the version do not count', [worker(motd('a'))], [worker(ignition({ storage: { files: [{ path: '/etc/motd', overwrite: true, filesystem: 'root', contents: { source: 'data:,a', compression: '', verification: {} } }] } }, '2.2.0'))], ''],
  ['special mode bits are dropped before 3.4', [worker(motd('a', { mode: 0o755 }))], [worker(motd('a', { mode: 0o4755 }))], ''],
  ['a drop-in that a later one overrides', [worker(unit({ dropins: [{ name: 'x', contents: 'a' }] })), infra(unit({ dropins: [{ name: 'x', contents: 'c' }] }))], [worker(unit({ dropins: [{ name: 'x', contents: 'b' }] }))], 'worker reboot'],
  ['a kernel argument given twice', [worker({ kernelArguments: ['a'] })], [infra({ kernelArguments: ['a'] })], 'infra reboot'],
  ['the default kernel does not undo another', [worker({ kernelType: 'realtime' })], [infra({ kernelType: 'default' })], ''],
  ['FIPS that is on already', [worker({ fips: true })], [infra({ fips: true })], ''],
  ['a field that has no rule', [], [infra({ baseOSExtensionsContainerImage: 'a.example/b' })], 'infra maybe'],
]));

// prettier-ignore
describe('what degrades a pool', () => expects([
  ...Object.entries({
    fips: { fips: true },
    "Ignition's kernel arguments": ignition({ kernelArguments: { shouldExist: ['a'] } }, '3.3.0'),
    groups: ignition({ passwd: { groups: [{ name: 'a' }] } }),
    ...Object.fromEntries(['disks', 'filesystems', 'raid', 'directories', 'links'].map((name) => [name, ignition({ storage: { [name]: [{ path: '/a' }] } })])),
    'another user': users({ name: 'ops', sshAuthorizedKeys: ['a'] }),
    'core with no key': users({ name: 'core' }),
    'core with a shell': users({ name: 'core', passwordHash: 'a', shell: '/bin/sh' }),
    append: motd('a', { append: [{ source: 'data:,b' }] }),
    'a relative path': files(file('etc/motd')),
    'a repeated path': files(file('/a'), file('/a')),
    'special mode bits from 3.4': ignition({ storage: { files: [file('/a', '', { mode: 512 })] } }, '3.4.0'),
    'an unknown Ignition version': ignition({}, '3.6.0'),
    'an unknown kernel': { kernelType: 'fast' },
    'an unknown extension': { extensions: ['wasm'] },
    'kernel-devel with another kernel': { extensions: ['kernel-devel'], kernelType: 'realtime' },
  }).map(([name, spec]): Row => [name, [], [infra(spec)], 'infra degraded']),
  ...[{ pidsLimit: 19 }, { logSizeMax: '8Ki' }, { logLevel: 'loud' }].map((each): Row => [JSON.stringify(each), [], [runtime(each)], 'infra degraded']),
  ['but not the least limits', [], [runtime({ pidsLimit: 20, logSizeMax: 8193 })], 'infra reboot'],
  ['nor the removal of the last link', [infra(ignition({ storage: { links: [{ path: '/a' }] } }))], [infra({})], ''],
  ['a refused KubeletConfig, for its own pool alone', [], [kubeletConfig('k', 'worker', { kubeletConfig: { clusterDomain: 'a' } })], 'worker degraded'],
  ["and for anyone's later edit", [runtime({ pidsLimit: 1 })], [worker(key)], 'infra degraded'],
  ['a disk that 5.0 may allow', [disruptionPolicy({}, { irreconcilableValidationOverrides: { storage: ['Disks'] } })], [infra(ignition({ storage: { disks: [{ device: '/dev/b' }] } }))], '', '5.0.0'],
  ['runc on RHEL 10', [{ ...linuxNode('infra-9', nodeRole('infra')), status: { nodeInfo: { osImage: 'Red Hat Enterprise Linux CoreOS 10.1' } } }], [runtime({ defaultRuntime: 'runc' })], 'infra degraded', '5.0.0'],
  ['wasm up to 4.21', [], [infra({ extensions: ['wasm'] })], 'infra reboot', '4.21.3'],
  ['Ignition 3.5 up to 4.18', [], [infra(ignition({}, '3.5.0'))], 'infra degraded', '4.18.0'],
]));

// prettier-ignore
describe('node disruption policies', () => expects([
  ['an SSH key', [], [worker(key)], ''],
  ['with a policy of its own', [disruptionPolicy({ sshkey: { actions: actions('Drain') } })], [worker(key)], both('drain')],
  ['before 4.17', [], [worker(key)], both('maybe'), '4.16.20'],
  ['the longest path', [policy(forPath('/etc', 'Drain'), forPath('/etc/motd', 'DaemonReload'))], [worker(motd('a'))], both('reload')],
  ['a path that only starts alike', [policy(forPath('/etc/mot', 'None'))], [worker(motd('a'))], both('reboot')],
  ['a default that is replaced', [policy(forPath('/etc/containers/registries.conf', 'Reboot'))], [mirrors('Digest', 'b.example')], both('reboot')],
  ['a unit by its name', [disruptionPolicy({ units: [{ name: 'a.service', actions: actions('Reload', 'Restart') }] })], [worker(unit({ enabled: true }))], both('restart')],
  ['a policy alone', [worker(motd('a'))], [policy(forPath('/etc/motd', 'Reboot'))], ''],
  ['a credential provider', [], [infra(files(file('/etc/kubernetes/credential-providers/a.yaml')))], 'infra restart'],
  ['which reboots up to 4.21', [], [infra(files(file('/etc/kubernetes/credential-providers/a.yaml')))], 'infra reboot', '4.21.0'],
  ['a drain on a single node', [SINGLE_NODE, policy(forPath('/etc/motd', 'Drain', 'Reload'))], [worker(motd('a'))], both('reload')],
]));

// prettier-ignore
describe('registries', () => expects([
  ['one more mirror by digest', [mirrors('Digest', 'b.example')], [mirrors('Digest', 'b.example', 'c.example')], both('reload')],
  ['one less', [mirrors('Digest', 'b.example', 'c.example')], [mirrors('Digest', 'b.example')], both('drain')],
  ['a mirror by tag', [], [mirrors('Tag', 'b.example')], both('drain')],
  ['on a single node', [SINGLE_NODE], [mirrors('Tag', 'b.example')], both('reload')],
  ['with the override up to 4.19', [object('v1', 'ConfigMap', 'image-registry-override-drain', undefined, { namespace: 'openshift-machine-config-operator' })], [mirrors('Tag', 'b.example')], both('reload'), '4.19.0'],
  ['a blocked registry', [], [image({ blockedRegistries: ['a.example'] })], both('drain')],
  ['an insecure one', [mirrors('Digest', 'b.example')], [image({ insecureRegistries: ['a.example'] })], both('drain')],
  ['allowed ones', [], [image({ allowedRegistries: ['a.example'] })], both('reload')],
  ['those to search', [], [image({ containerRuntimeSearchRegistries: ['a.example'] })], both('reboot')],
  ['one appended in the file itself', [registries('unqualified-search-registries = ["a"]')], [registries('unqualified-search-registries = ["a", "b"]')], both('reload')],
  ['one put first', [registries('unqualified-search-registries = ["a"]')], [registries('unqualified-search-registries = ["b", "a"]')], both('drain')],
  ['a file that is not TOML', [], [registries('[[')], both('maybe')],
]));

describe('nodes and pauses', () => {
  const moved = linuxNode('worker-0', { ...nodeRole('worker'), ...nodeRole('infra') });
  const [resumed] = pool('infra', 0, { paused: false });
  const paused = (status?: object) => pool('infra', 0, { paused: true, configuration: { name: 'rendered-2' } }, status);
  const rendered = (number: number, spec: object) =>
    ownedBy(object(`${MCO}/v1`, 'MachineConfig', `rendered-${number}`, spec), 'MachineConfigPool', 'infra');
  const behind = paused({ machineCount: 2, updatedMachineCount: 0, configuration: { name: 'rendered-1' } });
  // prettier-ignore
  expects([
    ['a node that moves to other configs', [infra(motd('a'))], [moved], 'infra reboot'],
    ['to configs that a policy covers', [infra(key)], [moved], ''],
    ['a paused pool gets its action later', paused(), [infra(motd('a'))], 'infra reboot'],
    ['the end of a pause, with a key waiting', [...behind, rendered(1, motd('a')), rendered(2, { config: { ...motd('a').config, ...key.config } })], [resumed], ''],
    ['with a file waiting', [...behind, rendered(1, {}), rendered(2, motd('a'))], [resumed], 'infra reboot'],
    ['which the change takes back', [...behind, rendered(1, {}), rendered(2, motd('a')), infra(motd('a'))], [resumed, infra({})], ''],
    ['with no rendered config to compare', behind, [resumed], 'infra reboot'],
    ['with every node updated', paused({ machineCount: 2, updatedMachineCount: 2 }), [resumed], ''],
    ['with no status', paused(), [resumed], 'infra maybe'],
    ['by a patch that has no selector', behind, [object(`${MCO}/v1`, 'MachineConfigPool', 'infra', { paused: false })], 'infra reboot'],
    ['a pool with no nodes', pool('edge', 0, {}, { machineCount: 0 }), [machineConfig('a', 'edge', motd('a'))], ''],
  ]);
});

test('what would keep a node from coming back is an error', async () => {
  const unfit = performanceProfile('infra', { cpu: { reserved: '200-201', isolated: '2-7' } });
  expect(await preview(CLUSTER, [unfit])).toMatchObject({
    code: 1,
    err: expect.stringContaining('do not exist on node infra-0'),
  });
  expect(await preview(CLUSTER, [kubeletConfig('k', 'infra', pods(-5))])).toMatchObject({
    code: 1,
    err: expect.stringContaining('maxPods'),
  });
});

test("a rename that takes a kernel argument past TuneD's reboots", async () => {
  const named = (name: string) => saved(infra({ kernelArguments: ['a'] }, name));
  const given = ['--base', saved(...CLUSTER, performanceProfile('infra')), '--before', named('40-a'), '-f'];
  expect([verdicts(await check(...given, named('41-a'))), verdicts(await check(...given, named('60-a')))]).toEqual([
    '',
    'infra reboot',
  ]);
});

describe('for any MachineConfigs', () => {
  const text = fc.constantFrom('a', 'b');
  const anyFile = fc
    .tuple(fc.constantFrom('/etc/a', '/etc/b', '/etc/quiet/c'), text)
    .map(([path, each]) => file(path, each));
  const anyConfig = fc.record({
    name: fc.constantFrom('10-a', '50-b', '90-c'),
    role: fc.constantFrom('worker', 'infra'),
    kernelArguments: fc.subarray(['x', 'y'], { maxLength: 1 }),
    files: fc.uniqueArray(anyFile, { selector: ({ path }) => path, maxLength: 3 }),
    units: fc.uniqueArray(fc.record({ name: fc.constantFrom('a.service', 'b.service'), contents: text }), {
      selector: ({ name }) => name,
    }),
  });
  const anyRevision = fc.uniqueArray(anyConfig, { selector: ({ name }) => name, minLength: 1 });
  const anyEdit = fc
    .tuple(anyRevision, fc.nat(2), anyConfig, fc.constantFrom('name', 'role', 'kernelArguments', 'files', 'units'))
    .map(([before, at, other, field]) => {
      const after = before.map((each, index) =>
        index === at % before.length ? { ...each, [field]: other[field] } : each,
      );
      return [before, [...new Map(after.map((each) => [each.name, each])).values()]];
    });
  const objectOf = ({ name, role, kernelArguments, files, units }: Json) =>
    machineConfig(name, role, { kernelArguments, ...ignition({ storage: { files }, systemd: { units } }) });
  const base = saved(...CLUSTER, policy(forPath('/etc/quiet', 'None')));

  /** The pool's config, less what the policy covers. It shares no code with the preview. */
  function merged(configs: Json[], pool: string): string {
    const taken = [...new Set(['worker', pool])].flatMap((role) =>
      configs.filter((each) => each.role === role).sort((a, b) => (a.name < b.name ? -1 : 1)),
    );
    const last = new Map(
      taken.flatMap(({ files, units }) => [...files, ...units]).map((each) => [each.path ?? each.name, each]),
    );
    last.delete('/etc/quiet/c');
    return JSON.stringify([
      taken.flatMap((each) => each.kernelArguments),
      [...last.keys()].sort().map((name) => last.get(name)),
    ]);
  }

  test(
    'a pool reboots exactly when its merged config changes, however the files are laid out',
    { timeout: 120_000 },
    async () => {
      const seen = new Set<string>();
      const property = fc.asyncProperty(anyEdit, fc.gen(), async ([before, after], gen) => {
        const shuffled = (items: Json[]) => gen(fc.shuffledSubarray, items, { minLength: items.length });
        const scattered = (configs: Json[]) => {
          const tree: Record<string, Json[]> = {};
          for (const each of shuffled(configs)) {
            const config = objectOf({ ...each, files: shuffled(each.files), units: shuffled(each.units) });
            (tree[gen(fc.constantFrom, 'a.json', 'z.json', 'deep/m.yaml')] ??= []).push(config);
          }
          return folder(tree);
        };
        const changed = ['infra', 'worker'].filter((name) => merged(before, name) !== merged(after, name));
        const expected = changed.map((name) => `${name} reboot`).join(', ');
        seen.add(expected);
        for (const lay of [(configs: Json[]) => saved(...configs.map(objectOf)), scattered]) {
          expect(verdicts(await check('--base', base, '--before', lay(before), '-f', lay(after)))).toBe(expected);
        }
      });
      await fc.assert(property, { seed: 25, numRuns: 80 });
      expect([...seen].sort()).toEqual(['', 'infra reboot', both('reboot'), 'worker reboot']);
    },
  );
});
