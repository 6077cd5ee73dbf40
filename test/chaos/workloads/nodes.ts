// New nodes behind the static-pod gate, a pool that rolls out, and another controller that taints them all.
import assert from 'node:assert/strict';
import { NODE } from '../../../shared/kube/kinds.js';
import { GATE_TAINT, gatedUntil, mirrorPod, registerNode, taintKeys } from '../../actors/kubelet.js';
import { Rollout } from '../../actors/rollout.js';
import { ref } from '../../sandbox/cluster.js';
import { until } from '../../sandbox/wait.js';
import type { Setting, Workload } from '../workload.js';

const STATIC_POD = 'kube-system/proxy';
const WORKERS = ['worker-0', 'worker-1', 'worker-2', 'worker-3'];

export async function nodes({ sandbox: { cluster }, dice, violated }: Setting): Promise<Workload> {
  const rollout = new Rollout(cluster);
  await rollout.create('config-0', WORKERS);
  /** By node, the other controller's taints. */
  const foreign = new Map(WORKERS.map((name) => [name, []]));
  const unmirrored = [];
  /** The steps that are left of the present rollout. */
  let rolling = [];
  let rollouts = 0;

  async function join() {
    const node = await registerNode(cluster, `new-${foreign.size}`, gatedUntil(STATIC_POD));
    foreign.set(node.metadata.name, []);
    unmirrored.push(node);
  }

  async function mirror() {
    const node = unmirrored.shift();
    if (!node) return;
    if (!taintKeys(await cluster.get(node)).includes(GATE_TAINT.key)) violated(`${node.metadata.name} opened early`);
    await mirrorPod(cluster, node, STATIC_POD);
  }

  async function roll() {
    if (rolling.length && dice.percent(90)) return rolling.shift()();
    rolling = WORKERS.flatMap((name) => [() => rollout.select(name), () => rollout.finish(name)]);
    await rollout.retarget(`config-${++rollouts}`);
  }

  /** On a node that Sluice is likely to be writing at this moment. */
  async function toggleForeignTaint() {
    const name = dice.pick([...WORKERS, ...[...foreign.keys()].slice(-3)]);
    const key = `example.com/${dice.pick(['a', 'b'])}`;
    const had = foreign.get(name).includes(key);
    await until(async () => {
      const { metadata, spec } = await cluster.get(ref(NODE, name));
      const taints = [
        ...(spec.taints ?? []).filter((each) => each.key !== key),
        ...(had ? [] : [{ key, effect: 'NoSchedule' }]),
      ];
      await cluster.patch(ref(NODE, name), {
        metadata: { resourceVersion: metadata.resourceVersion },
        spec: { taints },
      });
    });
    foreign.set(name, had ? foreign.get(name).filter((each) => each !== key) : [...foreign.get(name), key]);
  }

  return {
    async step() {
      await dice.pick([join, mirror, roll, roll])();
      await toggleForeignTaint();
    },
    async finish() {
      while (unmirrored.length) await mirror();
      for (const step of rolling) await step();
    },
    async verify() {
      const ours = (await cluster.list(NODE)).filter(({ metadata }) => foreign.has(metadata.name));
      assert.deepEqual(new Map(ours.map((node) => [node.metadata.name, taintKeys(node)])), foreign);
      return `${foreign.size - WORKERS.length} nodes opened, ${rollouts} rollouts`;
    },
  };
}
