// Pods, nodes and configs for pod placement, and ways to read what became of a pod.
import { ARCH, GATE } from '../../functions/pod-placement/names.js';
import { isGated } from '../../functions/pod-placement/pod.js';
import type { Cluster, Json } from '../sandbox/cluster.js';
import { until } from '../sandbox/wait.js';

const API = 'multiarch.openshift.io/v1beta1';

/** The label that the example ClusterPodPlacementConfig selects namespaces by. */
export const OPTED_IN = { 'kube-sluice.dev/placement': 'on' };

export interface PodOptions {
  name?: string;
  labels?: Record<string, string>;
  pull?: 'Always' | 'IfNotPresent';
  spec?: object;
}

/** As a user writes it. */
export const plainPod = (namespace: string, image: string, options: PodOptions = {}): Json => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { namespace, name: options.name, generateName: 'pod-', labels: options.labels },
  spec: { containers: [{ name: 'main', image, imagePullPolicy: options.pull ?? 'IfNotPresent' }], ...options.spec },
});

/** As the gate leaves it. */
export const gatedPod = (namespace: string, image: string, options: PodOptions = {}): Json =>
  plainPod(namespace, image, {
    ...options,
    labels: { [GATE]: 'gated', ...options.labels },
    spec: { schedulingGates: [{ name: GATE }], ...options.spec },
  });

export const nodeOf = (name: string, architecture: string): Json => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, labels: { [ARCH]: architecture, 'kubernetes.io/os': 'linux' } },
  status: { allocatable: { cpu: '64', memory: '256Gi', pods: '250' }, conditions: [{ type: 'Ready', status: 'True' }] },
});

/** Takes `[architecture, weight]` pairs. */
export const scoring = (...weights: [string, number][]) => ({
  plugins: {
    nodeAffinityScoring: {
      enabled: true,
      platforms: weights.map(([architecture, weight]) => ({ architecture, weight })),
    },
  },
});

export const clusterConfig = (spec: object = {}): Json => ({
  apiVersion: API,
  kind: 'ClusterPodPlacementConfig',
  metadata: { name: 'cluster' },
  spec,
});

export const namespaceConfig = (namespace: string, name: string, spec: object): Json => ({
  apiVersion: API,
  kind: 'PodPlacementConfig',
  metadata: { namespace, name },
  spec,
});

/** Whether admission would gate this pod now. Nothing is created. */
export async function wouldGate(cluster: Cluster, pod: Json): Promise<boolean> {
  const path = `/api/v1/namespaces/${pod.metadata.namespace}/pods?dryRun=All`;
  return isGated(await cluster.api.call<Json>({ method: 'POST', path, body: pod }));
}

/** Waits until the gate is gone, and gives the pod as it is then. */
export const released = (cluster: Cluster, pod: Json): Promise<Json> =>
  until(async () => {
    const now = await cluster.get(pod);
    if (isGated(now)) throw new Error(`${now.metadata.name} is still gated`);
    return now;
  });

export const boundNode = (cluster: Cluster, pod: Json): Promise<string> =>
  until(async () => (await cluster.get(pod)).spec.nodeName ?? false);

export const requiredOf = (pod: Json): string[] | undefined =>
  pod.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms[0].matchExpressions.find(
    ({ key }: Json) => key === ARCH,
  )?.values;

/** As `architecture:weight`. */
export const preferredOf = (pod: Json): string[] =>
  (pod.spec.affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(
    ({ weight, preference }: Json) => `${preference.matchExpressions[0].values}:${weight}`,
  );
