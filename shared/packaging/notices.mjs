// The bundles hold other people's code, whose licences ask that their text goes with it.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const MODULES = 'node_modules/';

function packageFolder(file) {
  const start = file.lastIndexOf(MODULES) + MODULES.length;
  const nameParts = file[start] === '@' ? 2 : 1;
  return file.slice(0, start) + file.slice(start).split('/').slice(0, nameParts).join('/');
}

function noticeOf(folder) {
  const read = (file) => readFileSync(path.join(folder, file), 'utf8').trim();
  const { name, version, license = 'see below' } = JSON.parse(read('package.json'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  return [`${name} ${version} (${license})`, ...files.map(read)].join('\n\n');
}

/** One text for every package that has code in a bundle, from the outputs in esbuild's metafile. */
export function thirdPartyNotices(outputs, root) {
  const bundled = outputs
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([file, { bytesInOutput }]) => bytesInOutput && file.includes(MODULES));
  const folders = new Set(bundled.map(([file]) => path.resolve(root, packageFolder(file))));
  return `${[...new Set([...folders].map(noticeOf))].sort().join(`\n\n${'='.repeat(80)}\n\n`)}\n`;
}
