import fc from 'fast-check';
import { expect, test } from 'vitest';
import { highest, isAsNew, meets } from './versions.js';

test.each([
  ['v1.9.11', 'v1.10.0'],
  ['v1.34.0-rc.1', 'v1.34.0'],
  ['v1.33.9', 'v1.34.0-alpha.1'],
  ['v1.34.0-beta.2', 'v1.34.0-rc.0'],
  ['v1.34.1-gke.900', 'v1.34.1-gke.1200'],
  ['v1.34.1+k3s2', 'v1.34.1+k3s10'],
  ['v1.33.5-eks-ffffff', '1.34.0-eks-000000'],
  ['v1.34.1-gke.1357001', 'v1.34.1-gke.1400000'],
  ['v1.34.1+rke2r1', 'v1.34.1+rke2r2'],
  ['v1.34.1+20300101', 'v1.34.1+20300102'],
  ['v1.34.0-rc.1', 'v1.34.0-eks-5b2f0dd'],
  ['v1.34.0-alpha.1.9+fffffff0', 'v1.34.0-alpha.1.10+0000000a'],
  ['nightly', 'v0.0.1'],
])('%s comes before %s', (lower, higher) => {
  expect([highest([lower, higher]), highest([higher, lower])]).toEqual([higher, higher]);
  expect(isAsNew(lower, higher)).toBe(false);
});

test.each([
  ['v1.30.4-eks-e7c01ab', 'v1.30.4-eks-5b2f0dd'],
  ['v1.30.4-eks-e7c01ab', 'v1.30.4-eks-4096722'],
  ['v1.27.6+f67aeb3', 'v1.27.6+1648878'],
  ['v1.27.6+f67aeb3', '1.27.6'],
])('%s is as new as %s', (a, b) => {
  expect([isAsNew(a, b), isAsNew(b, a)]).toEqual([true, true]);
});

test.each<[string, string, boolean]>([
  ['v1.34.3-eks-b80a5e2', 'v1.34.3', true],
  ['v1.34.3-gke.1357001', '1.34.3', true],
  ['v1.34.3+k3s1', 'v1.34.3', true],
  ['v1.34.3+k3s1', '1.34.3+k3s1', true],
  ['v1.34.0-rc.1+k3s1', 'v1.34.0-rc.1', true],
  ['v1.34.0', 'v1.34', true],
  ['v1.34.12-eks-b80a5e2', '1.34', true],
  ['v1.34.0-rc.1', 'v1.34', false],
  ['v1.34.1', 'v1.3', false],
  ['v1.35.0', 'v1.34', false],
  ['nightly', 'v1.34', false],
  ['v1.34.3-rc.1', 'v1.34.3', false],
  ['v1.34.3-rc1+k3s1', 'v1.34.3', false],
  ['v1.34.3-beta.0', 'v1.34.3', false],
  ['v1.34.30', 'v1.34.3', false],
  ['v1.34.3', 'v1.34.3-rc.1', false],
  ['v1.34.3+k3s1', 'v1.34.3+k3s2', false],
  ['v1.34.3-eks-b80a5e2', 'v1.34.3-eks-41c9d07', false],
])('%s meets the target %s: %s', (version, target, met) => {
  expect(meets(version, target)).toBe(met);
});

test('there is no highest if none is a version', () => {
  expect(highest(['', 'v1.34', `v1.34.${'9'.repeat(1_000_000)}`])).toBeUndefined();
});

test('the highest of any texts is one of them, in whatever order they come', () => {
  const suffix = fc.string({ unit: fc.constantFrom(...'019a.-+ '), maxLength: 6 });
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.tuple(fc.constantFrom('v1.2.3', '1.2.3', 'v1.02.3'), suffix).map((parts) => parts.join('')),
  );
  const property = fc.property(fc.array(text), (texts) => {
    expect([...texts, undefined]).toContain(highest(texts));
    expect(highest(texts.toReversed())).toBe(highest(texts));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
