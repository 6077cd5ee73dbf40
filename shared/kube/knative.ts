// The Knative Service that runs the functions.
import type { V1PodSpec } from '@kubernetes/client-node';
import type { Condition } from './conditions.js';
import type { Kind, KubeObject } from './objects.js';

export interface KnativeService extends KubeObject {
  spec?: { template?: { spec?: Partial<V1PodSpec> } };
  status?: {
    conditions?: Condition[];
    latestCreatedRevisionName?: string;
    traffic?: { revisionName?: string; percent?: number }[];
  };
}

export const KNATIVE_SERVICE: Kind<KnativeService> = {
  apiVersion: 'serving.knative.dev/v1',
  kind: 'Service',
  plural: 'services',
  namespaced: true,
  cluster: 'management',
};
