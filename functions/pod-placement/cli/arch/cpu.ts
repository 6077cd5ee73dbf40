// A pod's CPU request, as the scheduler counts it.
import type { V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import { parseMillis } from '../../../../shared/kube/quantity.js';

/** In a file, `cpu: 1` is a number. */
const millis = (quantity: string | number | undefined): number | undefined =>
  quantity === undefined ? undefined : parseMillis(String(quantity).trim());

/** The API server fills a missing request in from the limit, but only in a pod and not in its template. */
const requestOf = (resources: V1ResourceRequirements | undefined): number | undefined =>
  millis(resources?.requests?.cpu ?? resources?.limits?.cpu);

export function cpuMillisOf(spec: V1PodSpec): number {
  const { containers, initContainers = [], resources, overhead } = spec;
  let sidecars = 0;
  let startup = 0;
  for (const container of initContainers) {
    const request = requestOf(container.resources) ?? 0;
    if (container.restartPolicy === 'Always') sidecars += request;
    else startup = Math.max(startup, sidecars + request);
  }
  const running = containers.reduce((sum, container) => sum + (requestOf(container.resources) ?? 0), sidecars);

  // The pod's own limit stands in for its request only if no container has one.
  const anyRequest = [...containers, ...initContainers].some((each) => requestOf(each.resources) !== undefined);
  const podLevel = anyRequest ? millis(resources?.requests?.cpu) : requestOf(resources);
  return (podLevel ?? Math.max(running, startup)) + (millis(overhead?.cpu) ?? 0);
}
