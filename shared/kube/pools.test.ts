import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inOrderOfEffect, membership, poolFinder, poolSelects } from './pools.js';

const pool = (name, nodeSelector = { matchLabels: { [name]: '' } }) => ({ metadata: { name }, spec: { nodeSelector } });
const POOLS = [...['master', 'worker', 'infra', 'gpu'].map((name) => pool(name)), pool('everything', {})];
const names = (pools) => pools?.map(({ metadata }) => metadata.name);

test.each([
  [[], [], undefined],
  [['worker'], ['worker'], undefined],
  [['worker', 'master'], ['master'], undefined],
  [['worker', 'infra'], ['infra', 'worker'], undefined],
  [['worker', 'infra', 'master'], ['master', 'worker'], undefined],
  [['master', 'infra', 'gpu'], [], ['infra', 'gpu']],
])('a node with the roles %j follows %j', (roles, pools, rivals) => {
  const found = membership(Object.fromEntries(roles.map((role) => [role, ''])), POOLS);
  expect([names(found.pools), names(found.rivals)]).toEqual([pools, rivals]);
});

test('the finder gives the pools that trying each would give', () => {
  const [key, value] = [fc.constantFrom('a', 'b', 'c'), fc.constantFrom('', 'x', 'y')];
  const labels = fc.dictionary(key, value, { maxKeys: 2 });
  const operator = fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist');
  const requirement = fc.record({ key, operator, values: fc.array(value, { maxLength: 2 }) });
  const selector = fc.record({ matchLabels: labels, matchExpressions: fc.array(requirement, { maxLength: 2 }) });
  const property = fc.property(fc.array(selector), labels, (selectors, given) => {
    const pools = selectors.map((each, index) => pool(`pool-${index}`, each));
    const selecting = pools.filter(({ spec }) => poolSelects(spec.nodeSelector, given));
    expect(poolFinder(pools, 'nodeSelector')(given)).toEqual(selecting);
  });
  fc.assert(property, { seed: 25, numRuns: 300 });
});

test('KubeletConfigs take effect by their number, and then by their age', () => {
  const config = (name, suffix, creationTimestamp) => ({
    metadata: { name, creationTimestamp, annotations: { 'machineconfiguration.openshift.io/mc-name-suffix': suffix } },
  });
  const configs = [config('a'), config('b', undefined, '2026-01-01T00:00:00Z'), config('c', '2'), config('d', '')];
  expect(names(inOrderOfEffect(configs))).toEqual(['d', 'c', 'b', 'a']);
});
