// Everything that the runtime, the command and the manifests know of a function. The basics come first; what only one
// or two functions need is at the end. What is marked as internal is left out of the published types.
import type { GenericSchema } from 'valibot';
import type { PatchOperation } from '../kube/json-patch.js';
import type { Kind, KubeObject } from '../kube/objects.js';
import type { Subject, Write } from '../kube/writes.js';
import type { SharedState } from '../redis/state-store.js';
import type { Settings, Topology } from './settings.js';

export type { SharedState, Subject, Write };

// ---- A function

/** The key that means "every object". A resync is this key, queued like any other. */
export const ALL = '*';

export interface FunctionDefinition {
  name: string;
  /**
   * Functions of one group are enabled together, and share one component under eventing/.
   * @internal
   */
  group?: string;
  /** Needs none of the function's settings, so it also works for a function that is off or set up wrongly. */
  declare(topology: Topology): Declaration;
  /** Reads and checks the function's own settings. It does no I/O, and may throw a `SettingError`. */
  create(settings: Settings): Reconciler;
}

/** The only source of the routing, and of the ApiServerSources and RBAC under eventing/. */
export interface Declaration {
  watches: Watch[];
  access: Access[];
  release?: Release;
  /**
   * If a bad setting stops the function, the server runs its `release` instead. For holds that only delay.
   * @internal
   */
  releasesIfStopped?: boolean;
  /** @internal Kinds that configure it for one namespace. Whoever may edit a namespace may write them there. */
  tenantConfigs?: Kind[];
  /** @internal */
  admission?: Admission;
  /**
   * Its plans take effect only in the Knative revision that has the traffic. For functions whose revisions could decide
   * differently, and would then undo each other's writes during an upgrade.
   * @internal
   */
  routedRevisionOnly?: boolean;
  /**
   * While this controller runs, the function writes nothing. A function that lifts a gate must not declare one.
   * @internal
   */
  rival?: Rival;
}

/**
 * A stock controller that writes the same fields as a function.
 * @internal
 */
export interface Rival {
  /** As a sentence would name it. */
  name: string;
  deployment: string;
  /** The Deployment's namespace. By default all are searched. */
  namespace?: string;
  cluster?: Kind['cluster'];
  /** The controller runs only if one of the Deployment's containers sets this variable. */
  env?: { name: string; value: string };
  /** Whether these settings are meant for use beside it. */
  isIntended?(settings: Settings): boolean;
}

/** A Reconcile in two halves: `observe` makes every read, and `decide` returns the writes as data. */
export interface Reconciler<Observed = unknown> {
  observe(key: string, world: World): Promise<Observed>;
  /** Pure. `failure` is the error that ended this key's last run, unless that was a conflict. */
  decide(observed: Observed, now: number, failure?: Failure): Plan[];
  /** The facts behind the decision, each with a label, for `sluice explain`. */
  describe?(observed: Observed): Record<string, string>;
}

export type DeclaredFunction = Declaration & { name: string };

/** A function that has its settings, and can run. */
export type SluiceFunction = DeclaredFunction & Reconciler;

export interface Failure {
  message: string;
  /** The write that failed, if it was one. */
  write?: Write;
}

// ---- What wakes a function, and what it may touch

export interface Watch {
  kind: Kind;
  /** Maps an event to the keys to run; none if the object is of no interest. */
  keys(ref: EventRef): string[];
  /** The ApiServerSource to ship. Without one, events of this kind are still routed if somebody sends them. */
  source?: Source;
}

export interface Source {
  /** A label selector, as `kubectl -l` takes it. */
  selector?: string;
  /** Only objects that this kind controls. */
  owner?: Kind;
  /** `Resource` delivers the whole object, for `EventRef.body`. */
  mode?: 'Resource';
  /** Only this namespace; by default all of them. */
  namespace?: string;
  component?: Component | 'watch-all-nodes' | 'watch-mirror-pods';
}

/** An optional kustomize component, for kinds that only some clusters serve. */
export type Component = 'openshift';

/** The object that an event names. Any pod can send an event, so use it to choose keys, and then read the object. */
export interface EventRef {
  name: string;
  namespace?: string;
  /** The whole object, unchecked; absent in Reference mode. */
  body?: unknown;
}

