// Compares a node with all that is expected of it.
import { findCondition } from '../../shared/kube/conditions.js';
import type { Node } from '../../shared/kube/kinds.js';
import type { Config } from './config.js';
import { daemonSetObstacles, isMeantFor } from './daemon-sets.js';
import { agentsOf, expectedOf, type Agents, type Expected } from './expected.js';
import { isUnregistered, uninitialized } from './gate.js';
import type { DaemonSet, NodePod } from './kinds.js';
import { missingMirrors } from './mirror-pods.js';
import { unreadable, type Obstacle } from './obstacles.js';
import type { NodeReads } from './reads.js';

export interface Inspection {
  expected: Expected;
  agents: Agents;
  /** In a fixed order. The node opens when there is none. */
  obstacles: Obstacle[];
}

/** Never rejects: a read that fails is one more obstacle. */
export async function inspect(node: Node, config: Config, reads: NodeReads): Promise<Inspection> {
  const expected = await expectedOf(node, config, reads);
  const agents = agentsOf(node, config);
  const entries = 'entries' in expected ? expected.entries : [];
  const ownPods = () => reads.ownPods([...entries, ...agents.daemonSets]);
  // A node with static pods has its own pods listed anyway.
  const podsOf = async (daemonSet: DaemonSet) =>
    (entries.length ? undefined : await reads.sharedPods(daemonSet)) ?? ownPods();

  const found = await Promise.all([
    awaitedMirrors(node, expected, ownPods),
    ...agents.daemonSets.map((entry) => awaitedDaemonSet(node, entry, reads, podsOf)),
    awaitedDrivers(node, agents.csiDrivers, reads),
  ]);
  const conditions = agents.conditions
    .filter(({ type, status }) => findCondition(node, type)?.status !== status)
    .map(({ type, status }) => ({ missing: `condition ${type}=${status}` }));
  const registration = isUnregistered(node) ? [{ missing: 'registration by Karpenter' }] : [];
  const labels = uninitialized(node).map((key) => ({ missing: `the labels that come as taint ${key} goes` }));
  return { expected, agents, obstacles: [...found.flat(), ...conditions, ...registration, ...labels] };
}

async function awaitedMirrors(node: Node, expected: Expected, ownPods: () => Promise<NodePod[]>): Promise<Obstacle[]> {
  if ('unresolved' in expected) return [expected];
  if (!expected.entries.length) return [];
  try {
    return missingMirrors(node, expected.entries, await ownPods()).map((missing) => ({ missing }));
  } catch (error) {
    return [unreadable("The node's pods", error)];
  }
}

async function awaitedDaemonSet(
  node: Node,
  entry: string,
  reads: NodeReads,
  podsOf: (daemonSet: DaemonSet) => Promise<NodePod[]>,
): Promise<Obstacle[]> {
  try {
    const daemonSet = await reads.daemonSet(entry);
    if (!daemonSet) return [{ unresolved: `DaemonSet ${entry} does not exist` }];
    return isMeantFor(daemonSet, node) ? daemonSetObstacles(daemonSet, node, await podsOf(daemonSet)) : [];
  } catch (error) {
    return [unreadable(`DaemonSet ${entry} or its pods`, error)];
  }
}

async function awaitedDrivers(node: Node, drivers: string[], reads: NodeReads): Promise<Obstacle[]> {
  if (!drivers.length) return [];
  try {
    const csiNode = await reads.csiNode();
    // The CSINode of an earlier Node of this name stays until it is collected.
    const isStale = csiNode?.metadata.ownerReferences?.some(
      ({ kind, uid }) => kind === 'Node' && uid !== node.metadata.uid,
    );
    const registered = isStale ? [] : (csiNode?.spec?.drivers?.map(({ name }) => name) ?? []);
    return drivers.filter((name) => !registered.includes(name)).map((name) => ({ missing: `CSI driver ${name}` }));
  } catch (error) {
    return [unreadable("The node's CSINode", error)];
  }
}
