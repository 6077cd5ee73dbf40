// The names that the Multiarch Tuning Operator uses, so that either can take over from the other.
import { ARCHITECTURES } from '../../shared/kube/architectures.js';

export const multiarch = (name: string): string => `multiarch.openshift.io/${name}`;

/** Both the scheduling gate and the label that tells of it. */
export const GATE = multiarch('scheduling-gate');
export const GATED = `${GATE}=gated`;
export const ARCH = 'kubernetes.io/arch';
/** The kubelet still sets the older labels, and charts still select by them. */
export const ARCH_LABELS = [ARCH, `beta.${ARCH}`];
export const OS_LABELS = ['kubernetes.io/os', 'beta.kubernetes.io/os'];
export const NO_SUPPORTED_ARCH = multiarch('no-supported-arch');

/** What a placement leaves on a pod, without the prefix. A pod that was copied from a placed one inherits these. */
export const OUTCOME_LABELS = [
  ...ARCHITECTURES,
  ...['single-arch', 'multi-arch', 'no-supported-arch', 'preferred-node-affinity'],
  ...['image-inspect-error', 'image-inspect-error-count', 'fallback-arch'],
];
export const OUTCOME_ANNOTATIONS = ['preferred-affinity-sources', 'image-inspect-error'];
