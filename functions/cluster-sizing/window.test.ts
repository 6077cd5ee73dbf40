import { expect, test, vi } from 'vitest';
import { WRITE_TIMEOUT_MS } from '../../shared/kube/writes.js';
import type { Shape } from '../../test/actors/hosted-clusters.js';
import { decide } from './decide.js';
import { at, MemoryFleet, NOON } from './fleet.fixtures.js';
import { HOSTED_CLUSTER } from './kinds.js';
import { observe } from './observe.js';
import type { Reason, SizingPlan } from './reasons.js';

vi.useFakeTimers({ toFake: ['Date'] });

const ONE = { limit: 1, window: '10m' };
const grows: Shape = { size: 'small', pools: [50] };
const movedAt = (second: number): Shape => ({ size: 'small', sizedAt: at(second) });
const claim = (name: string, second: number) => ({ key: `clusters/${name}`, at: at(second), firstAt: at(second) });
const ledger = (...claims: object[]) => ({ openedAt: at(-3600), claims });

const planOf = (plans: SizingPlan[], name: string) =>
  plans.findLast(({ subject }) => subject?.target.metadata.name === name);
const moving = (plans: SizingPlan[]) =>
  plans.filter(({ reason }) => reason === 'Resized').map(({ subject }) => subject?.target.metadata.name);

/** Runs the window up to its claims: the writes behind them fail. */
async function claimOnly(fleet: MemoryFleet, second: number) {
  const plans = await fleet.plan('window', at(second));
  for (const { steps = [] } of plans) steps.filter((step) => step.do === 'compareAndSet').every(fleet.world.stepper());
  return plans;
}

test.each<[string, Record<string, Shape>, object[], Reason, number?]>([
  ['an empty window has room', { a: grows }, [], 'Resized'],
  ['a move counts', { a: grows, b: movedAt(-599) }, [], 'ConcurrencyLimitReached', 1],
  ['a move leaves at the very end of the window', { a: grows, b: movedAt(-600) }, [], 'Resized'],
  ["the cluster's own last move counts", { a: { ...grows, sizedAt: at(-60) } }, [], 'ConcurrencyLimitReached', 540],
  ['room needs enough to leave', { a: grows, b: movedAt(-90), c: movedAt(-60) }, [], 'ConcurrencyLimitReached', 540],
  ['a first size needs no room', { a: { scheduled: true }, b: movedAt(0) }, [], 'Sized'],
  [
    'an override does',
    { a: { ...grows, annotations: { override: 'large' } }, b: movedAt(0) },
    [],
    'ConcurrencyLimitReached',
    600,
  ],
  [
    'as does a restored label',
    { a: { label: 'small', pools: [50] }, b: movedAt(0) },
    [],
    'ConcurrencyLimitReached',
    600,
  ],
  ['a claim counts', { a: grows, b: movedAt(-900) }, [claim('b', -44)], 'ConcurrencyLimitReached', 1],
  ['for 45 s', { a: grows, b: movedAt(-900) }, [claim('b', -45)], 'Resized'],
  ['but not against its own retry', { a: grows }, [claim('a', -5)], 'Resized'],
  ['nor once its cluster is gone', { a: grows }, [claim('b', -5)], 'Resized'],
])('%s', async (_name, guests, claims, reason, opens) => {
  const fleet = new MemoryFleet(ONE, guests);
  fleet.ledger = ledger(...claims);
  const plan = planOf(await fleet.run('clusters/a', NOON), 'a');
  expect([plan?.reason, plan?.recheckAt]).toEqual([reason, opens && at(opens)]);
});

test.each<[string, Shape, Reason]>([
  ['a cluster that is not scheduled needs no room', grows, 'Resized'],
  ['a scheduled one does', { ...grows, scheduled: true }, 'ConcurrencyLimitReached'],
  ['even for its first size', { scheduled: true }, 'ConcurrencyLimitReached'],
])('with auto, %s', async (_name, a, reason) => {
  const fleet = new MemoryFleet(ONE, { a, b: movedAt(0) }, 'auto');
  expect(planOf(await fleet.run('clusters/a', NOON), 'a')?.reason).toBe(reason);
});

