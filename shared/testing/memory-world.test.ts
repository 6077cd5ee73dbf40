import * as v from 'valibot';
import { expect, test } from 'vitest';
import { POD } from '../kube/kinds.js';
import type { Step } from '../sdk/contract.js';
import { MemoryWorld } from './memory-world.js';

const pod = (namespace: string, name: string, app: string, nodeName?: string) => ({
  kind: 'Pod',
  metadata: { namespace, name, labels: { app } },
  spec: { nodeName },
});
const withPods = () => new MemoryWorld().add(pod('x', 'a', 'web', 'n'), pod('x', 'b', 'db'), pod('y', 'c', 'web', 'm'));

test.each([
  [{}, 'a,b,c'],
  [{ namespace: 'x' }, 'a,b'],
  [{ labels: 'app in (web)' }, 'a,c'],
  [{ fields: 'spec.nodeName=n' }, 'a'],
  [{ fields: 'spec.nodeName=' }, 'b'],
])('a list by %j finds %s', async (options, names) => {
  expect((await withPods().list(POD, options)).map(({ metadata }) => metadata.name).join()).toBe(names);
});

test('a get keeps to its namespace, a kind that is not served is empty, and reads fail on request', async () => {
  const world = withPods().failReads(POD, new Error('forbidden'), 'b');
  expect(await world.get(POD, 'a', { namespace: 'y' })).toBeUndefined();
  await expect(world.get(POD, 'b', { namespace: 'x' })).rejects.toThrow('forbidden');
  world.unserved.add('Pod');
  expect([await world.serves(POD), await world.list(POD)]).toEqual([false, []]);
});

test("a write is conditional on the version that was read, or that its plan's last write returned", async () => {
  const world = withPods();
  const subject = { kind: POD, target: world.find(POD, 'a') };
  const steps: Step[] = [
    { do: 'patch', ...subject, body: { metadata: { finalizers: ['f'] } } },
    { do: 'delete', ...subject },
  ];
  expect(await world.apply({ steps, expiresAt: world.now - 1 })).toBe(false);
  expect([await world.apply({ steps }), await world.apply({ steps })]).toEqual([true, false]);
  expect(await world.apply({ steps: [{ do: 'create', ...subject }] })).toBe(false);
  expect(world.applied).toEqual(['patch Pod a', 'delete Pod a']);
  expect(world.patch(POD, 'a', { metadata: { finalizers: null } }).find(POD, 'a')).toBeUndefined();
});

test('a value that does not fit reads as absent, and is replaced once while Redis is up', async () => {
  const world = new MemoryWorld();
  world.states.set('count', 'nonsense');
  const was = await world.state('count', v.number());
  const set = (value: number) => world.apply({ steps: [{ do: 'compareAndSet', was, value }] });
  expect(was).toEqual({ name: 'count' });
  expect([await set(1), await set(1), await set(2)]).toEqual([true, true, false]);
  world.redisUp = false;
  expect([await world.state('count', v.number()), await set(1)]).toEqual([undefined, false]);
});

test('the cache shares a load, and keeps a success for its time but no failure', async () => {
  const world = new MemoryWorld();
  let loads = 0;
  const ask = () => world.cached('key', 10, async () => ++loads);
  await expect(world.cached('key', 10, () => Promise.reject(new Error('no')))).rejects.toThrow('no');
  expect([...(await Promise.all([ask(), ask()])), await ask()]).toEqual([1, 1, 1]);
  world.now += 10;
  expect(await ask()).toBe(2);
});
