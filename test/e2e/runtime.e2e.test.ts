// The runtime in this process, on a real API server and Redis, with functions that each test writes for itself.
import { CloudEvent, HTTP } from 'cloudevents';
import { once } from 'node:events';
import net from 'node:net';
import request from 'supertest';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { ApiClient } from '../../shared/kube/client/api-client.js';
import { CONFIG_MAP, NODE } from '../../shared/kube/kinds.js';
import { POOL } from '../../shared/kube/pools.js';
import { ClusterReader } from '../../shared/kube/client/reader.js';
import { trimmed } from '../../shared/kube/reads.js';
import { PARKED } from '../../shared/runtime/timers/ping-source.js';
import { createService } from '../../shared/runtime/serve.js';
import { cordonUntil } from '../example/cordon-until.js';
import { ref } from '../sandbox/cluster.js';
import { PING_SOURCE } from '../sandbox/knative/pings.js';
import { NAMESPACE } from '../sandbox/sandbox.js';
import { useSandbox } from '../sandbox/vitest.js';
import { throughout, until } from '../sandbox/wait.js';
import { frozen } from '../sandbox/workspace.js';

const sandbox = useSandbox({ components: [], allowDenials: true });
const UPDATE = 'dev.knative.apiserver.ref.update';
const PING = 'dev.knative.sources.ping';
const TIMER = ref(PING_SOURCE, 'sluice-timer', NAMESPACE);

const running = [];
afterEach(async () => {
  for (const stop of running.splice(0)) await stop();
  await sandbox.redis?.command('FLUSHALL');
  await sandbox.cluster?.patch(TIMER, { spec: { schedule: PARKED, data: '{}' } });
});

async function serve(definition, env = {}) {
  sandbox.pings.muted.add('sluice-timer');
  const base = { KUBECONFIG: sandbox.cluster.kubeconfig, REDIS_URL: sandbox.redis.url, LOG_LEVEL: 'silent' };
  const service = createService([definition].flat(), {
    ...base,
    POD_NAMESPACE: NAMESPACE,
    FUNCTIONS: [definition]
      .flat()
      .map(({ name }) => name)
      .join(),
    ...env,
  });
  const server = service.app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  let stopped;
  const stop = () => (stopped ??= service.stop());
  running.push(() => stop().then(() => server.close()));

  const post = (path, data, { type = UPDATE, mode = HTTP.binary } = {}) => {
    const { headers, body } = mode(new CloudEvent({ type, source: '/test', data }));
    return request(server).post(path).set(headers).send(body);
  };
  return {
    stop,
    server,
    log: service.log,
    post,
    http: () => request(server),
    decide: async (data) => (await post('/', data).expect(200)).body.decisions,
  };
}

/** A function over the ConfigMaps of `default`, keyed by name, that only counts its resyncs. */
function toy(decide, observe = (key, world) => world.get(CONFIG_MAP, key, { namespace: 'default' })) {
  const definition = {
    name: 'toy',
    resyncs: 0,
    declare: () => ({
      watches: [{ kind: CONFIG_MAP, keys: ({ name }) => [name] }],
      access: [],
    }),
    create: () => ({
      observe: async (key, world) => ({ key, seen: key === '*' ? definition.resyncs++ : await observe(key, world) }),
      decide: ({ key, seen }, now, failure) =>
        key === '*'
          ? []
          : [decide(seen, { key, now, failure })].flat().map((plan) => ({ key, reason: 'Done', message: '', ...plan })),
    }),
  };
  return definition;
}

const named = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', namespace: 'default', name });
const configMap = (name) => sandbox.cluster.create(ref(CONFIG_MAP, name, 'default'));
const dataOf = async (object) => (await sandbox.cluster.get(object)).data;
const patch = (target, data) => ({ do: 'patch', kind: CONFIG_MAP, target, body: { data } });
const timers = () => sandbox.redis.command('ZRANGE', `sluice:v1:${NAMESPACE}:timers`, 0, -1);

