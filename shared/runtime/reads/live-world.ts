import type { Kind, KubeObject } from '../../kube/objects.js';
import { ClusterWideReads } from './cluster-wide.js';
import { readId, type Reader } from '../../kube/reads.js';
import type { StateStore } from '../../redis/state-store.js';
import { Bursts } from './bursts.js';
import type { ListOptions, ReadOptions, Subject, World } from '../../sdk/contract.js';
import type { Cache } from './cache.js';
import { SharedReads } from './shared-reads.js';

/** What a run's view of the world depends on, and what it can ask of the queue. */
export interface RunContext {
  askedAt: number;
  freeWorker: () => void;
  /** A burst's list shows an object whose event is still on its way. */
  discovered: (subject: Subject) => void;
}

const listId = (kind: Kind, { namespace, labels, fields }: ListOptions): string =>
  readId(kind, namespace, labels, fields);

/** The cluster and Redis, as each run sees them. */
export class LiveWorld {
  readonly bursts = new Bursts();
  readonly #clusterWide = new ClusterWideReads();
  readonly #shared = new SharedReads();

  constructor(
    private readonly reader: Reader,
    private readonly states: StateStore,
    private readonly cache: Cache,
  ) {}

  forRun({ askedAt, freeWorker, discovered }: RunContext): World {
    const share = <T>(id: string, { maxAgeMs = 0, fresh }: ReadOptions, load: () => Promise<T>): Promise<T> => {
      const now = performance.now();
      return this.#shared.read(id, fresh ? now : Math.min(askedAt, now - maxAgeMs), load, maxAgeMs);
    };
    const listDirectly = <T extends KubeObject>(kind: Kind<T>, options: ListOptions) =>
      share(listId(kind, options), options, () => this.reader.list(kind, options));

    /** Makes the read, or in a crowd picks its result from a list across namespaces. */
    const orClusterWide = <T extends KubeObject, Result>(
      kind: Kind<T>,
      options: ListOptions,
      read: { id: string; direct: () => Promise<Result>; pick: (objects: T[]) => Result },
    ) => {
      const { namespace, clusterWide } = options;
      if (!clusterWide || !namespace) return read.direct();
      const fields = [options.fields, clusterWide.fields].filter(Boolean).join() || undefined;
      const all = { ...options, namespace: undefined, fields };
      const listAll = () => listDirectly(kind, all);
      return this.#clusterWide.read({ ...read, namespace, listId: listId(kind, all), listAll });
    };

    return {
      get: (kind, name, options = {}) => {
        const { namespace, batchSelector } = options;
        const id = readId(kind, namespace, name);
        const get = () =>
          orClusterWide(kind, options, {
            id,
            direct: () => share(id, options, () => this.reader.get(kind, name, namespace)),
            pick: (objects) => objects.find(({ metadata }) => metadata.name === name),
          });
        if (!batchSelector) return get();
        const list = () => listDirectly(kind, { ...options, labels: batchSelector });
        return this.bursts.find({ kind, namespace, name, batchSelector }, { get, list, discovered });
      },
      list: (kind, options = {}) =>
        orClusterWide(kind, options, {
          id: listId(kind, options),
          direct: () => listDirectly(kind, options),
          pick: (objects) => objects,
        }),
      serves: (kind) => share(readId(kind), {}, () => this.reader.serves(kind)),
      state: (name, schema) => this.states.read(name, schema),
      cached: (key, ttlMs, load, schema, serves) => this.cache.get({ key, ttlMs, load, schema, serves }, freeWorker),
    };
  }
}
