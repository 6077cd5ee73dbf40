// The protocol is the same with MachineConfigPools and with HyperShift's NodePools. This is all that differs.
import { timeOf, type Condition } from '../../../shared/kube/conditions.js';
import type { Node } from '../../../shared/kube/kinds.js';
import { byName, controllerOf, type Kind, type KubeObject, type Labels } from '../../../shared/kube/objects.js';
import type { MachineConfig, Pool } from '../../../shared/kube/pools.js';
import type { Access, Declaration, Subject, Watch, World } from '../../../shared/sdk/contract.js';
import { DEFAULT_TUNED, unreleasedPools, type Tuned } from '../tuneds/kinds.js';
import { FINALIZER } from '../tuneds/profile-objects.js';
import type { Rule, Scope } from '../tuneds/scope.js';
import type { Slot } from '../create-or-patch.js';
import type { Outputs } from './outputs.js';

/**
 * What is known of a platform from the topology alone. Like a `FunctionDefinition`, it needs no settings to declare.
 */
export interface PlatformDefinition {
  /** Holds the Tuneds and Profiles. */
  namespace: string;
  /** The watches and rights that all tuning functions have on this platform, followed by the function's own. */
  declare(needs: Needs): Declaration;
  create(release: string): Platform;
}

/** What one tuning function watches and may touch. */
export interface Needs {
  onProfile: Watch['keys'];
  onNode: Watch['keys'];
  /** Its own watches and rights, where objects are stored as themselves. */
  objects: Declaration;
  /** Its verbs, where objects are stored in ConfigMaps. */
  configMaps: Access['verbs'];
}

export const READ: Access['verbs'] = ['get', 'list'];
export const MANAGE: Access['verbs'] = [...READ, 'create', 'patch', 'delete'];

export interface Platform {
  /** Holds the Tuneds and Profiles. */
  namespace: string;
  /** The cluster's version. */
  release: string;
  /** How often to look again at a cluster that sends no events. */
  pollMs?: number;
  /**
   * Always a fresh read. Call it after reading the objects that you may write: otherwise a write could pass its version
   * check, yet come from older Tuneds and undo what another replica wrote. `without` names a Tuned to take as deleted.
   */
  tuningState(world: World, without?: string): Promise<TuningState>;

  /** The kinds that must be served before kernel arguments are written or pruned. */
  kindsForKernelArguments: Kind[];
  /** Where a pool's `50-nto-*` is kept. */
  kernelArguments(world: World, pool: string): Promise<Slot<MachineConfig>>;
  /** All kernel arguments that are ours to prune. */
  generated(world: World): Promise<Generated[]>;
  /** The MachineConfigs that a pool has, and those that its nodes still run; undefined if they cannot be read. */
  bootConfigs(world: World, pool: Pool, nodes: Node[]): Promise<unknown[] | undefined>;

  performanceProfiles(world: World): Promise<StoredProfile[]>;
  /** The kinds that PerformanceProfiles need, and that a run of `key` should check after finding these profiles. */
  kindsForProfiles(key: string, found: StoredProfile[]): Kind[];
  /** The label selector for a profile's nodes; undefined if it can have none. The profile need not be valid. */
  profileNodeQuery(stored: StoredProfile): string | undefined;
  outputs(world: World, stored: StoredProfile, all: StoredProfile[]): Promise<Outputs>;
}

