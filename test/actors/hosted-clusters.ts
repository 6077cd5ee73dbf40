// Builds HyperShift's objects, and changes them as its operators would.
import {
  ANNOTATION,
  CONDITION,
  CONFIGURATION_NAME,
  HOSTED_CLUSTER,
  HOSTED_CONTROL_PLANE,
  NODE_POOL,
  planeOf,
  SIZE_LABEL,
  SIZING_CONFIGURATION,
} from '../../functions/cluster-sizing/kinds.js';
import { DEFAULT_SPEC } from '../../functions/cluster-sizing/policy.js';
import { hasStatus } from '../../shared/kube/api-error.js';
import { findCondition, timeOf, timestamp } from '../../shared/kube/conditions.js';
import { ref, type Cluster, type Json } from '../sandbox/cluster.js';
import { until } from '../sandbox/wait.js';

export const CONFIGURATION = ref(SIZING_CONFIGURATION, CONFIGURATION_NAME);

const LONG_AGO = Date.parse('2020-01-01T00:00:00Z');

export interface Rules {
  sizes?: object[];
  increase?: string;
  decrease?: string;
  limit?: number;
  window?: string;
}

export interface Shape {
  /** By default `clusters`. */
  namespace?: string;
  /** A number is a fixed pool; `available` is what an autoscaled pool has. */
  pools?: (number | { available: number; min?: number })[];
  /** How many nodes Karpenter runs. */
  autoNodes?: number;
  /** What the control plane reports. */
  nodeCount?: number;
  /** The size that it was given at `sizedAt`, by default long ago. */
  size?: string;
  sizedAt?: number;
  /** The status of KubeAPIServerAvailable, by default `True`; null for no such condition. */
  apiServer?: string | null;
  /** Whether it is still rolling out its first version. */
  installing?: boolean;
  scheduled?: boolean;
  annotations?: Partial<Record<keyof typeof ANNOTATION, string>>;
  /** By default its size; null for none. */
  label?: string | null;
  pausedUntil?: string;
  platform?: string;
}

/** Small to 10 nodes, medium to 100, then large. Unless told otherwise, nothing delays or limits a move. */
export function sizingSpec({ sizes, increase = '0s', decrease = '0s', limit = 5, window = '0s' }: Rules = {}) {
  return {
    sizes: sizes ?? DEFAULT_SPEC.sizes,
    transitionDelay: { increase, decrease },
    concurrency: { limit, slidingWindow: window },
  };
}

export function condition(type: string, status: string, reason: string, at: number) {
  return { type, status, reason, message: '', lastTransitionTime: timestamp(at) };
}

export function hostedObjects(name: string, shape: Shape = {}): { cluster: Json; plane: Json; pools: Json[] } {
  const { namespace = 'clusters', size, sizedAt = LONG_AGO, label = size, apiServer = 'True', pausedUntil } = shape;
  const annotations = Object.entries({ ...shape.annotations, ...(shape.scheduled && { scheduled: 'true' }) });
  const sized = size && [
    condition(CONDITION.computed, 'True', size, sizedAt),
    condition(CONDITION.pending, 'False', 'ClusterSizeTransitioned', sizedAt),
    condition(CONDITION.required, 'False', 'AsExpected', sizedAt),
  ];
  const available = apiServer && [condition(CONDITION.apiServer, apiServer, 'Probed', LONG_AGO)];
  const metadata = {
    name,
    namespace,
    labels: label ? { [SIZE_LABEL]: label } : {},
    annotations: Object.fromEntries(annotations.map(([key, value]) => [ANNOTATION[key as 'scheduled'], value])),
  };
  const plane = planeOf({ metadata });
  return {
    cluster: {
      ...ref(HOSTED_CLUSTER, name, namespace),
      metadata,
      spec: { pausedUntil, platform: { type: shape.platform ?? 'AWS' } },
      status: {
        conditions: [...(available || []), ...(sized || [])],
        version: { history: [{ state: shape.installing ? 'Partial' : 'Completed' }] },
        autoNode: shape.autoNodes && { nodeCount: shape.autoNodes },
      },
    },
    plane: { ...ref(HOSTED_CONTROL_PLANE, plane.name, plane.namespace), status: { nodeCount: shape.nodeCount } },
    pools: (shape.pools ?? []).map((nodes, index) => ({
      ...ref(NODE_POOL, `${name}-${index}`, namespace),
      ...(typeof nodes === 'number'
        ? { spec: { clusterName: name, replicas: nodes } }
        : {
            spec: { clusterName: name, autoScaling: { min: nodes.min ?? 1, max: 500 } },
            status: { replicas: nodes.available },
          }),
    })),
  };
}

