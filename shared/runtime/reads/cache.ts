import { LRUCache } from 'lru-cache';
import * as v from 'valibot';
import { SingleFlight } from '../../data/single-flight.js';
import type { RedisConnection } from '../../redis/connection.js';
import { decode } from '../../redis/state-store.js';

const KEPT_IN_PROCESS = 5000;

interface Entry {
  value: unknown;
  until: number;
}

interface Wanted<T> {
  key: string;
  ttlMs: number;
  load: () => Promise<T>;
  schema?: v.GenericSchema<T>;
  serves?: (kept: T) => boolean;
}

/** Results of slow outside work: in this process, then in Redis, and failing both, loaded once for all who ask. */
export class Cache {
  readonly #recent = new LRUCache<string, Entry>({ max: KEPT_IN_PROCESS });
  readonly #reads = new SingleFlight();
  readonly #loads = new SingleFlight();

  /** With no Redis to keep results in, as in a dry run, nothing is cached, but concurrent callers share a load. */
  constructor(private readonly redis?: RedisConnection) {}

  /** `beforeWait` is called when the caller has to wait for Redis or for `load`. */
  async get<T>(wanted: Wanted<T>, beforeWait: () => void): Promise<T> {
    const { key, ttlMs, serves = () => true } = wanted;
    const redis = ttlMs ? this.redis : undefined;
    let kept = redis && this.#kept(key);
    if (kept && serves(kept.value as T)) return kept.value as T;

    beforeWait();
    // Whoever began a load has looked in Redis already.
    if (redis && !kept && !this.#loads.peek(key)) {
      await this.#reads.run(key, () => this.#restore(redis, wanted));
      kept = this.#kept(key);
      if (kept && serves(kept.value as T)) return kept.value as T;
    }
    return this.#loads.run(key, redis ? () => this.#loadAndKeep(redis, wanted) : wanted.load);
  }

  #kept(key: string): Entry | undefined {
    const entry = this.#recent.get(key);
    return entry && entry.until > Date.now() ? entry : undefined;
  }

  async #restore<T>(redis: RedisConnection, { key, ttlMs, schema }: Wanted<T>): Promise<void> {
    const stored = decode((await redis.read(`memo:${key}`))?.toString());
    if (!v.is(v.object({ value: schema ?? v.unknown(), until: v.number() }), stored)) return;
    this.#recent.set(key, { value: stored.value, until: Math.min(stored.until, Date.now() + ttlMs) });
  }

  async #loadAndKeep<T>(redis: RedisConnection, { key, ttlMs, load }: Wanted<T>): Promise<T> {
    const entry = { value: await load(), until: Date.now() + ttlMs };
    void redis.attempt((client) => client.set(redis.key(`memo:${key}`), JSON.stringify(entry), 'PX', ttlMs));
    this.#recent.set(key, entry);
    return entry.value;
  }
}
