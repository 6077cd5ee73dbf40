import pLimit from 'p-limit';
import { HOSTED_CLUSTER, NODE_POOL } from '../../functions/cluster-sizing/kinds.js';
import { configureSizing, hostedObjects, sizingState, type Rules } from '../actors/hosted-clusters.js';
import { bundled } from '../cli/sluice.fixtures.js';
import type { Json } from '../sandbox/cluster.js';
import { NAMESPACE, type Sandbox } from '../sandbox/sandbox.js';
import { until } from '../sandbox/wait.js';
import { measure, median, round, type Benchmark } from './measure.js';

const FLEETS = [100, 500, 1000];
const LIMIT = 5;
const PATIENCE = { timeoutMs: 600_000 };

type State = ReturnType<typeof sizingState>;

const inParallel = (objects: Json[], change: (object: Json) => Promise<unknown>) => pLimit(16).map(objects, change);

/** Resolves when the function has had no work for a few looks in a row. */
async function idle({ service }: Sandbox): Promise<void> {
  let looks = 0;
  await until(async () => {
    const metrics = await (await fetch(`${service.url}/metrics`)).text();
    looks = /^sluice_queue_depth 0$/m.test(metrics) ? looks + 1 : 0;
    return looks >= 3;
  }, PATIENCE);
}

/** The median of five runs of the command, as an account whose calls are recorded. */
async function timeStatus(sandbox: Sandbox) {
  const env = { KUBECONFIG: await sandbox.plane.kubeconfigOfAccount(NAMESPACE, 'sluice'), FUNCTIONS: 'cluster-sizing' };
  const [before, times] = [sandbox.apiCalls().length, [] as number[]];
  while (times.length < 5) {
    const start = performance.now();
    const { out, err } = await bundled('status', env);
    if (!out.includes('HOSTED CLUSTER')) throw new Error(err);
    times.push(performance.now() - start);
  }
  return { seconds: round(median(times) / 1000), apiCalls: (sandbox.apiCalls().length - before) / 5 };
}

async function measureFleet(sandbox: Sandbox, size: number) {
  const { cluster } = sandbox;
  const rows: Record<string, Record<string, number>> = {};
  const states = new Map<string, State>();
  const stop = await cluster.watch(HOSTED_CLUSTER, (_, each) => states.set(each.metadata.name, sizingState(each)));
  const count = (is: (state: State) => boolean) => [...states.values()].filter(is).length;
  const refused = () => count(({ obstacle }) => obstacle === 'ConcurrencyLimitReached');
  const labelled = (wanted: string) => count(({ label }) => label === wanted);
  const configure = (rules: Rules) => configureSizing(cluster, rules);

  const phase = async (name: string, start: () => Promise<unknown>, isDone: () => boolean) => {
    await idle(sandbox);
    const before = sandbox.apiCalls().length;
    const cost = await measure(sandbox, async () => {
      await start();
      await until(isDone, PATIENCE);
      await idle(sandbox);
    });
    if (!isDone()) throw new Error(`${name}: too many clusters moved`);
    const conflicts = sandbox.apiCalls().filter(({ code }, index) => index >= before && code === 409).length;
    rows[`${size}: ${name}`] = { ...cost, callsEach: round(cost.apiCalls / size), conflicts };
  };

  // One namespace for all, as is usual; and counted by pools, which costs the most reads.
  const fleet = Array.from({ length: size }, (_, index) => hostedObjects(`c${index}`, { pools: [3] }));
  const pools = fleet.flatMap((guest) => guest.pools);
  await configure({ sizes: [] });
  await inParallel(fleet, async ({ cluster: guest, plane, pools: [pool] }) => {
    await cluster.createNamespace(plane.metadata.namespace).catch(() => undefined);
    for (const object of [plane, pool, guest]) await cluster.create(object);
  });

  await phase(
    'first sizes',
    () => configure({}),
    () => labelled('small') === size,
  );
  await phase(
    'resync',
    () => sandbox.resync(),
    () => labelled('small') === size,
  );
  await configure({ limit: 1, window: '1h' });
  const grow = () => inParallel(pools, (pool) => cluster.patch(pool, { spec: { replicas: 50 } }));
  await phase('all grow, window full', grow, () => refused() === size);

  rows[`${size}: sluice status`] = await timeStatus(sandbox);

  // The first sizes fill the window. An invalid configuration keeps the fleet still while they are made old.
  await configure({ sizes: [] });
  await idle(sandbox);
  await inParallel(fleet, async ({ cluster: guest }) => {
    const { conditions } = (await cluster.get(guest)).status;
    const aged = conditions.map((each: Json) => ({ ...each, lastTransitionTime: '2020-01-01T00:00:00Z' }));
    await cluster.patchStatus(guest, { conditions: aged });
  });
  const admits = (limit: number) => () => labelled('medium') === limit && refused() === size - limit;
  await phase(`${LIMIT} slots open`, () => configure({ limit: LIMIT, window: '1h' }), admits(LIMIT));
  await phase('all slots open', () => configure({ limit: size + 1, window: '1h' }), admits(size));

  stop();
  for (const kind of [HOSTED_CLUSTER, NODE_POOL, fleet[0].plane]) await cluster.deleteAll(kind);
  return rows;
}

export default {
  title: 'fleets of hosted clusters, all subject to the window',
  sandbox: { components: ['cluster-sizing'], apis: ['hypershift'] },
  async run(sandbox) {
    await sandbox.cluster.createNamespace('clusters');
    const rows = {};
    for (const size of FLEETS) Object.assign(rows, await measureFleet(sandbox, size));
    return rows;
  },
} satisfies Benchmark;
