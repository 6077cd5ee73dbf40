import assert from 'node:assert/strict';
import { NODE } from '../../../shared/kube/kinds.js';
import { MACHINE_CONFIG } from '../../../shared/kube/pools.js';
import { CMDLINE, PERFORMANCE_PROFILE } from '../../../functions/tuning/tuneds/kinds.js';
import { KUBELET_CONFIG, RENDER_DELAY_MS } from '../../actors/renderer.js';
import { TunedDaemons } from '../../actors/tuned-daemon.js';
import { addTunablePool, cpuSplit, nodeRole, performanceProfile, stateOf } from '../../actors/tuning-objects.js';
import { ref } from '../../sandbox/cluster.js';
import type { Setting, Workload } from '../workload.js';

const POOLS = ['fast', 'faster'];

/** A write is seen a little after it was made, and the kill may fall in between. */
const WATCH_LAG_MS = 500;

/** Stalls explain a gap between two writes only if they fill all of it but this much. */
const UNSTALLED_MS = 1500;

const rebootingConfigs = (pool: string) => [`50-nto-${pool}`, `50-performance-${pool}`, `performance-${pool}`];

export async function tuning({ sandbox: { cluster }, dice, kills, stalls, violated }: Setting): Promise<Workload> {
  const daemons = await new TunedDaemons(cluster).start();
  const reloads = dice.for('reloads');
  daemons.reloadMs = () => reloads.between(100, 3000);
  for (const pool of POOLS) await addTunablePool(cluster, pool, 2);

  /** By pool, its profile's reserved CPUs, the configs that have yet to follow, and when the first did. */
  const edits = new Map();
  let made = 0;
  let splitByKills = 0;
  let splitByStalls = 0;

  function checkOneRender(pool: string, firstAt: number) {
    const spreadMs = Date.now() - firstAt;
    if (spreadMs < RENDER_DELAY_MS) return;
    const stalledMs = stalls.since(firstAt);
    if (kills.some((at) => at > firstAt - WATCH_LAG_MS)) splitByKills++;
    else if (spreadMs - stalledMs <= UNSTALLED_MS) splitByStalls++;
    else violated(`an edit cost pool ${pool} two renders: writes ${spreadMs} ms apart, ${stalledMs} of them stalled`);
  }

  async function onConfig(_change, { metadata: { name } }) {
    const pool = POOLS.find((each) => rebootingConfigs(each).includes(name));
    const edit = edits.get(pool);
    const { reserved, awaited } = edit;
    edit.firstAt ??= Date.now();
    if (!awaited.delete(name)) violated(`${name} was written twice for one edit`);
    if (awaited.size === 0) checkOneRender(pool, edit.firstAt);

    const members = await cluster.list(NODE, { labels: Object.keys(nodeRole(pool)).join() });
    const reported = members.every(({ metadata }) =>
      metadata.annotations?.[CMDLINE]?.includes(`nohz_full=${reserved}-7`),
    );
    if (!reported) violated(`${name} was written before pool ${pool} had reported`);
    edit.checked++;
  }
  const watches = await Promise.all([MACHINE_CONFIG, KUBELET_CONFIG].map((kind) => cluster.watch(kind, onConfig)));

  return {
    async step() {
      const pool = dice.pick(POOLS);
      const last = edits.get(pool);
      // One edit at a time in each pool, so that every write can be counted to its edit.
      if (last && last.checked < rebootingConfigs(pool).length) return;
      const reserved = dice.pick([2, 3, 4, 5].filter((count) => count !== last?.reserved));
      edits.set(pool, { reserved, checked: 0, awaited: new Set(rebootingConfigs(pool)) });
      made++;
      if (last) await cluster.patch(ref(PERFORMANCE_PROFILE, pool), { spec: cpuSplit(reserved) });
      else await cluster.create(performanceProfile(pool, cpuSplit(reserved)));
    },
    async verify() {
      for (const [pool, { reserved, awaited }] of edits) {
        assert.deepEqual([...awaited], []);
        const { spec } = await cluster.get(ref(MACHINE_CONFIG, `50-nto-${pool}`));
        assert.ok(
          spec.kernelArguments.includes(`nohz_full=${reserved}-7`),
          `pool ${pool} boots ${spec.kernelArguments}`,
        );
        assert.equal(stateOf((await cluster.get(ref(PERFORMANCE_PROFILE, pool))).status), 'Available');
      }
      return `${made} tuning edits (${splitByKills} split by a kill, ${splitByStalls} by stalls)`;
    },
    stop() {
      for (const stop of watches) stop();
      daemons.stop();
    },
  };
}
