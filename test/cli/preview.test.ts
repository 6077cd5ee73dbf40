// sluice preview, on a cluster as the stock operator leaves it.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { TUNED } from '../../functions/tuning/tuneds/kinds.js';
import { linuxNode, nodeRole, performanceProfile, ROLE } from '../actors/tuning-objects.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { PROJECT } from '../sandbox/workspace.js';
import { machineConfig, pool, preview } from './preview.fixtures.js';
import { EXAMPLE, offline } from './sluice.fixtures.js';

const TUNING = 'openshift-cluster-node-tuning-operator';

const radio = (spec: object = {}) => performanceProfile('radio', spec);
const annotated = (object: Json, annotations: object) => ({ ...object, metadata: { ...object.metadata, annotations } });
const CLUSTER = [...pool('worker', 2), ...pool('radio', 3), ...pool('edge', 1)];

const patch = (text: string, rule: object = { machineConfigLabels: { [ROLE]: 'radio' } }): Json => ({
  ...ref(TUNED, 'patch', TUNING),
  spec: {
    profile: [{ name: 'patch', data: `[main]\ninclude=openshift-node-performance-radio\n${text}` }],
    recommend: [{ profile: 'patch', priority: 19, ...rule }],
  },
});
const withFile = (text: string) => ({
  config: {
    ignition: { version: '3.2.0' },
    storage: { files: [{ path: '/etc/motd', contents: { source: `data:,${encodeURIComponent(text)}` } }] },
  },
});

async function reboots(base: Json[], change: Json[], env?: object) {
  const { json, code, err } = await preview(base, change, '-o json', env);
  expect(code, err).toBe(0);
  const rebooting = json.pools.filter((each: Json) => each.reboots !== 'no');
  return rebooting.map((each: Json) => `${each.name} ${each.reboots} ${each.nodes}`).join(', ');
}

