// The function dies and stays down, and Redis with it. Only the safety nets run, with seconds in place of minutes.
import assert from 'node:assert/strict';
import { CONFIG_MAP, NODE, POD } from '../../shared/kube/kinds.js';
import { GATE_TAINTS } from '../../functions/static-pod-gate/gate.js';
import { gatedUntil, registerNode, taintKeys } from '../actors/kubelet.js';
import { gatedPod } from '../actors/placement.js';
import { runSafetyNet, SAFETY_NETS } from '../actors/safety-nets.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { NAMESPACE, type Sandbox } from '../sandbox/sandbox.js';
import type { Dice } from './dice.js';

/** Stands for both the five minutes that a pod may wait and a node's deadline. */
const WAIT_SECONDS = 5;
const ARRIVALS = 8;
const FOREIGN = { key: 'example.com/dedicated', effect: 'NoSchedule' };

const dueAt = ({ metadata }: Json) => Date.parse(metadata.creationTimestamp) + WAIT_SECONDS * 1000;
const isOpen = (object: Json) =>
  object.kind === NODE.kind ? taintKeys(object).join() === FOREIGN.key : !object.spec.schedulingGates?.length;

/** Asserts the stated bound: all is open after the first run of its safety net that began when it was due, and none sooner. */
export async function outage(sandbox: Sandbox, dice: Dice): Promise<string> {
  const { cluster, service, redis } = sandbox;
  const namespace = await cluster.createNamespace();
  const data = { timeoutSeconds: String(WAIT_SECONDS) };
  await cluster.create({ ...ref(CONFIG_MAP, 'static-pod-gate', NAMESPACE), data });

  const held: Json[] = [];
  async function join() {
    const taints = [{ ...dice.pick(GATE_TAINTS), effect: 'NoSchedule' }, FOREIGN];
    held.push(await registerNode(cluster, `late-${held.length}`, { ...gatedUntil('default/never'), taints }));
  }
  const submit = async () => held.push(await cluster.create(gatedPod(namespace, `${sandbox.registry.host}/never:1`)));

  // The function may still see this one.
  await join();
  await dice.pause(0, 1000);
  service.close();
  await Promise.all([service.scaleToZero('SIGKILL'), redis.kill()]);

  async function arrive() {
    for (let count = 0; count < ARRIVALS; count++) {
      await (count % 2 ? join() : submit());
      await dice.pause(0, 600);
    }
  }
  async function runNets() {
    const began = Date.now();
    await Promise.all(SAFETY_NETS.map((name) => runSafetyNet(sandbox, name, { '5m': `${WAIT_SECONDS}s` })));
    for (const object of await Promise.all(held.map((each) => cluster.get(each)))) {
      const name = `${object.kind} ${object.metadata.name}`;
      if (dueAt(object) <= began) assert.ok(isOpen(object), `${name} is closed past its bound`);
      if (dueAt(object) > Date.now()) assert.ok(!isOpen(object), `${name} was opened early`);
    }
    return began;
  }
  await Promise.all([arrive(), runNets()]);
  const lastDue = Math.max(...held.map(dueAt));
  while ((await runNets()) < lastDue) await dice.pause(500, 2500);

  const count = (kind: { kind: string }) => held.filter((each) => each.kind === kind.kind).length;
  return `${count(POD)} pods and ${count(NODE)} nodes freed in an outage`;
}
