import { apiGroup, compareText, keyOf, type Kind, type KubeObject } from '../../kube/objects.js';
import { trimmed, type Query, type Reader } from '../../kube/reads.js';
import { fieldOf, fieldTerms, matches, matchesFields, parseSelector } from '../../kube/selectors.js';
import type { Subject } from '../../sdk/contract.js';

const idOf = (kind: Kind): string => `${kind.kind}.${apiGroup(kind)}`;

/** Saved objects, read as a cluster would serve them. */
export class SnapshotReader implements Reader {
  /** Kinds that were asked for but have no object: the cluster may have none, or the dump may omit them. */
  readonly absent = new Set<string>();
  readonly #objects = new Map<string, Map<string, KubeObject>>();
  readonly #groups = new Set(['']);
  readonly #byField = new Map<string, Map<string, KubeObject[]>>();

  /** Of two copies of an object, keeps the higher resourceVersion or, failing that, the one that was read last. */
  constructor(objects: Subject[]) {
    for (const { kind, target } of objects) {
      const ofKind = this.#objects.get(idOf(kind)) ?? new Map<string, KubeObject>();
      const known = ofKind.get(keyOf(target.metadata));
      const outdated = Number(known?.metadata.resourceVersion) > Number(target.metadata.resourceVersion);
      if (!outdated) ofKind.set(keyOf(target.metadata), target);
      this.#objects.set(idOf(kind), ofKind);
      this.#groups.add(apiGroup(kind));
    }
  }

  get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    const found = this.#all(kind).get(kind.namespaced ? keyOf({ namespace, name }) : name);
    return Promise.resolve(found && trimmed(kind, found));
  }

  list<T extends KubeObject>(kind: Kind<T>, { namespace, labels = '', fields }: Query = {}): Promise<T[]> {
    const selector = parseSelector(labels);
    const allFields = [fields, kind.namespaced && namespace && `metadata.namespace=${namespace}`]
      .filter(Boolean)
      .join();
    const [first] = fieldTerms(allFields);
    const candidates = first ? this.#having(kind, ...first) : [...this.#all(kind).values()];
    const found = candidates.filter(
      (object) => matches(selector, object.metadata.labels) && matchesFields(allFields, object),
    );
    found.sort((a, b) => compareText(keyOf(a.metadata), keyOf(b.metadata)));
    return Promise.resolve(found.map((object) => trimmed(kind, object)));
  }

  /** A kind counts as served if any object is of its API group. */
  serves(kind: Kind): Promise<boolean> {
    this.#all(kind);
    return Promise.resolve(this.#groups.has(apiGroup(kind)));
  }

  #all<T extends KubeObject>(kind: Kind<T>): Map<string, T> {
    const objects = this.#objects.get(idOf(kind));
    // OpenShift has a Node of its own, which configures all nodes.
    if (!objects) this.absent.add(kind.kind === 'Node' && apiGroup(kind) ? idOf(kind) : kind.kind);
    return (objects ?? new Map()) as Map<string, T>;
  }

  /** Indexed, as a function may ask for the pods of each node in turn. */
  #having<T extends KubeObject>(kind: Kind<T>, path: string, value: string): T[] {
    const id = `${idOf(kind)} ${path}`;
    let index = this.#byField.get(id);
    if (!index) {
      this.#byField.set(id, (index = new Map<string, KubeObject[]>()));
      for (const object of this.#all(kind).values()) {
        const peers = index.get(fieldOf(object, path));
        if (peers) peers.push(object);
        else index.set(fieldOf(object, path), [object]);
      }
    }
    return (index.get(value) ?? []) as T[];
  }
}
