// A finalizer keeps a deleted profile until all that it wrote has been deleted in one go.
import { timeOf } from '../../../shared/kube/conditions.js';
import { controllerOf, sameKind } from '../../../shared/kube/objects.js';
import { ALL, type Plan, type Subject, type Write } from '../../../shared/sdk/contract.js';
import { controlledBy, patchMetadata, removal } from '../create-or-patch.js';
import { storedIn, type Outputs } from '../platform/outputs.js';
import type { StoredProfile } from '../platform/platform.js';
import { TUNED } from '../tuneds/kinds.js';
import type { Facts } from './assess.js';
import { waitOf, wakesFor, type Gate } from './readiness.js';
import { statusWrites } from './status.js';

export interface ObservedDeleting {
  type: 'deleting';
  key: string;
  namespace: string;
  stored: StoredProfile;
  outputs: Outputs;
  /** The kernel arguments that no rule names once the profile's Tuned is gone. */
  orphans: Subject[];
  /** Set if another Tuned still gives the pool kernel arguments. */
  departure?: Gate;
}

type DeletionPlan = Omit<Plan<'Deleting' | 'Deleted'>, 'key'>;

const setFinalizers = (subject: Subject, finalizers: string[]): Write[] => [patchMetadata(subject, { finalizers })];

export function addFinalizer({ stored: { subject }, outputs: { finalizer } }: Facts): Write[] {
  const { finalizers = [] } = subject.target.metadata;
  return finalizers.includes(finalizer) ? [] : setFinalizers(subject, [...finalizers, finalizer]);
}

export function decideDeletion(observed: ObservedDeleting, now: number): Plan<'Deleting' | 'Deleted'> {
  return { key: observed.key, subject: observed.stored.subject, ...nextStep(observed, now) };
}

/** One plan deletes the objects and the kernel arguments, so that the pool reboots once. */
function nextStep(observed: ObservedDeleting, now: number): DeletionPlan {
  const { key, stored, outputs, orphans, departure } = observed;
  const { finalizers = [], deletionTimestamp, uid } = stored.subject.target.metadata;
  const { heir, waitMs = 0 } = outputs.succession ?? {};
  // `kubectl delete --cascade=orphan` asks to keep the objects.
  if (finalizers.includes('orphan')) return finish(observed, 'Its objects are kept.');
  if (heir) {
    const ownerReferences = [controlledBy(heir)];
    const owned = outputs.belongings.filter(({ target }) => controllerOf(target)?.uid === uid);
    const steps = owned.map((each) => patchMetadata(each, { ownerReferences }));
    return finish(observed, `Its objects stay until ${heir.target.metadata.name} has replaced them.`, steps);
  }

  const recheckAt = (timeOf(deletionTimestamp) ?? 0) + waitMs;
  const rebooting = storedIn(outputs.kubeletConfig, outputs.machineConfig).filter((each) => removal(each).length > 0);
  const reboots = outputs.belongings.some(({ target }) => rebooting.some((each) => each.target === target));
  if (reboots && waitMs > 0 && now < recheckAt) {
    return { reason: 'Deleting', message: 'Waiting for a profile that may replace it.', hold: {}, recheckAt };
  }
  if (reboots && departure && departure.signal !== 'ready') return awaitReports(observed, departure, now);

  const remaining = [...outputs.belongings, ...orphans];
  const steps = [...remaining.flatMap(removal), ...(departure?.kernelWrites ?? [])];
  const names = remaining.map(({ kind, target }) => `${kind.kind} ${target.metadata.name}`).join(', ');
  if (steps.length > 0) {
    return {
      reason: 'Deleting',
      message: `Deleting ${names || 'its kernel arguments'}.`,
      steps,
      dryRunFirst: true,
      wake: [{ key }],
    };
  }
  if (outputs.belongings.length > 0)
    return { reason: 'Deleting', message: `Waiting for the finalizers of ${names}.`, hold: {} };
  return finish(observed, 'Nothing of the profile is left to remove.');
}

/** The Tuned goes first, so that the nodes can report the command line that they have without it. */
function awaitReports(observed: ObservedDeleting, departure: Gate, now: number): DeletionPlan {
  const { key, outputs } = observed;
  const isTuned = ({ kind, target }: Subject) => sameKind(kind, TUNED) || target === outputs.tuned.stored?.target;
  const deletions = outputs.belongings.filter(isTuned).flatMap(removal);
  const { reason, progress, message: wait } = waitOf(departure);
  const message = `Another Tuned still gives pool ${departure.pool} kernel arguments. ${wait} If that Tuned includes the profile's, delete or edit it.`;
  if (deletions.length > 0) return { reason: 'Deleting', message, hold: {}, steps: deletions, wake: [{ key }] };
  const steps = outputs.firstStatusStays ? [] : statusWrites(observed, { type: 'Progressing', reason, message }, now);
  return {
    reason: 'Deleting',
    message,
    progress,
    hold: { since: departure.waitingSince },
    steps,
    wake: wakesFor(departure),
  };
}

function finish(
  { stored: { subject }, outputs }: ObservedDeleting,
  message: string,
  steps: Write[] = [],
): DeletionPlan {
  const { finalizers = [] } = subject.target.metadata;
  const kept = finalizers.filter((finalizer) => finalizer !== outputs.finalizer);
  return {
    reason: 'Deleted',
    message,
    steps: [...steps, ...(kept.length < finalizers.length ? setFinalizers(subject, kept) : [])],
    // Kernel arguments that were left for this profile to write fall to `bootcmdline`.
    wake: [{ fn: 'bootcmdline', key: ALL }],
  };
}
