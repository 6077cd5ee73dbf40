// Whether a node must wait for a DaemonSet.
import { findCondition, isTrue, timeOf } from '../../shared/kube/conditions.js';
import type { Node, Taint } from '../../shared/kube/kinds.js';
import { allowsNode } from '../../shared/kube/node-affinity.js';
import { compareText, controllerOf, keyOf } from '../../shared/kube/objects.js';
import { formatTaint } from '../../shared/kube/taints.js';
import { blockingTaints, daemonTolerations } from '../../shared/kube/tolerations.js';
import { isGateTaint } from './gate.js';
import type { DaemonSet, DaemonSpec, NodePod } from './kinds.js';
import type { Obstacle } from './obstacles.js';

export const templateOf = (daemonSet: DaemonSet): DaemonSpec => daemonSet.spec?.template?.spec ?? {};

export const isMeantFor = (daemonSet: DaemonSet, node: Node): boolean => allowsNode(templateOf(daemonSet), node);

/** While the node has one of these, the DaemonSet controller creates no pod for it. */
export const untolerated = (daemonSet: DaemonSet, taints: Taint[] | undefined): Taint[] =>
  blockingTaints(daemonTolerations(templateOf(daemonSet)), taints);

/** As YAML, to paste into the DaemonSet. */
export const tolerationsFor = (taints: Taint[]): string =>
  [...new Set(taints.map(({ key }) => `{key: ${key}, operator: Exists}`))].sort(compareText).join(' and ');

/** For a DaemonSet that is meant for the node. `pods` are those bound to the node. */
export function daemonSetObstacles(daemonSet: DaemonSet, node: Node, pods: NodePod[]): Obstacle[] {
  const name = `DaemonSet ${keyOf(daemonSet.metadata)}`;
  const own = pods.filter((pod) => isLivePodOf(daemonSet, pod));
  if (own.some((pod) => isReadyOn(node, pod))) return [];
  if (own.some((pod) => isTrue(pod, 'Ready'))) return [{ missing: `${name} (Ready only on an earlier Node)` }];
  if (own.length) return [{ missing: name }];
  if (daemonSet.metadata.deletionTimestamp) return [{ unresolved: `${name} is being deleted` }];

  const blocking = untolerated(daemonSet, node.spec?.taints);
  const ours = blocking.filter(isGateTaint);
  if (ours.length) {
    const fix = `add the toleration ${tolerationsFor(ours)}`;
    return [{ unresolved: `${name} does not tolerate the gate, so its pod cannot come: ${fix}` }];
  }
  // Any other taint may be a startup taint too, which its owner will lift.
  const others = blocking.map(formatTaint).sort(compareText).join(' or ');
  return [{ missing: others ? `${name} (does not tolerate ${others})` : name }];
}

/**
 * The pods of a deleted Node pass to a new one of its name, with the status that they had. A pod that is older than the
 * Node therefore counts only once it has become Ready anew. The age comes first, as a kubelet's clock may be behind.
 */
function isReadyOn(node: Node, pod: NodePod): boolean {
  const ready = findCondition(pod, 'Ready');
  const registered = timeOf(node.metadata.creationTimestamp) ?? 0;
  const created = timeOf(pod.metadata.creationTimestamp) ?? Infinity;
  return ready?.status === 'True' && Math.max(created, timeOf(ready.lastTransitionTime) ?? 0) >= registered;
}

/** By uid: the pods of an earlier DaemonSet of this name are about to be collected. */
function isLivePodOf({ metadata }: DaemonSet, pod: NodePod): boolean {
  const owner = controllerOf(pod);
  return owner?.kind === 'DaemonSet' && owner.uid === metadata.uid && !pod.metadata.deletionTimestamp;
}