test('a cluster counts once for its move and its claim', async () => {
  const fleet = new MemoryFleet({ ...ONE, limit: 2 }, { a: grows, b: movedAt(-5) });
  fleet.ledger = ledger(claim('b', -5));
  expect(moving(await fleet.run('*', NOON))).toEqual(['a']);
});

test('a claim lapses with a window that is shorter', async () => {
  const fleet = new MemoryFleet({ limit: 1, window: '10s' }, { a: grows, b: movedAt(-900) });
  fleet.ledger = ledger(claim('b', 0));
  expect(planOf(await fleet.run('*', at(9)), 'a')?.recheckAt).toBe(at(10));
  expect(moving(await fleet.run('window', at(10)))).toEqual(['a']);
});

test('a claim that lapsed while the clusters were being listed still counts', async () => {
  const fleet = new MemoryFleet(ONE, { a: grows, b: movedAt(-900) });
  fleet.ledger = ledger(claim('b', 0));
  vi.setSystemTime(at(1));
  expect(moving(decide(await observe('window', fleet.world, fleet.source), at(60)))).toEqual([]);
});

test('a claim outlasts the slowest write that can still land', async () => {
  const fleet = new MemoryFleet(ONE, { a: { ...grows, pools: [5] }, b: grows });
  const [slow] = await claimOnly(fleet, 0.999);
  fleet.scale('a', 50);
  fleet.scale('b', 5);
  const lands = Number(slow.expiresAt) + WRITE_TIMEOUT_MS;
  expect(planOf(await fleet.run('window', lands), 'a')?.reason).toBe('ConcurrencyLimitReached');
});

test('claims are read as version 0.1 stored them', async () => {
  const fleet = new MemoryFleet(ONE, { a: grows, b: movedAt(-900) });
  const stored =
    '{"openedAt":1903860000000,"claims":[{"key":"clusters/b","at":1903867190000,"firstAt":1903867180000}]}';
  fleet.ledger = JSON.parse(stored);
  expect(planOf(await fleet.run('window', NOON), 'a')).toMatchObject({ recheckAt: at(35) });
});

test('a window of 0s lifts the limit, and needs no Redis', async () => {
  const fleet = new MemoryFleet({ limit: 1, window: '0s' }, { a: grows, b: grows });
  fleet.world.redisUp = false;
  expect(moving(await fleet.run('*', NOON))).toEqual(['a', 'b']);
});

test('many waiters cost one claim, one write each and one timer', async () => {
  const guests = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`c${index}`, grows]));
  const fleet = new MemoryFleet({ ...ONE, limit: 5 }, guests);
  const plans = await fleet.run('window', at(0.5));
  expect(fleet.ledger).toEqual(ledger(...['c0', 'c1', 'c2', 'c3', 'c4'].map((name) => claim(name, 0))));
  expect(fleet.writes).toHaveLength(5 * 2 + 45);
  expect(new Set(plans.map(({ key }) => key))).toEqual(new Set(['window']));
  await fleet.run('window', at(1));
  expect(fleet.writes).toHaveLength(5 * 2 + 45);
});

test('a refused cluster keeps its elapsed delay', async () => {
  const fleet = new MemoryFleet({ ...ONE, increase: '30s' }, { a: grows, b: movedAt(-500) });
  for (const second of [0, 30]) await fleet.run('clusters/a', at(second));
  expect(fleet.state('a')).toMatchObject({ obstacle: 'ConcurrencyLimitReached', waitingSince: NOON });
  expect(moving(await fleet.run('window', at(100)))).toEqual(['a']);
});

test('a deleted cluster gives up its slot and its claim at once', async () => {
  const fleet = new MemoryFleet(ONE, { b: grows, a: grows });
  await fleet.run('*', NOON);
  fleet.world.delete(HOSTED_CLUSTER, 'b');
  expect(moving(await fleet.run('clusters/b', at(1)))).toEqual(['a']);
  expect(fleet.ledger).toEqual(ledger(claim('a', 1)));
});

