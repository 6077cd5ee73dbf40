// Limits the inspections that run against each registry host, and lets tenants take turns. The queue holds whole
// inspections: if it held single requests, all of a rollout's images would start, and all would run out of time.
import { setMaxListeners } from 'node:events';
import { FairShare } from '../../data/fair-share.js';
import { TransientError } from '../failure.js';

/** One tenant may use at most half of these. An inspection makes one request at a time. */
const INSPECTIONS_PER_HOST = 32;

/** An inspection's place in line, which all the pods that need it share. */
export class Ticket {
  /** The ticket waits in the queue of each tenant, so that a quiet tenant is not held by a busy one that asked first. */
  readonly tenants = new Set<string>();
  onJoin?: (tenant: string) => void;
  #queuedMs = 0;
  #queuedSince?: number;

  join(tenant: string): void {
    if (this.tenants.has(tenant)) return;
    this.tenants.add(tenant);
    this.onJoin?.(tenant);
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

/** What an inspection is handed when its turn at a host comes. */
export interface Turn {
  /** Whose turn it is. */
  tenant: string;
  /** Tells those who wait that the host is alive. */
  answered(): void;
  /** Wraps a wait that Sluice causes, such as for memory. It uses none of the inspection's time, and is no host's silence. */
  offTheClock<T>(waiting: Promise<T>): Promise<T>;
}

interface Slot {
  tenant: string;
  giveBack: () => void;
}

class Host {
  /** Inspections, both admitted and waiting. */
  users = 0;
  /** Admitted inspections that have an answer, which we are not ready to read. */
  paused = 0;
  readonly silence: NodeJS.Timeout;
  readonly #slots = new FairShare(INSPECTIONS_PER_HOST);
  readonly #waiting = new Set<(error: Error) => void>();

  constructor(name: string, silenceMs: number) {
    // A silent host fails its whole queue at once. With a timeout each, a dead host would hold a rollout for minutes.
    this.silence = setInterval(() => {
      if (this.paused) return;
      for (const fail of this.#waiting) fail(new TransientError(`${name} timed out`));
    }, silenceMs);
  }

  /** Resolves at the first turn of any of the ticket's tenants. */
  admit(ticket: Ticket): Promise<Slot> {
    return new Promise((resolve, reject) => {
      const left = new AbortController();
      setMaxListeners(0, left.signal);
      const leave = () => {
        this.#waiting.delete(fail);
        ticket.onJoin = undefined;
        left.abort('left the queue');
      };
      const fail = (error: Error) => {
        leave();
        reject(error);
      };
      const queueAs = (tenant: string) => {
        const enter = (giveBack: () => void) => {
          if (left.signal.aborted) {
            // Another tenant's turn came in the same moment.
            giveBack();
            return;
          }
          leave();
          resolve({ tenant, giveBack });
        };
        this.#slots.take(tenant, left.signal).then(enter, () => undefined);
      };
      this.#waiting.add(fail);
      ticket.onJoin = queueAs;
      for (const tenant of ticket.tenants) queueAs(tenant);
    });
  }
}

export class HostQueue {
  readonly #hosts = new Map<string, Host>();

  /** `silenceMs` is how long a host may answer nothing before those who wait for it fail. */
  constructor(private readonly silenceMs: number) {}

  async run<T>(name: string, ticket: Ticket, inspect: (turn: Turn) => Promise<T>): Promise<T> {
    const host = this.#hosts.get(name) ?? new Host(name, this.silenceMs);
    this.#hosts.set(name, host);
    host.users++;
    try {
      const { tenant, giveBack } = await ticket.offTheClock(host.admit(ticket), this.silenceMs);
      return await inspect(turnAt(host, tenant, ticket)).finally(giveBack);
    } finally {
      if (--host.users === 0) {
        clearInterval(host.silence);
        this.#hosts.delete(name);
      }
    }
  }
}

const turnAt = (host: Host, tenant: string, ticket: Ticket): Turn => ({
  tenant,
  answered: () => void host.silence.refresh(),
  offTheClock(waiting) {
    host.paused++;
    return ticket.offTheClock(waiting).finally(() => host.paused--);
  },
});
