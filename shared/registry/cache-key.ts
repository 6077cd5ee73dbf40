import { LRUCache } from 'lru-cache';
import { createHash } from 'node:crypto';

/** Raise it when a result's shape or meaning changes: Redis holds the results of other versions of Sluice. */
const FORMAT = 3;

/** Names results in the cache. They are hashes, so that Redis shows neither an image's name nor a login's id. */
export class CacheKeys {
  readonly #hashes = new LRUCache<string, string>({
    maxSize: 2 ** 21,
    sizeCalculation: (key, text) => key.length + text.length,
    memoMethod: (text) => `image:${createHash('sha256').update(text).digest('hex')}`,
  });

  of(...parts: unknown[]): string {
    return this.#hashes.memo(JSON.stringify([FORMAT, parts]));
  }
}