/** One RBAC rule. */
export interface Access {
  kind: Kind;
  verbs: ('get' | 'list' | 'create' | 'patch' | 'delete' | 'update' | 'use')[];
  subresource?: string;
  names?: string[];
  /**
   * What a patch may change; an admission policy refuses the rest. Without it, any field may change. Examples:
   * `spec.unschedulable`, `metadata.labels.KEY`, `spec.taints.KEY:EFFECT`, `status.conditions.TYPE`. Other paths end
   * at the second level. A last `*` stands for any ending, and a first `-` allows only a removal.
   */
  fields?: string[];
  /** A Role in this namespace; by default a ClusterRole. */
  namespace?: string;
  component?: Component;
}

// ---- Observing

/**
 * A read-only view of the cluster and Redis, or of a snapshot. A kind that is not served reads as empty. Runs share the
 * objects that they read, so never change one.
 */
export interface World {
  get<T extends KubeObject>(kind: Kind<T>, name: string, options?: GetOptions): Promise<T | undefined>;
  list<T extends KubeObject>(kind: Kind<T>, options?: ListOptions): Promise<T[]>;
  serves(kind: Kind): Promise<boolean>;
  /**
   * A JSON value in Redis, which replicas share. A value that does not fit `schema` reads as absent. Resolves to
   * undefined while Redis does not answer: a plan that depends on the value must then wait.
   * @internal
   */
  state<T>(name: string, schema: GenericSchema<T>): Promise<SharedState<T> | undefined>;
  /**
   * For slow work, such as asking a registry. Callers with the same key share one `load`, and hold no worker while they
   * wait. A success is kept in Redis as JSON for `ttlMs`; with 0, nothing is kept. What Redis returns is loaded anew
   * unless it fits `schema`. If `serves` says no to the kept value, it is loaded anew too, and stays kept if that fails.
   * In the command, a failure arrives as `UnreachableFromCli`.
   * @internal
   */
  cached<T>(
    key: string,
    ttlMs: number,
    load: () => Promise<T>,
    schema?: GenericSchema<T>,
    serves?: (kept: T) => boolean,
  ): Promise<T>;
  /**
   * Only in the command: its user's own logins for a registry.
   * @internal
   */
  ownLogins?: (host: string, path: string) => OwnLogin[];
}

/** By default a run may be given any read that began after its key was queued. */
export interface ReadOptions {
  namespace?: string;
  /** Also accept an older read, up to this age. */
  maxAgeMs?: number;
  /** Accept only a read that begins after this call, so that it is newer than all that the run has read. */
  fresh?: boolean;
  /** The function does without it if it is forbidden. The read still rejects, but the command does not fail for it. */
  optional?: boolean;
  /**
   * While many of these reads are under way, one list across all namespaces may answer them all. `fields` narrows that
   * list: an object that does not match it may then read as absent.
   * @internal
   */
  clusterWide?: { fields?: string };
}

export interface GetOptions extends ReadOptions {
  /**
   * A label selector that the object is expected to match. In a burst, one list by this selector replaces many gets,
   * and objects in it whose events have not arrived yet are queued too.
   * @internal
   */
  batchSelector?: string;
}

export interface ListOptions extends ReadOptions {
  labels?: string;
  /** Equalities on field paths, such as `spec.nodeName=a`. */
  fields?: string;
  /**
   * The API server may answer from its watch cache, which can be a moment behind.
   * @internal
   */
  fromWatchCache?: boolean;
}

// ---- Deciding

