import { afterAll, beforeAll, beforeEach, expect } from 'vitest';
import { Sandbox, type SandboxOptions } from './sandbox.js';
import { missingTools, SANDBOX_TOOLS, type Tool } from './tools.js';

/** Skips the tests of this file or `describe` unless the tools are installed. Returns whether they are. */
export function needs(...tools: Tool[]): boolean {
  const missing = missingTools(tools);
  if (missing.length && process.env.CI === 'true') throw new Error(`missing: ${missing.join(', ')}`);
  if (missing.length) beforeEach((context) => context.skip(`needs ${missing.join(', ')}`));
  return !missing.length;
}

/** One sandbox for the file; its fields are set before the first test. Any call that RBAC or the confinement policy refuses fails the file. */
export function useSandbox(options?: SandboxOptions & { allowDenials?: boolean }): Sandbox {
  const sandbox = new Sandbox(options);
  if (!needs(...SANDBOX_TOOLS)) return sandbox;

  beforeAll(async () => {
    await sandbox.start();
    // No test may pass because the quarter of an hour came round.
    sandbox.pings.muted.add('sluice-resync');
  });
  beforeEach(({ onTestFailed }) => {
    const start = sandbox.service.log().length;
    onTestFailed(() => console.error(`The function's log:\n${sandbox.service.log().slice(start).slice(-6000)}`));
  });
  afterAll(() => {
    const denials = options?.allowDenials || !sandbox.cluster ? [] : sandbox.denials();
    sandbox.stop();
    expect(denials).toEqual([]);
  });
  return sandbox;
}
