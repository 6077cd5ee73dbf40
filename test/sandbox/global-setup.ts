import { execFileSync } from 'node:child_process';
import { ALL_TOOLS, installLine, installTools } from './tools.js';
import { PROJECT } from './workspace.js';

/** The end-to-end tests run the bundle, as a cluster would. */
export default function setup() {
  execFileSync(process.execPath, ['shared/packaging/bundle.mjs'], { cwd: PROJECT, stdio: 'inherit' });
  const missing = installTools(ALL_TOOLS);
  if (!missing.length) return undefined;
  const advice = `${missing.join(', ')}. To install: ${installLine(missing)}`;
  if (process.env.CI === 'true') throw new Error(`CI may skip no test, and lacks ${advice}`);
  return () => console.error(`The tests marked as skipped above need ${advice}`);
}
