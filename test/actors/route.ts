import { NAMES } from '../../shared/kube/install.js';
import { KNATIVE_SERVICE } from '../../shared/kube/knative.js';
import { ref, type Cluster } from '../sandbox/cluster.js';
import { NAMESPACE } from '../sandbox/sandbox.js';

/** The environment that Knative gives a revision. */
export const revision = (name: string) => ({ K_SERVICE: NAMES.service, K_REVISION: name });

/** Says in the Service's status that this revision has all the traffic, as Knative Serving does. */
export async function routeTo(cluster: Cluster, revisionName: string): Promise<void> {
  const service = ref(KNATIVE_SERVICE, NAMES.service, NAMESPACE);
  if (!(await cluster.get(service))) await cluster.create(service);
  await cluster.patchStatus(service, { traffic: [{ revisionName, percent: 100 }] });
}
