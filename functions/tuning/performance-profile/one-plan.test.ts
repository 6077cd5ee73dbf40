// A profile and its pool's kernel arguments: who writes them, with what, and when nobody may.
import { describe, expect, test } from 'vitest';
import { MACHINE_CONFIG, POOL } from '../../../shared/kube/pools.js';
import {
  cpuSplit,
  linuxNode,
  nodeRole,
  performanceProfile,
  ROLE,
  stateOf,
} from '../../../test/actors/tuning-objects.js';
import { Rig, SETTLE_MS, stepsOf, tuned } from '../rig.fixtures.js';
import { DEPS, PERFORMANCE_PROFILE, PROFILE, TUNED } from '../tuneds/kinds.js';
import { ASKED_FOR, RENDERED } from './render/rendering.js';

const NODES = ['rt-0', 'rt-1'];
const OWN_TUNED = 'openshift-node-performance-rt';
const NTO = 'patch MachineConfig 50-nto-rt';
const OWN = ['patch KubeletConfig performance-rt', 'patch MachineConfig 50-performance-rt'];

const edit = (rig: Rig, body: object) => rig.patch(PERFORMANCE_PROFILE, 'rt', body);
const annotate = (rig: Rig, annotations: object) => edit(rig, { metadata: { annotations } });
const statusOf = (rig: Rig) => rig.find(PERFORMANCE_PROFILE, 'rt').status;
const messageOf = (rig: Rig) => statusOf(rig).conditions.find(({ status }) => status === 'True').message;

/** Runs the functions before and after the nodes report, and again once the line has settled. */
async function reporting(rig: Rig, cmdline: string): Promise<string[]> {
  const writes = [...(await rig.settle()), ...(await rig.report(cmdline, ...NODES).settle())];
  rig.now += SETTLE_MS;
  return [...writes, ...(await rig.settle())];
}

async function rolledOut(rig = new Rig(), annotations = {}): Promise<Rig> {
  await reporting(annotate(rig.addPool('rt', 2).add(performanceProfile('rt')), annotations), 'a=1');
  return rig;
}

/** An edit that the pool is ready for, and that the profile has yet to write. */
async function signalled(): Promise<Rig> {
  const rig = edit(await rolledOut(), { spec: cpuSplit(4) });
  await rig.settle();
  await rig.apply((await rig.report('a=2', ...NODES).decide('bootcmdline', 'pool/rt'))[0]);
  return rig;
}

