import { findCondition } from '../../../shared/kube/conditions.js';
import { POD } from '../../../shared/kube/kinds.js';
import { gatedUntil, mirrorPod, registerNode, workloadPod } from '../../actors/kubelet.js';
import type { Json } from '../../sandbox/cluster.js';
import { throughout, until } from '../../sandbox/wait.js';
import type { Scene } from '../scene.js';

const STATIC_POD = 'kube-system/haproxy';

export default {
  title: 'static-pod-gate: a new node takes no work until the scheduler can see its static pods',
  async play({ sandbox: { cluster }, say, show }) {
    const podsOn = ({ metadata }: Json) => cluster.list(POD, { fields: `spec.nodeName=${metadata.name}` });
    const conditionOf = async (node: Json) =>
      findCondition(await cluster.get(node), 'kube-sluice.dev/StaticPodsRegistered');
    const row = async (node: Json) => {
      const pods = await podsOn(node);
      const requests = pods.map(({ spec }) => spec.containers[0].resources.requests.cpu);
      const requested = requests.reduce((sum, cpu) => sum + parseInt(cpu) / (cpu.endsWith('m') ? 1000 : 1), 0);
      const condition = await conditionOf(node);
      const gate = condition ? `${condition.reason}: ${condition.message}` : '-';
      return [node.metadata.name, pods.length, `${requested} of ${node.status.allocatable.cpu}`, gate];
    };
    const showNodes = async (...nodes: Json[]) =>
      show([['NODE', 'PODS', 'CPUS REQUESTED', 'GATE'], ...(await Promise.all(nodes.map(row)))]);

    say('Two nodes of 2 CPUs join, one of them gated. Each runs a static pod of 1 CPU, whose mirror pod is late.');
    const plain = await registerNode(cluster, 'plain', { cpu: '2' });
    const gated = await registerNode(cluster, 'gated', { cpu: '2', ...gatedUntil(STATIC_POD) });
    say('Four pods of half a CPU are waiting for each.');
    for (const name of ['plain', 'gated']) {
      const pod = workloadPod('500m', { nodeSelector: { 'kubernetes.io/hostname': name } });
      await Promise.all(Array.from({ length: 4 }, () => cluster.create(pod)));
    }
    await until(async () => (await podsOn(plain)).length === 4 && (await conditionOf(gated))?.reason === 'Waiting');
    await showNodes(plain, gated);
    await throughout(3000, async () => (await podsOn(gated)).length === 0);

    say('The mirror pods arrive.');
    for (const node of [plain, gated]) await mirrorPod(cluster, node, STATIC_POD, '1');
    await until(async () => (await podsOn(gated)).length === 3 && (await conditionOf(gated))?.status === 'True');
    await throughout(2000, async () => (await podsOn(gated)).length === 3);
    await showNodes(plain, gated);
    say(
      'The plain node is overcommitted: a real kubelet would fail two pods with OutOfcpu. The gated one took what fits.',
    );
  },
} satisfies Scene;
