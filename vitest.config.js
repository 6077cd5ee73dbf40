import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { ALL_TOOLS, missingTools } from './test/sandbox/tools.ts';

/** The tests that run the bundle, a control plane, or another program that has to be installed. */
const INTEGRATION = [
  '{functions,shared,test}/**/*.e2e.test.ts',
  'functions/tuning/performance-profile/render/node/scripts.test.ts',
  'shared/redis/redis.test.ts',
  'test/cli/bundle.test.ts',
  'test/manifests/{chart,overlays}.test.ts',
];

export default defineConfig({
  // For test/example, which imports the package as its users do.
  resolve: { alias: { 'kube-sluice': fileURLToPath(new URL('shared/sdk/index.ts', import.meta.url)) } },
  test: {
    maxWorkers: 2,
    // Names each test that is skipped for want of a tool.
    ...(missingTools(ALL_TOOLS).length && { reporters: 'tree' }),
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{functions,shared,test}/**/*.test.ts'],
          exclude: [...INTEGRATION, '**/node_modules/**'],
          testTimeout: 60_000,
        },
      },
      {
        extends: true,
        test: {
          name: 'e2e',
          include: INTEGRATION,
          globalSetup: 'test/sandbox/global-setup.ts',
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
