// Merging into a pod's node affinity, within the edits that the API server allows while the pod is gated.
import type { Pod } from '../../shared/kube/kinds.js';
import { matches, type Requirement } from '../../shared/kube/selectors.js';
import { CPUS } from '../../shared/registry/platforms.js';
import type { Platform, Source } from './configs.js';
import { ARCH, ARCH_LABELS } from './names.js';

export interface Term {
  matchExpressions?: Requirement[];
  matchFields?: Requirement[];
}

interface Preference {
  weight: number;
  preference: Term;
}

/** What became of one source's platforms, in their order. */
export interface Vote {
  source: string;
  platforms: (Platform & { skipped: boolean })[];
}

/** In the labels and taints of virtual nodes: those of virtual-kubelet, Azure and Liqo. */
const VIRTUAL = /virtual-(kubelet|node)|azure\.com\/aci/;

export const archIn = (values: string[]): Requirement => ({ key: ARCH, operator: 'In', values });

const requiredTerms = ({ spec }: Pod): Term[] =>
  spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];

const preferredTerms = ({ spec }: Pod): Preference[] =>
  spec.affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];

const mentions = (term: Term, keys: string[]): boolean =>
  term.matchExpressions?.some(({ key }) => keys.includes(key)) ?? false;

/** An empty term matches no node. */
const isStated = (term: Term): boolean => Boolean(term.matchExpressions?.length || term.matchFields?.length);

export function choosesArchitecture(pod: Pod): boolean {
  const terms = requiredTerms(pod);
  if (ARCH_LABELS.some((label) => label in (pod.spec.nodeSelector ?? {}))) return true;
  return terms.length > 0 && terms.every((term) => mentions(term, ARCH_LABELS));
}

/** Whether the pod's selector or required terms keep it off every node on which these labels have this value. */
export function rulesOut(pod: Pod, labels: string[], value: string): boolean {
  if (labels.some((label) => (pod.spec.nodeSelector?.[label] ?? value) !== value)) return true;
  const excludes = (each: Requirement) =>
    labels.includes(each.key) && !matches({ matchExpressions: [each] }, { [each.key]: value });
  const stated = requiredTerms(pod).filter(isStated);
  return stated.length > 0 && stated.every(({ matchExpressions = [] }) => matchExpressions.some(excludes));
}

/** Whether the pod selects a virtual node, or tolerates the taint of one. */
function mayRunOnVirtualNode(pod: Pod): boolean {
  const { nodeSelector, tolerations = [] } = pod.spec;
  if (tolerations.some(({ key, effect }) => !key && (!effect || effect === 'NoSchedule'))) return true;
  return VIRTUAL.test(JSON.stringify([nodeSelector, tolerations, requiredTerms(pod)]));
}

/** The pod's required terms, held to these architectures. A virtual node has no architecture label, and stays open. */
export function withArchitectures(pod: Pod, architectures: string[]): Term[] | undefined {
  const requirement = archIn(architectures);
  if (!mayRunOnVirtualNode(pod)) return withRequirement(pod, requirement);
  if (!requiredTerms(pod).length) {
    return [requirement, { key: ARCH, operator: 'DoesNotExist' }].map((each) => ({ matchExpressions: [each] }));
  }
  // The API server lets nobody add a term to the pod's own. NotIn also matches a node that lacks the label.
  const others = [...CPUS].filter((cpu) => !architectures.includes(cpu));
  return withRequirement(pod, { key: ARCH, operator: 'NotIn', values: others });
}

/** We write our terms only as we lift the gate, so any on a gated pod are the user's. */
export const prefersArchitecture = (pod: Pod): boolean =>
  preferredTerms(pod).some(({ preference }) => mentions(preference, ARCH_LABELS));

/** The pod's required terms with the requirement added; undefined if no term takes it. */
export function withRequirement(pod: Pod, requirement: Requirement): Term[] | undefined {
  const terms = requiredTerms(pod);
  if (!terms.length) return [{ matchExpressions: [requirement] }];
  const keys = requirement.key === ARCH ? ARCH_LABELS : [requirement.key];
  // To fill an empty term would widen the choice, which the API server refuses.
  const takes = (term: Term) => isStated(term) && !mentions(term, keys);
  if (!terms.some(takes)) return undefined;
  return terms.map((term) =>
    takes(term) ? { ...term, matchExpressions: [...(term.matchExpressions ?? []), requirement] } : term,
  );
}

/** The first source to name an architecture sets its weight. */
export function countVotes(sources: Source[], withheld: boolean): Vote[] {
  const taken = new Set<string>();
  return sources.map(({ name, platforms }) => ({
    source: name,
    platforms: platforms.map((platform) => {
      const skipped = withheld || taken.has(platform.architecture);
      taken.add(platform.architecture);
      return { ...platform, skipped };
    }),
  }));
}

export const winnersOf = (votes: Vote[]): Platform[] =>
  votes.flatMap(({ platforms }) => platforms.filter(({ skipped }) => !skipped));

/** The pod's preferred terms with the winning votes added; undefined if none won. */
export function withPreferences(pod: Pod, votes: Vote[]): Preference[] | undefined {
  const added = winnersOf(votes).map(({ architecture, weight }) => ({
    weight,
    preference: { matchExpressions: [archIn([architecture])] },
  }));
  return added.length ? [...preferredTerms(pod), ...added] : undefined;
}