test('of two replicas that see the last slot, one gets it', async () => {
  const fleet = new MemoryFleet(ONE, { a: grows, b: { ...grows, pools: [5] } });
  const [first] = await fleet.plan('window', NOON);
  fleet.scale('a', 5);
  fleet.scale('b', 50);
  const [second] = await fleet.plan('window', NOON);
  expect(moving([first, second])).toEqual(['a', 'b']);
  expect([first, second].map(({ steps }) => steps?.every(fleet.world.stepper()))).toEqual([true, false]);
});

test('a cluster whose write keeps failing retries for 45 s, and then lets the others by', async () => {
  const fleet = new MemoryFleet(ONE, { a: grows, b: grows });
  const turns = [];
  for (const second of [0, 15, 30, 45, 60, 75]) turns.push(moving(await claimOnly(fleet, second)).join());
  expect(turns).toEqual(['a', 'a', 'a', '', '', 'b']);
});

test('a move that is cut short before its label is completed by the retry', async () => {
  const fleet = new MemoryFleet(ONE, { a: grows });
  const [move] = await fleet.plan('window', NOON);
  move.steps?.slice(0, -1).every(fleet.world.stepper());
  expect(fleet.state('a')).toMatchObject({ size: 'medium', label: 'small' });
  await fleet.run(move.key, at(1));
  expect(fleet.state('a')).toMatchObject({ size: 'medium', label: 'medium', sizedAt: NOON });
});

test('without Redis, a limited move waits and the rest goes on', async () => {
  const fleet = new MemoryFleet({ ...ONE, limit: 2 }, { a: { ...grows, label: null }, b: {} });
  fleet.world.redisUp = false;
  expect(planOf(await fleet.run('*', NOON), 'a')?.reason).toBe('RedisUnavailable');
  expect(fleet.state('a')).toMatchObject({ size: 'small', label: 'small', obstacle: undefined });
  expect(fleet.state('b').size).toBe('small');
});

test('without Redis, the conditions can still show that the window is full', async () => {
  const fleet = new MemoryFleet(ONE, { a: grows, b: movedAt(-60) });
  fleet.world.redisUp = false;
  expect(planOf(await fleet.run('*', NOON), 'a')).toMatchObject({ recheckAt: at(540) });
});

test('without Redis, a wait still records the largest target of a decrease', async () => {
  const fleet = new MemoryFleet({ ...ONE, decrease: '1m' }, { a: { size: 'large', pools: [1] } });
  await fleet.run('clusters/a', NOON);
  fleet.world.redisUp = false;
  fleet.scale('a', 50);
  await fleet.run('clusters/a', at(70));
  expect(fleet.state('a')).toMatchObject({ size: 'large', target: 'medium', waitingSince: NOON });
});

test.each([[undefined], ['nonsense'], [{ openedAt: 0, claims: [{ key: 1 }] }]])(
  'with %j in place of the claims, writes that are under way get time to land',
  async (lost) => {
    const fleet = new MemoryFleet(ONE, { a: { ...grows, pools: [5] }, b: grows });
    const [underWay] = await claimOnly(fleet, 0);
    fleet.ledger = lost;
    fleet.scale('a', 50);
    expect(planOf(await claimOnly(fleet, 1), 'a')).toMatchObject({ reason: 'WindowSettling', recheckAt: at(6) });
    expect(underWay.steps?.slice(1).every(fleet.world.stepper())).toBe(true);
    expect(planOf(await fleet.run('window', at(6)), 'a')?.reason).toBe('ConcurrencyLimitReached');
  },
);

test('a fleet that cannot pass the limit does not wait for lost claims', async () => {
  const fleet = new MemoryFleet({ ...ONE, limit: 2 }, { a: grows, b: grows });
  fleet.ledger = undefined;
  expect(moving(await fleet.run('*', NOON))).toEqual(['a', 'b']);
});
