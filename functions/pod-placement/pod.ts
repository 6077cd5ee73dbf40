// What a pod says about itself.
import { timeOf } from '../../shared/kube/conditions.js';
import type { Pod } from '../../shared/kube/kinds.js';
import { controllerOf } from '../../shared/kube/objects.js';
import type { Image } from '../../shared/registry/inspector.js';
import { GATE, multiarch } from './names.js';

const CONTROL_PLANE_ROLES = ['node-role.kubernetes.io/master', 'node-role.kubernetes.io/control-plane'];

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
  const { nodeName, nodeSelector = {} } = pod.spec;
  if (namespace.startsWith('kube-') || namespace === ownNamespace) return `it is in the namespace ${namespace}`;
  if (nodeName) return 'it names its node';
  if (CONTROL_PLANE_ROLES.some((role) => role in nodeSelector)) return 'it selects control-plane nodes';
  return controllerOf(pod)?.kind === 'DaemonSet' ? 'it belongs to a DaemonSet' : undefined;
}

export const osOf = ({ spec }: Pod): string => spec.os?.name ?? spec.nodeSelector?.['kubernetes.io/os'] ?? 'linux';

export interface PodImage extends Image {
  /** Its pull policy is `Never`, so only the node knows what it holds. */
  local: boolean;
}

/** Each image once, however many containers name it. */
export function imagesOf({ spec }: Pod): PodImage[] {
  const images = new Map<string, PodImage>();
  for (const { image: name = '', imagePullPolicy } of [...spec.containers, ...(spec.initContainers ?? [])]) {
    const image = images.get(name) ?? { name, fresh: false, local: false };
    image.fresh ||= imagePullPolicy === 'Always';
    image.local ||= imagePullPolicy === 'Never';
    images.set(name, image);
  }
  return [...images.values()];
}

/** Whether the architecture in the pod's required node affinity is ours, and not its author's. */
export const wasPlaced = ({ metadata }: Pod): boolean => metadata.labels?.[multiarch('node-affinity')] === 'set';
