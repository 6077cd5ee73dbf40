// The kinds and annotations of the tuning protocol.
import { isTrue, findCondition, type Condition } from '../../../shared/kube/conditions.js';
import type { Node } from '../../../shared/kube/kinds.js';
import type { Kind, KubeObject, Labels } from '../../../shared/kube/objects.js';

const TUNED_API = 'tuned.openshift.io/v1';
export const DEFAULT_TUNED = 'default';
export const DEFAULT_PROFILE = 'openshift-node';

/** On a Node: the kernel command line that TuneD computed last. */
export const CMDLINE = 'tuned.openshift.io/bootcmdline';
/** The fingerprint: we put it on a Profile, and the daemon copies it to its Node. */
export const DEPS = 'tuned.openshift.io/bootcmdline-deps';
/** On a Tuned, and copied to its Profiles: the daemon applies a change only at the next reboot. */
export const DEFERRED = 'tuned.openshift.io/deferred';
/** Marks the kernel arguments that the stock operator or Sluice wrote. Nothing without it is pruned. */
export const GENERATED = 'tuned.openshift.io/generated-by-controller-version';

/**
 * On a PerformanceProfile's Tuned, from an edit until the rest of that edit is written: the pools that it will reboot.
 * Their kernel arguments wait for the profile, even if that is meanwhile paused, made invalid, moved or deleted.
 */
export const UNRELEASED = 'kube-sluice.dev/unreleased';

export const unreleasedPools = (tuned: KubeObject | undefined): string[] =>
  tuned?.metadata.annotations?.[UNRELEASED]?.split(',') ?? [];

/** Below the first level the API server checks nothing, so a nested item may be any object. */
export interface Match {
  label?: unknown;
  value?: unknown;
  type?: unknown;
  match?: unknown;
}

export interface Operand {
  debug?: boolean;
  verbosity?: number;
  tunedConfig?: { reapply_sysctl?: boolean };
}

export interface Recommend {
  profile: string;
  priority: number;
  match?: Match[];
  machineConfigLabels?: Labels;
  operand?: Operand;
}

export interface TunedProfile {
  name: string;
  data: string;
}

export interface Tuned extends KubeObject {
  spec?: { managementState?: string; profile?: TunedProfile[]; recommend?: Recommend[] };
  status?: { conditions?: Condition[] };
}

/** What one node's daemon is to apply. It is named after the node. */
export interface Profile extends KubeObject {
  spec?: { config: Operand & { tunedProfile: string; providerName?: string }; profile?: TunedProfile[] };
  status?: { tunedProfile?: string; observedGeneration?: number; conditions?: Condition[] };
}

export const TUNED: Kind<Tuned> = { apiVersion: TUNED_API, kind: 'Tuned', plural: 'tuneds', namespaced: true };
export const PROFILE: Kind<Profile> = { apiVersion: TUNED_API, kind: 'Profile', plural: 'profiles', namespaced: true };

export const PERFORMANCE_PROFILE: Kind<KubeObject & { status?: { conditions?: Condition[] } }> = {
  apiVersion: 'performance.openshift.io/v2',
  kind: 'PerformanceProfile',
  plural: 'performanceprofiles',
  namespaced: false,
};

export const isPaused = ({ metadata }: KubeObject): boolean =>
  metadata.annotations?.['performance.openshift.io/pause-reconcile'] === 'true';

/** Only these run the daemon. */
export const isLinux = ({ metadata }: Node): boolean => metadata.labels?.['kubernetes.io/os'] === 'linux';

/** `Degraded` alone only means that TuneD logged an error. */
export const hasFailed = (profile: Profile | undefined): boolean =>
  isTrue(profile, 'Degraded') && findCondition(profile, 'Applied')?.status === 'False';
