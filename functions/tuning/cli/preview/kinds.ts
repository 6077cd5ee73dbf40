// The kinds whose edits can disturb a pool's nodes, and the pools that every cluster has.
import type { Knowledge } from '../../../../shared/cli/preview/revision.js';
import { sameKind, type Kind } from '../../../../shared/kube/objects.js';
import { MACHINE_CONFIG, MACHINE_CONFIG_API, POOL, type Pool } from '../../../../shared/kube/pools.js';
import { INFRASTRUCTURE } from '../../performance-profile/observe.js';
import { PERFORMANCE_PROFILE, TUNED } from '../../tuneds/kinds.js';
import { KUBELET_CONFIG } from '../../tuneds/profile-objects.js';
import { BUILT_IN, type Stored } from './operator/generated.js';
import { ROLE } from './operator/merge.js';

function kindOf(apiVersion: string, kind: string, namespaced = false): Kind<Stored> {
  return { apiVersion, kind, plural: `${kind.toLowerCase().replace(/y$/, 'ie')}s`, namespaced };
}
const configKind = (kind: string) => kindOf('config.openshift.io/v1', kind);

export const RUNTIME_CONFIG = kindOf(MACHINE_CONFIG_API, 'ContainerRuntimeConfig');
export const OS_CONFIG = kindOf(MACHINE_CONFIG_API, 'MachineOSConfig');
export const OPERATOR_SETTINGS = kindOf('operator.openshift.io/v1', 'MachineConfiguration');
export const NETWORK = kindOf('operator.openshift.io/v1', 'Network');
export const SRIOV_POLICY = kindOf('sriovnetwork.openshift.io/v1', 'SriovNetworkNodePolicy', true);
export const CLUSTER_VERSION = configKind('ClusterVersion');
export const IMAGE = configKind('Image');
export const NODE_CONFIG = configKind('Node');
export const API_SERVER = configKind('APIServer');
export const MIRROR_SETS = [
  kindOf('operator.openshift.io/v1alpha1', 'ImageContentSourcePolicy'),
  configKind('ImageDigestMirrorSet'),
  configKind('ImageTagMirrorSet'),
];
/** Whether a change of their spec reboots depends on the operator's templates. */
export const TEMPLATE_INPUTS = [NODE_CONFIG, ...['FeatureGate', 'Proxy', 'ClusterImagePolicy'].map(configKind)];

export const NODE_POOL = kindOf('hypershift.openshift.io/v1beta1', 'NodePool', true);
export const HOSTED_CLUSTER = kindOf('hypershift.openshift.io/v1beta1', 'HostedCluster', true);

/** The tuning functions read these, and the pools' verdicts stand for their plans. */
export const TUNING_KINDS: Kind[] = [PERFORMANCE_PROFILE, TUNED, MACHINE_CONFIG, KUBELET_CONFIG, POOL, INFRASTRUCTURE];

/** All that concern MachineConfigPools. */
export const POOL_KINDS: Kind[] = [
  ...[RUNTIME_CONFIG, OS_CONFIG, OPERATOR_SETTINGS, NETWORK, SRIOV_POLICY, CLUSTER_VERSION, IMAGE, API_SERVER],
  ...TUNING_KINDS,
  ...MIRROR_SETS,
  ...TEMPLATE_INPUTS,
];

export const STOCK_UID = 'stock';

export const stockPool = (name: string): Pool => ({
  metadata: {
    name,
    uid: STOCK_UID,
    labels: { [BUILT_IN]: '', [`pools.operator.machineconfiguration.openshift.io/${name}`]: '' },
  },
  spec: {
    nodeSelector: { matchLabels: { [`node-role.kubernetes.io/${name}`]: '' } },
    machineConfigSelector: { matchLabels: { [ROLE]: name } },
  },
});

export const KNOWLEDGE: Knowledge = {
  kinds: [...POOL_KINDS, NODE_POOL, HOSTED_CLUSTER],
  stock: ['master', 'worker'].map((name) => ({ kind: POOL, target: stockPool(name) })),
  isPatch({ kind, target }) {
    const { spec }: Pool = target;
    return sameKind(kind, POOL) && !spec?.nodeSelector && !spec?.machineConfigSelector;
  },
};
