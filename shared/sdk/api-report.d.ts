// The public types of kube-sluice, written by `npm run api-report`. A change here changes what we promise.
import { V1PodSpec } from '@kubernetes/client-node/dist/gen/models/V1PodSpec.js';

type Labels = Record<string, string>;
interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}
interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Labels;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
}
/** List items lack `apiVersion` and `kind`, so take both from the `Kind` and never from the object. */
export interface KubeObject {
  metadata: Metadata;
}
export interface Kind<T extends KubeObject = KubeObject> {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  /** The cluster that Sluice runs in. It differs from the one that Sluice manages only in HyperShift mode. */
  cluster?: 'management';
  /** Asks the API server for nothing but the metadata. */
  metadataOnly?: boolean;
  /** Drops what no decision needs, so that a long list fits in memory. */
  trim?(object: T): T;
}
/** `namespace/name`, or the name alone: the usual key of an object. */
export declare const keyOf: ({ namespace, name }: Pick<Metadata, 'namespace' | 'name'>) => string;
export declare function splitKey(key: string): {
  namespace?: string;
  name: string;
};
export interface Subject {
  kind: Kind;
  /** As it was read. */
  target: KubeObject;
}
type Write =
  | {
      do: 'create';
      kind: Kind;
      target: KubeObject;
    }
  | (Subject & {
      do: 'patch';
      subresource?: 'status'; /** A JSON merge patch. */
      body: object;
    })
  | (Subject & {
      do: 'apply';
      subresource?: 'status';
      /** A forced server-side apply. */ body: object;
      manager: string;
    })
  | (Subject & {
      do: 'delete';
    });
interface Topology {
  /** The namespace that Sluice runs in. */
  namespace: string;
  /** Whether it runs in a HyperShift management cluster, for a hosted one. */
  hosted?: boolean;
  /** The namespace of the Tuneds and Profiles, if it is not the usual one. */
  watchNamespace?: string;
}
/** Checked access to the environment. An empty value counts as unset. */
export declare class Settings implements Topology {
  private readonly env;
  /** The namespace that Sluice runs in. */
  readonly namespace: string;
  constructor(env: Record<string, string | undefined>);
  get hosted(): boolean;
  get watchNamespace(): string | undefined;
  names(): string[];
  optional(name: string): string | undefined;
  required(name: string): string;
  list(name: string): string[];
  choice<const T extends string>(name: string, choices: readonly T[], fallback: T): T;
  flag(name: string): boolean;
  integer(
    name: string,
    fallback: number,
    {
      min,
      max,
    }: {
      min: number;
      max: number;
    },
  ): number;
  namespaceName(name: string, fallback: string): string;
  /** Quotes the value, so it is not for settings that may hold a password. */
  refuse(name: string, expected: string): never;
}
/** The key that means "every object". A resync is this key, queued like any other. */
export declare const ALL = '*';
export interface FunctionDefinition {
  name: string;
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
}
/** A Reconcile in two halves: `observe` makes every read, and `decide` returns the writes as data. */
export interface Reconciler<Observed = unknown> {
  observe(key: string, world: World): Promise<Observed>;
  /** Pure. `failure` is the error that ended this key's last run, unless that was a conflict. */
  decide(observed: Observed, now: number, failure?: Failure): Plan[];
  /** The facts behind the decision, each with a label, for `sluice explain`. */
  describe?(observed: Observed): Record<string, string>;
}
export interface Failure {
  message: string;
  /** The write that failed, if it was one. */
  write?: Write;
}
export interface Watch {
  kind: Kind;
  /** Maps an event to the keys to run; none if the object is of no interest. */
  keys(ref: EventRef): string[];
  /** The ApiServerSource to ship. Without one, events of this kind are still routed if somebody sends them. */
  source?: Source;
}
interface Source {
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
type Component = 'openshift';
interface EventRef {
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
/**
 * A read-only view of the cluster and Redis, or of a snapshot. A kind that is not served reads as empty. Runs share the
 * objects that they read, so never change one.
 */
export interface World {
  get<T extends KubeObject>(kind: Kind<T>, name: string, options?: GetOptions): Promise<T | undefined>;
  list<T extends KubeObject>(kind: Kind<T>, options?: ListOptions): Promise<T[]>;
  serves(kind: Kind): Promise<boolean>;
}
interface ReadOptions {
  namespace?: string;
  /** Also accept an older read, up to this age. */
  maxAgeMs?: number;
  /** Accept only a read that begins after this call, so that it is newer than all that the run has read. */
  fresh?: boolean;
  /** The function does without it if it is forbidden. The read still rejects, but the command does not fail for it. */
  optional?: boolean;
}
interface GetOptions extends ReadOptions {}
interface ListOptions extends ReadOptions {
  labels?: string;
  /** Equalities on field paths, such as `spec.nodeName=a`. */
  fields?: string;
}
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
  hold?: {
    since?: number;
    ends?: boolean;
  };
  /** Run in order, up to the first that fails. */
  steps?: Step[];
  /** Like RequeueAfter, as a time. Each run replaces its key's timer; if several plans give one, the earliest wins. */
  recheckAt?: number;
  /** Other keys to run, once the steps have succeeded. */
  wake?: Wake[];
  /** The deadline by which a running function ends the hold. `sluice status` calls a hold that outlasts it overdue. */
  dueAt?: number;
  /** How far a rollout has come, for `sluice status`. */
  progress?: {
    done: number;
    total: number;
    of: string;
  };
}
interface Wake {
  /** By default the plan's own function. */
  fn?: string;
  key: string;
  /** Sets the key's timer. Without it the key is queued now, despite back-off, and `POST /` waits for it. */
  at?: number;
}
export type Step = Steps[keyof Steps];
interface Steps {
  write: Write;
  event: EventStep;
}
interface EventStep extends Subject {
  do: 'event';
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  /** Sends it once for this target, reason and message, however often it is planned. */
  once?: boolean;
}
/** What `sluice release` runs, for the key `ALL`. It frees each `subject`, and may need neither Redis nor a registry. */
export interface Release extends Reconciler {
  /** `deletions` is for a function that sets finalizers. Its release takes them off, and must delete nothing. */
  holds: 'pods' | 'nodes' | 'deletions';
  access: Access[];
}
/** Runs the `sluice` command on this process's arguments, knowing your own functions too, and ends the process. */
export declare function main(own?: FunctionDefinition[]): Promise<void>;
/** Runs the built-in functions and your own until SIGTERM. Settings come from the environment. */
export declare function serve(own?: FunctionDefinition[]): void;
interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
  observedGeneration?: number;
}
/** Milliseconds since the epoch; undefined for a missing or unreadable timestamp. */
export declare function timeOf(text: string | undefined): number | undefined;
interface Taint {
  key: string;
  effect: string;
  value?: string;
  timeAdded?: string;
}
export interface Node extends KubeObject {
  spec?: {
    taints?: Taint[];
    providerID?: string;
    unschedulable?: boolean;
  };
  status?: {
    conditions?: Condition[];
    capacity?: Record<string, string>;
    nodeInfo?: {
      architecture?: string;
      kubeletVersion?: string;
      osImage?: string;
      kernelVersion?: string;
    };
  };
}
export interface Pod extends KubeObject {
  spec: V1PodSpec;
}
export interface ConfigMap extends KubeObject {
  data?: Record<string, string>;
}
export declare const NODE: Kind<Node>;
export declare const POD: Kind<Pod>;
export declare const EVENT: Kind;
export declare const CONFIG_MAP: Kind<ConfigMap>;
interface TaintPattern {
  key: string;
  effect?: string;
}
interface TaintEdit {
  /** Appended, unless the node has them. */
  add?: readonly Taint[];
  remove?: readonly TaintPattern[];
  /** Labels and annotations that go in the same write. */
  removeLabels?: readonly string[];
  removeAnnotations?: readonly string[];
  /** Annotations to set in that write. They cause none by themselves. */
  annotate?: Record<string, string>;
}
export declare const hasTaint: (node: Node, pattern: TaintPattern) => boolean;
/** The one write that makes the edit, or none if nothing would change. Other taints keep their order and fields. */
export declare function editTaints(node: Node, edit: TaintEdit): Write[];
interface Manifest extends KubeObject {
  kind: string;
  spec?: unknown;
  status?: unknown;
}
type KindName = Pick<Kind, 'kind'>;
/**
 * Unlike an API server, it tells kinds apart by name alone, lists in the order of creation, validates nothing, collects
 * no garbage and tracks no field managers. Test what depends on those end to end.
 */
