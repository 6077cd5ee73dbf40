import { beforeEach, describe, expect, test, vi } from 'vitest';
import { CONFIG_MAP, NODE, POD } from '../../shared/kube/kinds.js';
import type { Kind } from '../../shared/kube/objects.js';
import { MACHINE_CONFIG } from '../../shared/kube/pools.js';
import type { GetOptions, ListOptions, Step, World } from '../../shared/sdk/contract.js';
import { GatedCluster } from './cluster.fixtures.js';
import { GATE_TAINT } from './gate.js';
import { CSI_NODE, DAEMON_SET } from './kinds.js';

vi.useFakeTimers();

const NOON = Date.parse('2030-05-01T12:00:00Z');
const RULES = [{ daemonSets: ['net/cni'], csiDrivers: ['disk'] }];
const MINUTE = { timeoutSeconds: '60' };

const clockTo = (second: number) => vi.setSystemTime(NOON + second * 1000);
const isStatus = (step: Step) => 'subresource' in step;

beforeEach(() => void clockTo(0));

/** Whether the node is closed after a run at each of these seconds. */
async function closedAt(cluster: GatedCluster, ...seconds: number[]): Promise<boolean[]> {
  const closed = [];
  for (const second of seconds) {
    clockTo(second);
    await cluster.run();
    closed.push(cluster.isClosed());
  }
  return closed;
}

/** The cluster's world, with each read passed through `around`. */
function through(
  { world }: GatedCluster,
  around: <T>(read: () => Promise<T>, kind: Kind, options: ListOptions & { name?: string }) => Promise<T>,
): World {
  return {
    get: (kind, name, options?: GetOptions) => around(() => world.get(kind, name, options), kind, { ...options, name }),
    list: (kind, options = {}) => around(() => world.list(kind, options), kind, options),
    serves: world.serves.bind(world),
    state: world.state.bind(world),
    cached: world.cached.bind(world),
  };
}

describe('the deadline', () => {
  const gated = (data = {}) => new GatedCluster(RULES, { ...MINUTE, ...data }).daemonSet('cni').join();

  test.each([POD, DAEMON_SET, CSI_NODE, MACHINE_CONFIG])('frees a node while no $kind can be read', async (kind) => {
    const cluster = gated();
    const annotations = { 'machineconfiguration.openshift.io/currentConfig': 'rendered' };
    cluster.world.add({ kind: 'MachineConfig', metadata: { name: 'rendered' } });
    cluster.join('a', { annotations }).world.failReads(kind, new Error('request 1 failed'));
    await cluster.run();
    expect(cluster.condition()).toMatchObject({ reason: 'Unresolved', message: expect.stringMatching(/request 1/) });

    cluster.world.failReads(kind, new Error('request 2 failed'));
    expect(await cluster.run()).toMatchObject({ steps: [], message: expect.stringMatching(/request 2/) });
    expect(await closedAt(cluster, 59, 60)).toEqual([true, false]);
  });

  test.each([POD, DAEMON_SET, CSI_NODE, CONFIG_MAP])(
    'frees a node on time while reading a $kind hangs',
    async (hung) => {
      const cluster = gated();
      await cluster.run();
      clockTo(50);
      const world = through(cluster, (read, { kind }) => (kind === hung.kind ? new Promise(() => undefined) : read()));
      void cluster.run('a', world);
      await vi.advanceTimersByTimeAsync(9999);
      expect(cluster.isClosed()).toBe(true);
      await vi.advanceTimersByTimeAsync(1);
      expect(cluster.isClosed()).toBe(false);
    },
  );

  test.each(['a', undefined])('frees a node that cannot be read (only by name: %s)', async (name) => {
    const cluster = gated();
    await closedAt(cluster, 0, 2);
    cluster.world.failReads(NODE, new Error('no'), name);
    expect(await closedAt(cluster, 59, 60)).toEqual([true, false]);
  });

  test.each([
    ['Release', false],
    ['Hold', true],
  ])('goes by the last ConfigMap that was read, which says %s', async (onTimeout, closed) => {
    const cluster = gated({ onTimeout });
    await cluster.run();
    cluster.world.failReads(CONFIG_MAP, new Error('no'));
    expect(await closedAt(cluster, 59, 60)).toEqual([true, closed]);
  });

  test.each([
    ['Release', [true, false, false]],
    ['Hold', [true, true, true]],
  ])(
    'goes by what the node records, %s, if the ConfigMap cannot be read after a restart',
    async (onTimeout, closed) => {
      const cluster = gated({ onTimeout });
      await cluster.run();
      cluster.restart();
      cluster.world.failReads(CONFIG_MAP, new Error('no'));
      expect(await closedAt(cluster, 59, 60, 3600)).toEqual(closed);
    },
  );

  test('is the default if the ConfigMap has never been read', async () => {
    const cluster = gated({ onTimeout: 'Hold' });
    cluster.world.failReads(CONFIG_MAP, new Error('no'));
    expect(await cluster.run('*')).toMatchObject({ wake: [{ key: 'a' }] });
    expect(await closedAt(cluster, 0, 299, 300)).toEqual([true, true, false]);
  });

  test('is recorded anew when the ConfigMap changes, and a refusal of that stops nothing', async () => {
    const cluster = gated({ onTimeout: 'Hold' });
    cluster.refuses = (step) => !isStatus(step);
    await cluster.run();
    expect(cluster.condition()?.reason).toBe('Waiting');
    cluster.refuses = () => false;
    await cluster.run();
    cluster.world.patch(CONFIG_MAP, 'static-pod-gate', { data: { onTimeout: null } });
    await cluster.run();
    expect(cluster.world.find(NODE, 'a')?.metadata.annotations).toEqual({ 'kube-sluice.dev/timeout-seconds': '60' });
  });

  test('counts from its creation for a node that was never seen', async () => {
    const cluster = gated().join('a', { creationTimestamp: '2030-05-01T11:59:30Z' });
    expect(await cluster.run()).toMatchObject({ dueAt: NOON + 30_000 });
    expect(await closedAt(cluster, 29, 30)).toEqual([true, false]);
  });

  test('is whole for an old node that was seen without the gate', async () => {
    const cluster = gated().join('a', { taints: [], creationTimestamp: '2029-01-01T00:00:00Z' });
    cluster.world.patch(NODE, 'a', { metadata: { labels: null } });
    await cluster.run();
    cluster.world.patch(NODE, 'a', { spec: { taints: [GATE_TAINT] } });
    expect(await closedAt(cluster, 0, 59, 60)).toEqual([true, true, false]);
  });

  test('runs from the first look while the condition cannot be written, across a restart', async () => {
    const cluster = gated();
    cluster.refuses = isStatus;
    await closedAt(cluster, 0, 35);
    cluster.restart();
    expect(await closedAt(cluster, 59, 60)).toEqual([true, false]);
    expect(cluster.world.find(NODE, 'a')?.metadata.annotations).toEqual({});
  });

  test('dates a condition that is written late by the first look', async () => {
    const cluster = gated();
    cluster.refuses = () => true;
    await closedAt(cluster, 0, 20);
    cluster.refuses = () => false;
    await closedAt(cluster, 30);
    expect(cluster.condition()?.lastTransitionTime).toBe('2030-05-01T12:00:00Z');
  });

  test('keeps trying a lift that fails, without back-off', async () => {
    const cluster = gated();
    cluster.refuses = () => true;
    await closedAt(cluster, 0, 60);
    expect(await cluster.run()).toMatchObject({ reason: 'Released', recheckAt: NOON + 62_000 });
    cluster.refuses = () => false;
    expect(await closedAt(cluster, 62)).toEqual([false]);
  });

  test.each([
    ['was never written', 0],
    ['is stuck at False', 1],
    ['can be written', Infinity],
  ])('is whole for a taint that comes back, when the condition %s', async (_name, failsFrom) => {
    const cluster = gated();
    cluster.refuses = (step) => isStatus(step) && Date.now() >= NOON + failsFrom * 1000;
    expect(await closedAt(cluster, 0, 1, 60, 61)).toEqual([true, true, false, false]);
    cluster.world.patch(NODE, 'a', { spec: { taints: [GATE_TAINT] } });
    expect(await closedAt(cluster, 100, 101, 159, 160)).toEqual([true, true, true, false]);
  });

  test('is whole for a taint that comes back to a node that opened at its first look', async () => {
    const cluster = new GatedCluster([{ daemonSets: ['net/cni'] }], MINUTE).daemonSet('cni').agent('cni').join();
    expect(await closedAt(cluster, 0)).toEqual([false]);
    cluster.world.delete(POD, 'cni-a').patch(NODE, 'a', { spec: { taints: [GATE_TAINT] } });
    expect(await closedAt(cluster, 100, 159, 160)).toEqual([true, true, false]);
  });
});

