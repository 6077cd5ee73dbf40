import { pino } from 'pino';
import request from 'supertest';
import { expect, test } from 'vitest';
import { functions } from '../../functions/list.js';
import type { Kind } from '../../shared/kube/objects.js';
import type { Reader } from '../../shared/kube/reads.js';
import { createApp } from '../../shared/webhook/app.js';
import { admissionsOf } from '../../shared/webhook/names.js';
import { Reviewer } from '../../shared/webhook/review.js';

const log = pino({ level: 'silent' });
const CONFIG = { metadata: { name: 'cluster' }, spec: { namespaceSelector: { matchLabels: { placed: 'yes' } } } };
const UNCHANGED = { uid: 'one', allowed: true };

const appWith = (get: (kind: Kind) => Promise<unknown>) =>
  createApp(admissionsOf(functions, 'sluice-system'), new Reviewer({ get } as Pick<Reader, 'get'>, log), log);

const cluster = (labels: object) => async (kind: Kind) =>
  kind.kind === 'Namespace' ? { metadata: { name: 'shop', labels } } : CONFIG;

const reviewOf = (changes: object = {}) => ({
  request: {
    uid: 'one',
    operation: 'CREATE',
    kind: { kind: 'Pod' },
    namespace: 'shop',
    object: { metadata: { generateName: 'web-' }, spec: {} },
    ...changes,
  },
});

const ask = async (app: ReturnType<typeof appWith>, body: object) =>
  (await request(app).post('/pods?timeout=2s').send(body).expect(200)).body.response;

test('reads the Namespace anew for each pod', async () => {
  const labels: Record<string, string> = {};
  const app = appWith(async (kind) => cluster({ ...labels })(kind));
  expect(await ask(app, reviewOf())).toEqual(UNCHANGED);
  labels.placed = 'yes';
  expect(await ask(app, reviewOf())).toEqual({ ...UNCHANGED, patchType: 'JSONPatch', patch: expect.any(String) });
});

test.for<[string, object]>([
  ['an update', { operation: 'UPDATE' }],
  ['another kind', { kind: { kind: 'Node' } }],
  ['no object', { object: null }],
  ['gates that are no list', { object: { metadata: {}, spec: { schedulingGates: 7 } } }],
  ['a pod of kube-system, should a configuration send one', { namespace: 'kube-system' }],
  ["a pod of Sluice's own namespace", { namespace: 'sluice-system' }],
])('allows %s unchanged', async ([, changes]) => {
  expect(await ask(appWith(cluster({ placed: 'yes' })), reviewOf(changes))).toEqual(UNCHANGED);
});

test.for<[string, () => Promise<unknown>]>([
  ['fails', () => Promise.reject(new Error('refused'))],
  ['never ends', () => new Promise(() => undefined)],
])('while every read %s, allows a pod unchanged and still frees one that has a node', async ([, get]) => {
  expect(await ask(appWith(get), reviewOf())).toEqual(UNCHANGED);

  const schedulingGates = [{ name: 'example.com/a' }, { name: 'multiarch.openshift.io/scheduling-gate' }];
  const { patch } = await ask(
    appWith(get),
    reviewOf({ object: { metadata: {}, spec: { nodeName: 'a', schedulingGates } } }),
  );
  expect(JSON.parse(Buffer.from(patch, 'base64').toString())).toEqual([
    { op: 'remove', path: '/spec/schedulingGates/1' },
  ]);
});

test('names what is wrong with a body that is not JSON', async () => {
  const { text } = await request(appWith(cluster({})))
    .post('/pods')
    .send('{')
    .expect(400);
  expect(text).toContain('The body is not JSON');
});
