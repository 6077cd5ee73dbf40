import {
  findCondition,
  isTrue,
  sameCondition,
  timeOf,
  timestamp,
  transition,
} from '../../../shared/kube/conditions.js';
import type { Condition } from '../../../shared/kube/conditions.js';
import { byName } from '../../../shared/kube/objects.js';
import type { Pool } from '../../../shared/kube/pools.js';
import type { Write } from '../../../shared/sdk/contract.js';
import { hasFailed, type Profile } from '../tuneds/kinds.js';
import type { Facts } from './assess.js';
import { KUBELET_ANNOTATION } from './render/kubelet-annotation.js';
import type { Outputs } from '../platform/outputs.js';
import type { ProfileStatus } from '../tuneds/profile-objects.js';

const QUOTED_AT_MOST = 10;

/** The one condition that is True. `Upgradeable` always has the status of `Available`. */
export interface State {
  type: 'Available' | 'Progressing' | 'Degraded';
  reason?: string;
  message?: string;
}

export interface Trouble {
  reason: 'KubeletConfigFailure' | 'KubeletConfigOverridden' | 'MCPDegraded' | 'TunedProfileDegraded';
  state: State;
}

/** No write unless something other than a time would change. */
export function statusWrites(
  { stored, outputs, namespace }: Pick<Facts, 'stored' | 'outputs' | 'namespace'>,
  { type, reason, message }: State,
  now: number,
): Write[] {
  const current: ProfileStatus = stored.status ?? {};
  const wanted = ['Available', 'Upgradeable', 'Progressing', 'Degraded'].map((each): Condition => {
    if (each === type) return { type: each, status: 'True', reason, message };
    return { type: each, status: each === 'Upgradeable' && type === 'Available' ? 'True' : 'False' };
  });
  const names = stored.profile && {
    tuned: `${namespace}/${outputs.names.tuned}`,
    runtimeClass: outputs.names.runtimeClass,
  };
  const isRight =
    current.tuned === names?.tuned &&
    current.runtimeClass === names?.runtimeClass &&
    current.conditions?.length === wanted.length &&
    wanted.every((condition) => sameCondition(findCondition(stored, condition.type), condition));
  if (isRight) return [];

  const conditions = wanted.map((condition) => ({
    ...transition(findCondition(stored, condition.type), condition, now),
    lastHeartbeatTime: timestamp(now),
  }));
  return outputs.status.createOrPatch({ ...names, conditions });
}

const quote = ({ reason, message }: Partial<Condition> = {}): string => [reason, message].filter(Boolean).join(': ');

const degraded = (reason: string, message?: string): State => ({ type: 'Degraded', reason, message });

/** What others report of a profile that has been written. `profiles` are those of the nodes that it selects. */
export function troubleWith(
  { kubeletConfig, rivalKubeletConfig: rival }: Outputs,
  pool: Pool,
  profiles: Profile[],
): Trouble | undefined {
  const time = ({ lastTransitionTime }: Condition) => timeOf(lastTransitionTime) ?? 0;
  const latest = kubeletConfig.content?.status?.conditions?.toSorted((a, b) => time(a) - time(b)).at(-1);
  if (latest?.type === 'Failure') {
    return { reason: 'KubeletConfigFailure', state: degraded('KubeletConfig failure', latest.message) };
  }
  if (rival) {
    const effect = `KubeletConfig ${rival.name} is later than the profile's and takes its place, so none of the profile's kubelet settings apply`;
    const message = `${effect}. Move its settings to the annotation ${KUBELET_ANNOTATION}, and delete it.`;
    return { reason: 'KubeletConfigOverridden', state: degraded('KubeletConfigOverridden', message) };
  }

  const poolFaults = ['NodeDegraded', 'RenderDegraded']
    .filter((type) => isTrue(pool, type))
    .map((type) => `Pool ${pool.metadata.name} is ${type}: ${quote(findCondition(pool, type))}`);
  if (poolFaults.length > 0) return { reason: 'MCPDegraded', state: degraded('MCPDegraded', poolFaults.join('\n')) };

  return failedNodes(profiles);
}

/** A failure to load an earlier version of a Profile says nothing of the present one. */
export function failedNodes(profiles: Profile[]): Trouble | undefined {
  const isCurrent = ({ metadata, status }: Profile) =>
    (status?.observedGeneration ?? Infinity) >= (metadata.generation ?? 0);
  const failed = profiles.filter((profile) => hasFailed(profile) && isCurrent(profile)).sort(byName);
  if (failed.length === 0) return undefined;
  const lines = failed
    .slice(0, QUOTED_AT_MOST)
    .map((profile) => `Profile ${profile.metadata.name} is Degraded: ${quote(findCondition(profile, 'Degraded'))}`);
  if (failed.length > lines.length) lines.push(`So are ${failed.length - lines.length} more.`);
  return { reason: 'TunedProfileDegraded', state: degraded('TunedProfileDegraded', lines.join('\n')) };
}
