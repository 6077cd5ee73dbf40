import { expect, test } from 'vitest';
import { ApiError } from '../kube/api-error.js';
import { NODE } from '../kube/kinds.js';
import { Conflict, WriteError } from '../kube/writes.js';
import { applyPlan } from './apply-plan.js';

const patch = (name) => ({ do: 'patch', kind: NODE, target: { metadata: { name } }, body: {} });
const LAST = { reason: 'Last', steps: [patch('d')] };
const PLAN = {
  reason: 'First',
  steps: [patch('a'), patch('b'), patch('never')],
  ifRefused: (message) => ({ reason: 'Second', message, steps: [patch('c')], ifRefused: () => LAST }),
};

const failing = (names, errorFor) => ({
  take(step) {
    if (names.includes(step.target.metadata.name)) throw errorFor(step);
  },
});
const withStatus = (status) => (step) => new WriteError(step, new ApiError(status, `no ${step.target.metadata.name}`));

test.each([400, 403, 413, 422])('steps down for as long as a write gets %i', async (status) => {
  expect(await applyPlan(PLAN, failing(['b'], withStatus(status)))).toMatchObject({
    plan: { reason: 'Second', message: 'no b' },
    writes: ['patch Node a', 'patch Node c'],
  });
  expect(await applyPlan(PLAN, failing(['a', 'c'], withStatus(status)))).toEqual({
    plan: LAST,
    writes: ['patch Node d'],
    refusal: 'no c',
  });
  expect((await applyPlan(PLAN, failing(['a', 'c', 'd'], withStatus(status)))).error.message).toBe(
    'patch Node d: no d',
  );
});

test.each([
  ...[401, 408, 429, 500, 503].map((status) => [status, withStatus(status)]),
  ['a conflict', () => new Conflict('changed')],
  ['a lost connection', (step) => new WriteError(step, new Error('socket hang up'))],
])('stops at %s, which is no refusal', async (_name, errorFor) => {
  expect(await applyPlan(PLAN, failing(['b'], errorFor))).toEqual({
    plan: PLAN,
    writes: ['patch Node a'],
    error: expect.any(Error),
  });
});
