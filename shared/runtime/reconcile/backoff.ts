import { Conflict } from '../../kube/writes.js';
import type { Failure } from '../../sdk/contract.js';

const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 5 * 60_000;
/** Conflicts in a row that are retried at once. More mean that another writer keeps changing the object. */
const PROMPT_RETRIES = 10;

/** What has gone wrong with each key since it last succeeded. */
export class Backoff {
  readonly #byId = new Map<string, { conflicts: number; failures: number; until?: number; failure?: Failure }>();

  /** Why the key last failed, conflicts aside. */
  failure(id: string): Failure | undefined {
    return this.#byId.get(id)?.failure;
  }

  isWaiting(id: string): boolean {
    return Date.now() < (this.#byId.get(id)?.until ?? 0);
  }

  clear(id: string): void {
    this.#byId.delete(id);
  }

  /** Returns how long to wait before the key runs again. */
  add(id: string, error: Error): number {
    const record = this.#byId.get(id) ?? { conflicts: 0, failures: 0 };
    this.#byId.set(id, record);
    if (!(error instanceof Conflict)) record.failure = error;
    else if (++record.conflicts <= PROMPT_RETRIES) return 0;
    const delay = Math.min(FIRST_BACKOFF_MS * 2 ** record.failures++, LONGEST_BACKOFF_MS);
    record.until = Date.now() + delay;
    return delay;
  }
}
