// The one write that places a pod and lets it go.
import type { Pod } from '../../shared/kube/kinds.js';
import type { Labels } from '../../shared/kube/objects.js';
import type { Step } from '../../shared/sdk/contract.js';
import { countVotes, prefersArchitecture, winnersOf, withPreferences, type Vote } from './affinity.js';
import type { Platform, Source } from './configs.js';
import { bytesOf, LEAN_POD, roomForAnnotations } from './lean-pod.js';
import { multiarch, OUTCOME_ANNOTATIONS, OUTCOME_LABELS } from './names.js';
import { otherGates } from './pod.js';
import type { Ruling } from './ruling.js';
import type { Part } from './step-down.js';
import { withTolerations } from './tolerations.js';

export interface Placement {
  ruling: Ruling;
  votes: Vote[];
  /** Why every preference is skipped, if it is. */
  withheld?: string;
}

export function placementOf(pod: Pod, ruling: Ruling, sources: Source[]): Placement {
  const unread = ruling.withholdPreferences ? 'an image was not read, and may not run there' : undefined;
  const withheld = prefersArchitecture(pod) ? 'the pod has its own architecture preference' : unread;
  return { ruling, votes: countVotes(sources, withheld !== undefined), withheld };
}

/** What its write holds, besides lifting the gate. */
export function partsOf({ ruling, votes }: Placement): Part[] {
  const parts: Part[] = ruling.tolerate?.length ? ['toleration'] : [];
  if (ruling.terms ?? winnersOf(votes).length) parts.push('affinity');
  return [...parts, 'labels'];
}

/** The placement without these parts, and without the words and labels that tell of them. */
export function lessened(placement: Placement, without: Part[]): Placement {
  const ruling = without.includes('toleration') ? { ...placement.ruling, tolerate: [] } : placement.ruling;
  if (!without.includes('affinity')) return { ...placement, ruling };
  const { 'fallback-arch': _fallback, 'no-supported-arch': _none, ...labels } = ruling.labels ?? {};
  const votes = placement.votes.map(({ source, platforms }) => ({
    source,
    platforms: platforms.map((each) => ({ ...each, skipped: true })),
  }));
  return { ruling: { ...ruling, message: '', terms: undefined, labels }, votes, withheld: 'the affinity was refused' };
}

export function placementWrite(pod: Pod, { ruling, votes }: Placement, withLabels: boolean): Step {
  const { terms, tolerate = [] } = ruling;
  const preferred = withPreferences(pod, votes);
  const labels: Labels = { ...ruling.labels, 'scheduling-gate': 'removed', 'node-affinity': terms ? 'set' : 'not-set' };
  const annotations = { ...ruling.annotations };
  if (votes.length) {
    labels['preferred-node-affinity'] = preferred ? 'set' : 'not-set';
    annotations['preferred-affinity-sources'] = votes.flatMap(record).join(',');
  }
  const nodeAffinity = {
    ...(terms && { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } }),
    ...(preferred && { preferredDuringSchedulingIgnoredDuringExecution: preferred }),
  };
  const metadata = {
    labels: patchOf(pod.metadata.labels, labels, OUTCOME_LABELS),
    annotations: patchOf(pod.metadata.annotations, thoseThatFit(pod, annotations), OUTCOME_ANNOTATIONS),
  };
  const spec = {
    schedulingGates: otherGates(pod),
    ...((terms ?? preferred) && { affinity: { nodeAffinity } }),
    ...(tolerate.length > 0 && { tolerations: withTolerations(pod, tolerate) }),
  };
  return { do: 'patch', kind: LEAN_POD, target: pod, body: withLabels ? { metadata, spec } : { spec } };
}

/** One byte over the API server's limit would make the write invalid, and keep the pod gated. */
function thoseThatFit(pod: Pod, annotations: Labels): Labels {
  const fitting: Labels = {};
  let room = roomForAnnotations(pod);
  for (const [name, value] of Object.entries(annotations)) {
    const bytes = bytesOf([[multiarch(name), value]]);
    if (bytes > room) continue;
    fitting[name] = value;
    room -= bytes;
  }
  return fitting;
}

/** Also clears those of `ours` that the pod inherited from a placed one, or they would describe the wrong pod. */
function patchOf(present: Labels | undefined, wanted: Labels, ours: string[]) {
  const stale = ours.filter((name) => present && multiarch(name) in present).map((name) => [name, null] as const);
  const changes = [...stale, ...Object.entries(wanted)].map(([name, value]) => [multiarch(name), value] as const);
  return changes.length ? Object.fromEntries(changes) : undefined;
}

const record = ({ source, platforms }: Vote): string[] =>
  platforms.map(
    ({ architecture, weight, skipped }) => `${architecture}:${weight}:${source}${skipped ? ':skipped' : ''}`,
  );

export const listPlatforms = (platforms: Platform[]): string =>
  platforms.map(({ architecture, weight }) => `${architecture} (weight ${weight})`).join(', ');
