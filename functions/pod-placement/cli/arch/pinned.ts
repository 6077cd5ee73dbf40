// Whether a pod's own choice of nodes rules an architecture out. Pure.
import type { Pod } from '../../../../shared/kube/kinds.js';
import { matches, type Requirement } from '../../../../shared/kube/selectors.js';

export const ARCH = 'kubernetes.io/arch';
const ARCH_LABELS = [ARCH, `beta.${ARCH}`];

/** If the pod was `placed`, its terms on kubernetes.io/arch are Sluice's, and its author never chose them. */
export function rulesOut({ spec }: Pod, architecture: string, placed: boolean): boolean {
  if (ARCH_LABELS.some((label) => (spec.nodeSelector?.[label] ?? architecture) !== architecture)) return true;

  const labels = placed ? ARCH_LABELS.filter((label) => label !== ARCH) : ARCH_LABELS;
  const excludes = (requirement: Requirement) =>
    labels.includes(requirement.key) &&
    !matches({ matchExpressions: [requirement] }, { [requirement.key]: architecture });
  const terms = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  // An empty term matches no node, so it offers no way out.
  const stated = terms.filter(({ matchExpressions, matchFields }) => matchExpressions?.length || matchFields?.length);
  return stated.length > 0 && stated.every(({ matchExpressions = [] }) => matchExpressions.some(excludes));
}
