import { expect, test, vi } from 'vitest';
import type { Shape } from '../../test/actors/hosted-clusters.js';
import { at, MemoryFleet, NOON } from './fleet.fixtures.js';
import { ANNOTATION, HOSTED_CLUSTER } from './kinds.js';

vi.useFakeTimers({ toFake: ['Date'] });

const grows: Shape = { size: 'small', pools: [50] };
const shrinks: Shape = { size: 'large', pools: [50] };
const overridden: Shape = { ...shrinks, annotations: { override: 'small' } };
const blocker: Shape = { size: 'small', sizedAt: NOON };

/** Each waiter's promised time, in seconds after noon. */
async function promises(fleet: MemoryFleet, second: number) {
  const plans = (await fleet.run('window', at(second))).filter(({ reason }) => reason === 'ConcurrencyLimitReached');
  return Object.fromEntries(
    plans.map(({ subject, recheckAt }) => [subject.target.metadata.name, (recheckAt - NOON) / 1000]),
  );
}

test('overrides go first, then increases, then decreases, and each by its wait', async () => {
  const fleet = new MemoryFleet({ limit: 1, window: '100s' }, { blocker });
  for (const [second, [name, shape]] of Object.entries({
    z: shrinks,
    y: grows,
    x: shrinks,
    w: grows,
    v: overridden,
  }).entries()) {
    fleet.add(name, shape);
    await fleet.run(`clusters/${name}`, at(second));
  }
  expect(await promises(fleet, 10)).toEqual({ v: 100, y: 200, w: 300, z: 400, x: 500 });
});

test.each([true, false])('nine clusters share five slots, with Redis up: %s', async (redisUp) => {
  const guests = Object.fromEntries([...'abcdefghijklmn'].map((name) => [name, grows]));
  const fleet = new MemoryFleet({ limit: 5, window: '10m' }, guests);
  fleet.world.redisUp = redisUp;
  expect(Object.values(await promises(fleet, 0))).toEqual([600, 600, 600, 600, 600, 1200, 1200, 1200, 1200]);
});

test('a promise allows for an increase that is still in its delay, or its pause', async () => {
  const paused = { ...grows, pausedUntil: '2030-05-01T12:02:00Z' };
  const guests = { blocker, a: shrinks, b: grows, c: paused, d: { ...grows, pausedUntil: 'true' } };
  const fleet = new MemoryFleet({ limit: 1, window: '100s', increase: '30s' }, guests);
  expect(await promises(fleet, 0)).toEqual({ a: 300 });
});

test('a decrease gets its turn though increases never stop coming', async () => {
  const fleet = new MemoryFleet({ limit: 1, window: '100s' }, { a: shrinks });
  for (let turn = 0; turn < 8; turn++) {
    fleet.add(`b${turn}`, grows);
    await fleet.run('window', at(turn * 100));
  }
  expect(fleet.state('a')).toMatchObject({ size: 'medium', sizedAt: at(600) });
});

test('a move that was written does not send its cluster to the back', async () => {
  const fleet = new MemoryFleet({ limit: 1, window: '20s' }, { a: grows, b: grows });
  await fleet.run('window', NOON);
  fleet.world.patch(HOSTED_CLUSTER, 'a', { metadata: { annotations: { [ANNOTATION.override]: 'large' } } });
  expect(await promises(fleet, 1)).toEqual({ a: 20, b: 40 });
});
