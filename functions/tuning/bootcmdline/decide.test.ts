import { describe, expect, test, vi } from 'vitest';
import { NODE } from '../../../shared/kube/kinds.js';
import { MACHINE_CONFIG, POOL } from '../../../shared/kube/pools.js';
import { CMDLINE, DEPS, GENERATED, PROFILE, TUNED } from '../tuneds/kinds.js';
import { linuxNode, nodeRole, ROLE, tunablePool } from '../../../test/actors/tuning-objects.js';
import { Rig, SETTLE_MS, stepsOf, tuned } from '../rig.fixtures.js';

const NODES = ['rt-0', 'rt-1'];
const NTO = '50-nto-rt';
const CREATE = ['compareAndSet', `create MachineConfig ${NTO}`];
const PATCH = [`patch MachineConfig ${NTO}`];

const forRole = (role: string) => tuned('mine', { machineConfigLabels: { [ROLE]: role } });
const decidePool = async (rig: Rig) => (await rig.decide('bootcmdline', 'pool/rt'))[0];
const isReady = (rig: Rig) => (rig.states.get('bootcmdline:rt') as { ready?: boolean } | undefined)?.ready === true;

/** Every node has its Profile, and none has reported. */
async function waitingPool(size = 2, ...objects: object[]): Promise<Rig> {
  const rig = new Rig().addPool('rt', size).add(forRole('rt'), ...objects);
  await rig.runKey('tuned-profile');
  return rig;
}

async function readyPool(): Promise<Rig> {
  const rig = await waitingPool();
  await rig.report('a=1', ...NODES).settle();
  return rig;
}

async function editTuned(rig: Rig, data = 'edited'): Promise<Rig> {
  await rig.patch(TUNED, 'mine', { spec: { profile: [{ name: 'mine', data }] } }).runKey('tuned-profile');
  return rig;
}

describe('the checks', () => {
  const notApplied = { status: { conditions: [{ type: 'Applied', status: 'False', reason: 'Deferred' }] } };
  const selectsRt = { spec: { machineConfigSelector: { matchExpressions: null, matchLabels: { [ROLE]: 'rt' } } } };

  test.each<[string, (rig: Rig) => unknown, string, string[]?]>([
    ['all agree', () => undefined, 'Written', CREATE],
    ['there is no node', (rig) => rig.delete(NODE, 'rt-0').delete(NODE, 'rt-1'), 'EmptyPool'],
    ['a node is silent', (rig) => rig.add(linuxNode('new', nodeRole('rt'))), 'WaitingForBootcmdline'],
    [
      'only a Windows node is',
      (rig) => rig.add(linuxNode('new', { ...nodeRole('rt'), 'kubernetes.io/os': 'windows' })),
      'Written',
      CREATE,
    ],
    [
      'only a master is',
      (rig) => rig.add(tunablePool('master'), linuxNode('new', { ...nodeRole('rt'), ...nodeRole('master') })),
      'Written',
      CREATE,
    ],
    [
      'a node has the fingerprint and no command line',
      (rig) => rig.patch(NODE, 'rt-1', { metadata: { annotations: { [CMDLINE]: null } } }),
      'WaitingForBootcmdline',
    ],
    ['an unrelated Tuned has appeared', (rig) => rig.add(tuned('other')), 'WaitingForBootcmdline'],
    ['one Profile is not applied', (rig) => rig.patch(PROFILE, 'rt-0', notApplied), 'Written', CREATE],
    ['none is', (rig) => NODES.map((node) => rig.patch(PROFILE, node, notApplied)), 'WaitingForBootcmdline'],
    [
      'another profile is what is applied',
      (rig) => NODES.map((node) => rig.patch(PROFILE, node, { status: { tunedProfile: 'openshift-node' } })),
      'WaitingForBootcmdline',
    ],
    [
      'a second pool selects the labels',
      (rig) => rig.add(tunablePool('z')).patch(POOL, 'z', selectsRt),
      'AmbiguousPool',
    ],
    ['nodes disagree', (rig) => rig.report('a=2', 'rt-1'), 'BootcmdlineConflict'],
    ['the command line is empty', (rig) => rig.report('', ...NODES), 'Settling'],
    ['Redis is down', (rig) => (rig.redisUp = false), 'RedisUnavailable', []],
    ['no rule is for the pool', (rig) => rig.delete(TUNED, 'mine'), 'NotTuned', []],
    ['the pool is gone', (rig) => rig.delete(POOL, 'rt'), 'NotTuned', []],
    ['Unmanaged', (rig) => rig.patch(TUNED, 'default', { spec: { managementState: 'Unmanaged' } }), 'Unmanaged', []],
    ['MachineConfigs are not served', (rig) => rig.unserved.add('MachineConfig'), 'NotInstalled', []],
  ])('%s', async (_name, change, reason, steps = ['compareAndSet']) => {
    const rig = (await waitingPool()).report('a=1', ...NODES);
    change(rig);
    const plan = await decidePool(rig);
    expect([plan.reason, stepsOf(plan)]).toEqual([reason, steps]);
    await rig.runKey('bootcmdline', 'pool/rt');
    expect(isReady(rig)).toBe(reason === 'Written');
  });

  test('a pool whose nodes are all selected by label gets a signal and no kernel arguments', async () => {
    const rig = await waitingPool(2, tuned('first', { priority: 1 }));
    await rig.report('a=1', 'rt-0').report('a=2', 'rt-1').settle();
    rig.now += SETTLE_MS;
    expect([await rig.settle(), isReady(rig)]).toEqual([[], true]);
  });

  test('names ten of the silent nodes, and counts the rest', async () => {
    const plan = await decidePool((await waitingPool(13)).report('a=1', 'rt-0'));
    expect(plan.message.match(/rt-\d+/g)).toHaveLength(10);
    expect(plan).toMatchObject({
      message: expect.stringMatching(/of rt-1, .* and 2 more/),
      progress: { done: 1, total: 13 },
    });
  });

  test.each([
    [0, 1000],
    [20_000, 5000],
    [3_600_000, 30_000],
  ])('after %i ms of waiting it looks again in %i ms', async (waited, delay) => {
    const rig = await waitingPool();
    await rig.settle();
    rig.now += waited;
    expect((await decidePool(rig)).recheckAt).toBe(rig.now + delay);
  });
});

