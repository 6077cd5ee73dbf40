// Everything that makes work outlive this process: the timers, the lease and the PingSource.
import type { Logger } from 'pino';
import type { Clusters } from '../../kube/client/api-client.js';
import type { RedisConnection } from '../../redis/connection.js';
import { RESYNC_PREFIX, TimerSet } from '../../redis/timer-set.js';
import { within } from '../../data/deadline.js';
import { Lease } from './lease.js';
import { Paced } from './paced.js';
import { arm } from './ping-source.js';
import type { WorkQueue } from '../queue/queue.js';
import { SWEEP_PREFIX, type Sweeps } from './sweeps.js';
import { Timers } from './timers.js';
import { Traffic } from './traffic.js';

const POLL_MS = 1000;
/** After a ping, the due work gets this long to set its next timers before the PingSource is armed for them. */
const SETTLE_MS = 5000;
/** Each return of Redis needs a resync, but a Redis that keeps coming and going must not start one a second. */
const AFTER_OUTAGES = { firstMs: 5000, longestMs: 5 * 60_000 };

export interface SchedulerParts {
  namespace: string;
  /** The Knative Service, if there is one. */
  service?: string;
  revision: string;
  /** The names of the enabled functions. */
  enabled: string[];
  redis: RedisConnection;
  clusters: Clusters;
  queue: WorkQueue;
  sweeps: Sweeps;
  log: Logger;
}

export class Scheduler {
  readonly timers: Timers;
  readonly lease: Lease;
  readonly traffic: Traffic;
  readonly #stored: TimerSet;
  readonly #afterOutage = new Paced(AFTER_OUTAGES, () => void this.#resync());
  #poller?: NodeJS.Timeout;
  #stopping = false;
  #rearming = false;

  constructor(private readonly parts: SchedulerParts) {
    this.#stored = new TimerSet(parts.redis, parts.revision);
    this.timers = new Timers(this.#stored, (id) => this.#fire(id));
    this.lease = new Lease(this.#stored);
    this.traffic = new Traffic(parts, () => void this.#resync());
  }

  start(): void {
    const { redis, queue, sweeps, clusters } = this.parts;
    redis.on('back', () => this.#afterOutage.ask());
    this.#poller = setInterval(() => {
      this.lease.tick(this.#hasWork);
      if (!this.#stopping && !this.traffic.standingBy) sweeps.tick(queue.quietMs === 0);
      void this.#takeDue();
      if (this.traffic.standingBy) this.traffic.require(clusters).catch(() => undefined);
    }, POLL_MS);
    void this.#takeDueOrResync();
  }

  /** Resolves once the ping's work would survive a crash. */
  async ping(resync: boolean): Promise<void> {
    if (resync) await this.#resync();
    void this.#takeDueOrResync().then(() => this.#rearm());
  }

  /** Takes no more timers. The lease is still renewed. */
  windDown(): void {
    this.#stopping = true;
    this.timers.stop();
  }

  /** Leaves what is unfinished to another replica, or to the instance that the PingSource will wake. */
  async handOver(): Promise<void> {
    clearInterval(this.#poller);
    await this.lease.end(this.#hasWork || this.#afterOutage.isOwed);
    await this.#arm();
  }

  get #hasWork(): boolean {
    return this.parts.queue.size > 0 || this.parts.sweeps.isOwed;
  }

  #fire(id: string): void {
    if (!id.startsWith(RESYNC_PREFIX)) {
      this.parts.queue.add(splitId(id));
      return;
    }
    const token = this.timers.begin(id);
    void this.#resync(id).then(() => this.timers.finish(id, token, undefined));
  }

  /** Without Redis we cannot tell which timers are due, so resync everything. */
  async #takeDueOrResync(): Promise<void> {
    if (!(await this.#takeDue())) await this.#resync();
  }

  /** False if Redis did not answer. */
  async #takeDue(): Promise<boolean> {
    if (this.#stopping || this.traffic.standingBy) return true;
    const taken = await this.#stored.takeDue(Date.now());
    for (const { id, token } of taken ?? []) {
      if (this.parts.enabled.includes(splitId(id).fn)) {
        this.timers.due(id, token);
        continue;
      }
      // Our own lease comes due only because Redis missed its renewal: this instance still has that work.
      if (id.startsWith(RESYNC_PREFIX) && id !== this.lease.id) await this.#resync(id);
      // Remove it. A resync is now covered by our own lease, and a disabled function's timer would fire for ever.
      await this.#stored.update(id, { remove: token });
    }
    return taken !== undefined;
  }

  /** `timer` is the timer that asks for it, if one does. */
  #resync(timer = ''): Promise<void> {
    this.parts.sweeps[timer.startsWith(SWEEP_PREFIX) ? 'sweep' : 'resync']();
    return this.lease.hold();
  }

  async #rearm(): Promise<void> {
    if (this.#rearming) return;
    this.#rearming = true;
    await within(SETTLE_MS, this.parts.queue.empty());
    this.#rearming = false;
    if (!this.#stopping) await this.#arm();
  }

  async #arm(): Promise<void> {
    const { clusters, namespace, sweeps, log } = this.parts;
    const look = async () => ({
      stored: await this.#stored.earliest(this.#stopping ? undefined : this.lease.id),
      own: this.#hasWork ? Date.now() : this.timers.earliest(),
      resyncedAt: sweeps.resyncedAt,
    });
    try {
      await arm(clusters, namespace, look);
    } catch (error) {
      log.warn({ error: String(error) }, 'the timer PingSource could not be armed');
    }
  }
}

function splitId(id: string): { fn: string; key: string } {
  const slash = id.indexOf('/');
  return { fn: id.slice(0, slash), key: id.slice(slash + 1) };
}
