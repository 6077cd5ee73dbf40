// The shape of the source that ESLint's rules for single imports cannot see.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { PROJECT } from '../sandbox/workspace.js';

/** Each source file, with the files that it imports in any way: types, re-exports and late imports too. */
const imports = new Map(
  ['functions', 'shared']
    .flatMap((top) => readdirSync(path.join(PROJECT, top), { recursive: true }).map((file) => path.join(top, file)))
    .filter((file) => /(?<!\.test|\.fixtures)\.ts$/.test(file))
    .map((file) => {
      const { importedFiles } = ts.preProcessFile(readFileSync(path.join(PROJECT, file), 'utf8'));
      const relative = importedFiles.map(({ fileName }) => fileName).filter((name) => name.startsWith('.'));
      return [file, relative.map((name) => path.join(path.dirname(file), name.replace(/\.js$/, '.ts')))];
    }),
);

function reachedFrom(file) {
  const reached = new Set(imports.get(file));
  for (const each of reached) for (const next of imports.get(each) ?? []) reached.add(next);
  return reached;
}

test('no file is in an import circle', () => {
  expect([...imports.keys()].filter((file) => reachedFrom(file).has(file))).toEqual([]);
});

test('the server reaches nothing of any cli/, and the command does', () => {
  const ofCli = (entry) => [...reachedFrom(entry)].filter((file) => file.includes('/cli/'));
  expect(ofCli('functions/server.ts')).toEqual([]);
  expect(ofCli('functions/cli.ts')).toContain('functions/tuning/cli/preview/command.ts');
});
