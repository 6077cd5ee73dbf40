// The kinds that the gate reads besides Nodes, trimmed to what it needs.
import type { V1PodSpec } from '@kubernetes/client-node';
import type { Condition } from '../../shared/kube/conditions.js';
import { POD } from '../../shared/kube/kinds.js';
import type { NodeConstraints } from '../../shared/kube/node-affinity.js';
import type { Kind, KubeObject, Metadata } from '../../shared/kube/objects.js';
import type { LabelSelector } from '../../shared/kube/selectors.js';

export const MIRROR = 'kubernetes.io/config.mirror';

export interface NodePod extends KubeObject {
  spec?: { nodeName?: string };
  status?: { conditions?: Condition[] };
}

export type DaemonSpec = NodeConstraints & Pick<V1PodSpec, 'tolerations' | 'hostNetwork'>;

export interface DaemonSet extends KubeObject {
  spec?: { selector?: LabelSelector; template?: { spec?: DaemonSpec } };
  status?: { desiredNumberScheduled?: number };
}

export interface CsiNode extends KubeObject {
  spec?: { drivers?: { name: string }[] | null };
}

function identity({ name, namespace, uid, creationTimestamp, deletionTimestamp, ownerReferences }: Metadata): Metadata {
  return { name, namespace, uid, creationTimestamp, deletionTimestamp, ownerReferences };
}

export const NODE_POD: Kind<NodePod> = {
  ...POD,
  trim: ({ metadata, spec, status }) => {
    const mirror = metadata.annotations?.[MIRROR];
    return {
      metadata: { ...identity(metadata), annotations: mirror === undefined ? undefined : { [MIRROR]: mirror } },
      spec: { nodeName: spec?.nodeName },
      status: { conditions: status?.conditions?.filter(({ type }) => type === 'Ready') },
    };
  },
};

export const DAEMON_SET: Kind<DaemonSet> = {
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  plural: 'daemonsets',
  namespaced: true,
  trim: ({ metadata, spec, status }) => {
    const { nodeName, nodeSelector, affinity, tolerations, hostNetwork } = spec?.template?.spec ?? {};
    const template = { spec: { nodeName, nodeSelector, affinity, tolerations, hostNetwork } };
    return { metadata: identity(metadata), spec: { selector: spec?.selector, template }, status };
  },
};

export const CSI_NODE: Kind<CsiNode> = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'CSINode',
  plural: 'csinodes',
  namespaced: false,
};
