// `npm run bench [-- NAME...]`: runs the benchmarks of this folder, each in a sandbox of its own.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { Sandbox } from '../sandbox/sandbox.js';
import { requireSandboxTools } from '../sandbox/tools.js';
import type { Benchmark } from './measure.js';

const all = readdirSync(new URL('.', import.meta.url))
  .map((file) => file.replace(/\.ts$/, ''))
  .filter((name) => name !== 'bench' && name !== 'measure');
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
if (chosen.some((name) => !all.includes(name))) {
  console.error(`No such benchmark. There are: ${all.join(', ')}.`);
  process.exit(2);
}

requireSandboxTools();
console.log(`Node ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const name of chosen) {
  const benchmark: Benchmark = (await import(`./${name}.ts`)).default;
  console.log(`\n${name}: ${benchmark.title}`);
  const sandbox = await new Sandbox(benchmark.sandbox).start();
  sandbox.pings.muted.add('sluice-resync');
  try {
    console.table(await benchmark.run(sandbox));
  } finally {
    sandbox.stop();
  }
}
process.exit(0);