/** The Tuneds and pools at one moment. */
export interface TuningState {
  /** As they were read. Scopes leave out those that are being deleted. */
  tuneds: Tuned[];
  pools: string[];
  /** The platform always has pools, yet none was read. That is no evidence that they are gone. */
  lacksPools?: boolean;
  mirror: Mirror;
  /** The Tuneds that count for a pool's nodes, or for nodes of no pool. */
  scope(pool: string | undefined): Scope;
  /** NodePools are not read, so with HyperShift there is none. */
  poolNamed(pool: string): Pool | undefined;
  poolOf(node: Node): string | undefined;
  /** The pool whose scope holds a Tuned; undefined if it counts for all nodes. */
  poolOfTuned(tuned: Tuned): string | undefined;
  /** The Tuned's request to defer changes until a reboot, if the platform honours one. */
  deferral(tuned: Tuned): string | undefined;
  select(node: Node): Selection | undefined;
  /** The query that finds at least the pool's nodes; undefined if it can have none. */
  nodeQuery(pool: string): string | undefined;
  /** Whether some rule could give the pool kernel arguments. */
  isTuned(pool: string): boolean;
  /** Whether a rule names the pool's `50-nto-*` that has these labels, which keeps it from being pruned. */
  isNamed(pool: string, labels: Labels | undefined): boolean;
  /** The names of the stored profiles that have an unreleased edit for the pool. Only they may write its `50-nto-*`. */
  holders(pool: string): string[];
  /** The labels that a rule gives `50-nto-*`, and the pools that would then boot with it. */
  reach(rule: Rule, pool: string): { labels?: Labels; pools: string[] };
  /** The pools that a PerformanceProfile is for: one, if all is well. */
  poolsFor(profile: StoredProfile): Pool[];
  /** Why the pool would not pick up a profile's KubeletConfig, or its MachineConfig with these labels. */
  labelMismatch(pool: Pool, labels: Labels): string | undefined;
  /** Whether two profiles' Tuneds count for the same nodes, so that their names and selectors can collide. */
  shareScope(a: StoredProfile, b: StoredProfile): boolean;
}

export interface Selection {
  rule: Rule;
  by: 'label' | 'pool';
}

/** Tuneds that are declared in ConfigMaps, for `tuned-profile` to copy into the cluster. Empty on OpenShift. */
export interface Mirror {
  declared: Tuned[];
  unreadable: { subject: Subject; pool?: string; fault: string }[];
  /** The copies that nothing declares. */
  surplus: Tuned[];
  /** The pools whose copies are not yet as declared. */
  lagging: Set<string>;
}

export interface Generated {
  subject: Subject;
  /** Undefined if its name is not that of any pool's. */
  pool?: string;
  /** The names of the stored PerformanceProfiles whose own MachineConfig goes to the same pools. */
  companions: string[];
}

export interface StoredProfile {
  /** The PerformanceProfile, or the ConfigMap that holds it. It bears the finalizer, and its name is the key. */
  subject: Subject;
  /** Only its metadata is checked. Undefined if the ConfigMap holds none, for the reason in `fault`. */
  profile?: KubeObject & { spec?: unknown };
  fault?: string;
  status?: { conditions?: Condition[] };
}

export const NTO_PREFIX = '50-nto-';

/** The profiles that write the pool's `50-nto-*` in place of `bootcmdline`, oldest first. */
export function profilesOf(pool: string, tuning: TuningState, profiles: StoredProfile[]): StoredProfile[] {
  const created = ({ subject }: StoredProfile) => timeOf(subject.target.metadata.creationTimestamp) ?? Number.MAX_VALUE;
  return profiles
    .filter(({ subject }) => !isFinalized(subject.target))
    .filter((profile) => {
      const [only, another] = tuning.poolsFor(profile);
      return only?.metadata.name === pool && !another;
    })
    .sort((a, b) => created(a) - created(b) || byName(a.subject.target, b.subject.target));
}

/** Whether a profile is being deleted, and Sluice has nothing more to do for it. */
const isFinalized = ({ metadata: { deletionTimestamp, finalizers = [] } }: KubeObject): boolean =>
  deletionTimestamp !== undefined && !Object.values(FINALIZER).some((ours) => finalizers.includes(ours));

/** `TuningState.holders`, from the Tuneds or the ConfigMaps around them. */
export const holdersAmong =
  (tuneds: KubeObject[]) =>
  (pool: string): string[] =>
    tuneds.filter((tuned) => unreleasedPools(tuned).includes(pool)).flatMap((tuned) => controllerOf(tuned)?.name ?? []);

export const defaultTuned = ({ tuneds }: TuningState): Tuned | undefined =>
  tuneds.find(({ metadata }) => metadata.name === DEFAULT_TUNED);

/** Unless the Tuned `default` is Managed, `tuned-profile` and `bootcmdline` leave the nodes alone. */
export function managementState(tuning: TuningState): 'Managed' | 'Unmanaged' | 'Removed' {
  const state = defaultTuned(tuning)?.spec?.managementState;
  return state === 'Unmanaged' || state === 'Removed' ? state : 'Managed';
}

/**
 * A Tuned stops counting when its deletion begins: a finalizer must not delay its kernel arguments into a second
 * reboot.
 */
export const counts = ({ metadata }: Tuned, without?: string): boolean =>
  metadata.name !== without && !metadata.deletionTimestamp;