/** What sizing has written on a HostedCluster. */
export function sizingState(cluster: Json) {
  const whenTrue = (type: string) => [findCondition(cluster, type)].find((each) => each?.status === 'True');
  const [computed, pending, required] = [CONDITION.computed, CONDITION.pending, CONDITION.required].map(whenTrue);
  return {
    label: cluster.metadata.labels?.[SIZE_LABEL] as string | undefined,
    size: computed?.reason,
    sizedAt: timeOf(computed?.lastTransitionTime),
    obstacle: pending?.reason,
    target: required?.reason,
    waitingSince: timeOf(required?.lastTransitionTime),
  };
}

const unlessThere = (error: unknown) => (hasStatus(error, 409) ? undefined : Promise.reject(error));

/** Creates or replaces the configuration. */
export async function configureSizing(management: Cluster, rules?: Rules): Promise<void> {
  const spec = sizingSpec(rules);
  await management.create({ ...CONFIGURATION, spec }).catch(unlessThere);
  await management.patch(CONFIGURATION, { spec });
}

export async function deleteHostedClusters(management: Cluster): Promise<void> {
  for (const kind of [HOSTED_CLUSTER, HOSTED_CONTROL_PLANE, NODE_POOL]) await management.deleteAll(kind);
}

/** A HostedCluster with its control plane and pools. */
export class Guest {
  private constructor(
    private readonly management: Cluster,
    readonly name: string,
    readonly objects: ReturnType<typeof hostedObjects>,
  ) {}

  /** The cluster is paused until its status is written, so that sizing sees all of the shape or none. */
  static async create(management: Cluster, name: string, shape: Shape = {}): Promise<Guest> {
    const objects = hostedObjects(name, shape);
    const { cluster, plane, pools } = objects;
    for (const { metadata } of [cluster, plane])
      await management.createNamespace(metadata.namespace).catch(unlessThere);
    await Promise.all([plane, ...pools].map((object) => management.create(object)));
    await management.create({ ...cluster, spec: { ...cluster.spec, pausedUntil: 'true' } });
    await management.patch(cluster, { spec: { pausedUntil: shape.pausedUntil ?? null } });
    return new Guest(management, name, objects);
  }

  async state() {
    return sizingState(await this.management.get(this.objects.cluster));
  }

  /** Resolves once both the status and the label say `size`, and no move waits. */
  becomes(size: string, timeoutMs?: number) {
    return this.#reaches({ label: size, size, obstacle: undefined }, timeoutMs);
  }

  waits(obstacle: 'TransitionDelayNotElapsed' | 'ConcurrencyLimitReached') {
    return this.#reaches({ obstacle });
  }

  async scale(replicas: number): Promise<void> {
    await this.management.patch(this.objects.pools[0], { spec: { replicas } });
  }

  /** The machines of its first pool that are available. */
  async setAvailable(replicas: number): Promise<void> {
    await this.management.patchStatus(this.objects.pools[0], { replicas });
  }

  async report(nodeCount: number): Promise<void> {
    await this.management.patchStatus(this.objects.plane, { nodeCount });
  }

  async setApiServer(status: 'True' | 'False' | 'Unknown'): Promise<void> {
    const { name, namespace } = this.objects.cluster.metadata;
    const conditions = [condition(CONDITION.apiServer, status, 'Probed', Date.now())];
    const body = { ...ref(HOSTED_CLUSTER, name, namespace), status: { conditions } };
    await this.management.apply(body, 'hypershift-operator', 'status');
  }

  #reaches(wanted: Partial<ReturnType<typeof sizingState>>, timeoutMs?: number) {
    const check = async () => {
      const state = await this.state();
      if (Object.entries(wanted).every(([field, value]) => state[field as keyof typeof state] === value)) return state;
      throw new Error(`${this.name} is ${JSON.stringify(state)}, not ${JSON.stringify(wanted)}`);
    };
    return until(check, { timeoutMs });
  }
}
