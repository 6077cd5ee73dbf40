import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Sweeps } from './sweeps.js';

beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

/** Calls `each` once a second. Gives each run as `second function`, with a `!` if it cuts back-offs short. */
function over(seconds, each, everyMs = 20_000) {
  const [runs, timers] = [[], new Set()];
  const sweeps = new Sweeps({
    functions: [{ name: 'gate', admission: {} }, { name: 'other' }],
    everyMs,
    enqueue: (requests) =>
      runs.push(...requests.map(({ fn, respectBackoff }) => `${Date.now() / 1000} ${fn}${respectBackoff ? '' : '!'}`)),
    setTimer: (_id, at) => timers.add(at / 1000),
  });
  for (let second = 0; second < seconds; second++, vi.advanceTimersByTime(1000)) each(sweeps, second);
  return { runs, timers: [...timers] };
}

test.each([
  ['idle', () => false, ['0 gate', '20 gate', '40 gate', '60 gate']],
  ['in a burst of 10 s', (second) => second < 10, ['10 gate', '30 gate', '50 gate']],
  ['always busy', () => true, ['40 gate']],
])('%s, it sweeps the gates alone, and sets no timer', (_name, isBusy, runs) => {
  expect(over(61, (sweeps, second) => sweeps.tick(isBusy(second)))).toEqual({ runs, timers: [] });
});

test('a period of 0 turns the steady sweeps off', () => {
  expect(over(61, (sweeps) => sweeps.tick(false), 0).runs).toEqual([]);
});

test("an adapter's restart sweeps every function, at once and for two minutes", () => {
  expect(over(1, (sweeps) => sweeps.adapterRestarted())).toEqual({
    runs: ['0 gate', '0 other'],
    timers: [10, 20, 30, 60, 120],
  });
});

test.each([
  ['resync', '!'],
  ['adapterRestarted', ''],
])('a flood of %s is paced, and its last request is still served', (method, mark) => {
  const flood = (sweeps, second) => second < 9 && Array.from({ length: 50 }, () => sweeps[method]());
  const ofOther = over(30, flood).runs.filter((run) => run.includes('other'));
  expect(ofOther).toEqual([0, 1, 3, 7, 11].map((second) => `${second} other${mark}`));
});
