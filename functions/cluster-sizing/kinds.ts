// HyperShift's objects, as far as sizing reads them.
import type { Condition } from '../../shared/kube/conditions.js';
import { keyOf, type Kind, type KubeObject, type Metadata } from '../../shared/kube/objects.js';

const GROUP = 'hypershift.openshift.io';

export const SIZE_LABEL = `${GROUP}/hosted-cluster-size`;

export const ANNOTATION = {
  override: `${GROUP}/cluster-size-override`,
  resourceBased: `${GROUP}/resource-based-cp-auto-scaling`,
  recommended: `${GROUP}/recommended-cluster-size`,
  scheduled: `${GROUP}/cluster-scheduled`,
  imageLabels: `${GROUP}/control-plane-operator-image-labels`,
} as const;

export const CONDITION = {
  apiServer: 'KubeAPIServerAvailable',
  computed: 'ClusterSizeComputed',
  pending: 'ClusterSizeTransitionPending',
  required: 'ClusterSizeTransitionRequired',
} as const;

export const CONFIGURATION_NAME = 'cluster';

export interface HostedCluster extends KubeObject {
  spec?: { pausedUntil?: string; platform?: { type?: string } };
  status?: {
    conditions?: Condition[];
    autoNode?: { nodeCount?: number };
    version?: { history?: { state?: string }[] };
  };
}

export interface HostedControlPlane extends KubeObject {
  status?: { nodeCount?: number };
}

export interface NodePool extends KubeObject {
  spec?: { clusterName?: string; replicas?: number; autoScaling?: { min?: number } };
  status?: { replicas?: number };
}

export interface SizingConfiguration extends KubeObject {
  spec?: unknown;
  status?: { conditions?: Condition[] };
}

const identity = ({ name, namespace }: Metadata): Metadata => ({ name, namespace });

export const HOSTED_CLUSTER: Kind<HostedCluster> = {
  apiVersion: `${GROUP}/v1beta1`,
  kind: 'HostedCluster',
  plural: 'hostedclusters',
  namespaced: true,
  trim: ({ metadata, spec, status }) => {
    const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => isAmong(ANNOTATION, key));
    return {
      metadata: { ...metadata, annotations: Object.fromEntries(annotations) },
      spec: { pausedUntil: spec?.pausedUntil, platform: { type: spec?.platform?.type } },
      status: {
        conditions: status?.conditions?.filter(({ type }) => isAmong(CONDITION, type)),
        autoNode: { nodeCount: status?.autoNode?.nodeCount },
        version: { history: status?.version?.history?.map(({ state }) => ({ state })) },
      },
    };
  },
};

export const HOSTED_CONTROL_PLANE: Kind<HostedControlPlane> = {
  apiVersion: `${GROUP}/v1beta1`,
  kind: 'HostedControlPlane',
  plural: 'hostedcontrolplanes',
  namespaced: true,
  trim: ({ metadata, status }) => ({ metadata: identity(metadata), status: { nodeCount: status?.nodeCount } }),
};

export const NODE_POOL: Kind<NodePool> = {
  apiVersion: `${GROUP}/v1beta1`,
  kind: 'NodePool',
  plural: 'nodepools',
  namespaced: true,
  trim: ({ metadata, spec, status }) => ({
    metadata: identity(metadata),
    spec: { clusterName: spec?.clusterName, replicas: spec?.replicas, autoScaling: spec?.autoScaling },
    status: { replicas: status?.replicas },
  }),
};

export const SIZING_CONFIGURATION: Kind<SizingConfiguration> = {
  apiVersion: `scheduling.${GROUP}/v1alpha1`,
  kind: 'ClusterSizingConfiguration',
  plural: 'clustersizingconfigurations',
  namespaced: false,
};

const isAmong = (names: Record<string, string>, name: string): boolean => Object.values(names).includes(name);

export const annotationOf = ({ metadata }: HostedCluster, name: keyof typeof ANNOTATION): string | undefined =>
  metadata.annotations?.[ANNOTATION[name]];

/** What HyperShift appends to a cluster's namespace to name that of its control plane. */
export const planeSuffix = (name: string): string => `-${name.replaceAll('.', '-')}`;

export const planeOf = ({ metadata: { name, namespace = '' } }: HostedCluster) => ({
  name,
  namespace: namespace + planeSuffix(name),
});

export const clusterKeyOf = ({ metadata, spec }: NodePool): string =>
  keyOf({ namespace: metadata.namespace, name: spec?.clusterName ?? '' });
