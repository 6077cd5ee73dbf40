import { findCondition } from '../../../shared/kube/conditions.js';
import type { Kind } from '../../../shared/kube/objects.js';
import type { Failure, Plan } from '../../../shared/sdk/contract.js';
import type { StoredProfile } from '../platform/platform.js';
import { nextPoll, notInstalled, profileKey } from '../protocol/wiring.js';
import { hasFailed, type Profile } from '../tuneds/kinds.js';
import { decideProfile, type ObservedProfile, type ProfileReason } from './decide-profile.js';
import { decideDeletion, type ObservedDeleting } from './deletion.js';

/** A profile's run lists all its nodes, so node events are batched for this long rather than each causing a list. */
const GATHER_MS = 1000;

export type Observed =
  | ObservedProfile
  | ObservedDeleting
  | { type: 'missing'; key: string; missing: Kind }
  | { type: 'absent'; key: string }
  | { type: 'sweep'; key: string; pollMs?: number; profiles: StoredProfile[] }
  | { type: 'node'; key: string; profiles: StoredProfile[]; nodeProfile?: Profile };

export type Reason = ProfileReason | 'NotInstalled' | 'NoProfile' | 'Swept' | 'Deleting' | 'Deleted';

export function decide(observed: Observed, now: number, failure?: Failure): Plan<Reason>[] {
  const { key } = observed;
  const keyFor = ({ subject }: StoredProfile) => profileKey(subject.target.metadata.name);
  switch (observed.type) {
    case 'missing':
      return [notInstalled(key, observed.missing)];
    case 'absent':
      return [{ key, reason: 'NoProfile', message: 'No PerformanceProfile is concerned.' }];
    case 'sweep': {
      const wake = observed.profiles.map((profile) => ({ key: keyFor(profile) }));
      const message = `PerformanceProfiles: ${wake.length}.`;
      return [{ key, reason: 'Swept', message, wake, recheckAt: nextPoll(observed, now) }];
    }
    case 'node': {
      const concerned = observed.profiles.filter((profile) => hasFailed(observed.nodeProfile) || mayRecover(profile));
      const wake = concerned.map((profile) => ({ key: keyFor(profile), at: now + GATHER_MS }));
      return [{ key, reason: 'Swept', message: `PerformanceProfiles whose status may change: ${wake.length}.`, wake }];
    }
    case 'deleting':
      return [decideDeletion(observed, now)];
    case 'profile':
      return decideProfile(observed, now, failure).map((outcome) => ({
        key,
        subject: observed.facts.stored.subject,
        ...outcome,
      }));
  }
}

/** Whether a change to one node could end the profile's trouble. */
const mayRecover = (profile: StoredProfile): boolean =>
  ['TunedProfileDegraded', 'ValidationFailed'].includes(findCondition(profile, 'Degraded')?.reason ?? '');