describe('a ready pool', () => {
  const edit = (body: object) => (rig: Rig) => rig.patch(MACHINE_CONFIG, NTO, body);

  test.each<[string, (rig: Rig) => unknown, string, string[]]>([
    ['is left alone', () => undefined, 'UpToDate', []],
    ['has edited arguments restored', edit({ spec: { kernelArguments: ['b'] } }), 'Written', PATCH],
    ['has an edited label restored', edit({ metadata: { labels: { [ROLE]: 'worker' } } }), 'Written', PATCH],
    ['has a deleted config restored', (rig) => rig.delete(MACHINE_CONFIG, NTO), 'Written', CREATE.slice(1)],
    ['never writes for annotations', edit({ metadata: { annotations: null, labels: { a: 'b' } } }), 'UpToDate', []],
    ['is not emptied at once', (rig) => rig.report('', ...NODES), 'Settling', ['compareAndSet']],
    ['is ready at once after Redis is emptied', (rig) => rig.states.clear(), 'Signalled', ['compareAndSet']],
    [
      'stays ready as a node joins',
      (rig) => rig.add(linuxNode('new', nodeRole('rt'))),
      'WaitingForBootcmdline',
      ['compareAndSet'],
    ],
  ])('%s', async (_name, change, reason, steps) => {
    const rig = await readyPool();
    change(rig);
    const plan = await decidePool(rig);
    await rig.runKey('bootcmdline', 'pool/rt');
    expect([plan.reason, stepsOf(plan), isReady(rig)]).toEqual([reason, steps, true]);
  });

  test('loses a label that its rule no longer has', async () => {
    const rig = await readyPool();
    rig.patch(POOL, 'rt', { spec: { machineConfigSelector: { matchExpressions: null, matchLabels: { a: 'b' } } } });
    await rig.patch(TUNED, 'mine', { spec: tuned('mine', { machineConfigLabels: { a: 'b' } }).spec }).settle();
    await rig.report('a=1', ...NODES).settle();
    rig.now += SETTLE_MS;
    await rig.settle();
    expect(rig.find(MACHINE_CONFIG, NTO).metadata.labels).toEqual({ a: 'b' });
  });
});

