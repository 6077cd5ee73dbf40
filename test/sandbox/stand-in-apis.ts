// CRDs with open schemas, for the kinds that other projects define.
import type { Cluster } from './cluster.js';

/** Per API version, its kinds; a leading slash marks a namespaced one. */
const APIS = {
  knative: {
    'sources.knative.dev/v1': ['/ApiServerSource', '/PingSource'],
    'serving.knative.dev/v1': ['/Service', '/Revision'],
  },
  openshift: {
    'machineconfiguration.openshift.io/v1': [
      'MachineConfigPool',
      'MachineConfig',
      'KubeletConfig',
      'MachineOSConfig',
      'MachineOSBuild',
    ],
    'config.openshift.io/v1': ['Image', 'ImageDigestMirrorSet', 'ImageTagMirrorSet', 'Infrastructure'],
    'operator.openshift.io/v1alpha1': ['ImageContentSourcePolicy'],
    'tuned.openshift.io/v1': ['/Tuned', '/Profile'],
    'performance.openshift.io/v2': ['PerformanceProfile'],
  },
  certManager: { 'cert-manager.io/v1': ['/Issuer', '/Certificate'] },
  hypershift: {
    'hypershift.openshift.io/v1beta1': ['/HostedCluster', '/HostedControlPlane', '/NodePool'],
    'scheduling.hypershift.openshift.io/v1alpha1': ['ClusterSizingConfiguration'],
  },
};

const SHORT_NAMES: Record<string, string[]> = {
  MachineConfigPool: ['mcp'],
  MachineConfig: ['mc'],
  HostedCluster: ['hc'],
  Service: ['ksvc'],
};

export type Api = keyof typeof APIS;

export const TUNING_NAMESPACE = 'openshift-cluster-node-tuning-operator';

const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

/** HyperShift's conditions are keyed by type, so that several managers can each apply their own. */
const sharedConditions = {
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['type'],
  items: { ...open, required: ['type'], properties: { type: { type: 'string' } } },
};

function crd(apiVersion: string, marked: string) {
  const [group = '', version] = apiVersion.split('/');
  const kind = marked.replace('/', '');
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  const status = group.includes('hypershift') ? { ...open, properties: { conditions: sharedConditions } } : open;
  const scale =
    kind === 'NodePool' ? { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' } : undefined;
  const schema = { openAPIV3Schema: { ...open, properties: { status } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: marked === kind ? 'Cluster' : 'Namespaced',
      names: { kind, plural, shortNames: SHORT_NAMES[kind] },
      versions: [{ name: version, served: true, storage: true, schema, subresources: { status: {}, scale } }],
    },
  };
}

export const groupsOf = (api: Api): string[] =>
  Object.keys(APIS[api]).map((apiVersion) => apiVersion.replace(/\/.*/, ''));

export async function installStandIns(cluster: Cluster, apis: Api[]): Promise<void> {
  const kinds = apis
    .flatMap((api) => Object.entries(APIS[api]))
    .flatMap(([apiVersion, marked]) => marked.map((kind) => ({ apiVersion, kind })));
  await Promise.all(kinds.map(({ apiVersion, kind }) => cluster.create(crd(apiVersion, kind))));
  await Promise.all(kinds.map(({ apiVersion, kind }) => cluster.list({ apiVersion, kind: kind.replace('/', '') })));
  if (!apis.includes('openshift')) return;
  await Promise.all(
    [TUNING_NAMESPACE, 'openshift-config', 'openshift-config-managed'].map((name) => cluster.createNamespace(name)),
  );
}
