import type { Pod } from '../../shared/kube/kinds.js';
import { keyOf } from '../../shared/kube/objects.js';
import type { Failure, Plan } from '../../shared/sdk/contract.js';
import { winnersOf } from './affinity.js';
import type { Policy } from './configs.js';
import { eventOn, noticesOf, tolerationText } from './events.js';
import type { UnreadImage } from './findings.js';
import type { ImageResult } from '../../shared/registry/inspector.js';
import { LEAN_POD } from './lean-pod.js';
import { lessened, listPlatforms, partsOf, placementOf, placementWrite } from './placement.js';
import { createdAt, isGated } from './pod.js';
import type { Unread } from './reads.js';
import { followImages, giveUp, leaveAlone, leaveToUser, sentences, warning, type Ruling } from './ruling.js';
import { refusalText, steppingDown } from './step-down.js';

/** Once a pod is this old, nothing that fails is tried again for it. */
const PATIENCE_MS = 30_000;
const REREAD_MS = 1000;
const NO_POLICY: Policy = { sources: [], faults: [] };

export type Reason =
  | Ruling['reason']
  | 'PartlyRefused'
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
      return [
        place({ pod: observed.pod, policy: NO_POLICY, unread: [] }, leaveAlone(observed.why)),
        ...reportFailedWrite(observed.pod, failure),
      ];
    case 'gated':
      return [decideGated(observed, now), ...reportFailedWrite(observed.pod, failure)];
  }
}

/** A gated pod has nothing to wait for but Sluice itself, so it is due from its creation. */
const about = (pod: Pod) => ({
  key: keyOf(pod.metadata),
  subject: { kind: LEAN_POD, target: pod },
  dueAt: createdAt(pod),
});

/** Each pod runs under its own key, so that one slow registry delays no other pod. */
function sweep(key: string, pods: Pod[]): Plan<Reason> {
  const wake = pods.filter(isGated).map(({ metadata }) => ({ key: keyOf(metadata) }));
  return { key, reason: 'Swept', message: `Gated pods: ${wake.length}.`, wake };
}

/** A separate plan: as a step after the write, the Event would be skipped whenever the write failed again. */
function reportFailedWrite(pod: Pod, failure: Failure | undefined): Plan<Reason>[] {
  if (!failure?.write) return [];
  const message = `The scheduling gate could not be removed: ${failure.message}`;
  const event = { ...eventOn(LEAN_POD, pod, warning('ArchAwareSchedGateRemovalFailed', message)), once: true };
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
  return place(observed, followImages(pod, findings, observed.tolerable));
}

/** Even if another image is lost for good: this one may yet keep the pod off a node that cannot run it. */
function nextToRetry(failed: UnreadImage[], patientUntil: number): UnreadImage | undefined {
  const hopeful = failed.filter(
    ({ failure }) => failure.retryAt && failure.at - (failure.queuedMs ?? 0) < patientUntil,
  );
  return hopeful.sort((a, b) => (a.failure.retryAt ?? 0) - (b.failure.retryAt ?? 0))[0];
}

function place({ pod, policy, unread }: Pick<Gated, 'pod' | 'policy' | 'unread'>, whole: Ruling): Plan<Reason> {
  const wanted = placementOf(pod, whole, policy.sources);
  const problems = [...policy.faults, ...unread].map(({ message }) => `${message}.`);
  const ofConfigs = policy.faults.map(({ kind, config, message }) => ({
    ...eventOn(kind, config, warning('InvalidPlacementConfig', `${message}.`)),
    once: true,
  }));

  return steppingDown<Reason>(partsOf(wanted), (without, refusals) => {
    const placement = lessened(wanted, without);
    const { ruling, votes } = placement;
    const refused = without.length > 0 && refusalText(without, refusals);
    const notices = [...noticesOf(placement), ...(refused ? [warning('ArchAwareWriteRefused', refused)] : [])];
    const preferred = listPlatforms(winnersOf(votes));
    return {
      ...about(pod),
      reason: refused ? 'PartlyRefused' : ruling.reason,
      message: sentences(
        ruling.problem?.message,
        ruling.message,
        tolerationText(ruling),
        preferred && `Prefers ${preferred}.`,
        ruling.withholdPreferences && votes.length > 0 && 'Preferences are withheld.',
        ...problems,
        refused,
      ),
      warn: Boolean(refused) || (ruling.warn ?? problems.length > 0),
      hold: { since: createdAt(pod), ends: true },
      steps: [
        placementWrite(pod, placement, !without.includes('labels')),
        ...notices.map((notice) => eventOn(LEAN_POD, pod, notice)),
        ...ofConfigs,
      ],
    };
  });
}
