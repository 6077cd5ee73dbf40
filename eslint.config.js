import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { readdirSync } from 'node:fs';
import ts from 'typescript-eslint';

const TESTS = ['**/*.test.ts', '**/*.fixtures.ts'];

const functionNames = readdirSync(new URL('functions', import.meta.url), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name);

const noFunctions = { regex: '(^|/)functions/', message: 'shared/ never imports functions/.' };
const noTests = { regex: '(^|/)test/|\\.fixtures\\.js$', message: 'Source never imports tests.' };
const noCli = { regex: '(^|/)cli/|^commander$', message: "The command stays off the server's start path." };
const noEffects = {
  regex: '^(node:(fs|https?|net|child_process)|ioredis|express)|/redis/|/kube/(client|reader|writer)\\.js$',
  message: 'A decision is pure: read through the World, and write by returning steps.',
};
const noSiblings = (name) => ({
  regex: `^(\\.\\./)+(functions/)?(${functionNames.filter((other) => other !== name).join('|')})/`,
  message: 'No function imports another: move what both need to a named folder of shared/.',
});

const forbid = (files, ...patterns) => ({
  files: [files],
  ignores: TESTS,
  rules: { 'no-restricted-imports': ['error', { patterns: [noTests, ...patterns] }] },
});

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  ts.configs.recommended,
  { files: ['**/*.{js,mjs}'], languageOptions: { globals: { URL: false, console: false, process: false } } },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }] } },
  {
    files: ['{functions,shared}/**/*.ts'],
    ignores: TESTS,
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  forbid('shared/**', noFunctions, noCli),
  forbid('shared/cli/**', noFunctions),
  forbid('functions/*.ts', noCli),
  forbid('functions/cli.ts'),
  functionNames.flatMap((name) => [
    forbid(`functions/${name}/**`, noSiblings(name), noCli),
    forbid(`functions/${name}/decide.ts`, noSiblings(name), noCli, noEffects),
  ]),
);
