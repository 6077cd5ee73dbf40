import { findCondition } from '../../../shared/kube/conditions.js';
import type { Subject } from '../../../shared/sdk/contract.js';
import { managementState, type Generated, type TuningState, type StoredProfile } from '../platform/platform.js';
import { isPaused } from '../tuneds/kinds.js';

/**
 * The kernel arguments that no rule names. They are kept while their pool still has the MachineConfig of a profile that
 * will see to them: it is about to restore its Tuned, to finish a move, or to be deleted. Pruning them early would cost
 * an extra reboot.
 */
export function orphans(generated: Generated[], tuning: TuningState, profiles: StoredProfile[]): Subject[] {
  if (managementState(tuning) !== 'Managed' || tuning.lacksPools) return [];
  const busy = profiles
    .filter((stored) => isActive(stored) || stored.subject.target.metadata.deletionTimestamp)
    .map(nameOf);
  const keepers = (pool: string) => [
    ...busy,
    ...tuning.holders(pool).filter((name) => profiles.map(nameOf).includes(name)),
  ];
  const isKept = ({ pool, companions, subject }: Generated) =>
    pool !== undefined &&
    (tuning.isNamed(pool, subject.target.metadata.labels) ||
      (tuning.nodeQuery(pool) !== undefined && keepers(pool).some((name) => companions.includes(name))));
  return generated.filter((each) => !isKept(each)).map(({ subject }) => subject);
}

const nameOf = ({ subject }: StoredProfile): string => subject.target.metadata.name;

const isActive = (stored: StoredProfile): boolean =>
  stored.profile !== undefined &&
  !isPaused(stored.profile) &&
  findCondition(stored, 'Degraded')?.reason !== 'ValidationFailed';
