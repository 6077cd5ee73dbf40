// The gate as it shows on a Node.
import { findCondition, sameCondition, timeOf, transition, type Condition } from '../../shared/kube/conditions.js';
import { NODE, type Node, type Taint } from '../../shared/kube/kinds.js';
import { hasTaint } from '../../shared/kube/taints.js';
import type { Write } from '../../shared/sdk/contract.js';

export const GATE_LABEL = 'kube-sluice.dev/static-pods-pending';
export const CONDITION = 'kube-sluice.dev/StaticPodsRegistered';

/** Records the start of a hold in place of the condition, while that cannot be written. */
export const HELD_SINCE = 'kube-sluice.dev/held-since';
/** Copies of the ConfigMap's `timeoutSeconds` and `onTimeout`. */
export const TIMEOUT_SECONDS = 'kube-sluice.dev/timeout-seconds';
export const ON_TIMEOUT = 'kube-sluice.dev/on-timeout';
/** The times of the latest lifts, on a node that has needed more than one. */
export const LIFTED_AT = 'kube-sluice.dev/lifted-at';

/** These go with the taint. */
export const HOLD_ANNOTATIONS = [HELD_SINCE, TIMEOUT_SECONDS, ON_TIMEOUT];
export const OWN_ANNOTATIONS = [...HOLD_ANNOTATIONS, LIFTED_AT];

export const GATE_TAINT: Taint = { key: 'kube-sluice.dev/static-pods-pending', effect: 'NoSchedule' };

export const GATE_TAINTS = [
  { key: GATE_TAINT.key },
  // cluster-autoscaler takes this prefix for a startup taint without being told.
  { key: 'startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods' },
  // Karpenter does the same with this one.
  { key: 'readiness.k8s.io/kube-sluice' },
];

export const isGateTaint = (taint: { key?: string }): boolean => GATE_TAINTS.some(({ key }) => key === taint.key);

export const isTainted = (node: Node): boolean => node.spec?.taints?.some(isGateTaint) ?? false;

/** Karpenter copies its startup taints onto the node in the write that removes this one, so an earlier lift is undone. */
export const isUnregistered = (node: Node): boolean => hasTaint(node, { key: 'karpenter.sh/unregistered' });

/** A cloud controller and Cluster API each add the node's labels as they remove their taint. */
const UNINITIALIZED = ['node.cloudprovider.kubernetes.io/uninitialized', 'node.cluster.x-k8s.io/uninitialized'];

/** While the node has one of these taints, rules and DaemonSets that are meant for it may not select it yet. */
export const uninitialized = (node: Node): string[] => UNINITIALIZED.filter((key) => hasTaint(node, { key }));

/** Whether the node has the taint, or may be about to get it. */
export const isClosed = (node: Node): boolean => isTainted(node) || isUnregistered(node);

/** The condition, while it says that we hold the node. */
export function holding(node: Node): Condition | undefined {
  const condition = findCondition(node, CONDITION);
  return condition?.status === 'False' ? condition : undefined;
}

/** Whether the condition says that the gate has been lifted. */
export const hasOpened = (node: Node): boolean => findCondition(node, CONDITION) !== undefined && !holding(node);

export const isLabelled = (node: Node): boolean => node.metadata.labels?.[GATE_LABEL] !== undefined;

/** Whether there is anything to lift. No other node is ever written. A label that outlasts a lift is its owner's. */
export const isGated = (node: Node): boolean =>
  isTainted(node) ||
  (isLabelled(node) && !hasOpened(node)) ||
  node.metadata.annotations?.[HELD_SINCE] !== undefined ||
  holding(node) !== undefined;

/** The write that sets the condition, or none if it says so already. */
export function report(node: Node, wanted: Omit<Condition, 'type'>, now: number): Write[] {
  const current = findCondition(node, CONDITION);
  const next = { ...transition(current, { type: CONDITION, ...wanted }, now), ...wanted };
  if (sameCondition(current, next) && timeOf(current?.lastTransitionTime) === timeOf(next.lastTransitionTime))
    return [];

  const all = node.status?.conditions ?? [];
  const conditions = current ? all.map((each) => (each === current ? next : each)) : [...all, next];
  return [{ do: 'patch', kind: NODE, target: node, subresource: 'status', body: { status: { conditions } } }];
}