describe('HTTP', () => {
  test('bodies that never end use up their budget, leave room for events, and meet their deadline', async () => {
    const { server, post } = await serve(toy(() => ({})));
    const answers = [];
    for (let count = 0; count < 20; count++) {
      const socket = net.connect(server.address().port, '127.0.0.1').on('data', (data) => answers.push(String(data)));
      socket.write(`POST /queue HTTP/1.1\r\nhost: sluice\r\ncontent-length: ${2 ** 22}\r\n\r\n{`);
    }
    const saying = (text) => answers.filter((answer) => answer.includes(text)).length;
    await until(() => expect(saying('The 64 MiB for request bodies are in use.')).toBe(5));
    await post('/queue', named('a')).expect(202);
    await until(() => expect(saying('The body took over 10 s.')).toBe(15));
    await post('/queue', { ...named('a'), padding: 'x'.repeat(2 ** 22 - 1000) }).expect(202);
  });

  test('acknowledges, replies, ignores and refuses', async () => {
    const { post, http } = await serve(toy(() => ({ message: 'Fine.' })));
    await post('/queue', named('a')).expect(202, '');
    await post('/queue', named('a'), { mode: HTTP.structured }).expect(202, '');
    await post('/', { resync: true }, { type: PING }).expect(202, '');
    await post('/', { ...named('a'), kind: 'Secret' }).expect(204);
    await post('/', named('a'), { type: 'dev.kube-sluice.decisions' }).expect(204);
    await post('/', named('a'))
      .expect('ce-type', 'dev.kube-sluice.decisions')
      .expect(200, { decisions: [{ function: 'toy', key: 'a', reason: 'Done', message: 'Fine.', writes: [] }] });
    await post('/', { ...named('a'), padding: 'x'.repeat(2 ** 22) }).expect(413);
    await http().get('/health/readiness').expect(200);
    const { text } = await http().get('/metrics').expect(200);
    expect(text).toContain('sluice_events_total{status="204"} 2');
    expect(text).toMatch(/sluice_decisions_total\{function="toy",reason="Done"\} [1-3]/);
  });

  test.each([
    ['a BOM', 'application/json', `\uFEFF${JSON.stringify(named('a'))}`, 202],
    ["curl's form type", 'application/x-www-form-urlencoded', JSON.stringify(named('a')), 202],
    [
      'data as a JSON string',
      'Application/JSON; charset=UTF-8',
      JSON.stringify(JSON.stringify(named('a'))),
      /not a JSON object/,
    ],
    ['broken JSON', 'application/json', '{"kind":', /not JSON/],
    ['deep JSON', 'application/json', '['.repeat(201), /200 deep/],
    ['no name', 'application/json', JSON.stringify(named()), /no name/],
    ['a path for a name', 'application/json', JSON.stringify(named('../secrets')), /refuse the name/],
    ['a batch', 'application/cloudevents-batch+json', '[]', /Batches/],
  ])('a body with %s', async (_name, type, body, expected) => {
    const { http } = await serve(toy(() => ({})));
    const headers = {
      'ce-specversion': '1.0',
      'ce-id': '1',
      'ce-source': 'test',
      'ce-type': UPDATE,
      'content-type': type,
    };
    const reply = await http().post('/queue').set(headers).send(body);
    expect([reply.status, reply.body.detail]).toEqual(
      expected === 202 ? [202, undefined] : [400, expect.stringMatching(expected)],
    );
  });

  test('on Knative says little, of the named object alone, and 503 once it is stopping', async () => {
    const about = (name) => ({ subject: { kind: CONFIG_MAP, target: ref(CONFIG_MAP, name, 'default') } });
    const plans = [{ ...about('a'), message: 'Private.', wake: [{ key: 'woken' }] }, about('beside')];
    const { decide, post, stop } = await serve(
      toy((_seen, { key }) => (key === 'a' ? plans : {})),
      { K_SERVICE: 'sluice' },
    );
    expect(await decide(named('a'))).toEqual([{ function: 'toy', key: 'a', reason: 'Done' }]);
    await stop();
    await post('/queue', named('a')).expect(503);
  });
});

