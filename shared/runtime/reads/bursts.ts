// In a burst one list serves many gets. It also runs ahead of the events, which a source delivers one at a time.
import { LRUCache } from 'lru-cache';
import { keyOf, type Kind, type KubeObject } from '../../kube/objects.js';
import type { Subject } from '../../sdk/contract.js';
import { readId } from '../../kube/reads.js';

/** This many concurrent gets with the same batch selector are a burst. */
const BURST = 3;
const REMEMBERED = 20_000;

interface Wanted<T extends KubeObject> {
  kind: Kind<T>;
  namespace?: string;
  name: string;
  batchSelector: string;
}

interface Means<T> {
  get: () => Promise<T | undefined>;
  list: () => Promise<T[]>;
  discovered: (subject: Subject) => void;
}

const objectId = ({ cluster, plural }: Kind, object: { namespace?: string; name: string }): string =>
  [cluster, plural, keyOf(object)].join(' ');

export class Bursts {
  readonly #getsInFlight = new Map<string, number>();
  /** Objects that were read already. One that stays in the list must not be queued again by each list. */
  readonly #met = new LRUCache<string, 'read' | 'written'>({ max: REMEMBERED });
  /** Listed objects, kept for their next run. If one has changed since, that run's conditional write conflicts. */
  readonly #discovered = new Map<string, Subject>();
  readonly #indexes = new WeakMap<KubeObject[], Map<string, KubeObject>>();

  async find<T extends KubeObject>(
    { kind, namespace, name, batchSelector }: Wanted<T>,
    means: Means<T>,
  ): Promise<T | undefined> {
    const batch = readId(kind, namespace, batchSelector);
    const id = objectId(kind, { namespace, name });
    const discovered = this.#discovered.get(id);
    this.#discovered.delete(id);
    if (discovered?.kind === kind) return discovered.target as T;
    this.#meet(id);
    try {
      if (this.#countGets(batch, 1) < BURST) return await means.get();
      const found = this.#index(kind, await means.list(), means.discovered).get(name) as T | undefined;
      // If our own write took it out of the list, this event only reports that write. Otherwise ask for the object.
      return found ?? (this.#met.get(id) === 'written' ? undefined : await means.get());
    } finally {
      this.#countGets(batch, -1);
    }
  }

  wrote({ kind, target: { metadata } }: Subject): void {
    const id = objectId(kind, metadata);
    if (this.#met.has(id)) this.#met.set(id, 'written');
  }

  #index(kind: Kind, listed: KubeObject[], discovered: Means<unknown>['discovered']): Map<string, KubeObject> {
    const known = this.#indexes.get(listed);
    if (known) return known;
    const index = new Map(listed.map((each) => [each.metadata.name, each]));
    this.#indexes.set(listed, index);
    // Stay within the LRU: an evicted object would be discovered and queued again, without end.
    for (const target of listed.slice(0, REMEMBERED / 2)) {
      const id = objectId(kind, target.metadata);
      if (!this.#meet(id)) continue;
      this.#discovered.set(id, { kind, target });
      discovered({ kind, target });
    }
    return index;
  }

  /** True the first time. */
  #meet(id: string): boolean {
    const isNew = this.#met.get(id) === undefined;
    if (isNew) this.#met.set(id, 'read');
    return isNew;
  }

  #countGets(batch: string, change: number): number {
    const size = (this.#getsInFlight.get(batch) ?? 0) + change;
    if (size) this.#getsInFlight.set(batch, size);
    else this.#getsInFlight.delete(batch);
    return size;
  }
}
