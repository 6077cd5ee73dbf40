// `npm run chaos [-- --from 1 --to 20 --seconds 40 --jobs 1]`: one chaos run per seed, each in a sandbox of its own.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { Sandbox } from '../sandbox/sandbox.js';
import { requireSandboxTools } from '../sandbox/tools.js';
import { CHAOS_SANDBOX, runChaos } from './chaos.js';

const number = (fallback: number) => ({ type: 'string', default: String(fallback) }) as const;
const { values } = parseArgs({ options: { from: number(1), to: number(20), seconds: number(40), jobs: number(1) } });
const [from, to, seconds, jobs] = [values.from, values.to, values.seconds, values.jobs].map(Number);
if (![from, to, seconds, jobs].every(Number.isInteger) || from > to || jobs < 1) {
  console.error('Each flag takes a whole number. --from may not be above --to, and --jobs is at least 1.');
  process.exit(2);
}

requireSandboxTools();
let failed = 0;
const seeds = Array.from({ length: to - from + 1 }, (_, index) => from + index);
await pLimit(jobs).map(seeds, async (seed) => {
  const sandbox = await new Sandbox(CHAOS_SANDBOX).start();
  sandbox.pings.muted.add('sluice-resync');
  try {
    console.log(`seed ${seed}: ${await runChaos(sandbox, seed, seconds)}`);
  } catch (error) {
    failed++;
    const log = path.join(mkdtempSync(path.join(tmpdir(), 'sluice-chaos-')), 'function.log');
    writeFileSync(log, sandbox.service.log());
    console.log(`seed ${seed} FAILED; the function's log is in ${log}\n${error.stack}`);
  }
  sandbox.stop();
});
console.log(`${seeds.length - failed} passed, ${failed} failed`);
process.exit(failed ? 1 : 0);
