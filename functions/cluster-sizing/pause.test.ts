import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NOON } from './fleet.fixtures.js';
import { pauseEnd } from './pause.js';

test.each<[string | undefined, number | undefined]>([
  [undefined, 0],
  ['false', 0],
  ['False', 0],
  ['true', Infinity],
  ['True', Infinity],
  ['2030-05-01T12:00:00Z', NOON],
  ['2030-05-01T14:00:00.25+02:00', NOON + 250],
  ['2030-05-01T12:00:00', undefined],
  ['2030-02-30T12:00:00Z', undefined],
  ['2030-05-01T24:00:00Z', undefined],
  ['May 1 2030', undefined],
  ['', undefined],
])('%j ends at %d', (text, end) => {
  expect(pauseEnd(text)).toBe(end);
});

test('garbage is a time or unreadable', () => {
  const nearly = fc.stringMatching(/^\d{4}-[01]\d-[0-3]\dT[0-2]\d:[0-6]\d:[0-6]\d(Z|[+-]\d\d:\d\d|.{0,3})$/);
  const property = fc.property(fc.oneof(nearly, fc.string()), (text) => {
    const end = pauseEnd(text);
    return end === undefined || Number.isSafeInteger(end);
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});
