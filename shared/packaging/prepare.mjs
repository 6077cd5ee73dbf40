// npm runs this after every install in a checkout, for `npm pack`, and for an install from a git URL.
import { existsSync } from 'node:fs';

const hasBundler = await import('esbuild').then(
  () => true,
  () => false,
);

if (hasBundler) {
  await import('./bundle.mjs');
} else if (!existsSync(new URL('../../dist/server.cjs', import.meta.url))) {
  // With an earlier build there is nothing to do: that is `npm ci --omit=dev` on its way into an image.
  console.error('sluice: there is no build, and building needs the development dependencies. Run `npm ci` first.');
  process.exitCode = 1;
}
