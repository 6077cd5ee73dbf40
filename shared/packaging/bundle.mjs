// Builds the functions and the command into one minified file each, because reading modules is most of a cold start.
import { build } from 'esbuild';
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeCodeCache } from './code-cache.mjs';
import { coldStartPlugins, seldomEntry } from './cold-start.mjs';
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

const SERVER_ENTRY = `import { runCached } from './shared/packaging/code-cache.mjs';
runCached(__dirname + '/functions.cjs', require);`;

const common = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  // Dependencies call require() at run time, which an ES module bundle cannot do.
  format: 'cjs',
  // Code that runs from a cache has require(), but no import().
  supported: { 'dynamic-import': false },
  // Its UMD main hides its require() calls from the bundler, and would fail at run time.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  logLevel: 'warning',
  metafile: true,
};
const results = await Promise.all([
  build({
    ...common,
    entryPoints: { functions: 'functions/server.ts', cli: 'functions/cli.ts' },
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    plugins: [rawText, ...coldStartPlugins],
  }),
  build({ ...common, stdin: { contents: seldomEntry, resolveDir: root }, outfile: 'dist/seldom.cjs' }),
  build({
    ...common,
    entryPoints: ['shared/registry/cloud/aws-sdk.ts'],
    outfile: 'dist/aws.cjs',
    // From the SDK's ES modules, what we do not use can be dropped.
    mainFields: ['module', 'main'],
    // The SDK is pinned, so its warning about later releases on Node 20 would only clutter the log.
    define: { 'process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED': '"true"' },
  }),
  build({ ...common, stdin: { contents: SERVER_ENTRY, resolveDir: root }, outfile: 'dist/server.cjs' }),
]);
writeCodeCache(path.join(root, 'dist/functions.cjs'));
const outputs = results.flatMap(({ metafile }) => Object.values(metafile.outputs));
await writeFile(path.join(root, 'dist/THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(outputs, root));
