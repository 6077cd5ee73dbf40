import { expect, test } from 'vitest';
import { TransientError, RefusedError, ThrottledError } from './failure.js';
import { Retries } from './retries.js';

const ATTEMPT = { image: 'image', registry: 'a.io', beganAt: 0 };
const DOWN = new TransientError('down');

test('pauses for 0.5, 1, 2 and 4 s, and ends at the fifth failure', () => {
  const retries = new Retries();
  const failures = Array.from({ length: 5 }, () => retries.failed(ATTEMPT, DOWN, 0));
  expect(failures.map(({ retryAt }) => retryAt)).toEqual([500, 1000, 2000, 4000, undefined]);
  expect(failures.map(({ attempts }) => attempts)).toEqual([1, 2, 3, 4, 5]);
});

test('during a pause the last failure stands, for every pod of that image', () => {
  const retries = new Retries();
  const failure = retries.failed(ATTEMPT, DOWN, 0);
  expect(retries.lastFailure('image', 'any', 499)).toBe(failure);
  expect([retries.lastFailure('image', 'any', 500), retries.lastFailure('other', 'any', 0)]).toEqual([
    undefined,
    undefined,
  ]);
});

test('the end binds the pods that waited, and no later one', () => {
  const retries = new Retries();
  retries.failed(ATTEMPT, DOWN, 0);
  retries.follow('image', 'waiting');
  retries.failed(ATTEMPT, new RefusedError('gone'), 500);
  expect(retries.lastFailure('image', 'waiting', 501)).toEqual({
    error: 'gone',
    attempts: 2,
    at: 500,
    transient: false,
  });
  expect(retries.lastFailure('image', 'later', 501)).toBeUndefined();
});

test.each([
  [100, 500],
  [20_000, 20_000],
  [31_000, undefined],
])('a host that asks for a wait of %s ms is tried again at %s', (notBefore, retryAt) => {
  expect(new Retries().failed(ATTEMPT, new ThrottledError('spent', notBefore), 0).retryAt).toBe(retryAt);
});

test.each([
  ['an attempt that waited long for its turn still counts', 500, 2],
  ['a schedule that nobody asked after begins anew', 60_000, 1],
])('%s', (_name, askedAt, attempts) => {
  const retries = new Retries();
  retries.failed(ATTEMPT, DOWN, 0);
  retries.lastFailure('image', 'any', askedAt);
  expect(retries.failed(ATTEMPT, DOWN, 60_000).attempts).toBe(attempts);
});

test('a success clears the count', () => {
  const retries = new Retries();
  retries.failed(ATTEMPT, DOWN, 0);
  retries.succeeded(ATTEMPT);
  expect(retries.failed(ATTEMPT, DOWN, 0).attempts).toBe(1);
});

test.each([
  ['five failures', [0, 0, 0, 0, 0]],
  ['30 s of failures', [15_000, 30_500]],
])('after %s no image of the registry is retried, until it answers', (_name, times) => {
  const retries = new Retries();
  const retryOf = (image: string, registry = 'a.io') =>
    retries.failed({ image, registry, beganAt: 0 }, DOWN, 0).retryAt;
  for (const now of times) retries.failed(ATTEMPT, DOWN, now);
  expect([retryOf('other'), retryOf('elsewhere', 'b.io')]).toEqual([undefined, 500]);
  retries.failed(ATTEMPT, new RefusedError('404'), 0);
  expect(retryOf('other')).toBe(500);
});