describe('the early echo', () => {
  test('an unchanged command line counts only after the settle time', async () => {
    const rig = await editTuned(await readyPool());
    await rig.report('a=1', ...NODES).settle();
    rig.now += SETTLE_MS - 1;
    expect(await decidePool(rig)).toMatchObject({ reason: 'Settling', recheckAt: rig.now + 1 });
    rig.now += 1;
    expect([await rig.settle(), isReady(rig)]).toEqual([[], true]);
  });

  test.each<[string, (rig: Rig) => unknown]>([
    ['a disagreement', (rig) => rig.report('a=2', 'rt-0').settle()],
    ['an emptied Redis', (rig) => rig.states.clear()],
  ])('%s starts the settle time again', async (_name, interrupt) => {
    const rig = await editTuned(await readyPool());
    await rig.report('a=1', ...NODES).settle();
    rig.now += SETTLE_MS;
    await interrupt(rig);
    expect((await decidePool(rig.report('a=1', ...NODES))).reason).toBe('Settling');
  });
});

describe('a changed command line', () => {
  const editTwice = async (rig: Rig) => editTuned(await editTuned(rig), 'again');
  const forget = (rig: Rig) => rig.states.clear();

  test.each<[string, (rig: Rig) => unknown, string]>([
    ['one edit', editTuned, 'Written'],
    ['one new Tuned', (rig) => rig.add(tuned('other')), 'Written'],
    ['two edits', editTwice, 'Settling'],
    ['an edit and a new Tuned', (rig) => editTuned(rig.add(tuned('other'))), 'Settling'],
    ['a Tuned was made anew', (rig) => rig.add(forRole('rt')), 'Settling'],
    [
      'a Tuned came and went',
      (rig) =>
        rig
          .add(tuned('other'))
          .settle()
          .then(() => rig.delete(TUNED, 'other')),
      'Settling',
    ],
    ['one edit and an emptied Redis', (rig) => editTuned(rig).then(forget), 'Written'],
    ['two edits and an emptied Redis', (rig) => editTwice(rig).then(forget), 'Settling'],
    [
      "two edits to what the stock operator's object was written for",
      (rig) => editTwice(rig.patch(MACHINE_CONFIG, NTO, { metadata: { annotations: null } })).then(forget),
      'Written',
    ],
  ])('after %s', async (_name, change, reason) => {
    const rig = await readyPool();
    await change(rig);
    await rig.settle();
    expect((await decidePool(rig.report('a=2', ...NODES))).reason).toBe(reason);
  });

  test('settles anew whenever it changes', async () => {
    const rig = await editTwice(await readyPool());
    for (const cmdline of ['a=1', 'a=2', 'a=3']) {
      expect(await rig.report(cmdline, ...NODES).settle()).toEqual([]);
      rig.now += SETTLE_MS - 1;
      expect(await rig.settle()).toEqual([]);
    }
    rig.now += 1;
    expect(await rig.settle()).toEqual(PATCH);
    expect(rig.find(MACHINE_CONFIG, NTO).spec.kernelArguments).toEqual(['a=3']);
  });

  test('that is empty counts only after the settle time', async () => {
    const rig = await editTuned(await readyPool());
    expect(await rig.report('', ...NODES).settle()).toEqual([]);
    rig.now += SETTLE_MS;
    expect(await rig.settle()).toEqual(PATCH);
    expect(rig.find(MACHINE_CONFIG, NTO).spec.kernelArguments).toEqual([]);
  });
});

describe('a signal of the first release', () => {
  const store = (rig: Rig, fields: object) => {
    const fingerprint = rig.find(PROFILE, 'rt-0').metadata.annotations[DEPS];
    rig.states.set('bootcmdline:rt', { fingerprint, members: 2, ...fields });
  };

  test('that is ready stays so, and writes nothing', async () => {
    const rig = (await editTuned(await readyPool())).report('a=1', ...NODES);
    store(rig, { ready: true, cmdline: 'a=1' });
    expect([await rig.settle(), isReady(rig)]).toEqual([[], true]);
  });

  test('that was settling keeps its time', async () => {
    const rig = (await editTuned(await readyPool())).report('a=1', ...NODES);
    store(rig, { waitingSince: rig.now, agreedSince: rig.now - SETTLE_MS + 1 });
    expect(await decidePool(rig)).toMatchObject({ reason: 'Settling', recheckAt: rig.now + 1 });
  });

  test('that was cut short after its write is completed, even if a node has joined', async () => {
    const rig = await readyPool();
    store(rig, { writing: true });
    await rig.add(linuxNode('new', nodeRole('rt'))).runKey('bootcmdline', 'pool/rt');
    expect(isReady(rig)).toBe(true);
  });
});

