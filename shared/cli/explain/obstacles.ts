// What keeps a pod from a node apart from Sluice's own gate: other gates, and the taints of the nodes that it could use.
import { groupBy } from '../../data/group-by.js';
import { applyMergePatch } from '../../data/merge-patch.js';
import { NODE, type Node, type Pod } from '../../kube/kinds.js';
import { allowsNode } from '../../kube/node-affinity.js';
import { formatTaint, hasTaint } from '../../kube/taints.js';
import { blockingTaints } from '../../kube/tolerations.js';
import { ALL } from '../../sdk/contract.js';
import { writesOf } from '../../sdk/plans.js';
import { count, some } from '../output/wording.js';
import type { Session } from '../session/session.js';
import { unlessRefused } from '../session/world.js';

export interface Obstacle {
  reason: 'OtherGate' | 'NodesClosed' | 'TaintNotTolerated' | 'NoNodeMatches' | 'NodesUnseen';
  message: string;
  /** The function that has closed the nodes. */
  function?: string;
  /** Whether the pod is left with no node at all. */
  blocks: boolean;
}

export async function obstaclesOf(pod: Pod, ownGate: string, session: Session): Promise<Obstacle[]> {
  if (pod.spec.nodeName || pod.metadata.deletionTimestamp) return [];
  const gates = (pod.spec.schedulingGates ?? [])
    .filter(({ name }) => name !== ownGate)
    .map(({ name }): Obstacle => {
      return {
        reason: 'OtherGate',
        message: `It has the scheduling gate ${name}, which is not Sluice's.`,
        blocks: true,
      };
    });
  const nodes = await session.incidental.list(NODE).catch(unlessRefused);
  if (!nodes)
    return [...gates, { reason: 'NodesUnseen', message: 'Perhaps a taint: you may not list nodes.', blocks: false }];
  return [...gates, ...(nodes.length ? amongNodes(pod, nodes, await ownersOfTaints(session)) : [])];
}

function amongNodes(pod: Pod, nodes: Node[], owners: Map<string, string>): Obstacle[] {
  const fitting = nodes.filter((node) => allowsNode(pod.spec, node));
  if (!fitting.length) {
    const message = `Its node selector and required affinity match none of ${count(nodes.length, 'node')}.`;
    return [{ reason: 'NoNodeMatches', message, blocks: true }];
  }
  const barred = fitting.flatMap((node) => {
    const taints = blockingTaints(pod.spec.tolerations, node.spec?.taints);
    // Blame somebody else's taint before ours: the node would still refuse the pod after Sluice had opened it.
    const taint = taints.find((each) => !owners.has(formatTaint(each))) ?? taints[0];
    return taint ? { name: node.metadata.name, taint: formatTaint(taint) } : [];
  });
  const blocks = barred.length === fitting.length;
  return [...groupBy(barred, ({ taint }) => taint)].map(([taint, alike]): Obstacle => {
    const share = `${alike.length} of the ${count(fitting.length, 'node')} that it matches`;
    const names = some(
      alike.map(({ name }) => name),
      3,
    );
    const fn = owners.get(taint);
    if (!fn)
      return {
        reason: 'TaintNotTolerated',
        message: `It lacks a toleration for ${taint}, on ${share}: ${names}.`,
        blocks,
      };
    const message = `${fn} has closed ${share}: ${names}. For the cause: sluice explain node/${alike[0]?.name ?? ''}`;
    return { reason: 'NodesClosed', message, function: fn, blocks };
  });
}

/** Maps each taint to the function that owns it, which is the one whose `release` would remove it. */
async function ownersOfTaints({ declared, incidental, now }: Session): Promise<Map<string, string>> {
  const owners = new Map<string, string>();
  for (const { name, release } of declared) {
    if (release?.holds !== 'nodes') continue;
    for (const write of release.decide(await release.observe(ALL, incidental), now).flatMap(writesOf)) {
      if (write.do !== 'patch') continue;
      const freed = applyMergePatch(write.target, write.body) as Node;
      const taints = (write.target as Node).spec?.taints ?? [];
      for (const taint of taints) if (!hasTaint(freed, taint)) owners.set(formatTaint(taint), name);
    }
  }
  return owners;
}
