// Builds the functions and the command into one minified file each, because reading modules is most of a cold start.
import { build } from 'esbuild';
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { coldStartPlugins, LATE, seldomEntry } from './cold-start.mjs';
import { thirdPartyNotices } from './notices.mjs';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** `import text from './file?raw'`, spelled as the test runner spells it. */
const rawText = {
  name: 'raw-text',
  setup(bundler) {
    bundler.onLoad({ filter: /./ }, async ({ path: file, suffix }) =>
      suffix === '?raw' ? { contents: await readFile(file), loader: 'text' } : undefined,
    );
  },
};

/** The package's exports, each with its bundle. All their types are in one file, so that they fit each other. */
const EXPORTS = {
  index: 'shared/sdk/index.ts',
  testing: 'shared/testing/index.ts',
  functions: 'functions/server.ts',
  command: 'functions/cli.ts',
};

const indexSource = await readFile(path.join(root, EXPORTS.index), 'utf8');
const SMALL_FILES = {
  'server.cjs': "require('./functions.cjs').serve();",
  'cli.cjs': `#!/usr/bin/env node
if (process.argv.slice(2).join() === 'gate') require('./webhook.cjs');
else require('./command.cjs').main();`,
  'api.d.cts': await readFile(path.join(root, 'shared/sdk/api-report.d.ts'), 'utf8'),
  'index.d.cts': indexSource.replace(/from '.*'/g, "from './api.cjs'"),
  'testing.d.cts': "export { MemoryWorld } from './api.cjs';",
  'functions.d.cts': "export { serve } from './api.cjs';",
  'command.d.cts': "export { main } from './api.cjs';",
};

const common = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  // Dependencies call require() at run time, which an ES module bundle cannot do.
  format: 'cjs',
  // What is loaded late is loaded with require(), which does not start Node's loader of ES modules.
  supported: { 'dynamic-import': false },
  // Its UMD main hides its require() calls from the bundler, and would fail at run time.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  logLevel: 'warning',
  metafile: true,
};
const results = await Promise.all([
  build({
    ...common,
    entryPoints: { ...EXPORTS, webhook: 'functions/webhook.ts' },
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    plugins: [rawText, ...coldStartPlugins],
  }),
  build({ ...common, stdin: { contents: seldomEntry, resolveDir: root }, outfile: 'dist/seldom.cjs' }),
  build({
    ...common,
    entryPoints: LATE,
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    // From the AWS SDK's ES modules, what we do not use can be dropped.
    mainFields: ['module', 'main'],
    // The SDK is pinned, so its warning about later releases on Node 20 would only clutter the log.
    define: { 'process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED': '"true"' },
  }),
]);
for (const [name, text] of Object.entries(SMALL_FILES)) {
  await writeFile(path.join(root, 'dist', name), `${text.trimEnd()}\n`, {
    mode: text.startsWith('#!') ? 0o755 : 0o644,
  });
}
const outputs = results.flatMap(({ metafile }) => Object.values(metafile.outputs));
await writeFile(path.join(root, 'dist/THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(outputs, root));
