// A profile that is moved or deleted costs each pool one reboot, or none if nothing had reached it.
import { describe, expect, test } from 'vitest';
import { NODE } from '../../../shared/kube/kinds.js';
import { MACHINE_CONFIG } from '../../../shared/kube/pools.js';
import { nodeRole, performanceProfile, ROLE, stateOf } from '../../../test/actors/tuning-objects.js';
import { Rig, SETTLE_MS, tuned } from '../rig.fixtures.js';
import { PERFORMANCE_PROFILE, TUNED } from '../tuneds/kinds.js';
import { KUBELET_CONFIG } from '../tuneds/profile-objects.js';

const SUFFIX = 'machineconfiguration.openshift.io/mc-name-suffix';
const site = tuned('site', { priority: 25, machineConfigLabels: { [ROLE]: 'rt' } });

const edit = (rig: Rig, body: object) => rig.patch(PERFORMANCE_PROFILE, 'rt', body);
const move = (rig: Rig) =>
  edit(rig, { spec: { nodeSelector: { ...nodeRole('next'), 'node-role.kubernetes.io/rt': null } } });
const remove = (rig: Rig) => rig.delete(PERFORMANCE_PROFILE, 'rt');
const pause = (rig: Rig, value: string | null) =>
  edit(rig, { metadata: { annotations: { 'performance.openshift.io/pause-reconcile': value } } });
const statusOf = (rig: Rig) => rig.find(PERFORMANCE_PROFILE, 'rt').status;

/** Runs the functions, and returns the writes that reboot. */
async function reboots(rig: Rig): Promise<string[]> {
  const writes = await rig.settle();
  rig.now += SETTLE_MS;
  return [...writes, ...(await rig.settle())].filter((text) => /(Machine|Kubelet)Config /.test(text));
}

async function waiting(...more: object[]): Promise<Rig> {
  const rig = new Rig()
    .addPool('rt', 1)
    .addPool('next', 1)
    .add(performanceProfile('rt'), ...more);
  await rig.settle();
  return rig;
}

async function rolledOut(...more: object[]): Promise<Rig> {
  const rig = await waiting(...more);
  expect(await reboots(rig.report('a=1', 'rt-0'))).toHaveLength(3);
  return rig;
}

/** As the machine-config operator does for a KubeletConfig. */
function generate(rig: Rig, config: string, pool: string, suffix: string): Rig {
  const name = [`99-${pool}-generated-kubelet`, suffix].filter(Boolean).join('-');
  const { uid, finalizers = [] } = rig.find(KUBELET_CONFIG, config).metadata;
  return rig
    .add({ kind: 'MachineConfig', metadata: { name, ownerReferences: [{ uid, controller: true }] } })
    .patch(KUBELET_CONFIG, config, {
      metadata: { annotations: { [SUFFIX]: suffix }, finalizers: [...finalizers, name] },
    });
}

const kubeletConfig = (name: string, pool: string) => ({
  kind: 'KubeletConfig',
  metadata: { name },
  spec: { machineConfigPoolSelector: { matchLabels: { [ROLE]: pool } } },
});

const MOVE = ['patch KubeletConfig performance-rt', 'patch MachineConfig 50-performance-rt'];
const DELETION = ['delete KubeletConfig performance-rt', 'delete MachineConfig 50-performance-rt'];

test.each([
  ['moved', move],
  ['deleted', remove],
])('a profile %s before anything was written reboots nothing', async (_name, change) => {
  const rig = (await waiting()).report('a=1', 'rt-0');
  await change(rig).runKey('bootcmdline', 'pool/rt');
  await reboots(rig);
  expect(rig.applied.filter((text) => text.includes('Config '))).toEqual([]);
});

test("deleting a rival does not write the kernel arguments of a paused profile's edit", async () => {
  const rig = (await waiting()).add({ ...performanceProfile('rt'), metadata: { name: 'second' } });
  await reboots(pause(rig, 'true').report('a=1', 'rt-0'));
  expect(await reboots(rig.delete(PERFORMANCE_PROFILE, 'second'))).toEqual([]);
});

