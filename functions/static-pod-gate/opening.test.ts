import { beforeEach, describe, expect, test, vi } from 'vitest';
import { CONFIG_MAP, NODE } from '../../shared/kube/kinds.js';
import { GatedCluster, NAMESPACE } from './cluster.fixtures.js';
import { GATE_LABEL, GATE_TAINT } from './gate.js';
import { observeHeld, release } from './release.js';

vi.useFakeTimers();

const NOON = Date.parse('2030-05-01T12:00:00Z');
const NEVER_MET = [{ pods: ['net/never'] }];
const LABEL = { metadata: { labels: { [GATE_LABEL]: 'true' } } };
const TAINT = { spec: { taints: [GATE_TAINT] } };

beforeEach(() => void vi.setSystemTime(NOON));

const writesTo = ({ world }: GatedCluster) => world.applied.filter((step) => step.startsWith('patch')).length;
const said = ({ events }: GatedCluster) => [...new Set(events.map(({ reason, once }) => `${reason} ${once}`))];
const released = async ({ world }: GatedCluster) => release(await observeHeld(world, NAMESPACE), Date.now());

describe.each([
  ['labels', ({ body }) => body.metadata?.labels],
  ['labels and annotations', ({ body }) => body.metadata],
])('where %s may not be removed', (_name, isRefused) => {
  async function held() {
    const cluster = new GatedCluster(NEVER_MET, { timeoutSeconds: '60' }).join();
    await cluster.run();
    cluster.refuses = isRefused;
    cluster.world.admission = (write) => (isRefused(write) ? 'refused' : undefined);
    return cluster;
  }

  test('the function lifts the taint, and then leaves the node alone', async () => {
    const cluster = await held();
    vi.setSystemTime(NOON + 60_000);
    await cluster.run();
    expect([cluster.isClosed(), cluster.condition()?.reason]).toEqual([false, 'Released']);
    expect(await cluster.run()).toMatchObject({ reason: 'GatePutBack', steps: [{ do: 'event', once: true }] });
    expect(await cluster.run('*')).toMatchObject({ wake: [] });
  });

  test('so does release', async () => {
    const cluster = await held();
    await cluster.world.apply((await released(cluster))[0]);
    expect([cluster.isClosed(), await released(cluster)]).toEqual([false, []]);
  });
});

test('a condition that is refused does not double the warning', async () => {
  const cluster = new GatedCluster(NEVER_MET).join('a', { creationTimestamp: '2030-05-01T11:00:00Z' });
  cluster.refuses = (step) => 'subresource' in step;
  await cluster.run();
  expect([cluster.isClosed(), cluster.events.length]).toEqual([false, 1]);
});

describe.each(['before', 'after'])('an owner that is back %s the condition is written', (when) => {
  async function fight(putBack: object) {
    const cluster = new GatedCluster([{}]).join();
    const restore = () => cluster.world.patch(NODE, 'a', putBack);
    if (when === 'before') cluster.afterWrite = restore;
    for (let round = 0; round < 50; round++) {
      await cluster.run();
      restore();
      if (round > 1) cluster.restart();
    }
    cluster.afterWrite = () => undefined;
    expect(writesTo(cluster)).toBeLessThanOrEqual(4);
    expect(said(cluster)).toEqual(['GatePutBack true']);
    return cluster;
  }

  test('keeps its label', async () => {
    expect((await fight(LABEL)).isClosed()).toBe(false);
  });

  test('keeps its taint for five minutes, and then the gate is lifted again', async () => {
    const cluster = await fight(TAINT);
    expect(await cluster.run()).toMatchObject({ reason: 'GatePutBack', warn: true, recheckAt: NOON + 300_000 });
    vi.setSystemTime(NOON + 300_000);
    await cluster.run();
    expect(cluster.isClosed()).toBe(false);
  });
});

describe("the safety net's deadline", () => {
  const creationTimestamp = '2030-05-01T11:00:00Z';

  test.each([
    [{}, NOON + 300_000],
    [{ timeoutSeconds: '3600' }, NOON + 3600_000],
    [{ onTimeout: 'hold' }, undefined],
  ])('with %j is the same with the ConfigMap and without it', async (data, dueAt) => {
    const cluster = new GatedCluster(NEVER_MET, data).join();
    await cluster.run();
    expect(await released(cluster)).toMatchObject([{ dueAt, startsDeadline: undefined }]);
    cluster.world.failReads(CONFIG_MAP, new Error('no'));
    expect(await released(cluster)).toMatchObject([{ dueAt }]);
  });

  test('counts from its creation for a node that the function never saw', async () => {
    const since = Date.parse(creationTimestamp);
    const cluster = new GatedCluster(NEVER_MET).join('a', { creationTimestamp });
    expect(await released(cluster)).toMatchObject([{ hold: { since }, dueAt: since + 300_000 }]);
  });

  test('has to be started for a taint that came back', async () => {
    const cluster = new GatedCluster([{}]).join('a', { creationTimestamp });
    await cluster.run();
    cluster.world.patch(NODE, 'a', TAINT);
    const [{ dueAt, startsDeadline }] = await released(cluster);
    expect(dueAt).toBeUndefined();
    await cluster.world.apply({ steps: startsDeadline });
    expect(await released(cluster)).toMatchObject([{ dueAt: NOON + 300_000, startsDeadline: undefined }]);
  });
});