describe('plans', () => {
  test('a later write takes the version of the one before, and a conflict starts over', async () => {
    const object = await configMap('conflict');
    let meddled = false;
    const observe = async (key, world) => {
      const seen = await world.get(CONFIG_MAP, key, { namespace: 'default' });
      meddled ||= await sandbox.cluster.patch(object, { data: { theirs: '1' } });
      return seen;
    };
    const steps = (seen) => [patch(seen, { first: seen.data?.theirs ?? 'stale' }), patch(seen, { second: '2' })];
    const { decide } = await serve(toy((seen) => ({ steps: steps(seen) }), observe));
    expect(await decide(named('conflict'))).toMatchObject([{ reason: 'Done', writes: { length: 2 } }]);
    expect(await dataOf(object)).toEqual({ theirs: '1', first: '1', second: '2' });
  });

  test('a failure stops only its own plan, which is retried and told why', async () => {
    const [object, other] = [await configMap('failing'), await configMap('beside')];
    const plans = (seen, { failure }) =>
      failure
        ? { steps: [patch(seen, { failure: failure.message, of: failure.write.target.metadata.name })] }
        : [
            { steps: [patch(seen, { 'not a key': '' }), patch(seen, { after: '' })] },
            { key: 'beside', steps: [patch(other, { done: '' })] },
          ];
    const { decide } = await serve(toy(plans));
    expect((await decide(named('failing'))).map(({ reason }) => reason).sort()).toEqual(['Done', 'Failed']);
    expect(await dataOf(other)).toEqual({ done: '' });
    await until(async () =>
      expect(await dataOf(object)).toEqual({
        failure: expect.stringMatching(/^patch ConfigMap.*not a key/),
        of: 'failing',
      }),
    );
  });

  test('a backlog that takes many runs does not back off while each run gets some of it through', async () => {
    const object = await configMap('backlog');
    const plans = (seen) => {
      const done = Number(seen.data?.done ?? 0);
      const steps = [patch(seen, { done: `${done + 1}` })];
      return done < 30 ? [{ steps }, { steps, expiresAt: 0 }] : [];
    };
    await (await serve(toy(plans))).post('/queue', named('backlog'));
    await until(async () => expect(await dataOf(object)).toEqual({ done: '30' }));
  });

  test('an expired plan sends no write, and is decided again', async () => {
    const object = await configMap('expired');
    let runs = 0;
    const plan = (seen, { now }) => ({
      steps: [patch(seen, { run: `${++runs}` })],
      expiresAt: runs > 1 ? undefined : now - 1,
    });
    await (await serve(toy(plan))).decide(named('expired'));
    expect(await dataOf(object)).toEqual({ run: '2' });
  });

  test('a fresh read is no older than the read before it', async () => {
    const object = await configMap('fresh');
    const observe = async (key, world) => {
      const read = async (fresh) => (await world.get(CONFIG_MAP, key, { namespace: 'default', fresh })).data?.value;
      const before = await read();
      await sandbox.cluster.patch(object, { data: { value: 'new' } });
      return [before, await read(), await read(true)];
    };
    const { decide } = await serve(toy((seen) => ({ message: seen.join() }), observe));
    expect(await decide(named('fresh'))).toMatchObject([{ message: ',,new' }]);
  });

  test('an Event marked `once` is sent once, by however many replicas', async () => {
    const target = await configMap('noisy');
    const event = (reason, once) => ({
      do: 'event',
      kind: CONFIG_MAP,
      target,
      type: 'Warning',
      reason,
      message: 'Hm.',
      once,
    });
    const noisy = toy(() => ({ steps: [event('Once', true), event('Each')] }));
    for (const { decide, stop } of [await serve(noisy), await serve(noisy)]) await decide(named('noisy')).then(stop);
    expect((await sandbox.cluster.eventsOf(target)).map(({ reason }) => reason).sort()).toEqual([
      'Each',
      'Each',
      'Once',
    ]);
  });

  test('a kind that is not served reads as empty, even with no role for it', async () => {
    const KUBECONFIG = await sandbox.plane.kubeconfigOfAccount(NAMESPACE, 'sluice-sources');
    const observe = (key, world) =>
      key === 'absent' ? Promise.all([world.list(POOL), world.serves(POOL)]) : world.list(NODE);
    const { decide } = await serve(
      toy((seen) => ({ message: JSON.stringify(seen) }), observe),
      { KUBECONFIG },
    );
    expect(await decide(named('absent'))).toMatchObject([{ message: '[[],false]' }]);
    expect(await decide(named('served'))).toMatchObject([
      { reason: 'Failed', message: expect.stringContaining('forbidden') },
    ]);
  });

  test('a dry run writes nowhere, and keys that wake each other end', async () => {
    const object = await configMap('dry');
    const plan = (_seen, { key, now }) => ({
      steps: [patch(object, { a: '' })],
      recheckAt: now,
      wake: [{ key: key === 'dry' ? 'wet' : 'dry' }],
    });
    const { decide, stop } = await serve(toy(plan), { DRY_RUN: 'true' });
    const writes = ['patch ConfigMap default/dry'];
    expect(await decide(named('dry'))).toMatchObject([
      { key: 'dry', writes },
      { key: 'wet', writes },
    ]);
    await stop();
    expect([await dataOf(object), await sandbox.redis.command('DBSIZE')]).toEqual([undefined, 0]);
  });

  test('slow work is done once for all keys and replicas, and holds no worker', async () => {
    let [loads, finish] = [0, undefined];
    const slow = new Promise((resolve) => (finish = resolve));
    const observe = (key, world) => (key === 'quick' ? 'quick' : world.cached('slow', 60_000, () => (loads++, slow)));
    const definition = toy((seen) => ({ message: seen }), observe);
    const first = await serve(definition);
    for (let index = 0; index < 70; index++) await first.post('/queue', named(`slow-${index}`));
    expect(await first.decide(named('quick'))).toMatchObject([{ message: 'quick' }]);
    finish('loaded');
    await first.stop();
    expect(await (await serve(definition)).decide(named('slow'))).toMatchObject([{ message: 'loaded' }]);
    expect(loads).toBe(1);
  });
});