/** What to do about one object. A run's plans are applied side by side, and one that fails stops no other. */
export interface Plan<Reason extends string = string> {
  /** The key that `recheckAt` is for, and that runs again after a conflict (at once) or a failure (with back-off). */
  key: string;
  /** One word, the same in logs, metrics and replies. */
  reason: Reason;
  message: string;
  /** Only a person can put this right: it is logged as a warning, and shown by `sluice status`. */
  warn?: boolean;
  /** The object that the plan is about, for `sluice explain`, `status` and `release`. */
  subject?: Subject;
  /** Set while the subject is held back. `since` is when that began; `ends` means that this plan lets it through. */
  hold?: { since?: number; ends?: boolean };
  /** Run in order, up to the first that fails. */
  steps?: Step[];
  /** Like RequeueAfter, as a time. Each run replaces its key's timer; if several plans give one, the earliest wins. */
  recheckAt?: number;
  /** Other keys to run, once the steps have succeeded. */
  wake?: Wake[];
  /**
   * The plan to apply instead if the API server refuses a write of this one, as admission may. `refusal` is its message,
   * for people to read. That plan may have an `ifRefused` of its own.
   * @internal
   */
  ifRefused?: (refusal: string) => Plan;
  /** The deadline by which a running function ends the hold. `sluice status` calls a hold that outlasts it overdue. */
  dueAt?: number;
  /**
   * With the reason `RedisUnavailable`: the writes that wait. `sluice plan` shows them, and nothing makes them.
   * @internal
   */
  withheld?: Write[];
  /**
   * In a `Release`, for a hold whose start is not recorded: the writes with which `--past-deadline` records it.
   * @internal
   */
  startsDeadline?: Write[];
  /**
   * For writes that must land together. Each is first sent as a server-side dry run, and none is made unless all pass.
   * One whose answer is lost, or that meets a change of status, is sent again. SIGTERM waits for the last.
   * @internal
   */
  dryRunFirst?: boolean;
  /** How far a rollout has come, for `sluice status`. */
  progress?: { done: number; total: number; of: string };
  /**
   * A write that has not been sent by this time is dropped as a conflict: for plans that rely on a short-lived claim.
   * @internal
   */
  expiresAt?: number;
}

export interface Wake {
  /** By default the plan's own function. */
  fn?: string;
  key: string;
  /** Sets the key's timer. Without it the key is queued now, despite back-off, and `POST /` waits for it. */
  at?: number;
  /**
   * Leaves a key alone that is waiting out a back-off, and likewise the keys that it wakes in turn.
   * @internal
   */
  respectBackoff?: boolean;
  /**
   * Runs ahead of the queue, and even after SIGTERM: for writes that must land together.
   * @internal
   */
  urgent?: boolean;
}

export type Step = Steps[keyof Steps];

interface Steps {
  write: Write;
  event: EventStep;
  /** @internal */
  compareAndSet: CompareAndSet;
}

/** A Kubernetes Event. It is sent in the background, and never delays or fails the plan. */
export interface EventStep extends Subject {
  do: 'event';
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  /** Sends it once for this target, reason and message, however often it is planned. */
  once?: boolean;
}

// ---- Features that only one or two functions use

/** What `sluice release` runs, for the key `ALL`. It frees each `subject`, and may need neither Redis nor a registry. */
export interface Release extends Reconciler {
  /** `deletions` is for a function that sets finalizers. Its release takes them off, and must delete nothing. */
  holds: 'pods' | 'nodes' | 'deletions';
  access: Access[];
}

/**
 * A function's part in `sluice gate`, the webhook that stands in for its admission policy. It gates an object as it is
 * created. If either half throws, the object is admitted as it came.
 */
export interface Admission<T extends KubeObject = KubeObject, Seen = unknown> {
  kind: Kind<T>;
  /** What `observe` reads, with the webhook's own account. */
  access: Access[];
  /** The object may have no name yet. By default a read begins after the request came. */
  observe(object: T, world: Pick<World, 'get'>): Promise<Seen>;
  /** Pure. It may be given an object that it has patched already, and must not add its gate twice. */
  admit(object: T, seen: Seen): PatchOperation[];
}

/** A registry login of the person who runs the command. */
export interface OwnLogin {
  id: string;
  /** May open a keychain prompt, so call it only once the registry has answered 401. Undefined means anonymous. */
  obtain(): Promise<{ username: string; password: string } | undefined>;
}

/** The command failed to load something. It runs outside the cluster, so the function itself may well succeed. */
export class UnreachableFromCli extends Error {}

/**
 * Replaces a value from `world.state`, or deletes it if `value` is undefined. A change since the read is a conflict.
 * @internal
 */
export interface CompareAndSet {
  do: 'compareAndSet';
  was: SharedState<unknown>;
  value: unknown;
}
