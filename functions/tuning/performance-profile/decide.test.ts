import { describe, expect, test } from 'vitest';
import { NODE } from '../../../shared/kube/kinds.js';
import { MACHINE_CONFIG, POOL } from '../../../shared/kube/pools.js';
import { PERFORMANCE_PROFILE, PROFILE, TUNED } from '../tuneds/kinds.js';
import {
  cpuSplit,
  linuxNode,
  nodeRole,
  performanceProfile,
  stateOf,
  tunablePool,
} from '../../../test/actors/tuning-objects.js';
import { Rig, stepsOf } from '../rig.fixtures.js';
import { KUBELET_CONFIG, RUNTIME_CLASS } from '../tuneds/profile-objects.js';

const NODES = ['rt-0', 'rt-1'];
const OWN_TUNED = 'openshift-node-performance-rt';
const PAUSE = 'performance.openshift.io/pause-reconcile';

const decideProfile = (rig: Rig, failure?) => rig.decide('performance-profile', 'profile/rt', failure);
const statusOf = (rig: Rig) => rig.find(PERFORMANCE_PROFILE, 'rt').status;
const edit = (body: object) => (rig: Rig) => rig.patch(PERFORMANCE_PROFILE, 'rt', body);
const annotate = (annotations: object) => edit({ metadata: { annotations } });
const renumber = edit({ spec: { numa: { topologyPolicy: 'restricted' } } });

async function waiting(): Promise<Rig> {
  const rig = new Rig().addPool('rt', 2).add(performanceProfile('rt'));
  expect(await rig.settle()).toEqual([
    'create Tuned default',
    'patch PerformanceProfile rt',
    `create Tuned ${OWN_TUNED}`,
  ]);
  return rig;
}

async function rolledOut(): Promise<Rig> {
  const rig = await waiting();
  await rig.report('a=1', ...NODES).settle();
  return rig;
}

test('one plan makes all the writes that reboot, back to back and after a dry run', async () => {
  const rig = (await waiting()).report('a=1', ...NODES);
  const [signal] = await rig.decide('bootcmdline', 'pool/rt');
  expect(signal.wake).toEqual([{ fn: 'performance-profile', key: 'profile/rt', urgent: true }]);
  expect(stepsOf(signal)).toEqual(['compareAndSet']);
  await rig.apply(signal);

  edit({ metadata: { finalizers: null } })(rig).reads.length = 0;
  const plans = await decideProfile(rig);
  expect(plans).toMatchObject([{ reason: 'Released', dryRunFirst: true }]);
  expect(stepsOf(...plans)).toEqual([
    'create MachineConfig 50-nto-rt',
    'create KubeletConfig performance-rt',
    'create MachineConfig 50-performance-rt',
    'create RuntimeClass performance-rt',
  ]);
  expect(rig.listed).not.toContain('Profile');
});

