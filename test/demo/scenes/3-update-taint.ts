import assert from 'node:assert/strict';
import { POD } from '../../../shared/kube/kinds.js';
import { taintKeys, workloadPod } from '../../actors/kubelet.js';
import { drain, Rollout, scheduled } from '../../actors/rollout.js';
import { sleep, until } from '../../sandbox/wait.js';
import type { Scene } from '../scene.js';

const NODES = ['worker-a', 'worker-b', 'worker-c'];
const REBOOT_MS = 1500;

export default {
  title: 'update-taint: drained pods prefer nodes that have had their update',
  async play({ sandbox: { cluster }, say, show }) {
    const rollout = new Rollout(cluster);
    const podsOn = async (name: string) => (await cluster.list(POD, { fields: `spec.nodeName=${name}` })).length;
    const waiting = async () => (await rollout.nodes()).filter((node) => taintKeys(node).includes('UpdateInProgress'));
    const showNodes = async () => {
      const rows = (await rollout.nodes()).map(async (node) => {
        const { name, annotations } = node.metadata;
        const config = annotations['machineconfiguration.openshift.io/currentConfig'];
        return [name, config, await podsOn(name), taintKeys(node).join(', ') || '-'];
      });
      show([['NODE', 'CONFIG', 'PODS', 'SOFT TAINT'], ...(await Promise.all(rows))]);
    };

    await rollout.create('rendered-1', NODES);
    await Promise.all(Array.from({ length: 6 }, () => cluster.create(workloadPod('500m'))));
    await scheduled(cluster);
    say('A pool of three nodes gets a new config. Its event wakes Sluice, which taints every node that has to wait.');
    await rollout.retarget('rendered-2');
    await until(async () => (await waiting()).length === NODES.length);
    await showNodes();

    for (const [done, name] of NODES.entries()) {
      await rollout.select(name);
      await until(async () => (await waiting()).length === NODES.length - done - 1);
      await sleep(REBOOT_MS);
      const [onUpdated, drained] = [await podsOn(NODES[0]), await drain(cluster, name)];
      say(`${name} is drained of ${drained} pods, and reboots.`);
      if (done === 1) {
        assert.equal(await podsOn(NODES[0]), onUpdated + drained);
        await showNodes();
        say('They all went to the updated node, where they will not be evicted again.');
      }
      await sleep(REBOOT_MS);
      await rollout.finish(name);
    }
    await until(async () => (await rollout.nodes()).flatMap(taintKeys).length === 0);
    say('The rollout is over, and no taint is left.');
    await showNodes();
  },
} satisfies Scene;
