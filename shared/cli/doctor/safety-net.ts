import type { V1PodSpec } from '@kubernetes/client-node';
import { NAMES } from '../../kube/install.js';
import { timeOf } from '../../kube/conditions.js';
import { NODE } from '../../kube/kinds.js';
import type { Kind } from '../../kube/objects.js';
import { duration } from '../output/wording.js';
import { gateOf } from '../product.js';
import { applyGate, gatesOn, type Held } from './gate-objects.js';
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

/** `folder` is under eventing/gates, and also the value of the pods' component label. */
export const SAFETY_NETS = {
  pods: { name: NAMES.safetyNet, folder: 'safety-net' },
  nodes: { name: NAMES.nodeSafetyNet, folder: 'node-safety-net' },
};

/** Nodes may also get the gate from their kubelet, with no admission gate to show it. */
async function isNeeded(install: Install, holds: Held): Promise<boolean> {
  if ((await gatesOn(install, holds)).length) return true;
  const { fn, hasHeld } = gateOf(install.product, 'nodes');
  const lifts = install.running.some(({ name }) => name === fn) && !install.settings.flag('DRY_RUN');
  return holds === 'nodes' && lifts && (await install.world.list(NODE)).some(hasHeld);
}

export async function checkSafetyNet(install: Install, holds: Held): Promise<Finding[]> {
  const { world, namespace } = install;
  const { name, folder } = SAFETY_NETS[holds];
  const finding = (reason: string, state: string, fix: string): Finding[] => [
    { reason, message: `CronJob ${name} ${state}, so nothing frees ${holds} while the Service is down.`, fix },
  ];
  const net = await world.get(CRON_JOB, name, { namespace });
  const object = `-n ${namespace} cronjob/${name}`;
  const labels = `app.kubernetes.io/component=${folder}`;
  const apply = applyGate(folder);
  if (!net) return (await isNeeded(install, holds)) ? finding('NoSafetyNet', 'does not exist', apply) : [];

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
  const stuck = await stuckPod(install, labels, `CronJob ${name}`);
  if (stuck.length) return stuck;

  const lastGood = timeOf(net.status?.lastSuccessfulTime ?? net.metadata.creationTimestamp) ?? Infinity;
  const failingMs = (timeOf(net.status?.lastScheduleTime) ?? -Infinity) - lastGood;
  if (failingMs > FAILING_MS) {
    const fix = `See why its Jobs fail: kubectl describe -n ${namespace} jobs -l ${labels}`;
    return finding('SafetyNetFailing', `has had no successful run for ${duration(failingMs)}`, fix);
  }
  if (pod.priorityClassName && !requestsRoom(pod)) return [];
  const lack = pod.priorityClassName ? 'requests CPU or memory' : 'has no PriorityClass';
  const message = `CronJob ${name} ${lack}, so in a full cluster it may not start, and cannot free ${holds}.`;
  return [{ reason: 'SafetyNetNeedsRoom', message, fix: apply }];
}

/** Limits count too: Kubernetes uses a container's limit as its request if it has none. */
const requestsRoom = ({ containers = [] }: Partial<V1PodSpec>): boolean =>
  containers.some(({ resources }) =>
    Object.values({ ...resources?.limits, ...resources?.requests }).some((amount) => parseFloat(amount) > 0),
  );
