import { expect, test } from 'vitest';
import { namedBy, namesAdapter } from './routing.js';

const POD = { apiVersion: 'v1', kind: 'Pod' };
const ADAPTER = { namespace: 'own', name: 'apiserversource-sluice-core-0f3a9c1d-x2k7q' };

test.for([
  ['a reference to its pod', { ...POD, ...ADAPTER }, true],
  ['its whole pod', { ...POD, metadata: ADAPTER }, true],
  ["another namespace's adapter", { ...POD, ...ADAPTER, namespace: 'shop' }, false],
  ["the function's own pod", { ...POD, ...ADAPTER, name: 'sluice-00001-deployment-x2k7q' }, false],
  ['another kind of that name', { ...POD, ...ADAPTER, kind: 'ConfigMap' }, false],
] as const)('whether %s names an adapter', ([, data, expected]) => {
  expect(namesAdapter(namedBy(data), 'own')).toBe(expected);
});
