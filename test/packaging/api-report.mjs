// Writes the package's public types to one committed file, which the build ships. With --check, fails if it is stale.
import { generateDtsBundle } from 'dts-bundle-generator';
import { readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';

const REPORT = 'shared/sdk/api-report.d.ts';

const entry = { filePath: 'test/packaging/public.ts', output: { exportReferencedTypes: false, noBanner: true } };
const [types] = generateDtsBundle([entry], { preferredConfigPath: 'test/packaging/tsconfig.json' });
const header =
  '// The public types of kube-sluice, written by `npm run api-report`. A change here changes what we promise.';
const text = await format(`${header}\n${types}`, { ...(await resolveConfig(REPORT)), filepath: REPORT });

if (!process.argv.includes('--check')) {
  writeFileSync(REPORT, text);
} else if (text !== readFileSync(REPORT, 'utf8')) {
  console.error(`The public types have changed. If that is meant, run \`npm run api-report\` and commit ${REPORT}.`);
  process.exitCode = 1;
}
