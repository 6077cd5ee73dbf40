import { defineConfig } from 'vitest/config';
import { ALL_TOOLS, missingTools } from './test/sandbox/tools.ts';

const END_TO_END = '**/*.e2e.test.ts';

export default defineConfig({
  test: {
    globalSetup: 'test/sandbox/global-setup.ts',
    maxWorkers: 2,
    // Names each test that is skipped for want of a tool.
    ...(missingTools(ALL_TOOLS).length && { reporters: 'tree' }),
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{functions,shared,test}/**/*.test.ts'],
          exclude: [END_TO_END],
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'e2e',
          include: [`{functions,shared,test}/${END_TO_END}`],
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