describe('the kernel arguments', () => {
  test.each<[string, (rig: Rig) => unknown]>([
    ['paused', (rig) => annotate(rig, { 'performance.openshift.io/pause-reconcile': 'true' })],
    ['invalid', (rig) => edit(rig, { spec: { cpu: { reserved: '0-7' } } })],
    ['not taken over', (rig) => rig.patch(MACHINE_CONFIG, '50-performance-rt', { metadata: { annotations: null } })],
    ['for no pool', (rig) => edit(rig, { spec: { nodeSelector: { 'node-role.kubernetes.io/rt': 'x' } } })],
  ])('are written alone while the profile is %s', async (_name, change) => {
    const rig = edit(await rolledOut(), { spec: cpuSplit(4) });
    change(rig);
    expect(await reporting(rig.add(tuned('other')), 'a=2')).toEqual([NTO]);
  });

  const PAUSE = 'performance.openshift.io/pause-reconcile';
  const selecting = (value: string) => ({ spec: { nodeSelector: { 'node-role.kubernetes.io/rt': value } } });
  test.each<[string, object, object]>([
    ['paused', { metadata: { annotations: { [PAUSE]: 'true' } } }, { metadata: { annotations: null } }],
    ['invalid', { spec: { cpu: { reserved: '0-7' } } }, { spec: cpuSplit(4) }],
    ['unfit for its nodes', { spec: { cpu: { reserved: '40' } } }, { spec: cpuSplit(4) }],
    ['for no pool', selecting('x'), selecting('')],
  ])('wait for the rest of an edit while the profile is %s', async (_name, interruption, resumption) => {
    const rig = edit(await rolledOut(), { spec: cpuSplit(4) });
    await rig.settle();
    expect(await reporting(edit(rig, interruption), 'a=2')).toEqual([]);
    expect(await edit(rig, resumption).settle()).toEqual([NTO, ...OWN]);
    expect(await reporting(edit(rig, interruption).add(tuned('other')), 'a=3')).toEqual([NTO]);
  });

  test('that wait for a paused profile show as a hold', async () => {
    const rig = annotate(await signalled(), { [PAUSE]: 'true' });
    expect(await rig.decide('performance-profile', 'profile/rt')).toMatchObject([
      { reason: 'Paused', message: expect.stringContaining('not written') },
      { reason: 'EditInterrupted', hold: {}, message: expect.stringContaining('50-nto-rt') },
    ]);
  });

  test('are not written ahead of the rest by an invalid rival', async () => {
    const rig = (await signalled()).add({ ...performanceProfile('rt'), metadata: { name: 'second' } });
    const plans = await rig.decide('performance-profile', 'profile/second');
    expect(plans.map(({ reason }) => reason)).toEqual(['ValidationFailed']);
    expect((await rig.settle()).filter((text) => text.includes('Config'))).toEqual([NTO, ...OWN]);
  });

  test('are restored by the profile', async () => {
    const rig = (await rolledOut()).delete(MACHINE_CONFIG, '50-nto-rt');
    await rig.runKey('bootcmdline', 'pool/rt');
    expect(rig.find(MACHINE_CONFIG, '50-nto-rt')).toMatchObject({
      metadata: { labels: { [ROLE]: 'rt' } },
      spec: { kernelArguments: ['a=1'] },
    });
  });

  test.each<[string, (rig: Rig) => unknown]>([
    ['a node has joined', (rig) => rig.add(linuxNode('new', nodeRole('rt')))],
    ['Redis was emptied', (rig) => rig.states.clear()],
  ])('are followed at once after a crash between the writes, even if %s', async (_name, change) => {
    const rig = await signalled();
    await rig.apply({ steps: (await rig.decide('performance-profile', 'profile/rt'))[0].steps?.slice(0, 1) });
    change(rig);
    expect(await rig.settle()).toEqual(OWN);
  });

  test('that were agreed and never written do not make the early report of the next edit look new', async () => {
    const rig = edit(await signalled(), { spec: cpuSplit(5) });
    await rig.runKey('performance-profile');
    await rig.settle();
    expect(await rig.report('a=2', ...NODES).settle()).toEqual([]);
    expect(await rig.report('a=3', ...NODES).settle()).toEqual([NTO, ...OWN]);
  });

  test('are left as they are under a signal of the first release, which wrote them itself', async () => {
    const rig = await signalled();
    const fingerprint = rig.find(PROFILE, 'rt-0').metadata.annotations[DEPS];
    rig.states.set('bootcmdline:rt', { fingerprint, members: 2, ready: true, cmdline: 'a=2' });
    expect(stepsOf(...(await rig.decide('performance-profile', 'profile/rt')))).toEqual(OWN);
  });

  test('are not restored for a pool that has stopped selecting them', async () => {
    const rig = (await rolledOut()).add(tuned('all', { priority: 30, machineConfigLabels: { [ROLE]: 'worker' } }));
    await reporting(rig.addPool('z', 0), 'a=1');
    const machineConfigSelector = { matchExpressions: null, matchLabels: { [ROLE]: 'worker' } };
    rig.patch(POOL, 'rt', { spec: { machineConfigSelector } }).delete(MACHINE_CONFIG, '50-nto-rt');
    expect(await rig.settle()).toEqual([]);
  });

  test('of the pool that a profile leaves go in the same plan', async () => {
    const rig = (await rolledOut()).addPool('next', 1);
    await edit(rig, { spec: { nodeSelector: { ...nodeRole('next'), 'node-role.kubernetes.io/rt': null } } }).settle();
    await rig.apply((await rig.report('a=1', 'next-0').decide('bootcmdline', 'pool/next'))[0]);
    expect(stepsOf(...(await rig.decide('performance-profile', 'profile/rt')))).toEqual([
      'create MachineConfig 50-nto-next',
      'delete MachineConfig 50-nto-rt',
      ...OWN,
      'patch RuntimeClass performance-rt',
    ]);
  });
});

describe('under a Tuned that selects by node label', () => {
  const patch = tuned('patch', { match: [{ label: 'node-role.kubernetes.io/rt' }] });

  test('an edit is held while the kernel would not get it, and lands whole afterwards', async () => {
    const rig = edit((await rolledOut()).add(patch), { spec: cpuSplit(4) });
    expect(await reporting(rig, 'a=2')).toEqual([`patch Tuned ${OWN_TUNED}`]);
    expect(stateOf(statusOf(rig))).toBe('Progressing/SelectedByLabel');
    expect(messageOf(rig)).toMatch(/50-nto-rt.*Tuned patch/);
    expect(await reporting(rig.delete(TUNED, 'patch'), 'a=2')).toEqual([NTO, ...OWN]);
  });

  test('an edit that only the kernel would get is not called Available', async () => {
    const rig = edit((await rolledOut()).add(patch), { spec: { additionalKernelArgs: ['b'] } });
    await reporting(rig, 'a=1 b');
    expect(stateOf(statusOf(rig))).toBe('Progressing/SelectedByLabel');
  });

  test('an edit that leaves the command line alone lands', async () => {
    const rig = edit((await rolledOut()).add(patch), { spec: { numa: { topologyPolicy: 'restricted' } } });
    expect(await reporting(rig, 'a=1')).toEqual([OWN[0]]);
    expect([stateOf(statusOf(rig)), messageOf(rig)]).toEqual(['Available', undefined]);
  });

  test.each(['a=1', ''])(
    'a new profile is held while the nodes report "%s", and lands whole afterwards',
    async (line) => {
      const rig = new Rig().add(patch).addPool('rt', 2).add(performanceProfile('rt'));
      expect((await reporting(rig, line)).filter((text) => text.includes('Config'))).toEqual([]);
      expect(stateOf(statusOf(rig))).toBe('Progressing/SelectedByLabel');
      expect(messageOf(rig)).toMatch(/50-nto-rt.*Tuned patch/);
      expect((await reporting(rig.delete(TUNED, 'patch'), 'a=1')).slice(0, 3)).toEqual(
        [NTO, ...OWN].map((text) => text.replace('patch', 'create')),
      );
    },
  );
});

