// What is written for a PerformanceProfile: the kinds and names of its objects, and its status.
import type { Condition } from '../../../shared/kube/conditions.js';
import type { Kind, KubeObject } from '../../../shared/kube/objects.js';
import { MACHINE_CONFIG_API } from '../../../shared/kube/pools.js';
import type { LabelSelector } from '../../../shared/kube/selectors.js';

export interface KubeletConfig extends KubeObject {
  spec?: { machineConfigPoolSelector?: LabelSelector; kubeletConfig?: Record<string, unknown> };
  status?: { conditions?: Condition[] };
}

export interface RuntimeClass extends KubeObject {
  handler?: string;
}

export const KUBELET_CONFIG: Kind<KubeletConfig> = {
  apiVersion: MACHINE_CONFIG_API,
  kind: 'KubeletConfig',
  plural: 'kubeletconfigs',
  namespaced: false,
};

export const RUNTIME_CLASS: Kind<RuntimeClass> = {
  apiVersion: 'node.k8s.io/v1',
  kind: 'RuntimeClass',
  plural: 'runtimeclasses',
  namespaced: false,
};

/** On a PerformanceProfile, or on the ConfigMap around it. The stock operator uses the same names. */
export const FINALIZER = {
  openshift: 'foreground-deletion',
  hypershift: 'hypershift.openshift.io/foreground-deletion',
};

export interface ObjectNames {
  tuned: string;
  machineConfig: string;
  kubeletConfig: string;
  runtimeClass: string;
}

export const objectNames = (name: string): ObjectNames => ({
  tuned: `openshift-node-performance-${name}`,
  machineConfig: `50-performance-${name}`,
  kubeletConfig: `performance-${name}`,
  runtimeClass: `performance-${name}`,
});

export interface ProfileStatus {
  conditions?: (Condition & { lastHeartbeatTime?: string })[];
  tuned?: string;
  runtimeClass?: string;
}