describe('a profile that has been rolled out', () => {
  const failed = [
    { type: 'Applied', status: 'False' },
    { type: 'Degraded', status: 'True', reason: 'TunedError', message: 'no such sysctl' },
  ];
  const kubeletSays = (...types: string[]) => {
    const conditions = types.map((type, day) => ({ type, message: type, lastTransitionTime: `2030-01-0${day + 1}` }));
    return (rig: Rig) => rig.patch(KUBELET_CONFIG, 'performance-rt', { status: { conditions } });
  };
  const poolFailure = { type: 'RenderDegraded', status: 'True', reason: 'Why', message: 'how' };
  const forget = (rig: Rig) => rig.patch(MACHINE_CONFIG, '50-performance-rt', { metadata: { annotations: null } });

  test.each<[string, (rig: Rig) => unknown, string, RegExp?, string[]?]>([
    ['nothing changes', () => undefined, 'Available'],
    ['the Tuned stays the same', renumber, 'Available', undefined, ['patch KubeletConfig performance-rt']],
    [
      'the Tuned changes',
      edit({ spec: cpuSplit(4) }),
      'Progressing/WaitingForBootcmdline',
      /rt-0, rt-1/,
      [`patch Tuned ${OWN_TUNED}`],
    ],
    [
      'the Tuned is deleted',
      (rig) => rig.delete(TUNED, OWN_TUNED),
      'Progressing/WaitingForBootcmdline',
      /rt-0, rt-1/,
      [`create Tuned ${OWN_TUNED}`],
    ],
    [
      'only the kernel arguments change',
      edit({ spec: { additionalKernelArgs: ['b'] } }),
      'Progressing/WaitingForBootcmdline',
      /rt-0, rt-1/,
      [`patch Tuned ${OWN_TUNED}`],
    ],
    ['Redis is down', (rig) => (renumber(rig).redisUp = false), 'Progressing/WaitingForBootcmdline', /Redis/],
    ['it is paused', (rig) => annotate({ [PAUSE]: 'true' })(renumber(rig)), 'Available', /not written/],
    ['a field has no effect', edit({ spec: { net: { devices: [{ interfaceName: 'a' }] } } }), 'Available', /spec\.net/],
    ['it is invalid', edit({ spec: { cpu: { reserved: '0-3' } } }), 'Degraded/ValidationFailed', /spec\.cpu/],
    ['it has no spec', edit({ spec: null }), 'Degraded/ValidationFailed', /spec/],
    [
      'no pool matches',
      edit({ spec: { nodeSelector: { 'node-role.kubernetes.io/rt': 'x' } } }),
      'Degraded/GettingMachineConfigPoolFailed',
      /none/,
    ],
    [
      'two pools do',
      (rig) => rig.add({ ...tunablePool('z'), spec: { nodeSelector: { matchLabels: nodeRole('rt') } } }),
      'Degraded/GettingMachineConfigPoolFailed',
      /rt, z/,
    ],
    [
      'the pool has no labels',
      (rig) => rig.patch(POOL, 'rt', { metadata: { labels: null } }),
      'Degraded/BadMachineConfigLabels',
    ],
    [
      'it does not select ours',
      edit({ spec: { machineConfigLabel: { a: 'b' } } }),
      'Degraded/BadMachineConfigLabels',
      /a=b/,
    ],
    ['rendering fails', annotate({ 'kubeletconfig.experimental': '{' }), 'Degraded/ComponentCreationFailed'],
    [
      'DPDK lacks its prerequisite',
      edit({ spec: { cpu: { ovsDpdk: '8' } } }),
      'Degraded/OvsDpdkCPUsPrerequisiteNotMet',
    ],
    [
      'Sluice did not render it',
      (rig) => forget(edit({ spec: cpuSplit(4) })(rig)),
      'Progressing/TakeoverPending',
      /take-over/,
    ],
    [
      'it may be taken over',
      (rig) => annotate({ 'kube-sluice.dev/take-over': 'true' })(forget(rig)),
      'Available',
      undefined,
      ['patch MachineConfig 50-performance-rt'],
    ],
    ['the KubeletConfig failed last', kubeletSays('Success', 'Failure'), 'Degraded/KubeletConfig failure', /Failure/],
    ['it failed earlier', kubeletSays('Failure', 'Success'), 'Available'],
    [
      'the pool is degraded',
      (rig) => rig.patch(POOL, 'rt', { status: { conditions: [poolFailure] } }),
      'Degraded/MCPDegraded',
      /Why: how/,
    ],
    [
      "a node's Profile failed",
      (rig) => rig.patch(PROFILE, 'rt-1', { status: { conditions: failed } }),
      'Degraded/TunedProfileDegraded',
      /rt-1.*TunedError: no such sysctl/,
    ],
    [
      'it only logged an error',
      (rig) => rig.patch(PROFILE, 'rt-1', { status: { conditions: failed.slice(1) } }),
      'Available',
    ],
    [
      'a different node joins',
      (rig) => rig.add(linuxNode('big', nodeRole('rt'))).patch(NODE, 'big', { status: { capacity: { cpu: '64' } } }),
      'Available',
    ],
    [
      "the RuntimeClass's handler, which cannot change, differs",
      (rig) => rig.patch(RUNTIME_CLASS, 'performance-rt', { handler: 'other' }),
      'Available',
      undefined,
      ['delete RuntimeClass performance-rt', 'create RuntimeClass performance-rt'],
    ],
  ])('when %s', async (_name, change, state, message = /^/, writes = []) => {
    const rig = await rolledOut();
    change(rig);
    expect(await rig.settle()).toEqual(writes);
    const { conditions } = statusOf(rig);
    expect(stateOf({ conditions })).toBe(state);
    const shown = conditions.filter(({ status }: { status: string }) => status === 'True');
    expect([conditions.length, shown.length]).toEqual([4, state === 'Available' ? 2 : 1]);
    expect(shown[0].message ?? '').toMatch(message);
  });

  test("an update replaces the spec, and keeps what is others'", async () => {
    const rig = await rolledOut();
    const { spec } = rig.find(KUBELET_CONFIG, 'performance-rt');
    const metadata = { labels: { a: 'b' }, annotations: { c: 'd' }, finalizers: ['theirs'] };
    await rig
      .patch(KUBELET_CONFIG, 'performance-rt', { metadata, spec: { logLevel: 4, kubeletConfig: { maxPods: 1 } } })
      .settle();
    expect(rig.find(KUBELET_CONFIG, 'performance-rt').spec).toEqual(spec);
    expect(rig.find(KUBELET_CONFIG, 'performance-rt').metadata).toMatchObject(metadata);
  });

  test('a paused profile does not keep kernel arguments from being pruned', async () => {
    const rig = annotate({ [PAUSE]: 'true' })(await rolledOut());
    expect(await rig.delete(TUNED, OWN_TUNED).settle()).toEqual(['delete MachineConfig 50-nto-rt']);
  });

  test('a failed write is reported and tried again; another failure is not blamed on it', async () => {
    const rig = renumber(await rolledOut());
    const reasons = async (failure) => (await decideProfile(rig, failure)).map(({ reason }) => reason);
    const write = { kind: KUBELET_CONFIG, target: rig.find(KUBELET_CONFIG, 'performance-rt') };
    expect(await reasons({ message: 'refused', write })).toEqual(['Released', 'ComponentCreationFailed']);
    expect(await reasons({ message: 'the list timed out' })).toEqual(['Released']);
    expect(await reasons({ message: 'refused', write: { ...write, kind: RUNTIME_CLASS } })).toEqual(['Released']);
  });

  test('a held write has a lost signal rebuilt', async () => {
    const rig = renumber(await rolledOut());
    rig.states.clear();
    await rig.runKey('performance-profile', 'profile/rt');
    expect(rig.applied).toContain('patch KubeletConfig performance-rt');
  });
});

