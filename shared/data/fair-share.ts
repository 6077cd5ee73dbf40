/**
 * Shares a number of slots between tenants, such as namespaces. Waiting tenants take turns, and each may take a slot
 * only while it holds fewer than are free. So one tenant alone gets half of them, and work that hangs never gets all.
 */
export class FairShare {
  /** The tenants that wait, in the order of their turns. */
  readonly #waiting = new Map<string, Set<() => void>>();
  readonly #held = new Map<string, number>();
  #free: number;

  constructor(
    private readonly slots: number,
    private readonly mostPerTenant = slots,
  ) {
    this.#free = slots;
  }

  get busy(): number {
    return this.slots - this.#free;
  }

  /** Waits for a slot, and resolves to the function that gives it back. Rejects if `signal` aborts first. */
  take(tenant: string, signal?: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const turns = this.#waiting.get(tenant) ?? new Set();
      const admit = () => {
        signal?.removeEventListener('abort', giveUp);
        resolve(this.#hold(tenant));
      };
      const giveUp = () => {
        turns.delete(admit);
        if (!turns.size) this.#waiting.delete(tenant);
        reject(signal?.reason as Error);
      };
      signal?.addEventListener('abort', giveUp, { once: true });
      this.#waiting.set(tenant, turns.add(admit));
      this.#admit();
    });
  }

  async run<T>(tenant: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const giveBack = await this.take(tenant, signal);
    try {
      return await work();
    } finally {
      giveBack();
    }
  }

  #admit(): void {
    for (const [tenant, turns] of this.#waiting) {
      if (!this.#free) return;
      const [next] = turns;
      if (!next || (this.#held.get(tenant) ?? 0) >= Math.min(this.#free, this.mostPerTenant)) continue;
      turns.delete(next);
      // To the back of the line, where this loop meets it again.
      this.#waiting.delete(tenant);
      if (turns.size) this.#waiting.set(tenant, turns);
      next();
    }
  }

  #hold(tenant: string): () => void {
    this.#count(tenant, 1);
    let held = true;
    return () => {
      if (!held) return;
      held = false;
      this.#count(tenant, -1);
      this.#admit();
    };
  }

  #count(tenant: string, change: number): void {
    const held = (this.#held.get(tenant) ?? 0) + change;
    if (held) this.#held.set(tenant, held);
    else this.#held.delete(tenant);
    this.#free -= change;
  }
}
