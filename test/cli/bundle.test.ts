// The command as users get it, in a process of its own.
import { expect, test } from 'vitest';
import { functions } from '../../functions/list.js';
import { bundled } from './sluice.fixtures.js';

test('every function has something to say, with no environment and at any time', async () => {
  const { code, json } = await bundled('plan -o json -f eventing/examples/snapshot', {});
  expect(code).toBe(0);
  expect(new Set([...json.plans, ...json.waiting].map((plan) => plan.function))).toEqual(
    new Set(functions.map(({ name }) => name)),
  );
});

test("a snapshot cannot lift the guard on this machine's loopback", async () => {
  const stdin = `apiVersion: v1
kind: ConfigMap
metadata: {name: sluice, namespace: sluice-system}
data: {REGISTRY_ALLOW_LOOPBACK: not-a-boolean}`;
  const { code, out } = await bundled('plan -f eventing/examples/snapshot -f -', {}, stdin);
  expect([code, out.includes('REGISTRY_ALLOW_LOOPBACK is not set')]).toEqual([0, true]);
});