describe('many waiting nodes', () => {
  const names = Array.from({ length: 20 }, (_, index) => `n${index}`);

  /** `round` looks at each node, and gives the kinds that were really read. Shared reads never expire. */
  async function crowd(rules: object[], desiredNumberScheduled = 20) {
    const cluster = new GatedCluster(rules).daemonSet('cni');
    cluster.world.patch(DAEMON_SET, 'cni', { status: { desiredNumberScheduled } });
    for (const name of names) await cluster.join(name).run(name);
    const shared = new Map<string, Promise<unknown>>();
    const world = through(cluster, <T>(read: () => Promise<T>, { kind }: Kind, options: ListOptions) => {
      const id = JSON.stringify([kind, options]);
      if (!options.maxAgeMs || !shared.has(id)) shared.set(id, read());
      return shared.get(id) as Promise<T>;
    });
    const round = async () => {
      cluster.world.reads.length = cluster.world.applied.length = 0;
      for (const name of names) await cluster.run(name, world);
      return cluster.world.reads;
    };
    return { cluster, round };
  }

  test('share four reads, and write nothing', async () => {
    const { cluster, round } = await crowd([{ daemonSets: ['net/cni'] }]);
    expect(await round()).toEqual(['list Node', 'get ConfigMap', 'get DaemonSet', 'list Pod']);
    expect(cluster.world.applied).toEqual([]);
  });

  test('list their own pods if the DaemonSet has far more', async () => {
    const { round } = await crowd([{ daemonSets: ['net/cni'] }], 5000);
    expect((await round()).filter((read) => read === 'list Pod')).toHaveLength(names.length);
  });

  test('each open on their own agent', async () => {
    const { cluster, round } = await crowd([{ daemonSets: ['net/cni'] }]);
    cluster.agent('cni', 'n3');
    await round();
    expect(names.filter((name) => !cluster.isClosed(name))).toEqual(['n3']);
  });

  test('never open on a shared read that is out of date', async () => {
    const { cluster } = await crowd([{ daemonSets: ['net/cni'] }]);
    const before = await cluster.agent('cni', 'n3').world.list(POD);
    const ready = before.map((pod) => ({ ...pod, status: { conditions: [{ type: 'Ready', status: 'True' }] } }));
    cluster.agent('cni', 'n3', 'False');
    const stale = through(cluster, <T>(read: () => Promise<T>, { kind }: Kind, { maxAgeMs }: ListOptions) =>
      kind === 'Pod' && maxAgeMs ? Promise.resolve(ready as T) : read(),
    );
    expect(await cluster.run('n3', stale)).toMatchObject({ reason: 'Waiting', steps: [] });
  });
});
