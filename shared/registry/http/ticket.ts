import { setMaxListeners } from 'node:events';
import type { FairShare } from '../../data/fair-share.js';

export interface Slot {
  tenant: string;
  giveBack: () => void;
}

/** An inspection's place in line, which all the pods that need it share. */
export class Ticket {
  /** Called when the host has been silent for a while. A pod that can do without the answer then stops waiting. */
  stall!: () => void;
  readonly stalled = new Promise<void>((resolve) => (this.stall = resolve));
  readonly #tenants = new Set<string>();
  #onJoin?: (tenant: string) => void;
  #queuedMs = 0;
  #queuedSince?: number;

  join(tenant: string): void {
    if (this.#tenants.has(tenant)) return;
    this.#tenants.add(tenant);
    this.#onJoin?.(tenant);
  }

  /**
   * Queues once for each of its tenants and takes the first turn, so that a quiet tenant is not held by a busy one that
   * asked first. Aborting `waiting` leaves the queues, and rejects with its reason.
   */
  firstTurn(share: FairShare, waiting: AbortController): Promise<Slot> {
    const { signal } = waiting;
    setMaxListeners(0, signal);
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const queueAs = (tenant: string) => {
        const enter = (giveBack: () => void) => {
          // Another tenant's turn may have come in the same moment.
          if (signal.aborted) giveBack();
          resolve({ tenant, giveBack });
          waiting.abort('it has its turn');
        };
        share.take(tenant, signal).then(enter, () => undefined);
      };
      signal.addEventListener('abort', () => reject(signal.reason as Error));
      this.#onJoin = queueAs;
      for (const tenant of this.#tenants) queueAs(tenant);
    });
  }

  /** The time spent waiting so far. */
  queuedMs(): number {
    return this.#queuedMs + (this.#queuedSince === undefined ? 0 : performance.now() - this.#queuedSince);
  }

  /** A clock that stands still while the inspection waits. */
  now(): number {
    return performance.now() - this.queuedMs();
  }

  /** Stops the clock until `waiting` settles. If it rejects, the last `chargedMs` of the wait are counted as spent. */
  async offTheClock<T>(waiting: Promise<T>, chargedMs = 0): Promise<T> {
    const before = this.#queuedMs;
    this.#queuedSince = performance.now();
    try {
      const result = await waiting;
      this.#queuedMs = this.queuedMs();
      return result;
    } catch (error) {
      this.#queuedMs = Math.max(before, this.queuedMs() - chargedMs);
      throw error;
    } finally {
      this.#queuedSince = undefined;
    }
  }
}
