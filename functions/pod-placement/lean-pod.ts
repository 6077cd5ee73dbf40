// Pods as placement reads them. A pod may have 256 KiB of annotations and more of spec, and a sweep lists thousands.
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { only } from '../../shared/data/only.js';
import { POD, type Pod } from '../../shared/kube/kinds.js';
import type { Kind, Labels, Metadata } from '../../shared/kube/objects.js';
import { multiarch, OUTCOME_ANNOTATIONS } from './names.js';

/** The API server's limit on the keys and values of an object's annotations, together. */
const ANNOTATION_BYTES = 256 * 1024;
const LONGEST_KEPT = 4096;
const OURS = OUTCOME_ANNOTATIONS.map(multiarch);

const METADATA_FIELDS: (keyof Metadata)[] = [
  'name',
  'namespace',
  'uid',
  'resourceVersion',
  'creationTimestamp',
  'deletionTimestamp',
  'labels',
  'ownerReferences',
];
const SPEC_FIELDS: (keyof V1PodSpec)[] = [
  'affinity',
  'containers',
  'initContainers',
  'imagePullSecrets',
  'nodeName',
  'nodeSelector',
  'os',
  'priorityClassName',
  'schedulingGates',
  'tolerations',
];
const CONTAINER_FIELDS: (keyof V1Container)[] = ['name', 'image', 'imagePullPolicy'];

/** The size of the annotations that were dropped. A symbol, so that no diff or JSON shows it as a field of the pod. */
const DROPPED_BYTES = Symbol('bytes of dropped annotations');

type LeanPod = Pod & { [DROPPED_BYTES]?: number };

export const LEAN_POD: Kind<Pod> = { ...POD, trim };

/** Matches every gated pod, with or without its label: the API server gives no node to a pod that has a gate. */
export const UNBOUND = 'spec.nodeName=';

export const bytesOf = (annotations: [string, string][]): number =>
  annotations.reduce((sum, [key, value]) => sum + Buffer.byteLength(key) + Buffer.byteLength(value), 0);

/** How many bytes our annotations may take. Those of ours that the pod has do not count, as a placement replaces them. */
export const roomForAnnotations = (pod: LeanPod): number =>
  ANNOTATION_BYTES - (pod[DROPPED_BYTES] ?? bytesOf(foreignAnnotations(pod)));

const foreignAnnotations = ({ metadata }: Pod) =>
  Object.entries(metadata.annotations ?? {}).filter(([key]) => !OURS.includes(key));

/** Every list that a placement patches is kept whole, since a merge patch replaces a list. */
function trim(pod: Pod): LeanPod {
  const metadata = only(pod.metadata, METADATA_FIELDS);
  metadata.annotations = leanAnnotations(pod);
  const spec = only(pod.spec, SPEC_FIELDS);
  spec.initContainers &&= spec.initContainers.map((container) => only(container, CONTAINER_FIELDS));
  // A pod in a snapshot may have been written by hand, with no containers.
  spec.containers = 'containers' in spec ? spec.containers.map((container) => only(container, CONTAINER_FIELDS)) : [];
  spec.volumes = pod.spec.volumes?.filter(({ image }) => image);
  return { metadata, spec, [DROPPED_BYTES]: bytesOf(foreignAnnotations(pod)) };
}

/** One entry stands for all that are not ours, or a diff would show the pod as having had none. */
function leanAnnotations(pod: Pod): Labels | undefined {
  const { annotations } = pod.metadata;
  if (!annotations) return undefined;
  const lean: Labels = {};
  for (const key of OURS) {
    const value = annotations[key];
    if (value !== undefined) lean[key] = value.length > LONGEST_KEPT ? `(${value.length} characters)` : value;
  }
  const others = foreignAnnotations(pod).length;
  return others ? { ...lean, '…': `(${others} more)` } : lean;
}
