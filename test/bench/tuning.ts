import { NODE } from '../../shared/kube/kinds.js';
import { POOL } from '../../shared/pools/pools.js';
import { DEPS, PROFILE } from '../../shared/tuning/kinds.js';
import { Renderer } from '../actors/renderer.js';
import { TunedDaemons } from '../actors/tuned-daemon.js';
import { addTunablePool, cpuSplit, linuxNode, nodeRole, performanceProfile } from '../actors/tuning-objects.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { until } from '../sandbox/wait.js';
import { measure, round, type Benchmark } from './measure.js';

const JOINING = 200;
const JOIN_WITHIN_SECONDS = 10;
const PATIENCE = { timeoutMs: 600_000 };

type Row = Record<string, string | number>;

/** Until the function has made no call for two seconds. */
async function quiet(sandbox: Sandbox): Promise<void> {
  let before = -1;
  await until(() => before === (before = sandbox.apiCalls().length), { ...PATIENCE, everyMs: 2000 });
}

/** Into a pool that has a PerformanceProfile, so that each Profile has its full size. */
async function join(sandbox: Sandbox): Promise<Row> {
  const { cluster } = sandbox;
  const profile = performanceProfile('join');
  await addTunablePool(cluster, 'join', 0);
  await cluster.create(profile);
  await quiet(sandbox);

  const created = new Set<string>();
  const stop = await cluster.watch(PROFILE, (_, { metadata, spec }) => {
    if (metadata.annotations[DEPS] && spec.config.tunedProfile.endsWith('-join')) created.add(metadata.name);
  });
  const row = await measure(sandbox, async () => {
    const nodes = Array.from({ length: JOINING }, (_, index) => linuxNode(`join-${index}`, nodeRole('join')));
    await Promise.all(nodes.map((node) => cluster.create(node)));
    await until(() => created.size === JOINING, PATIENCE);
  });
  stop();
  await clear(sandbox, profile);
  return { ...row, target: `${JOIN_WITHIN_SECONDS} s: ${row.seconds <= JOIN_WITHIN_SECONDS ? 'met' : 'MISSED'}` };
}

/** From an edit until its three objects are written. Every node gets a new Profile, echoes it, and reports. */
async function edit(sandbox: Sandbox, size: number): Promise<Row> {
  const { cluster } = sandbox;
  const pool = `edit${size}`;
  const profile = performanceProfile(pool);
  const daemons = await new TunedDaemons(cluster).start();
  const renderer = await new Renderer(cluster).start();
  const written = () => until(() => renderer.isPending(pool), PATIENCE);

  await cluster.create(profile);
  await addTunablePool(cluster, pool, size);
  await written();
  await renderer.take(pool);
  await quiet(sandbox);
  await renderer.take(pool);

  const row = await measure(sandbox, () => cluster.patch(profile, { spec: cpuSplit(4) }).then(written));
  const renders = await renderer.take(pool);
  if (renders[0].changed.length !== 3) throw new Error(`the edit was split: ${JSON.stringify(renders)}`);
  for (const actor of [daemons, renderer]) actor.stop();
  await clear(sandbox, profile);
  const perNode = { cpuMsPerNode: round((row.cpuSeconds * 1000) / size), callsPerNode: round(row.apiCalls / size) };
  return { ...row, ...perNode, spreadMs: renders[0].spreadMs };
}

async function clear(sandbox: Sandbox, profile: ReturnType<typeof performanceProfile>): Promise<void> {
  for (const kind of [NODE, POOL]) await sandbox.cluster.deleteAll(kind);
  await sandbox.cluster.delete(profile);
  await quiet(sandbox);
}

export default {
  title: 'Profiles for joining nodes, and the cost of a tuning change, with every Node event delivered',
  sandbox: { components: ['tuning', 'watch-all-nodes'], apis: ['openshift'], idleMs: PATIENCE.timeoutMs },
  run: async (sandbox) => ({
    [`${JOINING} nodes join`]: await join(sandbox),
    'edit, 100 nodes': await edit(sandbox, 100),
    'edit, 1,000 nodes': await edit(sandbox, 1000),
  }),
} satisfies Benchmark;
