// Labels each HostedCluster with a size class, once its node count can be trusted and has lasted.
import { keyOf } from '../../shared/kube/objects.js';
import type { Reconciler, FunctionDefinition } from '../../shared/sdk/contract.js';
import { decide } from './decide.js';
import { describe } from './describe.js';
import { keysOfConfiguration, keysOfPlane, keysOfPool } from './keys.js';
import {
  CONDITION,
  SIZE_LABEL,
  CONFIGURATION_NAME,
  HOSTED_CLUSTER,
  HOSTED_CONTROL_PLANE,
  NODE_POOL,
  SIZING_CONFIGURATION,
} from './kinds.js';
import { observe, type Observed } from './observe.js';
import { countSource } from './policy.js';

const CONDITION_FIELDS = [CONDITION.computed, CONDITION.pending, CONDITION.required].map(
  (type) => `status.conditions.${type}`,
);

export const clusterSizing: FunctionDefinition = {
  name: 'cluster-sizing',
  declare: () => ({
    routedRevisionOnly: true,
    rival: {
      name: "HyperShift's sizer",
      deployment: 'operator',
      namespace: 'hypershift',
      env: { name: 'ENABLE_SIZE_TAGGING', value: '1' },
      isIntended: (settings) => countSource(settings) === 'auto',
    },
    watches: [
      { kind: HOSTED_CLUSTER, keys: (ref) => [keyOf(ref)], source: {} },
      { kind: HOSTED_CONTROL_PLANE, keys: keysOfPlane, source: {} },
      { kind: NODE_POOL, keys: keysOfPool, source: { mode: 'Resource' } },
      { kind: SIZING_CONFIGURATION, keys: keysOfConfiguration, source: {} },
    ],
    access: [
      { kind: HOSTED_CLUSTER, verbs: ['get', 'list', 'patch'], fields: [`metadata.labels.${SIZE_LABEL}`] },
      { kind: HOSTED_CLUSTER, verbs: ['patch'], subresource: 'status', fields: CONDITION_FIELDS },
      { kind: HOSTED_CONTROL_PLANE, verbs: ['get', 'list'] },
      { kind: NODE_POOL, verbs: ['list'] },
      { kind: SIZING_CONFIGURATION, verbs: ['get', 'create'] },
      { kind: SIZING_CONFIGURATION, verbs: ['patch'], subresource: 'status', names: [CONFIGURATION_NAME] },
    ],
  }),
  create(settings): Reconciler<Observed> {
    const source = countSource(settings);
    return {
      observe: (key, world) => observe(key, world, source),
      decide,
      describe,
    };
  },
};
