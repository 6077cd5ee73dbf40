// What a pod says about itself.
import { timeOf } from '../../shared/kube/conditions.js';
import type { Pod } from '../../shared/kube/kinds.js';
import { controllerOf } from '../../shared/kube/objects.js';
import type { Image } from '../../shared/registry/inspector.js';
import { rulesOut } from './affinity.js';
import { GATE, multiarch, OS_LABELS } from './names.js';

const CONTROL_PLANE_ROLES = ['node-role.kubernetes.io/master', 'node-role.kubernetes.io/control-plane'];
/** The cluster's own health rests on such pods, and Sluice may need them in order to wake. */
const CRITICAL_CLASSES = ['system-node-critical', 'system-cluster-critical'];

export const isGated = ({ spec }: Pod): boolean => spec.schedulingGates?.some(({ name }) => name === GATE) ?? false;

/** For a merge patch that lifts our gate and keeps the others. */
export function otherGates({ spec }: Pod): { name: string }[] | null {
  const others = spec.schedulingGates?.filter(({ name }) => name !== GATE);
  return others?.length ? others : null;
}

/** A gate can only be added at creation, so this is also when the hold began. */
export const createdAt = ({ metadata }: Pod): number | undefined => timeOf(metadata.creationTimestamp);

/** Why the pod is to be let through untouched, if it is. */
export function exemption(pod: Pod, ownNamespace: string): string | undefined {
  const { namespace = '' } = pod.metadata;
  const { nodeName, nodeSelector = {}, priorityClassName = '' } = pod.spec;
  if (namespace.startsWith('kube-') || namespace === ownNamespace) return `it is in the namespace ${namespace}`;
  if (nodeName) return 'it names its node';
  if (CRITICAL_CLASSES.includes(priorityClassName)) return `it has the priority class ${priorityClassName}`;
  if (CONTROL_PLANE_ROLES.some((role) => role in nodeSelector)) return 'it selects control-plane nodes';
  return controllerOf(pod)?.kind === 'DaemonSet' ? 'it belongs to a DaemonSet' : undefined;
}

/** Linux, unless the pod's `os`, its selector or its required terms say otherwise. */
export function osOf(pod: Pod): string {
  const { os, nodeSelector } = pod.spec;
  const named = os?.name ?? OS_LABELS.map((label) => nodeSelector?.[label]).find(Boolean);
  return named ?? (rulesOut(pod, OS_LABELS, 'linux') && !rulesOut(pod, OS_LABELS, 'windows') ? 'windows' : 'linux');
}

export interface PodImage extends Required<Image> {
  /** Its pull policy is `Never`, so only the node knows what it holds. */
  local: boolean;
}

/** Each image once, however many containers and volumes name it. */
export function imagesOf({ spec }: Pod): PodImage[] {
  const images = new Map<string, PodImage>();
  const add = (name = '', pullPolicy: string | undefined, volume: boolean) => {
    const image = images.get(name) ?? { name, fresh: false, local: false, volume };
    image.fresh ||= pullPolicy === 'Always';
    image.local ||= pullPolicy === 'Never';
    images.set(name, image);
  };
  for (const each of [...spec.containers, ...(spec.initContainers ?? [])]) add(each.image, each.imagePullPolicy, false);
  for (const { image } of spec.volumes ?? []) if (image) add(image.reference, image.pullPolicy, true);
  return [...images.values()];
}

/** Whether the architecture in the pod's required node affinity is ours, and not its author's. */
export const wasPlaced = ({ metadata }: Pod): boolean => metadata.labels?.[multiarch('node-affinity')] === 'set';
