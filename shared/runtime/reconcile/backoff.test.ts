import { expect, test } from 'vitest';
import { Conflict } from '../../kube/writes.js';
import { Backoff } from './backoff.js';

const delays = (backoff, error, length) => Array.from({ length }, () => backoff.add('x', error));

test('failures back off from 0.1 s to 5 minutes, until a success', () => {
  const backoff = new Backoff();
  const waits = delays(backoff, new Error('refused'), 2000);
  expect([...waits.slice(0, 3), waits.at(-1), backoff.failure('x').message]).toEqual([
    100,
    200,
    400,
    300_000,
    'refused',
  ]);
  backoff.clear('x');
  expect([backoff.failure('x'), backoff.add('x', new Error('again'))]).toEqual([undefined, 100]);
});

test('a conflict is retried at once and is no failure, but an endless one backs off', () => {
  const backoff = new Backoff();
  expect(delays(backoff, new Conflict('changed'), 12)).toEqual([...Array(10).fill(0), 100, 200]);
  expect(backoff.failure('x')).toBeUndefined();
});
