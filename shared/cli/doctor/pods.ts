// The pods of the install. Knative's and the controllers' conditions often stay green while one of them cannot run.
import type { V1PodStatus } from '@kubernetes/client-node';
import { findCondition } from '../../kube/conditions.js';
import type { KubeObject } from '../../kube/objects.js';
import { DEPLOYMENT, managementKind, type Finding, type Install } from './install.js';

export interface LivePod extends KubeObject {
  status?: V1PodStatus;
}

const LIVE_POD = managementKind<LivePod>('v1', 'Pod', 'pods');

/** Every container waits with one of these reasons as it starts, so they are no fault. */
const STARTING = ['ContainerCreating', 'PodInitializing'];

/** The pods in Sluice's namespace that have not ended and are not being deleted. */
export async function livePods({ world, namespace }: Install, labels: string): Promise<LivePod[]> {
  return (await world.list(LIVE_POD, { namespace, labels })).filter(
    ({ metadata, status }) => !metadata.deletionTimestamp && !['Succeeded', 'Failed'].includes(status?.phase ?? ''),
  );
}

export const isReady = ({ status }: LivePod): boolean =>
  status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;

/** Why the pod cannot run. Undefined if it runs, or is merely starting. */
export function whyStuck({ status }: LivePod): string | undefined {
  if (!status) return undefined;
  const unscheduled = status.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  if (unscheduled) return unscheduled.message ?? unscheduled.reason ?? 'it is not scheduled';

  for (const { state, lastState } of [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])]) {
    const failed = state?.terminated?.exitCode ? state.terminated : undefined;
    const reason = state?.waiting?.reason ?? (failed && (failed.reason ?? 'Error'));
    if (!reason || STARTING.includes(reason)) continue;
    const detail = (failed ?? lastState?.terminated)?.message ?? state?.waiting?.message;
    return detail ? `${reason}: ${detail.trim()}` : reason;
  }
  return undefined;
}

/** Reports only the first stuck pod with these labels, as the others usually share its cause. */
export async function stuckPod(install: Install, labels: string, of: string, hint = ''): Promise<Finding[]> {
  const [stuck] = (await livePods(install, labels)).flatMap((pod) => {
    const why = whyStuck(pod);
    return why ? { name: pod.metadata.name, why } : [];
  });
  if (!stuck) return [];
  return [
    {
      reason: 'PodStuck',
      message: `Pod ${stuck.name} of ${of} cannot run: ${stuck.why}`,
      fix: `${hint}Its Events say more: kubectl describe -n ${install.namespace} pod/${stuck.name}`,
    },
  ];
}

/** Finds nothing if there is no such Deployment. */
export async function checkDeployment(install: Install, name: string): Promise<Finding[]> {
  const { world, namespace } = install;
  const deployment = await world.get(DEPLOYMENT, name, { namespace });
  if (!deployment) return [];
  const labels = Object.entries(deployment.spec?.selector?.matchLabels ?? {}).map((pair) => pair.join('='));
  const stuck = await stuckPod(install, labels.join(), `Deployment ${name}`);
  if (stuck.length) return stuck;

  // A pod that admission refuses is never created, so only the Deployment's conditions show it.
  const refused = findCondition(deployment, 'ReplicaFailure');
  const available = findCondition(deployment, 'Available');
  const fault = refused?.status === 'True' ? refused : available?.status === 'False' ? available : undefined;
  if (!fault && deployment.spec?.replicas !== 0) return [];
  return [
    {
      reason: 'NotReady',
      message: `Deployment ${name} is not ready: ${fault?.message ?? fault?.reason ?? 'it is scaled to zero'}`,
      fix: `Its Events say more: kubectl describe -n ${namespace} deployment/${name}`,
    },
  ];
}
