import { LRUCache } from 'lru-cache';
import type { Kind, KubeObject } from '../kube/objects.js';
import type { Reader } from '../kube/reader.js';
import type { Notes } from '../redis/notes.js';
import type { GetOptions, ListOptions, ReadOptions, Subject, World } from './contract.js';
import type { Memo } from './memo.js';
import { SharedReads } from './shared-reads.js';

/** This many gets at once among the same objects are a burst. */
const BURST = 3;
const ECHOES_EXPECTED = 20_000;

const idOf = ({ cluster, apiVersion, plural }: Kind, ...rest: (string | undefined)[]): string =>
  [cluster, apiVersion, plural, ...rest].join('\n');

/** The cluster and Redis, as each run sees them. */
export class LiveWorld {
  readonly #shared = new SharedReads();
  readonly #getsInFlight = new Map<string, number>();
  readonly #awaitingEcho = new LRUCache<string, true>({ max: ECHOES_EXPECTED });

  constructor(
    private readonly reader: Reader,
    private readonly notes: Notes,
    private readonly memo: Memo,
  ) {}

  forRun(askedAt: number, freeWorker: () => void): World {
    return {
      get: (kind, name, options = {}) =>
        options.among ? this.#getAmong(askedAt, kind, name, options) : this.#get(askedAt, kind, name, options),
      list: (kind, options = {}) => this.#list(askedAt, kind, options),
      serves: (kind) => this.#share(askedAt, idOf(kind), {}, () => this.reader.serves(kind)),
      note: (name) => this.notes.read(name),
      memo: (key, ttlMs, load) => this.memo.get(key, ttlMs, load, freeWorker),
    };
  }

  /** Each write comes back as an event. If it took the object out of a burst's list, that needs no get of its own. */
  expectEcho({ kind, target: { metadata } }: Subject): void {
    this.#awaitingEcho.set(idOf(kind, metadata.namespace, metadata.name), true);
  }

  #get<T extends KubeObject>(askedAt: number, kind: Kind<T>, name: string, options: ReadOptions) {
    const { namespace } = options;
    return this.#share(askedAt, idOf(kind, namespace, name), options, () => this.reader.get(kind, name, namespace));
  }

  #list<T extends KubeObject>(askedAt: number, kind: Kind<T>, options: ListOptions) {
    const id = idOf(kind, options.namespace, options.labels, options.fields);
    return this.#share(askedAt, id, options, () => this.reader.list(kind, options));
  }

  async #getAmong<T extends KubeObject>(askedAt: number, kind: Kind<T>, name: string, options: GetOptions) {
    const { namespace, among } = options;
    const crowd = idOf(kind, namespace, among);
    const size = this.#countGets(crowd, 1);
    try {
      const isEcho = this.#awaitingEcho.delete(idOf(kind, namespace, name));
      if (size >= BURST) {
        const listed = await this.#list(askedAt, kind, { ...options, labels: among });
        const found = listed.find(({ metadata }) => metadata.name === name);
        if (found ?? isEcho) return found;
      }
      return await this.#get(askedAt, kind, name, options);
    } finally {
      this.#countGets(crowd, -1);
    }
  }

  #countGets(crowd: string, change: number): number {
    const size = (this.#getsInFlight.get(crowd) ?? 0) + change;
    if (size) this.#getsInFlight.set(crowd, size);
    else this.#getsInFlight.delete(crowd);
    return size;
  }

  #share<T>(askedAt: number, id: string, { maxAgeMs = 0, fresh }: ReadOptions, load: () => Promise<T>): Promise<T> {
    const now = performance.now();
    return this.#shared.read(id, fresh ? now : Math.min(askedAt, now - maxAgeMs), load, maxAgeMs);
  }
}
