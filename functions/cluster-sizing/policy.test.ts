import fc from 'fast-check';
import { expect, test } from 'vitest';
import { classFor, DEFAULT_SPEC, readPolicy as readFor } from './policy.js';

const readPolicy = (spec: unknown) => readFor(spec, 'node-pools');
const size = (name: string, from: number, to?: number, nodes?: unknown) => ({
  name,
  criteria: { from, to },
  management: { nonRequestServingNodesPerZone: nodes },
});
const sizes = (...classes: object[]) => ({ sizes: classes });

test.each([
  [DEFAULT_SPEC],
  [undefined],
  [{ sizes: DEFAULT_SPEC.sizes }],
  [{ transitionDelay: {}, concurrency: { limit: 5 } }],
])('%j has the defaults', (spec) => {
  expect(readPolicy(spec)).toEqual({
    source: 'node-pools',
    sizes: [
      { name: 'small', from: 0, to: 10 },
      { name: 'medium', from: 11, to: 100 },
      { name: 'large', from: 101 },
    ],
    delayMs: { increase: 30_000, decrease: 600_000 },
    limit: 5,
    windowMs: 600_000,
  });
});

test.each<[string, unknown]>([
  ['one class', sizes(size('a', 0))],
  ['any order', sizes(size('b', 1), size('a', 0, 0))],
  ['management on every class', sizes(size('a', 0, 5, 0), size('b', 6, undefined, '0.5'))],
  ['the longest name', sizes(size(`a_${'9'.repeat(61)}`, 0))],
])('accepts %s', (_name, spec) => {
  expect(readPolicy(spec)).not.toHaveProperty('fault');
});

test.each<[unknown, string]>([
  [sizes(size('a', 0, 5), size('b', 7)), 'gap below class b: no class covers 6 nodes'],
  [sizes(size('a', 1)), 'gap below class a: no class covers 0 nodes'],
  [sizes(size('a', 0, 5)), 'gap above class a: no class covers 6 nodes'],
  [sizes(size('a', 0, 5), size('b', 5)), 'a and b overlap at 5 nodes'],
  [sizes(size('a', 0), size('b', 6, 9)), 'a and b overlap at 6 nodes'],
  [sizes(size('a', 0, 5), size('b', 6, 9), size('twin', 6, 9), size('c', 10)), 'b and twin overlap'],
  [sizes(size('a', 0, 5), size('b', 6, 2)), 'b ends at 2 nodes, before it starts at 6'],
  [sizes(size('a', 0, 5, 1), size('b', 6)), 'nonRequestServingNodesPerZone must be set on every class or on none'],
  [sizes(size('x-large', 0)), 'the class name "x-large" must be'],
  [sizes(size('2xl', 0)), 'the class name "2xl" must be'],
  [sizes(size('big_', 0)), 'the class name "big_" must be'],
  [sizes(size('a'.repeat(64), 0)), 'must be up to 63'],
  [sizes(size('a', 0, 5), size('a', 6)), 'two classes are named a'],
  [sizes(), 'spec.sizes has no class'],
  [sizes({ name: 'a' }), 'spec.sizes.0.criteria is required'],
  [sizes(size('a', 0.5)), 'spec.sizes.0.criteria.from must be a whole number'],
  [{ transitionDelay: { increase: '1d' } }, 'spec.transitionDelay.increase must be a duration'],
  [{ concurrency: { limit: 0 } }, 'spec.concurrency.limit must be a whole number, 1 or more'],
  ['text', 'spec must be an object'],
])('refuses %j', (spec, fault) => {
  expect(readPolicy(spec)).toEqual({ fault: expect.stringContaining(fault) });
});

test('any spec gives a fault, or classes that hold each count exactly once', () => {
  const orGarbage = <T>(value: fc.Arbitrary<T>) => fc.oneof({ arbitrary: value, weight: 9 }, fc.jsonValue());
  const bound = orGarbage(fc.nat(2));
  const criteria = fc.record({ from: bound, to: bound }, { requiredKeys: ['from'] });
  const classes = fc.array(orGarbage(fc.record({ name: fc.constantFrom('a', 'b', 'c'), criteria })), { maxLength: 3 });
  let accepted = 0;
  const property = fc.property(orGarbage(fc.record({ sizes: classes })), fc.nat(12), (spec, nodes) => {
    const policy = readPolicy(spec);
    if ('fault' in policy) return /\w+ \w+/.test(policy.fault);
    accepted++;
    const holding = policy.sizes.filter(({ from, to = Infinity }) => from <= nodes && nodes <= to);
    expect(holding).toEqual([classFor(policy, nodes)]);
  });
  fc.assert(property, { seed: 4, numRuns: 3000 });
  expect(accepted).toBeGreaterThan(100);
});
