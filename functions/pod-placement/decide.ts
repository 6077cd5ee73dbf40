import type { Pod } from '../../shared/kube/kinds.js';
import { keyOf } from '../../shared/kube/objects.js';
import type { Failure, Plan } from '../../shared/sdk/contract.js';
import { countVotes } from './affinity.js';
import type { Policy } from './configs.js';
import type { UnreadImage } from './findings.js';
import type { ImageResult } from '../../shared/registry/inspector.js';
import { LEAN_POD } from './lean-pod.js';
import { eventOn, listPlatforms, placementSteps } from './placement.js';
import { createdAt, isGated } from './pod.js';
import type { Unread } from './reads.js';
import { followImages, giveUp, leaveAlone, leaveToUser, sentences, warning, type Ruling } from './ruling.js';

/** Once a pod is this old, nothing that fails is tried again for it. */
const PATIENCE_MS = 30_000;
const REREAD_MS = 1000;

export type Reason =
  | Ruling['reason']
  | 'Retrying'
  | 'ConfigUnreadable'
  | 'ImageUnknown'
  | 'WriteFailed'
  | 'NotGated'
  | 'Gone'
  | 'Swept';

export interface Gated {
  type: 'gated';
  pod: Pod;
  policy: Policy;
  /** Absent if the pod chooses its own architecture. */
  findings?: ImageResult[];
  unread: Unread[];
  /** `TOLERATE_ARCHITECTURES`. */
  tolerable: string[];
}

export type Observed =
  | Gated
  | { type: 'exempt'; pod: Pod; why: string }
  | { type: 'free'; key: string; pod?: Pod }
  | { type: 'sweep'; key: string; pods: Pod[] };

export function decide(observed: Observed, now: number, failure?: Failure): Plan<Reason>[] {
  switch (observed.type) {
    case 'sweep':
      return [sweep(observed.key, observed.pods)];
    case 'free':
      if (!observed.pod)
        return [{ key: observed.key, reason: 'Gone', message: 'The pod is gone, or no longer gated.' }];
      return [{ ...about(observed.pod), reason: 'NotGated', message: 'The pod does not have the placement gate.' }];
    case 'exempt':
      return [letThrough(observed.pod, observed.why), ...reportFailedWrite(observed.pod, failure)];
    case 'gated':
      return [decideGated(observed, now), ...reportFailedWrite(observed.pod, failure)];
  }
}

/** A gated pod has nothing to wait for but Sluice itself, so it is due from its creation. */
const about = (pod: Pod) => ({ key: keyOf(pod.metadata), subject: { kind: LEAN_POD, target: pod }, dueAt: createdAt(pod) });

/** Each pod runs under its own key, so that one slow registry delays no other pod. */
function sweep(key: string, pods: Pod[]): Plan<Reason> {
  const wake = pods.filter(isGated).map(({ metadata }) => ({ key: keyOf(metadata) }));
  return { key, reason: 'Swept', message: `Gated pods: ${wake.length}.`, wake };
}

function letThrough(pod: Pod, why: string): Plan<Reason> {
  const ruling = leaveAlone(why);
  const hold = { since: createdAt(pod), ends: true };
  return {
    ...about(pod),
    reason: ruling.reason,
    message: ruling.message,
    hold,
    steps: placementSteps(pod, ruling, []),
  };
}

/** A separate plan: as a step after the write, the Event would be skipped whenever the write failed again. */
function reportFailedWrite(pod: Pod, failure: Failure | undefined): Plan<Reason>[] {
  if (!failure?.write) return [];
  const message = `The scheduling gate could not be removed: ${failure.message}`;
  const event = { ...eventOn(pod, warning('ArchAwareSchedGateRemovalFailed', message)), once: true };
  return [{ ...about(pod), reason: 'WriteFailed', message, steps: [event] }];
}

function decideGated(observed: Gated, now: number): Plan<Reason> {
  const { pod, policy, findings, unread } = observed;
  const since = createdAt(pod);
  const patientUntil = (since ?? 0) + PATIENCE_MS;
  const hold = (reason: Reason, message: string, recheckAt?: number) => ({
    ...about(pod),
    reason,
    message,
    recheckAt,
    hold: { since },
  });

  const unreachable = findings?.find((finding) => 'unreachable' in finding);
  if (unreachable)
    return hold('ImageUnknown', `${unreachable.image} cannot be inspected from here: ${unreachable.unreachable}.`);

  const awaited = unread.find(({ passing }) => passing);
  if (awaited && now < patientUntil) return hold('ConfigUnreadable', awaited.message, now + REREAD_MS);

  if (!findings) return place(observed, leaveToUser());

  const failed = findings.filter((finding) => 'failure' in finding);
  const next = nextToRetry(failed, patientUntil);
  if (next) {
    const { attempts, error, retryAt } = next.failure;
    return hold('Retrying', `Attempt ${attempts} to inspect ${next.image} failed: ${error}.`, retryAt);
  }
  const [lost] = failed;
  if (lost) return place(observed, giveUp(pod, findings, lost, policy.fallback));
  // Admission may restrict a namespace's tolerations, as PodTolerationRestriction does. The pod then goes without ours.
  const tolerating = (architectures: string[]) => place(observed, followImages(pod, findings, architectures));
  return { ...tolerating(observed.tolerable), ...(observed.tolerable.length > 0 && { ifRefused: () => tolerating([]) }) };
}

/** Even if another image is lost for good: this one may yet keep the pod off a node that cannot run it. */
function nextToRetry(failed: UnreadImage[], patientUntil: number): UnreadImage | undefined {
  const hopeful = failed.filter(
    ({ failure }) => failure.retryAt && failure.at - (failure.queuedMs ?? 0) < patientUntil,
  );
  return hopeful.sort((a, b) => (a.failure.retryAt ?? 0) - (b.failure.retryAt ?? 0))[0];
}

function place({ pod, policy, unread }: Gated, ruling: Ruling): Plan<Reason> {
  const votes = countVotes(pod, policy.sources, ruling.withholdPreferences);
  const preferred = listPlatforms(votes.flatMap(({ platforms }) => platforms.filter(({ skipped }) => !skipped)));
  const problems = [...policy.faults, ...unread.map((each) => each.message)];
  return {
    ...about(pod),
    reason: ruling.reason,
    message: sentences(
      ruling.message,
      preferred && `Prefers ${preferred}.`,
      ruling.withholdPreferences && votes.length ? 'Preferences are withheld.' : undefined,
      ...problems.map((each) => `${each}.`),
    ),
    warn: ruling.warn ?? problems.length > 0,
    hold: { since: createdAt(pod), ends: true },
    steps: placementSteps(pod, ruling, votes),
  };
}
