// Host names, by the system's resolver. A look-up takes a thread of Node's pool until it ends, and cannot be cancelled.
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { FairShare } from '../../data/fair-share.js';
import type { Slot } from './ticket.js';

/** Node gives look-ups half of its pool, which `serve` sets to 16. One thread stays free for Redis and the API server. */
const LOOKUPS_AT_ONCE = 7;
/** Those who queued for a name while it was being resolved get that answer. */
const KEPT_MS = 1000;

export type WaitForTurn = (share: FairShare) => Promise<Slot>;

export class Resolver {
  /** A tenant resolves one name at a time, so its slow names delay only itself. */
  readonly #threads = new FairShare(LOOKUPS_AT_ONCE, 1);
  readonly #answers = new Map<string, Promise<LookupAddress[]>>();

  async resolve(hostname: string, waitForTurn: WaitForTurn): Promise<LookupAddress[]> {
    const slot = this.#answers.has(hostname) ? undefined : await waitForTurn(this.#threads);
    const begun = this.#answers.get(hostname);
    if (begun) {
      slot?.giveBack();
      return begun;
    }
    const answer = lookup(hostname, { all: true }).finally(() => {
      slot?.giveBack();
      setTimeout(() => this.#answers.delete(hostname), KEPT_MS).unref();
    });
    this.#answers.set(hostname, answer);
    return answer;
  }
}
