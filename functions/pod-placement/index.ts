// Holds a new pod until its node affinity fits its images and the placement configs.
import { CONFIG_MAP, EVENT, POD, SECRET } from '../../shared/kube/kinds.js';
import { keyOf, type Kind } from '../../shared/kube/objects.js';
import type { Access, Reconciler, FunctionDefinition } from '../../shared/sdk/contract.js';
import { admission } from './admit.js';
import { CLUSTER_CONFIG, NAMESPACE_CONFIG } from './configs.js';
import { decide, type Observed } from './decide.js';
import { describe } from './describe.js';
import { GATE, GATED, multiarch } from './names.js';
import { observer } from './observe.js';
import {
  CONTENT_SOURCE_POLICY,
  DIGEST_MIRROR_SET,
  IMAGE_CONFIG,
  REGISTRY_CA,
  TAG_MIRROR_SET,
} from './registry-rules.js';
import { releaser } from './release.js';
import { OPENSHIFT_CONFIG, readSettings } from './settings.js';

const SECURITY_CONTEXT_CONSTRAINTS: Kind = {
  apiVersion: 'security.openshift.io/v1',
  kind: 'SecurityContextConstraints',
  plural: 'securitycontextconstraints',
  namespaced: false,
};

/** OpenShift admits a pod anew at each write, and a privileged one only if the writer may use its constraints. */
const WRITE_ANY_POD: Access = { kind: SECURITY_CONTEXT_CONSTRAINTS, verbs: ['use'], component: 'openshift' };

/** The policy allows these only while the pod has the gate. Any annotation: webhooks stamp them, and may leave no trace. */
const POD_FIELDS = [
  `-spec.schedulingGates.${GATE}`,
  'spec.affinity',
  `metadata.labels.${multiarch('*')}`,
  'metadata.annotations.*',
];

const READ_CLUSTER_CONFIG: Access = { kind: CLUSTER_CONFIG, verbs: ['get'], names: ['cluster'] };

export const podPlacement: FunctionDefinition = {
  name: 'pod-placement',
  declare: ({ namespace }) => ({
    watches: [{ kind: POD, keys: (pod) => [keyOf(pod)], source: { selector: GATED } }],
    access: [
      { kind: POD, verbs: ['get', 'list', 'patch'], fields: [...POD_FIELDS, 'spec.tolerations'] },
      { kind: EVENT, verbs: ['create'] },
      READ_CLUSTER_CONFIG,
      { kind: NAMESPACE_CONFIG, verbs: ['list'] },
      { kind: SECRET, verbs: ['get'] },
      { kind: CONFIG_MAP, verbs: ['get'], namespace },
      { kind: CONFIG_MAP, verbs: ['get'], namespace: OPENSHIFT_CONFIG, component: 'openshift' },
      {
        kind: CONFIG_MAP,
        verbs: ['get'],
        namespace: REGISTRY_CA.namespace,
        names: [REGISTRY_CA.name],
        component: 'openshift',
      },
      { kind: IMAGE_CONFIG, verbs: ['get'], names: ['cluster'], component: 'openshift' },
      { kind: DIGEST_MIRROR_SET, verbs: ['list'], component: 'openshift' },
      { kind: TAG_MIRROR_SET, verbs: ['list'], component: 'openshift' },
      { kind: CONTENT_SOURCE_POLICY, verbs: ['list'], component: 'openshift' },
      WRITE_ANY_POD,
    ],
    tenantConfigs: [NAMESPACE_CONFIG],
    admission: admission(namespace),
    releasesIfStopped: true,
    release: {
      ...releaser(namespace),
      holds: 'pods',
      access: [{ kind: POD, verbs: ['list', 'patch'], fields: POD_FIELDS }, READ_CLUSTER_CONFIG, WRITE_ANY_POD],
    },
  }),
  create: (settings): Reconciler<Observed> => ({ observe: observer(readSettings(settings)), decide, describe }),
};