describe('pruning', () => {
  const config = (name: string, annotations: object = { [GENERATED]: 'v1' }) => ({
    kind: 'MachineConfig',
    metadata: { name, annotations },
  });

  test.each<[string, (rig: Rig) => unknown, string[]]>([
    ['keeps what a rule names, even with no node', (rig) => NODES.map((node) => rig.delete(NODE, node)), []],
    ['keeps what someone else wrote', (rig) => rig.add(config('50-nto-theirs', {})), []],
    ['takes what no rule names', (rig) => rig.add(config('50-nto-old'), config('any')), ['50-nto-old', 'any']],
    ['follows the Tuned', (rig) => rig.delete(TUNED, 'mine'), [NTO]],
    [
      'follows a Tuned that a finalizer keeps',
      (rig) => rig.patch(TUNED, 'mine', { metadata: { finalizers: ['x'] } }).delete(TUNED, 'mine'),
      [NTO],
    ],
    ['needs some pool to have been read', (rig) => rig.add(config('any')).unserved.add('MachineConfigPool'), []],
    ['follows the pool', (rig) => rig.add(tunablePool('z')).delete(POOL, 'rt'), [NTO]],
    ['keeps it for a label that its pool alone selects', (rig) => rig.add(forRole('worker')), []],
    ['takes it if only a rule for several pools is left', (rig) => rig.add(forRole('worker'), tunablePool('z')), [NTO]],
    [
      'keeps what that rule wrote, whatever the new pool is called',
      (rig) =>
        rig
          .add(forRole('worker'), tunablePool('a'), tunablePool('z'))
          .patch(MACHINE_CONFIG, NTO, { metadata: { labels: { [ROLE]: 'worker' } } }),
      [],
    ],
    ['waits for Redis', (rig) => (rig.delete(TUNED, 'mine').redisUp = false), []],
    ['needs Tuneds to be served', (rig) => rig.delete(TUNED, 'mine').unserved.add('Tuned'), []],
  ])('%s', async (_name, change, pruned) => {
    const rig = await readyPool();
    change(rig);
    expect(stepsOf(...(await rig.decide('bootcmdline', 'prune')))).toEqual(
      pruned.map((name) => `delete MachineConfig ${name}`),
    );
  });
});

test('a sweep lists only the metadata of MachineConfigs, and gets only those that are ours', async () => {
  const rig = (await readyPool()).add({ kind: 'MachineConfig', metadata: { name: 'rendered-rt-1' } });
  const list = vi.spyOn(rig, 'list');
  const get = vi.spyOn(rig, 'get');
  await rig.decide('bootcmdline', '*');
  const listed = list.mock.calls.map(([kind]) => kind).filter(({ kind }) => kind === MACHINE_CONFIG.kind);
  expect(listed).toMatchObject([{ metadataOnly: true }]);
  expect(get.mock.calls.map(([, name]) => name)).toEqual([NTO]);
});

describe("a node's event", () => {
  async function wakesOf(rig: Rig, node: string) {
    rig.reads.length = 0;
    const [plan] = await rig.decide('bootcmdline', `node/${node}`);
    expect(rig.listed).toEqual(['Tuned', 'MachineConfigPool']);
    return plan.wake;
  }

  test('wakes its pool only if it could change something', async () => {
    const rig = await readyPool();
    expect(await wakesOf(rig, 'rt-0')).toBeUndefined();
    expect(await wakesOf(rig.report('a=2', 'rt-0'), 'rt-0')).toEqual([{ key: 'pool/rt' }]);
  });

  test('wakes the waiting pools if the node is gone', async () => {
    expect(await wakesOf((await waitingPool()).delete(NODE, 'rt-0'), 'rt-0')).toEqual([{ key: 'pool/rt' }]);
  });

  test('is gathered with others in a large pool', async () => {
    const rig = await waitingPool(100);
    await rig.runKey('bootcmdline');
    expect(await wakesOf(rig, 'rt-0')).toEqual([{ key: 'pool/rt', at: rig.now + 400 }]);
  });
});
