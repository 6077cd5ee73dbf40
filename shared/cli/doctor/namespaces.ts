// Which namespaces have their pods gated, and which must not.
import { NAMESPACE } from '../../kube/kinds.js';
import type { Kind, KubeObject } from '../../kube/objects.js';
import { awaitsOptIn } from '../../kube/install.js';
import { matches, type LabelSelector } from '../../kube/selectors.js';
import { gateOf } from '../product.js';
import type { Install, Resource } from './install.js';

/** Where Knative, its ingresses and brokers, meshes and network plugins are usually installed. */
export const ON_THE_PATH =
  /^(knative-|kourier|istio-|contour-|projectcontour$|envoy-gateway|linkerd|calico-|tigera-|cilium|openshift-serverless)/;

/** No shipped gate holds a pod in these. */
const EXEMPT = /^(kube-|knative-(serving|serving-ingress|eventing)$|kourier-system$)/;

export const allNamespaces = ({ world }: Install): Promise<KubeObject[]> =>
  world.list({ ...NAMESPACE, cluster: 'management' });

/** The namespaces that the pod gate's config selects; undefined if there is no config. */
export async function optedIn(install: Install): Promise<KubeObject[] | undefined> {
  const { kind, name } = gateOf(install.product, 'pods').config;
  const config = await install.world.get(kind as Kind<Resource<{ namespaceSelector?: LabelSelector }>>, name);
  if (!config) return undefined;
  return (await allNamespaces(install)).filter(
    ({ metadata }) =>
      !metadata.deletionTimestamp &&
      metadata.name !== install.namespace &&
      !EXEMPT.test(metadata.name) &&
      !awaitsOptIn(metadata) &&
      matches(config.spec?.namespaceSelector, metadata.labels),
  );
}

/** The namespace in a Service's host name, such as `redis.cache.svc.cluster.local`. */
export const namespaceOfHost = (host = ''): string | undefined => /^[^.]+\.([^.]+)(\.svc(\.|$)|$)/.exec(host)?.[1];
