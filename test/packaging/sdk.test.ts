// Functions of other authors. check.ts runs the example from the tarball, on a real API server.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { functions } from '../../functions/list.js';
import { product } from '../../functions/product.js';
import { selectFunctions } from '../../shared/runtime/enabled.js';
import { join } from '../../shared/runtime/outside.js';
import { ALL, CONFIG_MAP, NODE, POD, Settings } from '../../shared/sdk/index.js';
import { MemoryWorld } from '../../shared/testing/index.js';
import { EXAMPLE, offline } from '../cli/sluice.fixtures.js';
import { cordonUntil } from '../example/cordon-until.js';

const read = (file) => readFileSync(new URL(file, import.meta.url), 'utf8');
const fail = () => {
  throw new Error('oops');
};
const own = (access, reconciler) => ({
  name: 'own',
  declare: () => ({ watches: [], access }),
  create: () => ({ observe: () => Promise.resolve(), decide: () => [], ...reconciler }),
});
const status = (definition, stdin = '') =>
  offline(['status', '-f', EXAMPLE, '-f', '-', '--at', '2026-03-02T10:00:00Z'], {
    product: { ...product, ...join(functions, [definition]) },
    env: { FUNCTIONS: `static-pod-gate,${definition.name}` },
    stdin: `${stdin}\n---\n{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "any"}}`,
  });

test('the docs show the example as it is tested', () => {
  expect(read('../../docs/new-function.md')).toContain(read('../example/cordon-until.ts'));
});

test('the public types name nothing that is internal', () => {
  const code = read('../../shared/sdk/api-report.d.ts').replace(/\/\*[\s\S]*?\*\//g, '');
  expect(code).toContain('interface FunctionDefinition');
  expect(code).not.toMatch(/CompareAndSet|Admission|SharedState|ifRefused|valibot/);
});

test.each([
  ['a repeated name', { ...cordonUntil, name: 'static-pod-gate' }, /another function already has that name/],
  ['a name that no timer could have', { ...cordonUntil, name: 'a/b' }, /lowercase letters/],
  ['a declare that throws', { ...cordonUntil, declare: fail }, /declare fails: Error: oops/],
  ['a declaration without access', { ...cordonUntil, declare: () => ({ watches: [] }) }, /`access`/],
])('%s leaves only that function out', (_name, definition, mistake) => {
  expect(join(functions, [definition])).toEqual({ functions, outside: [], mistakes: [expect.stringMatching(mistake)] });
});

test('a create that throws stops only that function', () => {
  const joined = join(functions, [{ ...cordonUntil, create: fail }]);
  const { running, stopped } = selectFunctions(
    joined.functions,
    new Settings({ FUNCTIONS: 'update-taint,cordon-until' }),
  );
  expect([running, stopped]).toMatchObject([[{ name: 'update-taint' }], [{ names: ['cordon-until'], cause: 'oops' }]]);
});

const patchPod = { do: 'patch', kind: POD, target: { metadata: { name: 'a', namespace: 'shop' } }, body: {} };
test.each([
  ['list nodes', [{ kind: NODE, verbs: ['get'] }], { observe: (_key, world) => world.list(NODE) }],
  ['get nodes', [{ kind: NODE, verbs: ['get'], names: ['a'] }], { observe: (_key, world) => world.get(NODE, 'b') }],
  [
    'list configmaps',
    [{ kind: CONFIG_MAP, verbs: ['list'], namespace: 'a' }],
    { observe: (_key, world) => world.list(CONFIG_MAP) },
  ],
  [
    'patch pods/status',
    [{ kind: POD, verbs: ['patch'] }],
    { decide: () => [{ steps: [{ ...patchPod, subresource: 'status' }] }] },
  ],
  ['create events', [], { decide: () => [{ steps: [{ ...patchPod, do: 'event' }] }] }],
])('an undeclared right to %s is named', async (right, access, reconciler) => {
  await expect(new MemoryWorld().run(own(access, reconciler), ALL)).rejects.toThrow(
    `own has not declared the right to ${right}:`,
  );
});

test.each([
  [own([], { decide: fail }), 'own could not decide: oops'],
  [own([], { observe: (_key, world) => world.list(NODE) }), 'own has not declared the right to list nodes'],
  [{ ...cordonUntil, name: 'static-pod-gate' }, 'Function "static-pod-gate" is left out'],
])('status names mistake %#, and still shows what the built-in functions hold', async (definition, said) => {
  const { code, out, err } = await status(definition);
  expect([code, out, err]).toEqual([1, expect.stringContaining('node/edge-1'), expect.stringContaining(said)]);
});

test('a pod that an outside function holds is overdue only by its own dueAt', async () => {
  const target = { metadata: { name: 'kept', namespace: 'shop' } };
  const plan = {
    key: 'shop/kept',
    reason: 'Kept',
    message: 'Kept.',
    subject: { kind: POD, target },
    hold: { since: 0 },
  };
  const lineOf = async (more) =>
    /^pod.shop.kept.*/m.exec((await status(own([], { decide: () => [{ ...plan, ...more }] }))).out)[0];
  expect(await lineOf({})).not.toMatch(/overdue/i);
  expect(await lineOf({ dueAt: 0 })).toMatch(/overdue/i);
});
