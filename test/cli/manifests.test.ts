import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { parse } from 'yaml';
import { functions } from '../../functions/list.js';
import { NODE } from '../../shared/kube/kinds.js';
import { writeOutside } from '../../shared/manifests/outside.js';
import { offline } from './sluice.fixtures.js';

const own = (name, access = [{ kind: NODE, verbs: ['get', 'patch'] }]) => ({
  name,
  declare: () => ({ watches: [], access }),
  create: () => ({ observe: async () => undefined, decide: () => [] }),
});

let folder;
beforeEach(() => void (folder = mkdtempSync(path.join(tmpdir(), 'sluice-manifests-'))));
afterEach(() => rmSync(folder, { recursive: true }));
const write = (...outside) => writeOutside(folder, outside, functions);
const text = (file) => readFileSync(path.join(folder, file), 'utf8');

test('each function gets a component over the base, even one that needs no right', () => {
  write(own('cordon-until'), own('idle', []));
  expect(parse(text('kustomization.yaml'))).toMatchObject({
    resources: [expect.stringMatching(/node_modules\/kube-sluice\/eventing\/base$/)],
    components: ['components/cordon-until', 'components/idle'],
  });
  expect(text('components/cordon-until/rbac.yaml')).toContain('name: sluice-cordon-until-write');
  expect(text('components/idle/kustomization.yaml')).toContain('ENABLE_IDLE=true');
});

test("a second run keeps the author's lines, and removes a function that is gone", () => {
  write(own('old'), own('kept'));
  const edited =
    '\uFEFF# ours\r\nresources: [../prod]\r\ncomponents: [components/old, ./components/kept/, ../dry-run]\r\n';
  writeFileSync(path.join(folder, 'kustomization.yaml'), edited);
  write(own('kept'), own('new'));
  expect(text('kustomization.yaml')).toBe(
    '# ours\nresources: [../prod]\ncomponents: [components/new, ./components/kept/, ../dry-run]\n',
  );
  expect(existsSync(path.join(folder, 'components/old/rbac.yaml'))).toBe(false);
});

test('a file that somebody else wrote is not replaced', () => {
  mkdirSync(path.join(folder, 'components/mine'), { recursive: true });
  writeFileSync(path.join(folder, 'components/mine/rbac.yaml'), 'by hand');
  expect(() => write(own('mine'))).toThrow(/rbac.yaml was not written by this command/);
  expect(text('components/mine/rbac.yaml')).toBe('by hand');
});

test.for(['../up', 'Cordon', 'timer', 'tuning', 'update-taint-openshift'])('the name %s is refused', (name) => {
  expect(() => write(own(name))).toThrow(`the function name "${name}"`);
});

test('the stock command says how to get a function of your own', async () => {
  expect(await offline(['manifests', folder])).toMatchObject({ code: 2, err: expect.stringContaining('main([') });
});
