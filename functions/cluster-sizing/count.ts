// How many nodes a hosted cluster has, and where that number comes from.
import { annotationOf, type HostedCluster, type HostedControlPlane, type NodePool } from './kinds.js';
import type { CountSource } from './policy.js';

const REPORTS_NODE_COUNT = 'io.openshift.hypershift.hosted-cluster-config-operator-reports-node-count';

/** A cluster with the objects that give its node count. */
export interface Member {
  cluster: HostedCluster;
  /** Whether the count that its control plane reports is kept up to date. If not, `plane` is not read. */
  reports: boolean;
  plane?: HostedControlPlane;
  pools: NodePool[];
}

export interface Count {
  nodes: number;
  source: keyof typeof PHRASES;
}

export interface NoCount {
  reason: 'NoControlPlane' | 'NoNodeCount';
  cause: string;
}

const PHRASES = {
  NodePools: 'in its pools',
  'NodePools+Karpenter': 'in its pools and from Karpenter',
  HostedControlPlane: 'reported',
};

export const describeCount = ({ nodes, source }: Count): string =>
  `${nodes} ${nodes === 1 ? 'node' : 'nodes'} ${PHRASES[source]}`;

/** With `auto` a control plane is taken to report, unless well-formed labels of its image leave the reporter out. */
export function reportsCount(cluster: HostedCluster, source: CountSource): boolean {
  const labels = (annotationOf(cluster, 'imageLabels') ?? '').split(',').map((label) => label.split('='));
  return source === 'auto' && labels.some((parts) => parts.length !== 2 || parts[0] === REPORTS_NODE_COUNT);
}

export function countNodes({ cluster, reports, plane, pools }: Member, sized: boolean): Count | NoCount {
  if (reports && !plane) return { reason: 'NoControlPlane', cause: 'it has no HostedControlPlane' };
  const sum = (nodesIn: (pool: NodePool) => number) => pools.reduce((nodes, pool) => nodes + nodesIn(pool), 0);

  const reported = plane?.status?.nodeCount;
  if (reported !== undefined) {
    // Nodes that are still joining, or being replaced, are not reported.
    const nodes = sum(declaredBy);
    return nodes > reported ? { nodes, source: 'NodePools' } : { nodes: reported, source: 'HostedControlPlane' };
  }
  // On IBM Cloud nodes join without a pool.
  if (sized && !pools.length && cluster.spec?.platform?.type === 'IBMCloud') {
    return { reason: 'NoNodeCount', cause: 'it has neither a current node count nor a NodePool' };
  }
  // Karpenter's nodes are in no NodePool.
  const autoNodes = cluster.status?.autoNode?.nodeCount ?? 0;
  return { nodes: sum(runBy) + autoNodes, source: autoNodes ? 'NodePools+Karpenter' : 'NodePools' };
}

const declaredBy = ({ spec }: NodePool): number => (spec?.autoScaling ? spec.autoScaling.min : spec?.replicas) ?? 0;

/** The status counts available machines, and falls to 0 in an outage, so only an autoscaled pool goes by it. */
const runBy = (pool: NodePool): number =>
  Math.max(declaredBy(pool), pool.spec?.autoScaling ? (pool.status?.replicas ?? 0) : 0);
