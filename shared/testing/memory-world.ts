// A cluster and its Redis in memory, for unit tests: a function observes it, and the test applies the plans to it.
import * as v from 'valibot';
import { applyMergePatch, sameJson } from '../data/merge-patch.js';
import { ApiError } from '../kube/api-error.js';
import { SingleFlight } from '../data/single-flight.js';
import type { Condition } from '../kube/conditions.js';
import { keyOf, type Kind, type KubeObject } from '../kube/objects.js';
import { trimmed } from '../kube/reads.js';
import { matches, matchesFields, parseSelector } from '../kube/selectors.js';
import { Conflict, WriteError } from '../kube/writes.js';
import { applyPlan } from '../runtime/apply-plan.js';
import { createFunction } from '../runtime/enabled.js';
import { heldToItsAccess } from '../runtime/outside.js';
import type {
  CompareAndSet,
  FunctionDefinition,
  GetOptions,
  ListOptions,
  Plan,
  SharedState,
  Step,
  World,
  Write,
} from '../sdk/contract.js';
import { isWrite } from '../sdk/plans.js';
import { Settings } from '../sdk/settings.js';

/** An object as it stands in a manifest. */
export interface Manifest extends KubeObject {
  kind: string;
  spec?: unknown;
  status?: unknown;
}

type KindName = Pick<Kind, 'kind'>;

/** `create Tuned a`, `patch Node b status` or `compareAndSet`. */
export function describeStep(step: Step): string {
  if (step.do === 'compareAndSet') return step.do;
  const part = 'subresource' in step && step.subresource ? ` ${step.subresource}` : '';
  return `${step.do} ${step.kind.kind} ${step.target.metadata.name}${part}`;
}

/**
 * Unlike an API server, it tells kinds apart by name alone, lists in the order of creation, validates nothing, collects
 * no garbage and tracks no field managers. Test what depends on those end to end.
 */
export class MemoryWorld implements World {
  /** The time that `decide` is given. It moves only when the test sets it. */
  now = Date.parse('2030-01-01T00:00:00Z');
  /** @internal */
  redisUp = true;
  /**
   * Returns a message to refuse a write with, as an admission policy would.
   * @internal
   */
  admission: (write: Write) => string | undefined = () => undefined;
  /**
   * The values behind `state`, by name. Clear it to simulate a Redis that has lost its data.
   * @internal
   */
  readonly states = new Map<string, unknown>();
  /** The names of the kinds that the cluster does not serve. */
  readonly unserved = new Set<string>();
  /** Each read of the cluster, as `get Node` or `list Pod`. */
  readonly reads: string[] = [];
  /** Each step that succeeded, as `create Tuned a` or `patch Node b status`. */
  readonly applied: string[] = [];

  readonly #objects = new Map<string, Map<string, Manifest>>();
  readonly #failures = new Map<string, Error>();
  readonly #cache = new Map<string, { value: unknown; expiresAt: number }>();
  readonly #loads = new SingleFlight();
  /** What each read found: a value that does not fit its schema reads as absent, and must still be replaceable. */
  readonly #textRead = new WeakMap<SharedState<unknown>, string>();
  #version = 0;

  // ---- What a function reads