describe('a move', () => {
  test('takes along what was generated for the old pool, and has the KubeletConfig numbered anew', async () => {
    const rig = generate(await rolledOut(), 'performance-rt', 'rt', '2');
    expect(await reboots(move(rig))).toEqual([]);
    expect(await reboots(rig.report('a=1', 'next-0'))).toEqual([
      'create MachineConfig 50-nto-next',
      'delete MachineConfig 50-nto-rt',
      'delete MachineConfig 99-rt-generated-kubelet-2',
      ...MOVE,
    ]);
    const { finalizers, annotations } = rig.find(KUBELET_CONFIG, 'performance-rt').metadata;
    expect([finalizers, annotations]).toEqual([[], {}]);
  });

  test("spares a generated MachineConfig that has become another KubeletConfig's", async () => {
    const rig = generate(await rolledOut(kubeletConfig('theirs', 'rt')), 'performance-rt', 'rt', '');
    await reboots(move(generate(rig, 'theirs', 'rt', '')));
    expect(await reboots(rig.report('a=1', 'next-0'))).toContain(MOVE[0]);
    expect(rig.find(MACHINE_CONFIG, '99-rt-generated-kubelet')).toBeDefined();
  });

  test('that an earlier release made is not cleaned up, which would reboot the old pool', async () => {
    const rig = generate(generate(await rolledOut(), 'performance-rt', 'next', ''), 'performance-rt', 'rt', '');
    expect(await reboots(rig)).toEqual([]);
    expect(await reboots(edit(rig, { spec: { numa: { topologyPolicy: 'none' } } }))).toEqual([MOVE[0]]);
  });

  test('that is paused halfway leaves both pools as they are', async () => {
    const rig = move(await rolledOut());
    await rig.settle();
    expect(await reboots(pause(rig, 'true').report('a=1', 'next-0'))).toEqual([]);
    expect(await reboots(pause(rig, null))).toEqual([
      'create MachineConfig 50-nto-next',
      'delete MachineConfig 50-nto-rt',
      ...MOVE,
    ]);
  });

  test.each([[['rt-0', 'next-0']], [['next-0', 'rt-0']]])(
    'from a pool that keeps another Tuned waits for %j',
    async ([first, last]) => {
      const rig = move(await rolledOut(site));
      await rig.settle();
      expect(await reboots(rig.report('a=2', first))).toEqual([]);
      expect(statusOf(rig).conditions[2].message).toContain(last);
      expect(await reboots(rig.report('a=2', last))).toEqual([
        'create MachineConfig 50-nto-next',
        'patch MachineConfig 50-nto-rt',
        ...MOVE,
      ]);
    },
  );
});

describe('a deletion from a pool that keeps another Tuned', () => {
  test('waits for the kernel arguments that are left', async () => {
    const rig = remove(await rolledOut(site));
    expect(await reboots(rig)).toEqual([]);
    expect(stateOf(statusOf(rig))).toBe('Progressing/WaitingForBootcmdline');
    expect(await reboots(rig.report('site=1', 'rt-0'))).toEqual([...DELETION, 'patch MachineConfig 50-nto-rt']);
    expect(rig.find(PERFORMANCE_PROFILE, 'rt')).toBeUndefined();
  });

  test('that cannot load without the profile says so, and ends when that Tuned goes', async () => {
    const rig = remove(await rolledOut(site));
    await rig.settle();
    expect(await reboots(rig.fail('rt-0'))).toEqual([]);
    expect(statusOf(rig).conditions[2].message).toContain('delete or edit it');
    expect(await reboots(rig.delete(TUNED, 'site'))).toEqual([...DELETION, 'delete MachineConfig 50-nto-rt']);
  });

  test.each<[string, (rig: Rig) => Rig]>([
    ['the pool is empty', (rig) => rig.delete(NODE, 'rt-0')],
    ['tuning is unmanaged', (rig) => rig.patch(TUNED, 'default', { spec: { managementState: 'Unmanaged' } })],
  ])('does not wait if %s', async (_name, change) => {
    expect(await reboots(remove(change(await rolledOut(site))))).toEqual(DELETION);
  });
});

test.each([
  ['a later one of its pool', 'rt', '2', 'Degraded/KubeletConfigOverridden'],
  ['an earlier one of its pool', 'rt', '', 'Available'],
  ['a later one of another pool', 'next', '2', 'Available'],
])("a profile beside someone else's KubeletConfig, %s", async (_name, pool, suffix, state) => {
  const rig = generate((await rolledOut()).add(kubeletConfig('more-pods', pool)), 'more-pods', pool, suffix);
  expect(await reboots(generate(rig, 'performance-rt', 'rt', '1'))).toEqual([]);
  expect(stateOf(statusOf(rig))).toBe(state);
  expect(JSON.stringify(statusOf(rig)).includes('more-pods')).toBe(state !== 'Available');
});
