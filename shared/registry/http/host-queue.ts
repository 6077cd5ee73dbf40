// Limits the inspections that run against each registry host, and lets tenants take turns. The queue holds whole
// inspections: if it held single requests, all of a rollout's images would start, and all would run out of time.
import { FairShare } from '../../data/fair-share.js';
import { TransientError } from '../failure.js';
import type { Slot, Ticket } from './ticket.js';

/** One tenant may use at most half of these. An inspection makes one request at a time. */
const INSPECTIONS_PER_HOST = 32;
/** A host that has answered nothing for this long may be down. */
const STALL_MS = 2500;

/** What an inspection is handed when its turn at a host comes. */
export interface Turn {
  /** Whose turn it is. */
  tenant: string;
  ticket: Ticket;
  /** Tells those who wait that the host is alive. */
  answered(): void;
  /** Wraps a wait that Sluice causes, such as for memory. It uses none of the inspection's time, and is no host's silence. */
  offTheClock<T>(waiting: Promise<T>): Promise<T>;
}

class Host {
  /** Inspections, both admitted and waiting. */
  users = 0;
  /** Admitted inspections that have an answer, which we are not ready to read. */
  paused = 0;
  readonly silence: NodeJS.Timeout;
  #answeredAt = -Infinity;
  readonly #waiting = new Set<AbortController>();

  constructor(
    name: string,
    silenceMs: number,
    private readonly slots: FairShare,
  ) {
    // A silent host fails its whole queue at once. With a timeout each, a dead host would hold a rollout for minutes.
    this.silence = setInterval(() => {
      if (this.paused) return;
      for (const waiting of this.#waiting) waiting.abort(new TransientError(`${name} timed out`));
    }, silenceMs);
  }

  get isStalled(): boolean {
    return !this.paused && performance.now() - this.#answeredAt >= STALL_MS;
  }

  answered(): void {
    this.#answeredAt = performance.now();
    this.silence.refresh();
  }

  admit(ticket: Ticket): Promise<Slot> {
    const waiting = new AbortController();
    this.#waiting.add(waiting);
    return ticket.firstTurn(this.slots, waiting).finally(() => this.#waiting.delete(waiting));
  }
}

export class HostQueue {
  readonly #hosts = new Map<string, Host>();

  /** `silenceMs` is how long a host may answer nothing before those who wait for it fail. */
  constructor(
    private readonly silenceMs: number,
    private readonly perHost = INSPECTIONS_PER_HOST,
  ) {}

  async run<T>(name: string, ticket: Ticket, inspect: (turn: Turn) => Promise<T>): Promise<T> {
    const host = this.#hosts.get(name) ?? new Host(name, this.silenceMs, new FairShare(this.perHost));
    this.#hosts.set(name, host);
    host.users++;
    const watch = setInterval(() => {
      if (host.isStalled) ticket.stall();
    }, STALL_MS);
    try {
      const { tenant, giveBack } = await ticket.offTheClock(host.admit(ticket), this.silenceMs);
      return await inspect(turnAt(host, tenant, ticket)).finally(giveBack);
    } finally {
      clearInterval(watch);
      if (--host.users === 0) {
        clearInterval(host.silence);
        this.#hosts.delete(name);
      }
    }
  }
}

const turnAt = (host: Host, tenant: string, ticket: Ticket): Turn => ({
  tenant,
  ticket,
  answered: () => host.answered(),
  offTheClock(waiting) {
    host.paused++;
    return ticket.offTheClock(waiting).finally(() => host.paused--);
  },
});
