import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { WorkQueue } from './queue.js';
import { Trace } from './trace.js';

/** A queue whose runs end only when the test says so. */
function manualQueue() {
  const runs = [];
  const queue = new WorkQueue((job, freeWorker) => new Promise((end) => runs.push({ ...job, freeWorker, end })));
  const add = (key, rest = {}) => {
    queue.add({ fn: 'a', key, ...rest });
    return turn();
  };
  const fill = async (prefix = '') => {
    const waiting = queue.size - runs.length;
    while (queue.size - runs.length === waiting) await add(`${prefix}filler-${runs.length}`);
  };
  return { queue, runs, add, fill, started: (key) => runs.filter((run) => run.key === key) };
}

test('a key asked for during its run runs once more, and reads anew', async () => {
  const { queue, add, runs } = manualQueue();
  for (let times = 0; times < 5; times++) await add('x');
  expect(runs).toHaveLength(1);

  const endedAt = performance.now();
  runs[0].end();
  await turn();
  expect(runs).toHaveLength(2);
  expect(runs[1].askedAt).toBeGreaterThanOrEqual(endedAt);

  runs[1].end();
  await queue.empty();
  expect([runs.length, queue.size]).toEqual([2, 0]);
});

test("one function's full workers hold back neither another function nor an urgent key", async () => {
  const { add, fill, started } = manualQueue();
  await fill();
  await add('ordinary');
  await add('other', { fn: 'b' });
  await add('urgent', { urgent: true });
  expect(['ordinary', 'other', 'urgent'].map((key) => started(key).length)).toEqual([0, 1, 1]);
});

test('a run that gives its worker back lets the next key start, but not its own', async () => {
  const { add, fill, runs, started } = manualQueue();
  await fill();
  const before = runs.length;
  await add(runs[0].key);
  runs[0].freeWorker();
  runs[0].freeWorker();
  await turn();
  expect([runs.length, started(runs[0].key).length]).toEqual([before + 1, 1]);
});

test('after winding down only urgent keys start, and the rest still count as work', async () => {
  const { queue, add, runs } = manualQueue();
  queue.windDown();
  await add('ordinary');
  await add('urgent', { urgent: true });
  expect([runs.map(({ key }) => key), queue.size]).toEqual([['urgent'], 2]);
});

test('a trace that joins during a run waits for the run after it', async () => {
  const { add, runs } = manualQueue();
  const trace = new Trace();
  await add('x');
  await add('x', { traces: [trace] });
  runs[0].end();
  await turn();
  expect(trace.decisions()).toMatchObject([{ function: 'a', key: 'x', reason: 'Pending' }]);
  runs[1].end();
  await trace.done();
  expect(trace.decisions()).toEqual([]);
});

test('namespaces whose runs hang leave workers for another', async () => {
  const { add, fill, started } = manualQueue();
  for (const namespace of ['one', 'two', 'three']) await fill(`${namespace}/`);
  await add('quiet/web');
  expect(started('quiet/web')).toHaveLength(1);
});

test('a waiting key that becomes urgent runs at once, and only once', async () => {
  const { add, fill, runs, started } = manualQueue();
  await fill();
  await add('x');
  await add('x', { urgent: true });
  for (const run of runs) run.end();
  await turn();
  expect(started('x')).toHaveLength(1);
});

test('a back-off is respected only if every request for the key says so', async () => {
  const { add, runs } = manualQueue();
  await add('x', { respectBackoff: true });
  await add('x');
  await add('x', { respectBackoff: true });
  runs[0].end();
  await turn();
  expect(runs.map((run) => run.respectBackoff)).toEqual([true, false]);
});

test("a namespace's limit, and then the function's, refuse only what is new to them", () => {
  const { queue } = manualQueue();
  const refusal = (key, fn = 'a') => queue.refusal({ fn, key });
  const flood = (namespace) => {
    for (let index = 0; index < 50_000; index++) queue.add({ fn: 'a', key: `${namespace}/${index}` });
  };
  flood('one');
  expect(refusal('one/new')).toMatch(/50000 keys of this namespace/);
  expect([refusal('one/7'), refusal('two/new')]).toEqual([undefined, undefined]);
  flood('two');
  expect([refusal('three/new'), refusal('three/new', 'b')]).toEqual(['a has 100000 keys queued already.', undefined]);
});