test('the shipped example prints what docs/preview.md shows', async () => {
  const page = readFileSync(path.join(PROJECT, 'docs/preview.md'), 'utf8');
  const [, line, shown] = /^\$ sluice (.+)\n([^`]+)/m.exec(page);
  expect(await offline(line.split(' '))).toMatchObject({ code: 0, out: shown });
});

describe('profiles and MachineConfigs', () => {
  const stock = machineConfig('50-performance-radio', 'radio', withFile('as the stock operator renders it'));
  const motd = machineConfig('99-motd', 'worker', { ...withFile('a\nb\n'), fips: false, extensions: null });
  const base = [...CLUSTER, radio({ additionalKernelArgs: ['quiet'] }), stock, motd];
  const same = { additionalKernelArgs: ['quiet'] };

  test.each<[string, Json[], string]>([
    ['the same profile', [radio(same)], ''],
    [
      'the same isolated CPUs, spelled otherwise',
      [radio({ ...same, cpu: { reserved: '0-1', isolated: '2,3-7' } })],
      '',
    ],
    // CRI-O's file takes this list as it is spelled.
    [
      'the same reserved CPUs, spelled otherwise',
      [radio({ ...same, cpu: { reserved: '0,1', isolated: '2-7' } })],
      'radio yes 3',
    ],
    ['a field taken out', [radio()], 'radio yes 3'],
    ['network queues, which TuneD sets at run time', [radio({ ...same, net: { userLevelNetworking: true } })], ''],
    ['a move', [radio({ ...same, nodeSelector: nodeRole('edge') })], 'edge yes 1, radio yes 3'],
    ['a new profile', [performanceProfile('edge')], 'edge yes 1'],
    ['a paused profile', [annotated(radio(), { 'performance.openshift.io/pause-reconcile': 'true' })], ''],
    ['a MachineConfig less its zero values', [machineConfig('99-motd', 'worker', withFile('a\nb\n'))], ''],
    [
      "the workers' MachineConfig",
      [machineConfig('99-motd', 'worker', withFile('a\nc\n'))],
      'edge yes 1, radio yes 3, worker yes 2',
    ],
    [
      'a MachineConfig that changes role',
      [machineConfig('99-motd', 'edge', withFile('a\nb\n'))],
      'radio yes 3, worker yes 2',
    ],
    [
      'a node that joins a tuned pool',
      [linuxNode('worker-0', { ...nodeRole('worker'), ...nodeRole('radio') })],
      'radio yes 4',
    ],
    [
      'a node that joins a pool of the same configs',
      [linuxNode('worker-0', { ...nodeRole('worker'), ...nodeRole('edge') })],
      '',
    ],
  ])('%s', async (_name, change, expected) => {
    expect(await reboots(base, change)).toBe(expected);
  });

  test('a file is shown by the line that changes', async () => {
    const { json } = await preview(base, [machineConfig('99-motd', 'worker', withFile('a\nc\n'))], '-o json');
    expect(json.pools[0].because).toEqual([
      {
        object: 'MachineConfig 99-motd',
        action: 'reboot',
        reason: 'no node disruption policy covers file /etc/motd',
        diff: expect.stringMatching(/^@@ .*\/etc\/motd.*\n- +b\n\+ +c$/),
      },
    ]);
  });
});

describe('kernel arguments', () => {
  const bootloader = (text: string) => `[bootloader]\n${text}\n`;
  const viaVariable = (value: string) => `[variables]\nlevel=${value}\n${bootloader('cmdline_x=loglevel=${level}')}`;
  const including = (more: string) => {
    const tuned = patch('');
    tuned.spec.profile[0].data = `[main]\ninclude=openshift-node-performance-radio${more}`;
    return tuned;
  };

  test.each<[string, Json | undefined, Json, string]>([
    ['a new patch with a sysctl', undefined, patch('[sysctl]\na.b=1'), ''],
    ['a new patch with an argument', undefined, patch(bootloader('cmdline_x=quiet')), 'radio yes 3'],
    [
      'one that selects by node label',
      undefined,
      patch(bootloader('cmdline_x=quiet'), { match: [{ label: 'kubernetes.io/os' }] }),
      '',
    ],
    ['comments and spaces', patch(bootloader('cmdline_x=a b')), patch(bootloader('# why\ncmdline_x = +a  b # so')), ''],
    ['another order', patch(bootloader('cmdline_x=a b')), patch(bootloader('cmdline_x=b a')), 'radio yes 3'],
    ['a variable that an argument uses', patch(viaVariable('1')), patch(viaVariable('2')), 'radio yes 3'],
    [
      'a variable that only a sysctl uses',
      patch('[variables]\nn=1\n[sysctl]\na=${n}'),
      patch('[variables]\nn=2\n[sysctl]\na=${n}'),
      '',
    ],
    ['an argument taken away', patch(''), patch(bootloader('cmdline_x=-nosoftlockup')), 'radio yes 3'],
    ["an override of one of the profile's keys", patch(''), patch(bootloader('cmdline_isolation=')), 'radio yes 3'],
    [
      "an argument that only TuneD's own profiles could have",
      patch(''),
      patch(bootloader('cmdline_x=-skip')),
      'radio maybe 3',
    ],
    ['another function', patch(viaVariable('${f:exec:a}')), patch(viaVariable('${f:exec:b}')), 'radio maybe 3'],
    ['a function and a plain argument', patch(''), patch(bootloader('cmdline_x=${f:exec:a b} quiet')), 'radio yes 3'],
    ["one more of TuneD's own profiles", including(''), including(',realtime'), 'radio maybe 3'],
  ])('%s', async (_name, before, after, expected) => {
    expect(await reboots([...CLUSTER, radio(), ...(before ? [before] : [])], [after])).toBe(expected);
  });

  test('the release comes from the setting, else the ClusterVersion, else is the newest', async () => {
    const version = { apiVersion: 'config.openshift.io/v1', kind: 'ClusterVersion', metadata: { name: 'version' } };
    const base = [...CLUSTER, annotated(radio(), { 'kube-sluice.dev/rendering': '1' })];
    const on422 = [...base, { ...version, status: { desired: { version: '4.22.3' } } }];
    const edit = [annotated(radio(), { 'kube-sluice.dev/rendering': '2' })];
    expect(await reboots(on422, edit, {})).toBe('radio yes 3');
    expect(await reboots(on422, edit, { RELEASE_VERSION: '5.0.0' })).toBe('');
    expect((await preview(base, edit, '', {})).err).toContain('it is taken to be 5.0.0');
  });
});

describe('what it prints', () => {
  const edit = [radio({ additionalKernelArgs: ['audit=0'] })];

  test('the pace, a pause, and the exit code', async () => {
    const base = [...pool('radio', 5, { maxUnavailable: '50%', paused: true }), radio()];
    expect(await preview(base, edit, '--fail-on-reboot')).toMatchObject({
      code: 1,
      out: expect.stringMatching(/^radio +REBOOTS +5 nodes, 2 at a time; the pool is paused/),
    });
  });

  test.each<[string, Json[], string]>([
    ['overlapping CPUs', [radio({ cpu: { reserved: '0-3', isolated: '2-7' } })], 'PerformanceProfile radio: spec.cpu'],
    ['a profile for no pool', [performanceProfile('nowhere')], 'Exactly one MachineConfigPool must match'],
    ['a line that TuneD cannot read', [patch('[sysctl]\nswappiness')], '"swappiness" is neither'],
    ['a rule with no priority', [patch('', { priority: undefined })], 'priority'],
    [
      'a profile defined twice',
      [patch('[a]'), { ...patch('[b]'), ...ref(TUNED, 'other', TUNING) }],
      'defined more than once',
    ],
  ])('%s is invalid, and no pool is called unchanged', async (_name, change, message) => {
    const { code, out, err } = await preview([...CLUSTER, radio()], change);
    expect([code, out.includes('unchanged'), err]).toEqual([1, false, expect.stringContaining(message)]);
  });

  test('a Tuned that names no namespace is remarked on, until -n gives it one', async () => {
    const bare = { ...patch('[bootloader]\ncmdline_x=quiet'), metadata: { name: 'patch' } };
    expect((await preview([...CLUSTER, radio()], [bare])).err).toContain('Tuned default/patch has no effect');
    expect((await preview([...CLUSTER, radio()], [bare], `-n ${TUNING}`)).out).toMatch(/^radio +REBOOTS/);
  });

  test('Markdown keeps text from the cluster inside its fence', async () => {
    const change = [machineConfig('99-motd', 'radio', withFile('```\n@everyone <img>\n'))];
    const { out } = await preview([...CLUSTER, radio()], change, '-o markdown');
    expect(out).toContain('| `radio` | **REBOOTS** | 3 nodes, 1 at a time |');
    expect(out.replace(/^````diff\n[^]*?^````$/m, '')).not.toContain('@everyone');
    expect(out).toContain('@everyone');
  });
});

