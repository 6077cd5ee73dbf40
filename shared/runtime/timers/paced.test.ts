import { expect, onTestFinished, test, vi } from 'vitest';
import { Paced } from './paced.js';

test('runs at once, then after pauses that double from 5 s, and at once again after a calm', () => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => vi.useRealTimers());
  const seconds = [];
  const paced = new Paced({ firstMs: 5000, longestMs: 300_000 }, () => seconds.push(Date.now() / 1000));
  for (let second = 0; second < 60; second++) {
    paced.ask();
    vi.advanceTimersByTime(1000);
  }
  expect([seconds, paced.isOwed]).toEqual([[0, 5, 15, 35], true]);

  vi.advanceTimersByTime(940_000);
  paced.ask();
  expect([seconds.slice(4), paced.isOwed]).toEqual([[75, 1000], false]);
});
