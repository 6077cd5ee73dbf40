import { defineConfig } from 'vitest/config';

const END_TO_END = '**/*.e2e.test.ts';

export default defineConfig({
  test: {
    projects: [{ test: { name: 'unit', include: ['{functions,shared,test}/**/*.test.ts'], exclude: [END_TO_END] } }],
  },
});
