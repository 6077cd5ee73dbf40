// Pods on a node whose architecture one of their images lacks. Pure.
import type { Node } from '../../../../shared/kube/kinds.js';
import { compareText, keyOf } from '../../../../shared/kube/objects.js';
import { ARCH } from '../../names.js';
import type { RunningPod } from './kinds.js';
import { containersOf, imageRowsOf, lacks, type Evidence } from './report.js';
import { isRunning } from './workloads.js';

export interface Misplaced {
  namespace: string;
  name: string;
  node: string;
  /** The node's. */
  architecture: string;
  images: string[];
}

export interface Mismatches {
  misplaced: Misplaced[];
  /** Their containers are ready all the same: the node emulates, or the tag has moved since it was pulled. */
  readyAnyway: Misplaced[];
}

export function mismatchesOf(pods: RunningPod[], nodes: Node[], evidence: Evidence): Mismatches {
  const architectures = new Map(nodes.map(({ metadata }) => [metadata.name, metadata.labels?.[ARCH]]));
  const found: Mismatches = { misplaced: [], readyAnyway: [] };
  for (const pod of pods.filter(isRunning).sort((a, b) => compareText(keyOf(a.metadata), keyOf(b.metadata)))) {
    const node = pod.spec.nodeName ?? '';
    const architecture = architectures.get(node);
    if (!architecture) continue;
    const lacking = imageRowsOf(pod, evidence).flatMap((row) => (lacks(row, [architecture]) ? row.image : []));
    const failing = lacking.filter((image) => !isReady(pod, image));
    const { namespace = '', name } = pod.metadata;
    if (failing.length) found.misplaced.push({ namespace, name, node, architecture, images: failing });
    else if (lacking.length) found.readyAnyway.push({ namespace, name, node, architecture, images: lacking });
  }
  return found;
}

/** An init container that has completed also counts as ready. */
function isReady(pod: RunningPod, image: string): boolean {
  const states = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  return containersOf(pod)
    .filter((container) => container.image === image)
    .every(({ name }) => states.some((state) => state.name === name && state.ready));
}
