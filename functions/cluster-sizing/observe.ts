import { groupBy } from '../../shared/data/group-by.js';
import { keyOf, splitKey } from '../../shared/kube/objects.js';
import { ALL, type World } from '../../shared/sdk/contract.js';
import { reportsCount, type Member } from './count.js';
import { WINDOW } from './keys.js';
import {
  clusterKeyOf,
  CONFIGURATION_NAME,
  HOSTED_CLUSTER,
  HOSTED_CONTROL_PLANE,
  NODE_POOL,
  planeOf,
  SIZING_CONFIGURATION,
  type HostedCluster,
  type HostedControlPlane,
  type NodePool,
  type SizingConfiguration,
} from './kinds.js';
import { readPolicy, type CountSource, type Fault, type Policy } from './policy.js';
import { CLAIMS_STATE, Ledger, isLimited, type Fleet } from './window.js';

export interface Observed {
  key: string;
  /** A kind that sizing needs and the cluster does not serve. */
  unserved?: string;
  configuration?: SizingConfiguration;
  /** The defaults, while there is no configuration. */
  policy: Policy | Fault;
  /** The clusters that the key stands for. */
  members: Member[];
  /** Only for the key `window`. */
  fleet?: Fleet;
}

export async function observe(key: string, world: World, source: CountSource): Promise<Observed> {
  const configuration = await world.get(SIZING_CONFIGURATION, CONFIGURATION_NAME);
  const policy = readPolicy(configuration?.spec, source);
  const fleet = key === WINDOW ? await readFleet(world) : undefined;
  const clusters = fleet?.clusters ?? (await readClusters(key, world));

  const unserved =
    (!clusters.length && !(await world.serves(HOSTED_CLUSTER)) ? HOSTED_CLUSTER.kind : undefined) ??
    (!configuration && !(await world.serves(SIZING_CONFIGURATION)) ? SIZING_CONFIGURATION.kind : undefined);
  const concerned = fleet ? clusters.filter((each) => 'sizes' in policy && isLimited(each, policy)) : clusters;
  return { key, unserved, configuration, policy, fleet, members: await readMembers(concerned, world, source) };
}

async function readClusters(key: string, world: World): Promise<HostedCluster[]> {
  const { namespace, name } = splitKey(key);
  if (name === ALL) return world.list(HOSTED_CLUSTER, { namespace });
  const cluster = await world.get(HOSTED_CLUSTER, name, { namespace });
  return cluster ? [cluster] : [];
}

/**
 * Reads the claims before the clusters, or another replica's move could be missed and the limit exceeded. A move is
 * claimed before it is written, so it shows in the claims, shows in the list, or makes our compare-and-set fail.
 */
async function readFleet(world: World): Promise<Fleet> {
  const readAt = Date.now();
  const state = await world.state(CLAIMS_STATE, Ledger);
  return { state, readAt, clusters: await world.list(HOSTED_CLUSTER, { fresh: true }) };
}

/** At most one read of each kind, however many clusters there are. */
export async function readMembers(clusters: HostedCluster[], world: World, source: CountSource): Promise<Member[]> {
  const reporting = new Set(clusters.filter((cluster) => reportsCount(cluster, source)));
  const namespaces = new Set(clusters.map(({ metadata }) => metadata.namespace));
  const [namespace] = namespaces.size === 1 ? namespaces : [];
  const [planes, pools] = await Promise.all([
    readPlanes([...reporting], world),
    namespaces.size ? world.list(NODE_POOL, { namespace }).then(byCluster) : undefined,
  ]);
  const planesByKey = new Map(planes.map((plane) => [keyOf(plane.metadata), plane]));
  return clusters.map((cluster) => ({
    cluster,
    reports: reporting.has(cluster),
    plane: reporting.has(cluster) ? planesByKey.get(keyOf(planeOf(cluster))) : undefined,
    pools: pools?.get(keyOf(cluster.metadata)) ?? [],
  }));
}

async function readPlanes(clusters: HostedCluster[], world: World): Promise<HostedControlPlane[]> {
  if (clusters.length > 1) return world.list(HOSTED_CONTROL_PLANE);
  const [wanted] = clusters.map(planeOf);
  const plane = wanted && (await world.get(HOSTED_CONTROL_PLANE, wanted.name, { namespace: wanted.namespace }));
  return plane ? [plane] : [];
}

/**
 * In a burst many runs share one list of NodePools. Index it once, or the work would grow with the square of the fleet.
 */
const indexes = new WeakMap<NodePool[], Map<string, NodePool[]>>();

function byCluster(pools: NodePool[]): Map<string, NodePool[]> {
  const index = indexes.get(pools) ?? groupBy(pools, clusterKeyOf);
  indexes.set(pools, index);
  return index;
}