describe('a taint rule', () => {
  const rule = (data: object) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'upgrade', namespace: 'sluice-system', labels: { 'kube-sluice.dev/update-taint': 'rule' } },
    data,
  });
  const node = { ...linuxNode('old'), status: { nodeInfo: { kubeletVersion: 'v1.33.0' } } };
  const valid = rule({ nodeSelector: 'kubernetes.io/os=linux', source: 'kubeletVersion', target: 'v1.34.3' });

  test('shows the writes that it leads to, and not those that are pending anyway', async () => {
    const args = ['preview', '--base', EXAMPLE, '-f', '-', '-o', 'json'];
    const { code, json } = await offline(args, {
      stdin: JSON.stringify([rule({ ...valid.data, nodeSelector: 'a=b' })]),
    });
    expect([code, json.plans]).toEqual([0, []]);
    const { out, err } = await preview([node], [valid], '', {});
    expect(out).toMatch(/^The change leads to 1 write now\.\n[^]*patch Node old/);
    expect(err).not.toContain('RELEASE_VERSION');
  });

  test('fails if it is malformed', async () => {
    expect(await preview([node], [rule({ source: 'moon' })])).toMatchObject({
      code: 1,
      err: expect.stringContaining('error: configmap/sluice-system/upgrade: '),
    });
  });
});
