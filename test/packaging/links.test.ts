import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../sandbox/workspace.js';

const filesIn = (folder, pattern) =>
  readdirSync(path.join(PROJECT, folder), { recursive: true })
    .filter((file) => pattern.test(file))
    .map((file) => path.join(folder, file));
const read = (file) => readFileSync(path.join(PROJECT, file), 'utf8');
const prose = (page) => read(page).replace(/^ *```[^]*?^ *```/gm, '');

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function isBroken(target) {
  const [file, anchor] = target.split('#');
  return !existsSync(path.join(PROJECT, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
}

test.for(['README.md', 'CHANGELOG.md', ...filesIn('docs', /\.md$/)])('every link of %s resolves', (page) => {
  const links = [...prose(page).matchAll(/\]\((?!https:)([^)\s]+)\)/g)].map(([, link]) => link);
  const targets = links.map((link) => (link.startsWith('#') ? page + link : path.join(path.dirname(page), link)));
  expect(targets.filter(isBroken)).toEqual([]);
});

test('every page that a message, a comment or a manifest names is there', () => {
  const files = ['functions', 'shared', 'eventing'].flatMap((top) => filesIn(top, /\.(ts|yaml|txt|json)$/));
  const named = files.flatMap((file) => read(file).match(/\bdocs\/[\w/-]+\.md(#[\w-]+)?/g) ?? []);
  expect(named).toContain('docs/install.md');
  expect(named.filter(isBroken)).toEqual([]);
});
