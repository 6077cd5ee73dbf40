import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { readdirSync } from 'node:fs';
import ts from 'typescript-eslint';

const TESTS = ['**/*.test.ts', '**/*.fixtures.ts'];

const foldersOf = (folder) =>
  readdirSync(new URL(folder, import.meta.url), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name);

const FUNCTIONS = foldersOf('functions');
const TUNING_FUNCTIONS = ['tuned-profile', 'bootcmdline', 'performance-profile'];
const SHARED = foldersOf('shared');

/** Refuses a relative import that climbs to one of these folders. */
const noFolders = (folders, message, parent = '') => ({
  regex: `^(\\.\\./)+${parent}(${folders.join('|')})/`,
  message,
});
const except = (all, ...allowed) => all.filter((name) => !allowed.includes(name));

const noFunctions = { regex: '(^|/)functions/', message: 'shared/ never imports functions/.' };
const noTests = { regex: '(^|/)test(ing)?/|\\.fixtures\\.js$', message: 'Source never imports tests.' };
const noCli = {
  regex: '(^|/)cli/|^commander$',
  message: 'Only product.ts imports a cli/, and only a cli/ imports shared/cli. So the server loads neither.',
};
const noClient = {
  regex: '/kube/client/',
  message: 'A function reads through the World, and writes by returning steps.',
};
const noEffects = { regex: '^(node:(fs|https?|net|child_process)|ioredis|express)', message: 'A decision is pure.' };

const onlyBelow = (...allowed) =>
  noFolders(except(SHARED, ...allowed), `This folder imports from shared/ only: ${allowed.join(', ')}.`);
const fromShared = (...allowed) =>
  noFolders(except(SHARED, ...allowed), `This folder imports from shared/ only: ${allowed.join(', ')}.`, 'shared/');
const noSiblings = (...names) =>
  noFolders(
    except([...FUNCTIONS, ...TUNING_FUNCTIONS], ...names),
    'No function imports another: move what both need to a folder that they share.',
    '(functions/)?(tuning/)?',
  );

const restrict = (patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });
const forbid = (files, ...patterns) => ({ files: [files], ignores: TESTS, rules: restrict([noTests, ...patterns]) });

const LIBRARIES = ['sdk', 'kube', 'data', 'registry'];
const forFunction = (folder, noOthers) => [
  forbid(`functions/${folder}/**`, noOthers, fromShared(...LIBRARIES), noClient, noCli),
  forbid(`functions/${folder}/decide*.ts`, noOthers, fromShared(...LIBRARIES), noClient, noCli, noEffects),
];

export default defineConfig(
  { ignores: ['dist', 'shared/sdk/api-report.d.ts'] },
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
  { files: ['shared/**'], rules: restrict([noFunctions]) },
  forbid('shared/**', noFunctions, noCli),
  forbid('shared/cli/**', noFunctions),
  forbid('shared/data/**', noFunctions, onlyBelow('data')),
  forbid('shared/kube/**', noFunctions, onlyBelow('kube', 'data')),
  forbid('shared/redis/**', noFunctions, onlyBelow('redis', 'data')),
  forbid('shared/sdk/**', noFunctions, onlyBelow('sdk', 'kube', 'redis', 'data')),
  forbid('shared/registry/**', noFunctions, noClient, onlyBelow(...LIBRARIES)),
  forbid('functions/*.ts', noCli),
  forbid('functions/product.ts'),
  forbid('functions/cli.ts', { regex: '^\\./.*/cli/', message: noCli.message }),
  FUNCTIONS.flatMap((name) => forFunction(name, noSiblings(name))),
  TUNING_FUNCTIONS.flatMap((name) => forFunction(`tuning/${name}`, noSiblings('tuning', name))),
  // A command may use every part of the folder that it is in.
  FUNCTIONS.map((name) =>
    forbid(
      `functions/${name}/cli/**`,
      noSiblings(name, ...TUNING_FUNCTIONS),
      fromShared(...LIBRARIES, 'cli'),
      noClient,
    ),
  ),
);