describe('timers', () => {
  const cordon = (name, end) => {
    const key = 'example.com/cordon-until';
    const metadata = { name, labels: { [key]: '' }, annotations: { [key]: new Date(end).toISOString() } };
    return sandbox.cluster.create({ apiVersion: 'v1', kind: 'Node', metadata, spec: { unschedulable: true } });
  };
  const uncordoned = (node) => until(async () => !(await sandbox.cluster.get(node)).spec.unschedulable);

  test("the docs' example waits across a scale to zero, and the PingSource is armed, then parked", async () => {
    const first = await serve(cordonUntil);
    const end = Date.now() + 4000;
    const node = await cordon('later', end);
    expect(await first.decide(node)).toMatchObject([{ reason: 'Cordoned', recheckAt: new Date(end).toISOString() }]);
    await first.stop();
    expect(await sandbox.timerSchedule()).not.toBe(PARKED);
    expect(await timers()).toEqual(['cordon-until/later']);

    const second = await serve(cordonUntil);
    await uncordoned(node);
    expect(Date.now()).toBeGreaterThanOrEqual(end);
    await second.post('/queue', {}, { type: PING });
    await until(async () => (await sandbox.timerSchedule()) === PARKED);
  });

  test('one that was set while Redis was away is owed a resync, until one has run', async () => {
    const first = await serve(cordonUntil);
    const node = await frozen(sandbox.redis.process, async () => {
      const created = await cordon('outage', Date.now() + 3000);
      await first.decide(created);
      await first.stop();
      return created;
    });
    const second = await serve(cordonUntil);
    const { data } = (await sandbox.cluster.get(TIMER)).spec;
    expect(JSON.parse(data)).toMatchObject({ resync: true });
    await second.post('/queue', JSON.parse(data), { type: PING });
    await uncordoned(node);
    await second.stop();
    expect((await sandbox.cluster.get(TIMER)).spec).toMatchObject({ schedule: PARKED, data: '{}' });
  });

  test('the lease stands before the answer and for as long as there is work', async () => {
    let finish;
    const definition = toy(
      () => ({}),
      () => new Promise((resolve) => (finish = resolve)),
    );
    const { post } = await serve(definition);
    await until(async () => definition.resyncs > 0 && !(await timers()).length);
    const resyncs = definition.resyncs;

    await post('/queue', named('long')).expect(202);
    await throughout(6000, async () => expect(await timers()).toEqual([expect.stringMatching(/^\*\//)]));
    expect(definition.resyncs).toBe(resyncs);
    finish();
    await until(async () => !(await timers()).length);
  });

  test("a dead instance's lease starts a resync; a disabled function's timer is dropped", async () => {
    const definition = toy(() => ({}));
    await serve(definition);
    await until(async () => definition.resyncs > 0 && !(await timers()).length);
    const resyncs = definition.resyncs;
    await sandbox.redis.command('ZADD', `sluice:v1:${NAMESPACE}:timers`, 1, '*/dead', 1, 'disabled/key');
    await until(async () => definition.resyncs > resyncs && !(await timers()).length);
  });
});

describe('a plan that is tried first', () => {
  const recreate = (target) => [
    { do: 'delete', kind: CONFIG_MAP, target },
    {
      do: 'create',
      kind: CONFIG_MAP,
      target: { metadata: { name: target.metadata.name, namespace: 'default' }, data: { new: '' } },
    },
  ];

  test('makes no write if its last would be refused', async () => {
    const doomed = await configMap('doomed');
    const object = await configMap('refused');
    const steps = (seen) => [...recreate(doomed), patch(seen, { fine: '' }), patch(seen, { 'not a key': '' })];
    const { decide } = await serve(toy((seen) => ({ steps: steps(seen), dryRunFirst: true })));
    expect(await decide(named('refused'))).toMatchObject([{ reason: 'Failed', writes: [] }]);
    expect([await sandbox.cluster.get(doomed), await sandbox.cluster.get(object)]).toEqual([doomed, object]);
  });

  test.for(['request', 'answer'])('is finished although the %s of its first write is lost', async (lost) => {
    const [first, second] = [await configMap(`${lost}-1`), await configMap(`${lost}-2`)];
    const steps = [patch(first, { a: '' }), patch(second, { b: '' })];
    const { decide } = await serve(toy((_seen, { failure }) => (failure ? {} : { steps, dryRunFirst: true })));

    const { call } = ApiClient.prototype;
    const spy = vi.spyOn(ApiClient.prototype, 'call').mockImplementation(async function (sent) {
      if (sent.method !== 'PATCH' || !sent.path.endsWith(`/${lost}-1?fieldManager=sluice`))
        return call.call(this, sent);
      spy.mockRestore();
      if (lost === 'answer') await call.call(this, sent);
      throw new Error('socket hang up');
    });
    onTestFinished(() => spy.mockRestore());

    expect(await decide(named(`${lost}-1`))).toMatchObject([{ reason: 'Done', writes: { length: 2 } }]);
    expect([await dataOf(first), await dataOf(second)]).toEqual([{ a: '' }, { b: '' }]);
    expect(ApiClient.prototype.call, 'nothing was lost').toBe(call);
  });

  test.for([
    ['status', { status: { phase: 'Running' } }, { reason: 'Done', writes: { length: 2 } }, { ours: '' }],
    ['spec', { spec: { unschedulable: true } }, { reason: 'Conflict', writes: { length: 1 } }, undefined],
  ])('meets a change to the %s of its second object after its first write', async ([part, change, outcome, labels]) => {
    const first = await configMap(`${part}-1`);
    const node = await sandbox.cluster.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: `${part}-2` } });
    const label = {
      do: 'patch',
      kind: NODE,
      target: trimmed(NODE, node),
      body: { metadata: { labels: { ours: '' } } },
    };
    const steps = [patch(first, { a: '' }), label];
    const { decide } = await serve(toy((seen) => (seen.data?.a === undefined ? { steps, dryRunFirst: true } : {})));

    const { call } = ApiClient.prototype;
    const spy = vi.spyOn(ApiClient.prototype, 'call').mockImplementation(async function (sent) {
      if (sent.method === 'PATCH' && sent.path.endsWith(`/${part}-2?fieldManager=sluice`)) {
        spy.mockRestore();
        await sandbox.cluster.patch(node, change, part === 'status' ? 'status' : undefined);
      }
      return call.call(this, sent);
    });
    onTestFinished(() => spy.mockRestore());

    expect((await decide(named(`${part}-1`)))[0]).toMatchObject(outcome);
    expect((await sandbox.cluster.get(node)).metadata.labels).toEqual(labels);
  });

  test('may create what it has just deleted', async () => {
    const object = await configMap('replaced');
    const { decide } = await serve(toy((seen) => ({ steps: recreate(seen), dryRunFirst: true })));
    expect(await decide(named('replaced'))).toMatchObject([{ reason: 'Done', writes: { length: 2 } }]);
    expect(await dataOf(object)).toEqual({ new: '' });
  });
});

describe("a function's faults", () => {
  test.for([
    ['returns no list', { wake: 7 }],
    ['gives a time that cannot be', { recheckAt: 10n }],
  ])('fail only its own key when a plan %s', async ([, fault]) => {
    const { decide } = await serve(toy((_seen, { key }) => (key === 'faulty' ? fault : {})));
    expect((await decide(named('faulty'))).at(-1)).toMatchObject({ reason: 'Failed' });
    expect(await decide(named('sound'))).toMatchObject([{ reason: 'Done' }]);
  });

  test('a wake of a function that does not exist is logged, and sets no timer', async () => {
    const wake = [{ fn: 'misspelt', key: 'a', at: Date.now() + 60_000 }];
    const { decide, log } = await serve(toy(() => ({ wake })));
    const logged = vi.spyOn(log, 'error');
    await decide(named('a'));
    expect(logged).toHaveBeenCalledWith(
      expect.objectContaining({ function: 'toy', wakes: 'misspelt' }),
      expect.any(String),
    );
    expect(await timers()).not.toContain('misspelt/a');
  });

  test('a watch that throws costs no other function its event', async () => {
    const watches = [{ kind: CONFIG_MAP, keys: (event) => event.body.missing }];
    const broken = { ...toy(() => ({})), name: 'broken', declare: () => ({ watches, access: [] }) };
    const { decide } = await serve([broken, toy(() => ({}))]);
    expect(await decide(named('a'))).toMatchObject([{ function: 'toy', reason: 'Done' }]);
  });

  test('a wake that respects back-off leaves a failing key alone, and an event does not', async () => {
    let runs = 0;
    const wakes = { sweep: { key: 'failing', respectBackoff: true }, relay: { key: 'failing' } };
    const plan = (_, { key }) => ({ wake: [wakes[key] ?? { key: 'relay', respectBackoff: true }] });
    const observe = (key) => (key === 'failing' ? Promise.reject(new Error(`run ${++runs}`)) : undefined);
    const { decide } = await serve(toy(plan, observe));
    // Ten failures in a row make the back-off longer than this test.
    while (runs < 10) await decide(named('failing'));
    const before = runs;
    await decide(named('sweep'));
    await decide(named('through-the-relay'));
    expect(runs).toBe(before);
    await decide(named('failing'));
    expect(runs).toBe(before + 1);
  });
});

describe('reads', () => {
  test('of one object with different trims are not shared', async () => {
    await sandbox.cluster.patch(await configMap('trimmed'), { data: { kept: '' } });
    const lean = { ...CONFIG_MAP, trim: ({ metadata }) => ({ metadata }) };
    const kinds = [lean, { ...CONFIG_MAP, metadataOnly: true }, CONFIG_MAP];
    const observe = (key, world) => Promise.all(kinds.map((kind) => world.get(kind, key, { namespace: 'default' })));
    const { decide } = await serve(toy((seen) => ({ message: seen.map(({ data }) => Boolean(data)).join() }), observe));
    expect(await decide(named('trimmed'))).toMatchObject([{ message: 'false,false,true' }]);
  });

  test('of a list whose page would be too long get every object in smaller pages', async () => {
    const namespace = await sandbox.cluster.createNamespace();
    const names = Array.from({ length: 130 }, (_, index) => `large-${100 + index}`);
    const data = { large: 'x'.repeat(132_000) };
    await Promise.all(names.map((name) => sandbox.cluster.create({ ...ref(CONFIG_MAP, name, namespace), data })));
    const pages = [];
    const clusters = { managed: sandbox.cluster.api };
    const listed = await new ClusterReader(clusters, (_kind, read) => pages.push(read)).list(CONFIG_MAP, { namespace });
    expect([listed.map(({ metadata }) => metadata.name), pages]).toEqual([names, [125, 130]]);
  });

  test('never ask for a kind that is not served, until an event says that it is', async () => {
    const KUBECONFIG = await sandbox.plane.kubeconfigOfAccount(NAMESPACE, 'sluice');
    const WIDGET = { apiVersion: 'example.com/v1', kind: 'Widget', plural: 'widgets', namespaced: false };
    const observe = (_key, world) => world.list(WIDGET);
    const watches = [CONFIG_MAP, WIDGET].map((kind) => ({ kind, keys: ({ name }) => [name] }));
    const { decide } = await serve(
      { ...toy(() => ({}), observe), declare: () => ({ watches, access: [] }) },
      { KUBECONFIG },
    );
    for (const name of ['a', 'b']) expect(await decide(named(name))).toMatchObject([{ reason: 'Done' }]);
    expect(sandbox.apiCalls().filter(({ resource }) => resource === 'widgets')).toEqual([]);

    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    await sandbox.cluster.create({
      ...ref({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' }, 'widgets.example.com'),
      spec: { group: 'example.com', scope: 'Cluster', names: { kind: 'Widget', plural: 'widgets' }, versions },
    });
    const widget = await sandbox.cluster.create(ref(WIDGET, 'first'));
    expect(await decide(widget)).toMatchObject([{ message: expect.stringContaining('forbidden') }]);
  });
});

describe('bursts', () => {
  test('one list across namespaces serves the gets of many', async () => {
    await configMap('real');
    const keys = [...Array.from({ length: 100 }, (_, index) => `none-${index}/real`), 'default/real', 'default/other'];
    const found = [];
    const observe = (key, world) => {
      const [namespace, name] = key.split('/');
      return name && world.get(CONFIG_MAP, name, { namespace, clusterWide: { fields: 'metadata.name=real' } });
    };
    const wakeAll = { wake: keys.map((key) => ({ key })) };
    const { decide } = await serve(
      toy((seen, { key }) => (key === 'start' ? wakeAll : (seen && found.push(key), {})), observe),
    );
    const calls = vi.spyOn(ApiClient.prototype, 'call');
    onTestFinished(() => calls.mockRestore());
    expect(await decide(named('start'))).toHaveLength(keys.length + 1);
    expect(found).toEqual(['default/real']);
    expect(calls.mock.calls.filter(([{ path }]) => path.includes('configmaps')).length).toBeLessThan(20);
  });

  test('one list serves many gets, and finds the objects whose events have not come, once each', async () => {
    const labelled = (name) => ({
      ...ref(CONFIG_MAP, name),
      metadata: { name, namespace: 'default', labels: { burst: '' } },
    });
    const names = Array.from({ length: 12 }, (_, index) => `burst-${index}`);
    await Promise.all([configMap('unlabelled'), ...names.map((name) => sandbox.cluster.create(labelled(name)))]);

    const runs = [];
    const observe = (key, world) => world.get(CONFIG_MAP, key, { namespace: 'default', batchSelector: 'burst' });
    const wakeSome = { wake: [...names.slice(0, 5), 'unlabelled'].map((key) => ({ key })) };
    const { decide, stop } = await serve(
      toy((seen, { key }) => (key === 'start' ? wakeSome : (runs.push(seen.metadata.name), {})), observe),
    );
    await decide(named('start'));
    await stop();
    expect(runs.sort()).toEqual([...names, 'unlabelled'].sort());
  });
});
