import { expect, test } from 'vitest';
import { useSandbox } from '../sandbox/vitest.js';
import { CHAOS_SANDBOX, runChaos } from './chaos.js';

const sandbox = useSandbox(CHAOS_SANDBOX);

test('a short chaos run breaks no promise', { timeout: 360_000 }, async () => {
  expect(await runChaos(sandbox, 0, 10)).toMatch(
    /^[1-9]\d* pods placed, [1-9]\d* nodes opened.* 4 pods and 5 nodes freed in an outage$/,
  );
});
