// The built-in kinds that more than one part of Sluice reads.
// From the model's own file: the client's index would need more type packages of every user of our SDK.
import type { V1PodSpec } from '@kubernetes/client-node/dist/gen/models/V1PodSpec.js';
import type { Condition } from './conditions.js';
import type { Kind, KubeObject } from './objects.js';

export interface Taint {
  key: string;
  effect: string;
  value?: string;
  timeAdded?: string;
}

export interface Node extends KubeObject {
  spec?: { taints?: Taint[]; providerID?: string; unschedulable?: boolean };
  status?: {
    conditions?: Condition[];
    capacity?: Record<string, string>;
    nodeInfo?: { architecture?: string; kubeletVersion?: string; osImage?: string; kernelVersion?: string };
  };
}

export interface Pod extends KubeObject {
  spec: V1PodSpec;
}

export interface ConfigMap extends KubeObject {
  data?: Record<string, string>;
}

export interface Secret extends KubeObject {
  type?: string;
  data?: Record<string, string>;
}

export const NODE: Kind<Node> = {
  apiVersion: 'v1',
  kind: 'Node',
  plural: 'nodes',
  namespaced: false,
  trim: ({ metadata, spec, status: { conditions, capacity, nodeInfo } = {} }) => ({
    metadata,
    spec,
    status: { conditions, capacity, nodeInfo },
  }),
};

export const POD: Kind<Pod> = {
  apiVersion: 'v1',
  kind: 'Pod',
  plural: 'pods',
  namespaced: true,
  trim: ({ metadata, spec }) => ({ metadata, spec }),
};

export const NAMESPACE: Kind = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces', namespaced: false };
export const EVENT: Kind = { apiVersion: 'v1', kind: 'Event', plural: 'events', namespaced: true };
export const SECRET: Kind<Secret> = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true };
export const CONFIG_MAP: Kind<ConfigMap> = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
};
