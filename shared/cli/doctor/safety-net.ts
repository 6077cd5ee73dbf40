import type { V1PodSpec } from '@kubernetes/client-node';
import { NAMES } from '../../kube/install.js';
import { timeOf } from '../../kube/conditions.js';
import type { Kind } from '../../kube/objects.js';
import { duration } from '../output/wording.js';
import { applyGate, gatesOn } from './gate-objects.js';
import { APPLY_OVERLAY, CRON_JOB, type Finding, type Install } from './install.js';
import { stuckPod } from './pods.js';

const PRIORITY_CLASS: Kind = {
  apiVersion: 'scheduling.k8s.io/v1',
  kind: 'PriorityClass',
  plural: 'priorityclasses',
  namespaced: false,
};

/** After this long without a success, two runs in a row have failed. */
const FAILING_MS = 14 * 60_000;

const finding = (reason: string, state: string, fix: string): Finding[] => [
  { reason, message: `CronJob ${NAMES.safetyNet} ${state}, so nothing frees pods while the Service is down.`, fix },
];

export async function checkSafetyNet(install: Install): Promise<Finding[]> {
  const { world, namespace } = install;
  const net = await world.get(CRON_JOB, NAMES.safetyNet, { namespace });
  const object = `-n ${namespace} cronjob/${NAMES.safetyNet}`;
  const apply = applyGate('safety-net');
  if (!net) return (await gatesOn(install, 'pods')).length ? finding('NoSafetyNet', 'does not exist', apply) : [];

  const pod = net.spec?.jobTemplate?.spec?.template?.spec ?? {};
  if (net.spec?.suspend) {
    return finding('SafetyNetSuspended', 'is suspended', `kubectl patch ${object} -p '{"spec":{"suspend":false}}'`);
  }
  if (pod.containers?.some(({ image }) => image === NAMES.imagePlaceholder)) {
    const setImage = `kubectl set image ${object} release=IMAGE`;
    return finding('SafetyNetImageUnset', 'still names the placeholder image', setImage);
  }
  if (pod.priorityClassName && !(await world.get(PRIORITY_CLASS, pod.priorityClassName))) {
    return finding('MissingPriorityClass', `names the missing PriorityClass ${pod.priorityClassName}`, APPLY_OVERLAY);
  }
  const stuck = await stuckPod(install, 'app.kubernetes.io/component=safety-net', `CronJob ${NAMES.safetyNet}`);
  if (stuck.length) return stuck;

  const lastGood = timeOf(net.status?.lastSuccessfulTime ?? net.metadata.creationTimestamp) ?? Infinity;
  const failingMs = (timeOf(net.status?.lastScheduleTime) ?? -Infinity) - lastGood;
  if (failingMs > FAILING_MS) {
    const fix = `See why its Jobs fail: kubectl describe -n ${namespace} jobs -l app.kubernetes.io/component=safety-net`;
    return finding('SafetyNetFailing', `has had no successful run for ${duration(failingMs)}`, fix);
  }
  if (pod.priorityClassName && !requestsRoom(pod)) return [];
  const lack = pod.priorityClassName ? 'requests CPU or memory' : 'has no PriorityClass';
  const message = `CronJob ${NAMES.safetyNet} ${lack}, so in a full cluster it may not start, and a gated pod cannot preempt.`;
  return [{ reason: 'SafetyNetNeedsRoom', message, fix: apply }];
}

/** Limits count too: Kubernetes uses a container's limit as its request if it has none. */
const requestsRoom = ({ containers = [] }: Partial<V1PodSpec>): boolean =>
  containers.some(({ resources }) =>
    Object.values({ ...resources?.limits, ...resources?.requests }).some((amount) => parseFloat(amount) > 0),
  );