describe('an edit that TuneD cannot load', () => {
  test.each([[NODES], [['rt-0']], [['rt-1']]])('on %j is Degraded, and reaches no node', async (failing) => {
    const rig = edit(await rolledOut(), { spec: cpuSplit(4) });
    await rig.settle();
    await rig
      .report('a=2', ...NODES)
      .fail(...failing)
      .settle();
    rig.now += SETTLE_MS;
    expect(await rig.settle()).toEqual([]);
    expect(stateOf(statusOf(rig))).toBe('Degraded/TunedProfileDegraded');
    expect(messageOf(rig)).toContain('CPU 63 is not online');
    expect(await rig.report('a=2', ...NODES).settle()).toEqual([NTO, ...OWN]);
  });

  test('is Degraded while another node is still silent', async () => {
    const rig = edit(await rolledOut(), { spec: cpuSplit(4) });
    await rig.settle();
    await rig.fail('rt-1').settle();
    expect(stateOf(statusOf(rig))).toBe('Degraded/TunedProfileDegraded');
  });

  test('is not blamed on the next edit', async () => {
    const rig = (await rolledOut()).fail('rt-0');
    rig.patch(PROFILE, 'rt-0', { status: { observedGeneration: rig.find(PROFILE, 'rt-0').metadata.generation } });
    await edit(rig, { spec: cpuSplit(4) }).settle();
    expect(stateOf(statusOf(rig))).toBe('Progressing/WaitingForBootcmdline');
  });
});

describe('renderings', () => {
  const markOf = (rig: Rig) => rig.find(MACHINE_CONFIG, '50-performance-rt').metadata.annotations[RENDERED];
  const hasKeysOf422 = (rig: Rig) => JSON.stringify(rig.find(TUNED, OWN_TUNED)).includes('cmdline_realtime_nohzfull');

  async function withFirst(rig = new Rig()): Promise<Rig> {
    expect(await annotate(await rolledOut(rig, { [ASKED_FOR]: '1' }), { [ASKED_FOR]: null }).settle()).toEqual([]);
    return rig;
  }

  test('a new profile gets the latest', async () => {
    const rig = await rolledOut();
    expect([markOf(rig), hasKeysOf422(rig), messageOf(rig)]).toEqual(['2', true, undefined]);
  });

  test.each<[string, (rig: Rig) => unknown]>([
    ['an edit', (rig) => edit(rig, { spec: cpuSplit(4) })],
    ['the loss of its MachineConfig', (rig) => rig.delete(MACHINE_CONFIG, '50-performance-rt')],
    ['the loss of its Tuned', (rig) => rig.delete(TUNED, OWN_TUNED)],
  ])('a profile keeps the first through %s, and says that the second differs', async (_name, change) => {
    const rig = await withFirst();
    change(rig);
    await reporting(rig, 'a=1');
    expect([markOf(rig), hasKeysOf422(rig)]).toEqual(['true', false]);
    expect(messageOf(rig)).toContain(`${ASKED_FOR}=2`);
  });

  test('nothing is said where the two are the same', async () => {
    const rig = await withFirst(new Rig({ RELEASE_VERSION: '5.0.0' }));
    expect([markOf(rig), messageOf(rig)]).toEqual(['true', undefined]);
  });

  test('consent lands in one go, and outlasts its annotation', async () => {
    const rig = annotate(await withFirst(), { [ASKED_FOR]: '2' });
    expect(await reporting(rig, 'a=2')).toEqual([`patch Tuned ${OWN_TUNED}`, NTO, OWN[1]]);
    expect(await annotate(rig, { [ASKED_FOR]: null }).settle()).toEqual([]);
    expect([markOf(rig), hasKeysOf422(rig), messageOf(rig)]).toEqual(['2', true, undefined]);
  });

  test.each<[string, (rig: Rig) => unknown, RegExp]>([
    ['asked for', (rig) => annotate(rig, { [ASKED_FOR]: '3' }), /must be "1" or "2", not "3"/],
    [
      'left by a later version',
      (rig) => rig.patch(MACHINE_CONFIG, '50-performance-rt', { metadata: { annotations: { [RENDERED]: '3' } } }),
      /later version/,
    ],
  ])('an unknown one that is %s writes nothing', async (_name, change, message) => {
    const rig = await rolledOut();
    change(rig);
    expect([await rig.settle(), stateOf(statusOf(rig))]).toEqual([[], 'Degraded/ComponentCreationFailed']);
    expect(messageOf(rig)).toMatch(message);
  });
});
