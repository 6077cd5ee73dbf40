import { expect, test } from 'vitest';
import { MemoryWorld } from '../testing/memory-world.js';
import { DEPLOYMENT, standAside } from './rival.js';

const ALWAYS = { name: 'the operator', deployment: 'operator', namespace: 'stock' };
const SWITCHED = { ...ALWAYS, env: { name: 'SWITCH', value: '1' } };
const setting = (variable: object) => ({
  template: { spec: { containers: [{ env: [{ name: 'SWITCH', ...variable }] }] } },
});
const rolledOut = { observedGeneration: 1, replicas: 2, updatedReplicas: 2 };

test.each([
  ['it wants pods', ALWAYS, {}, true],
  ['it is scaled to 0', ALWAYS, { spec: { replicas: 0 } }, false],
  ['its last pod has not gone yet', ALWAYS, { spec: { replicas: 0 }, status: { replicas: 1 } }, true],
  ['a namesake is in another namespace', { ...ALWAYS, namespace: 'other' }, {}, false],
  ['its switch is on', SWITCHED, { spec: setting({ value: '1' }) }, true],
  ['its switch comes from a ConfigMap', SWITCHED, { spec: setting({ valueFrom: {} }) }, true],
  ['its switch is off', SWITCHED, { spec: setting({ value: '0' }), status: rolledOut }, false],
  ['the edit has not been seen', SWITCHED, { status: { ...rolledOut, observedGeneration: 0 } }, true],
  ['the edit is being rolled out', SWITCHED, { status: { ...rolledOut, updatedReplicas: 1 } }, true],
])('whether the rival runs, if %s', async (_name, rival, fields, runs) => {
  const metadata = { name: 'operator', namespace: 'stock', generation: 1 };
  const world = new MemoryWorld().add({
    apiVersion: DEPLOYMENT.apiVersion,
    kind: DEPLOYMENT.kind,
    metadata,
    ...fields,
  });
  expect((await standAside(rival, world, 0))?.reason).toBe(runs ? 'StockControllerRuns' : undefined);
});

test('no event tells that the rival has stopped, so a sweep looks again', async () => {
  const world = new MemoryWorld().add({ ...DEPLOYMENT, metadata: { name: 'operator', namespace: 'stock' } });
  expect(await standAside(ALWAYS, world, 1000)).toMatchObject({ key: '*', recheckAt: 31_000 });
});
