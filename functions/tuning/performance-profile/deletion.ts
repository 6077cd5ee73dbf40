// A finalizer keeps a deleted profile until all that it wrote has been deleted in one go.
import { ALL, type Plan, type Subject, type Write } from '../../../shared/sdk/contract.js';
import { removal } from '../create-or-patch.js';
import type { Outputs } from '../platform/outputs.js';
import type { StoredProfile } from '../platform/platform.js';
import type { Facts } from './assess.js';

export interface ObservedDeleting {
  type: 'deleting';
  key: string;
  stored: StoredProfile;
  outputs: Outputs;
  /** The kernel arguments that no rule names once the profile's Tuned is gone. */
  orphans: Subject[];
}

const setFinalizers = (subject: Subject, finalizers: string[]): Write[] => [
  { do: 'patch', ...subject, body: { metadata: { finalizers } } },
];

export function addFinalizer({ stored: { subject }, outputs: { finalizer } }: Facts): Write[] {
  const { finalizers = [] } = subject.target.metadata;
  return finalizers.includes(finalizer) ? [] : setFinalizers(subject, [...finalizers, finalizer]);
}

/** One plan deletes the objects and the kernel arguments, so that the pool reboots once even while Redis is down. */
export function decideDeletion(observed: ObservedDeleting): Plan<'Deleting' | 'Deleted'> {
  const { key, stored, outputs, orphans } = observed;
  const { subject } = stored;
  const { finalizers = [] } = subject.target.metadata;
  // `kubectl delete --cascade=orphan` asks to keep the objects.
  const remaining = finalizers.includes('orphan') ? [] : [...outputs.belongings, ...orphans];
  const steps = remaining.flatMap(removal);
  const names = remaining.map(({ kind, target }) => `${kind.kind} ${target.metadata.name}`).join(', ');
  const deleting = { key, subject, reason: 'Deleting' } as const;
  if (steps.length > 0)
    return { ...deleting, message: `Deleting ${names}.`, steps, dryRunFirst: true, wake: [{ key }] };
  if (remaining.some((each) => outputs.belongings.includes(each))) {
    return { ...deleting, message: `Waiting for the finalizers of ${names}.`, hold: {} };
  }
  const kept = finalizers.filter((finalizer) => finalizer !== outputs.finalizer);
  return {
    key,
    subject,
    reason: 'Deleted',
    message: 'Nothing of the profile is left to remove.',
    steps: kept.length < finalizers.length ? setFinalizers(subject, kept) : [],
    // Kernel arguments that were left for this profile to write fall to `bootcmdline`.
    wake: [{ fn: 'bootcmdline', key: ALL }],
  };
}
