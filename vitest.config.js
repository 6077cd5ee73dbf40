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
  test: {
    maxWorkers: 2,
    // Names each test that is skipped for want of a tool.
    ...(missingTools(ALL_TOOLS).length && { reporters: 'tree' }),
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{functions,shared,test}/**/*.test.ts'],
          exclude: [...INTEGRATION, '**/node_modules/**'],
          testTimeout: 60_000,
        },
      },
      {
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