test("a profile that is edited during a run is read again, so that another replica's Tuned is not undone", async () => {
  const rig = await rolledOut();
  const get = rig.get.bind(rig);
  rig.get = async (kind, name, options) => {
    rig.get = get;
    await edit({ spec: cpuSplit(4) })(rig).runKey('performance-profile', 'profile/rt');
    return get(kind, name, options);
  };
  const { subject } = (await decideProfile(rig))[0];
  expect(subject?.target).toMatchObject({ spec: cpuSplit(4) });
});

describe('deletion', () => {
  const deleted = (rig: Rig) => rig.delete(PERFORMANCE_PROFILE, 'rt');

  test('is one plan that needs no Redis, and the finalizer stays until all is gone', async () => {
    const rig = deleted(annotate({ [PAUSE]: 'true' })(await rolledOut()));
    rig.patch(KUBELET_CONFIG, 'performance-rt', { metadata: { finalizers: ['theirs'] } }).redisUp = false;
    expect(stepsOf(...(await decideProfile(rig)))).toEqual([
      `delete Tuned ${OWN_TUNED}`,
      'delete KubeletConfig performance-rt',
      'delete MachineConfig 50-performance-rt',
      'delete RuntimeClass performance-rt',
      'delete MachineConfig 50-nto-rt',
    ]);
    await rig.settle();
    expect(rig.find(PERFORMANCE_PROFILE, 'rt')).toBeDefined();
    await rig.patch(KUBELET_CONFIG, 'performance-rt', { metadata: { finalizers: [] } }).settle();
    expect(rig.find(PERFORMANCE_PROFILE, 'rt')).toBeUndefined();
  });

  test('with --cascade=orphan removes only the finalizer', async () => {
    const rig = deleted(edit({ metadata: { finalizers: ['foreground-deletion', 'orphan'] } })(await rolledOut()));
    expect(await rig.settle()).toEqual(['patch PerformanceProfile rt']);
    expect(rig.find(PERFORMANCE_PROFILE, 'rt').metadata.finalizers).toEqual(['orphan']);
  });

  test('spares a namesake that the profile does not control', async () => {
    const rig = new Rig().addPool('rt', 1).add(performanceProfile('rt'));
    await rig.add({ kind: 'MachineConfig', metadata: { name: '50-performance-rt' } }).settle();
    expect(await deleted(rig).settle()).toEqual(['patch PerformanceProfile rt']);
  });
});

test.each(['*', 'profile/rt', 'node/n'])('%s is NotInstalled without the kind, and sets no timer', async (key) => {
  const rig = new Rig();
  rig.unserved.add('PerformanceProfile');
  expect(await rig.decide('performance-profile', key)).toEqual([
    { key, reason: 'NotInstalled', message: expect.any(String) },
  ]);
});

test("a node's event wakes a profile only if its status may change", async () => {
  const rig = await rolledOut();
  const wakes = async () => (await rig.decide('performance-profile', 'node/rt-0'))[0].wake?.map(({ key }) => key);
  expect(await wakes()).toEqual([]);
  const conditions = [
    { type: 'Applied', status: 'False' },
    { type: 'Degraded', status: 'True' },
  ];
  rig.patch(PROFILE, 'rt-0', { status: { conditions } });
  expect(await wakes()).toEqual(['profile/rt']);
  await rig.settle();
  rig.report('a=1', 'rt-0');
  expect(await wakes()).toEqual(['profile/rt']);
});