  async get<T extends KubeObject>(kind: Kind<T>, name: string, options: GetOptions = {}): Promise<T | undefined> {
    const key = kind.namespaced ? keyOf({ namespace: options.namespace, name }) : name;
    const found = (await this.#read(kind, name)).find(({ metadata }) => keyOf(metadata) === key);
    return found && trimmed(kind, found);
  }

  async list<T extends KubeObject>(kind: Kind<T>, { namespace, labels = '', fields }: ListOptions = {}): Promise<T[]> {
    const selector = parseSelector(labels);
    return (await this.#read(kind))
      .filter(({ metadata }) => !kind.namespaced || !namespace || metadata.namespace === namespace)
      .filter((object) => matches(selector, object.metadata.labels) && matchesFields(fields, object))
      .map((object) => trimmed(kind, object));
  }

  serves({ kind }: Kind): Promise<boolean> {
    return Promise.resolve(!this.unserved.has(kind));
  }

  /** @internal */
  state<T>(name: string, schema: v.GenericSchema<T>): Promise<SharedState<T> | undefined> {
    if (!this.redisUp) return Promise.resolve(undefined);
    const value = viaJson(this.states.get(name));
    const state = { name, value: v.is(schema, value) ? value : undefined };
    this.#textRead.set(state, encode(value));
    return Promise.resolve(state);
  }

  /** @internal */
  async cached<T>(
    key: string,
    ttlMs: number,
    load: () => Promise<T>,
    _schema?: unknown,
    serves = (_kept: T) => true,
  ): Promise<T> {
    const kept = this.#cache.get(key);
    if (kept && this.now < kept.expiresAt && serves(kept.value as T)) return kept.value as T;
    const value = await this.#loads.run(key, load);
    this.#cache.set(key, { value, expiresAt: this.now + (this.redisUp ? ttlMs : 0) });
    return value;
  }

  // ---- What a test arranges and inspects. `namespace` is needed only if several objects have the name.

  /** Creates the objects. Each gets a new UID, and replaces any of the same name. */
  add(...objects: Manifest[]): this {
    for (const object of objects) {
      this.#store({ ...object, metadata: { ...object.metadata, uid: `uid-${this.#version}`, generation: 1 } });
    }
    return this;
  }

  find<T extends KubeObject>(kind: KindName | Kind<T>, name: string, namespace?: string): (T & Manifest) | undefined {
    const [found, another] = [...this.#ofKind(kind).values()].filter(
      ({ metadata }) => metadata.name === name && (namespace === undefined || metadata.namespace === namespace),
    );
    if (another) throw new Error(`${kind.kind} ${name} exists in several namespaces`);
    return found as (T & Manifest) | undefined;
  }

  /** Applies a JSON merge patch. A change to the spec raises the generation. */
  patch(kind: KindName, name: string, body: object, namespace?: string): this {
    const before = this.find(kind, name, namespace);
    if (!before) throw new Error(`${kind.kind} ${name} does not exist`);
    const after = applyMergePatch(before, body) as Manifest;
    const generation = (before.metadata.generation ?? 1) + Number(!sameJson(before.spec, after.spec));
    this.#store({ ...after, metadata: { ...after.metadata, generation } });
    return this;
  }

  /** An object with finalizers stays, with a deletion timestamp, until they are removed. */
  delete(kind: KindName, name: string, namespace?: string): this {
    return this.patch(kind, name, { metadata: { deletionTimestamp: new Date(this.now).toJSON() } }, namespace);
  }

  /** Makes every read of the kind fail, or only the gets of one name. Without an error, they succeed again. */
  failReads({ kind }: KindName, error: Error | undefined, name?: string): this {
    const id = name === undefined ? kind : `${kind} ${name}`;
    if (error) this.#failures.set(id, error);
    else this.#failures.delete(id);
    return this;
  }

  // ---- Applying plans

  /**
   * Observes and decides for one key as the server would, with the settings in `env`, and applies the plans. It rejects
   * if the function reads or writes what it has not declared.
   */
  async run(definition: FunctionDefinition, key: string, env: Record<string, string> = {}): Promise<Plan[]> {
    const fn = createFunction(heldToItsAccess(definition), new Settings(env));
    const plans = fn.decide(await fn.observe(key, this), this.now);
    for (const plan of plans) await this.apply(plan);
    return plans;
  }

  /**
   * False if a step conflicted, needed a Redis that is down, or was refused with no other plan to try.
   * @internal
   */
  async apply(plan: Pick<Plan, 'steps' | 'expiresAt' | 'ifRefused'>): Promise<boolean> {
    const succeeds = this.stepper(plan.expiresAt);
    const take = (step: Step) => {
      const refusal = isWrite(step) && this.admission(step);
      if (refusal) throw new WriteError(step, new ApiError(403, refusal));
      if (!succeeds(step)) throw new Conflict(describeStep(step));
    };
    const { error } = await applyPlan({ key: '', reason: '', message: '', ...plan }, { take });
    if (error && !(error instanceof Conflict || error instanceof WriteError)) throw error;
    return !error;
  }

  /**
   * Takes one plan's steps one at a time: for tests that cut a plan short or interleave several.
   * @internal
   */
  stepper(expiresAt = Infinity): (step: Step) => boolean {
    const versions = new Map<string, string | undefined>();
    const attempt = (step: Step): boolean => {
      if (step.do === 'event') return true;
      if (step.do === 'compareAndSet') return this.#compareAndSet(step);
      return this.now <= expiresAt && this.#write(step, versions);
    };
    return (step) => {
      const succeeded = attempt(step);
      if (succeeded) this.applied.push(describeStep(step));
      return succeeded;
    };
  }

  /** As in Redis, finding the new value already there is a success. */
  #compareAndSet({ was, value }: CompareAndSet): boolean {
    const current = encode(this.states.get(was.name));
    const expected = this.#textRead.get(was) ?? encode(was.value);
    if (!this.redisUp || (current !== expected && current !== encode(value))) return false;
    if (value === undefined) this.states.delete(was.name);
    else this.states.set(was.name, viaJson(value));
    return true;
  }

  /** `versions` holds what the plan's earlier writes returned, which replaces the version that was read. */
  #write(write: Write, versions: Map<string, string | undefined>): boolean {
    const { kind, target } = write;
    const { name, namespace, resourceVersion } = target.metadata;
    const id = `${kind.kind} ${keyOf(target.metadata)}`;
    const current = this.find(kind, name, namespace);
    if (write.do === 'create') {
      if (current) return false;
      this.add({ ...target, kind: kind.kind });
    } else {
      if (!current) return write.do === 'delete';
      if (current.metadata.resourceVersion !== (versions.get(id) ?? resourceVersion)) return false;
      if (write.do === 'delete') this.delete(kind, name, namespace);
      else this.patch(kind, name, write.do === 'apply' ? asMergePatch(current, write.body) : write.body, namespace);
    }
    versions.set(id, String(this.#version));
    return true;
  }

  #read<T extends KubeObject>(kind: Kind<T>, name?: string): Promise<T[]> {
    this.reads.push(`${name === undefined ? 'list' : 'get'} ${kind.kind}`);
    const failure = this.#failures.get(`${kind.kind} ${name ?? ''}`) ?? this.#failures.get(kind.kind);
    if (failure) return Promise.reject(failure);
    const objects: KubeObject[] = this.unserved.has(kind.kind) ? [] : [...this.#ofKind(kind).values()];
    return Promise.resolve(objects as T[]);
  }

  #ofKind({ kind }: KindName): Map<string, Manifest> {
    const objects = this.#objects.get(kind) ?? new Map<string, Manifest>();
    this.#objects.set(kind, objects);
    return objects;
  }

  #store(object: Manifest): void {
    const metadata = { ...object.metadata, resourceVersion: String(++this.#version) };
    const isGone = metadata.deletionTimestamp && !metadata.finalizers?.length;
    if (isGone) this.#ofKind(object).delete(keyOf(metadata));
    else this.#ofKind(object).set(keyOf(metadata), viaJson({ ...object, metadata }) as Manifest);
  }
}

const encode = (value: unknown): string => (value === undefined ? '' : JSON.stringify(value));

const viaJson = (value: unknown): unknown => (value === undefined ? undefined : JSON.parse(encode(value)));

/** A server-side apply merges conditions by type, where a merge patch would replace the whole list. */
function asMergePatch(current: Manifest, body: object): object {
  const conditionsOf = (object: object) => (object as { status?: { conditions?: Condition[] } }).status?.conditions;
  const applied = conditionsOf(body);
  if (!applied) return body;
  const byType = new Map([...(conditionsOf(current) ?? []), ...applied].map((each) => [each.type, each]));
  return applyMergePatch(body, { status: { conditions: [...byType.values()] } }) as object;
}
