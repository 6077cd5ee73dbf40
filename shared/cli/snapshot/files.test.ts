import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { NODE } from '../../kube/kinds.js';
import { readObjects, type Reading } from './files.js';

const node = (name: string) => `apiVersion: v1\nkind: Node\nmetadata: {name: ${name}}\n`;

function folderOf(files: Record<string, string>): string {
  const root = mkdtempSync(path.join(tmpdir(), 'sluice-files-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), text);
  }
  return root;
}

const read = async (source: string, more?: Partial<Reading>) =>
  (await readObjects([source], { kinds: [NODE], stdin: Readable.from([]), ...more })).map(
    ({ file, target }) => `${path.relative(source, file)} ${target.metadata.name}`,
  );

test.each(['kustomization.yaml', 'kustomization.yml', 'Kustomization'])(
  'a check refuses a folder with %s, and a snapshot does not',
  async (name) => {
    const root = folderOf({ 'a.yaml': node('a'), [`prod/${name}`]: 'resources: []' });
    const advice = `kustomize build ${root}/prod | sluice arch -f -`;
    await expect(read(root, { checkedBy: 'sluice arch' })).rejects.toThrow(advice);
    await expect(read(`${root}/prod/${name}`, { checkedBy: 'sluice arch' })).rejects.toThrow(advice);
    expect(await read(root)).toEqual(['a.yaml a']);
  },
);

test('a check follows a linked folder, but neither round a loop nor up out of its source', async () => {
  const root = folderOf({ 'prod/a.yaml': node('a'), 'common/b.yaml': node('b'), 'other/c.yaml': node('c') });
  symlinkSync('../common', `${root}/prod/linked`);
  symlinkSync('../prod', `${root}/common/loop`);
  symlinkSync('..', `${root}/prod/up`);
  expect(await read(`${root}/prod`, { checkedBy: 'sluice arch' })).toEqual(['a.yaml a', 'linked/b.yaml b']);
  symlinkSync('absent', `${root}/prod/gone.yaml`);
  await expect(read(`${root}/prod`)).rejects.toThrow('gone.yaml: no such file');
});

test('the caller hears of each file and of each item that is passed over', async () => {
  const root = folderOf({ 'a.yaml': `${node('a')}---\nitems: [{kind: Widget}]`, 'b.bu': '', 'c.yaml': 'a: [' });
  const heard: unknown[] = [];
  await read(root, {
    onEntry: (file) => heard.push(path.basename(file)),
    onOther: ({ kind }) => heard.push(kind),
    onSkip: () => heard.push('skipped'),
  });
  expect(heard).toEqual(['a.yaml', 'b.bu', 'c.yaml', 'Widget', 'skipped']);
  await expect(read(root)).rejects.toThrow(/c.yaml:\d: not valid YAML/);
});