export declare class MemoryWorld implements World {
  #private;
  /** The time that `decide` is given. It moves only when the test sets it. */
  now: number;
  /** The names of the kinds that the cluster does not serve. */
  readonly unserved: Set<string>;
  /** Each read of the cluster, as `get Node` or `list Pod`. */
  readonly reads: string[];
  /** Each step that succeeded, as `create Tuned a` or `patch Node b status`. */
  readonly applied: string[];
  get<T extends KubeObject>(kind: Kind<T>, name: string, options?: GetOptions): Promise<T | undefined>;
  list<T extends KubeObject>(kind: Kind<T>, { namespace, labels, fields }?: ListOptions): Promise<T[]>;
  serves({ kind }: Kind): Promise<boolean>;
  /** Creates the objects. Each gets a new UID, and replaces any of the same name. */
  add(...objects: Manifest[]): this;
  find<T extends KubeObject>(kind: KindName | Kind<T>, name: string, namespace?: string): (T & Manifest) | undefined;
  /** Applies a JSON merge patch. A change to the spec raises the generation. */
  patch(kind: KindName, name: string, body: object, namespace?: string): this;
  /** An object with finalizers stays, with a deletion timestamp, until they are removed. */
  delete(kind: KindName, name: string, namespace?: string): this;
  /** Makes every read of the kind fail, or only the gets of one name. Without an error, they succeed again. */
  failReads({ kind }: KindName, error: Error | undefined, name?: string): this;
  /**
   * Observes and decides for one key as the server would, with the settings in `env`, and applies the plans. It rejects
   * if the function reads or writes what it has not declared.
   */
  run(definition: FunctionDefinition, key: string, env?: Record<string, string>): Promise<Plan[]>;
}

export {};
