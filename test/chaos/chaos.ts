// All seven functions on two replicas, with everything around them failing. The seed fixes the choices, not the timing.
import assert from 'node:assert/strict';
import { isGated } from '../../functions/pod-placement/pod.js';
import { isTainted } from '../../functions/static-pod-gate/gate.js';
import { NODE, POD } from '../../shared/kube/kinds.js';
import { gatedUntil, registerNode } from '../actors/kubelet.js';
import { gatedPod } from '../actors/placement.js';
import { revision, routeTo } from '../actors/route.js';
import { EVERYTHING, NAMESPACE, type Sandbox } from '../sandbox/sandbox.js';
import { sleep, until } from '../sandbox/wait.js';
import { ApiProxy } from './api-proxy.js';
import { Dice } from './dice.js';
import { faultGroups, REVISION, unreliableChannel, type Faults } from './faults.js';
import { outage } from './outage.js';
import { Stalls } from './stalls.js';
import type { Workload } from './workload.js';
import { hostile, HOSTILE_REGISTRY } from './workloads/hostile.js';
import { nodes } from './workloads/nodes.js';
import { pods } from './workloads/pods.js';
import { sizing } from './workloads/sizing.js';
import { tuning } from './workloads/tuning.js';

export const CHAOS_SANDBOX = {
  ...EVERYTHING,
  gates: ['safety-net', 'node-safety-net'],
  env: { SWEEP_SECONDS: '5' },
  replicas: 2,
  idleMs: 600_000,
};

const HEALING_MS = 120_000;
/** Longer than a lease, or than an Event yields, so that nothing of the storm is still to come. */
const STILL_MS = 6000;

/** Throws if a promise was broken. Otherwise tells what was done and suffered. */
export async function runChaos(sandbox: Sandbox, seed: number, seconds: number): Promise<string> {
  const dice = new Dice(String(seed));
  const proxy = await new ApiProxy(sandbox.plane, dice.for('proxy')).start();
  sandbox.env.KUBECONFIG = await sandbox.plane.kubeconfigOfAccount(NAMESPACE, 'sluice', proxy.url);
  Object.assign(sandbox.env, revision(REVISION), { REGISTRY_INSECURE: `${sandbox.registry.host},${HOSTILE_REGISTRY}` });
  await routeTo(sandbox.cluster, REVISION);
  await sandbox.service.scaleToZero();
  const violations: string[] = [];
  const violated = (what: string) => void violations.push(`${new Date().toISOString()} ${what}`);
  const workloads: Workload[] = [];
  const kills: number[] = [];
  const stalls = new Stalls();

  try {
    await sandbox.service.replicas();
    for (const start of [pods, nodes, sizing, tuning, hostile]) {
      workloads.push(await start({ sandbox, dice: dice.for(start.name), kills, stalls, violated }));
    }
    const suffered = await storm(sandbox, workloads, faultGroups(sandbox, proxy, kills, stalls), dice, seconds);

    for (const workload of workloads) await workload.finish?.();
    await gatesOpenUnprompted(sandbox);
    // For the other functions, only a resync makes up for a lost event. This is the one that would come within 15 minutes.
    await sandbox.resync();
    const verify = () => Promise.all(workloads.map((workload) => workload.verify()));
    await until(() => violations.length || verify(), { timeoutMs: HEALING_MS, everyMs: 500 });

    const writes = await stillness(sandbox);
    await sandbox.resync();
    await sleep(3000);
    assert.deepEqual(violations, []);
    assert.deepEqual(sandbox.writes().slice(writes), [], 'a further resync wrote');
    const done = await verify();
    return `${done.join(', ')}; ${suffered} faults; ${await outage(sandbox, dice.for('outage'))}`;
  } finally {
    for (const workload of workloads) workload.stop?.();
    proxy.close();
  }
}

/** Lasts until each fault has come once, if that is longer than `seconds`. Returns how many came. */
async function storm({ sources }: Sandbox, workloads: Workload[], groups: Faults[], dice: Dice, seconds: number) {
  const end = Date.now() + seconds * 1000;
  let suffered = 0;
  let raging = true;
  async function inflict(faults: Faults, own: Dice) {
    do {
      for (const fault of own.shuffled(Object.values(faults))) {
        await own.pause(1000, 4000);
        await fault(own);
        suffered++;
      }
    } while (Date.now() < end);
  }
  async function work(workload: Workload, own: Dice) {
    for (; raging; await own.pause(100, 600)) await workload.step();
  }

  const { channel } = sources;
  sources.channel = unreliableChannel(dice.for('channel'));
  await Promise.all([
    Promise.all(groups.map((faults, index) => inflict(faults, dice.for(`faults ${index}`)))).finally(
      () => (raging = false),
    ),
    ...workloads.map((workload, index) => work(workload, dice.for(`pace ${index}`))),
  ]);
  sources.channel = channel;
  return suffered;
}

/** With every event lost, and with no restart, resync or safety net, the running function still opens every gate. */
function gatesOpenUnprompted({ cluster, sources, registry }: Sandbox): Promise<void> {
  return sources.silenced(async () => {
    await cluster.create(gatedPod(await cluster.createNamespace(), await registry.push('unheard:1', 'amd64')));
    await registerNode(cluster, 'unheard', gatedUntil());
    const closed = async () => [
      ...(await cluster.list(POD)).filter(isGated),
      ...(await cluster.list(NODE)).filter(isTainted),
    ];
    await until(
      async () =>
        assert.deepEqual(
          (await closed()).map(({ metadata }) => metadata.name),
          [],
        ),
      { timeoutMs: HEALING_MS, everyMs: 1000 },
    );
  });
}

/** Waits until the function has stopped writing, and gives the number of its writes. */
async function stillness(sandbox: Sandbox): Promise<number> {
  const isStill = () => Date.now() - (sandbox.writes().at(-1)?.at ?? 0) > STILL_MS;
  await until(isStill, { timeoutMs: HEALING_MS, everyMs: 1000 });
  return sandbox.writes().length;
}
