// The parts of Knative between a source and the function. With one of them dead, the Service and each source stay Ready.
import { NAMES } from '../../kube/install.js';
import { keyOf, type KubeObject } from '../../kube/objects.js';
import { unlessRefused } from '../session/world.js';
import { DEPLOYMENT, managementKind, type Check, type Finding, type Install, type Resource } from './install.js';

const SERVICE = managementKind<Resource<{ externalName?: string }>>('v1', 'Service', 'services');
const SLICE = managementKind<KubeObject & { endpoints?: { conditions?: { ready?: boolean } }[] | null }>(
  'discovery.k8s.io/v1',
  'EndpointSlice',
  'endpointslices',
);

/** Knative may be installed in any namespace. */
const KNATIVE = 'app.kubernetes.io/name=knative-serving';
/** A request for a Service at zero waits in the first, until the second has started a pod. */
const WAKERS = ['activator', 'autoscaler'];

export const checkEventPath: Check = async (install) => [
  ...(await checkWakers(install)),
  ...(await checkIngress(install)),
];

const unchecked = (what: string, why: string): Finding => ({
  reason: 'PathUnchecked',
  message: `Knative's ${what} could not be checked: ${why}.`,
  fix: 'Check it by hand, or run doctor as someone who may read Deployments, Services and EndpointSlices.',
  advice: true,
});

const down = (what: string, fix: string): Finding => ({
  reason: 'PathDown',
  message: `Knative's ${what} has no ready pod, so events do not wake the function, and are lost.`,
  fix,
});

async function checkWakers({ world }: Install): Promise<Finding[]> {
  const deployments = await world.list(DEPLOYMENT, { labels: KNATIVE, optional: true }).catch(unlessRefused);
  if (!deployments?.length)
    return [unchecked(WAKERS.join(' and '), `no Deployment with the label ${KNATIVE} can be seen`)];
  return WAKERS.flatMap((name) => {
    const found = deployments.filter(({ metadata }) => metadata.name === name);
    if (found.some(({ status }) => status?.readyReplicas)) return [];
    const namespace = found[0]?.metadata.namespace;
    return down(
      name,
      namespace ? `kubectl describe -n ${namespace} deployment/${name}` : 'Install Knative Serving again.',
    );
  });
}

/** Knative makes a Service of our name that is an alias of the ingress's. Some ingresses copy their endpoints to it instead. */
async function checkIngress({ world, namespace: own }: Install): Promise<Finding[]> {
  const alias = await world.get(SERVICE, NAMES.service, { namespace: own, optional: true }).catch(unlessRefused);
  if (!alias) return [unchecked('ingress', `Kubernetes Service ${own}/${NAMES.service} cannot be seen`)];
  const host = alias.spec?.externalName ?? `${NAMES.service}.${own}.svc`;
  const [name = '', namespace, zone] = host.split('.');
  if (zone !== 'svc') return [unchecked('ingress', `${host} is no Service of this cluster`)];

  const labels = `kubernetes.io/service-name=${name}`;
  const slices = await world.list(SLICE, { namespace, labels, optional: true }).catch(unlessRefused);
  if (!slices) return [unchecked('ingress', 'its EndpointSlices cannot be seen')];
  const isUp = slices.some(({ endpoints }) => endpoints?.some(({ conditions }) => conditions?.ready !== false));
  return isUp ? [] : [down(`ingress, Service ${keyOf({ namespace, name })},`, `kubectl get -n ${namespace} pods`)];
}
