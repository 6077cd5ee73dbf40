import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from './duration.js';

test.each<[string, number]>([
  ['0s', 0],
  ['30s', 30_000],
  ['10m0s', 600_000],
  ['1h0.5m', 3_630_000],
  ['0.05m2s', 5000],
  ['1s1h1s', 3_602_000],
  ['2562047h', 2562047 * 3_600_000],
])('%s is %d ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each(['', '30', 's', '-1s', '.5s', '1.s', '1d', '5ms', '1S', ' 1s', '1s\n', '1m 1s', '1e3s', '2562048h'])(
  '%j is no duration',
  (text) => {
    expect(parseDuration(text)).toBeUndefined();
  },
);

test('garbage is a usable time exactly if it has the form of one', () => {
  const piece = fc.oneof(fc.constantFrom('1', '07', '.', '2.5', 's', 'm', 'h', '3m'), fc.string({ maxLength: 1 }));
  const property = fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
    const text = pieces.join('');
    expect(Number.isSafeInteger(parseDuration(text))).toBe(/^(\d+(\.\d+)?[smh])+$/.test(text));
  });
  fc.assert(property, { seed: 4, numRuns: 5000 });
});

test.each(['9', '1.', '9h', '0.1'])('a megabyte of %j ends in a refusal', (piece) => {
  expect(parseDuration(`${piece.repeat(1e6 / piece.length)}x`)).toBeUndefined();
});

test('what is formatted reads back the same', () => {
  expect([0, 1500, 600_000, 3_630_000].map(formatDuration)).toEqual(['0s', '1.5s', '10m', '1h30s']);
  fc.assert(
    fc.property(fc.nat(), (ms) => parseDuration(formatDuration(ms)) === ms),
    { seed: 4 },
  );
});
