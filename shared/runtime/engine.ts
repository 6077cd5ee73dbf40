// Joins the parts: keys in, effects out.
import type { Logger } from 'pino';
import type { Clusters } from '../kube/client/api-client.js';
import { ClusterReader } from '../kube/client/reader.js';
import { RedisConnection } from '../redis/connection.js';
import { StateStore } from '../redis/state-store.js';
import type { Subject, Write } from '../sdk/contract.js';
import { dryRunEffects } from './effects/dry-run.js';
import type { Effects } from './effects/effects.js';
import { liveEffects } from './effects/live.js';
import { BadRequest, Unavailable } from './http/errors.js';
import { namedBy, namesAdapter, route, type Named } from './http/routing.js';
import { createMetrics, type Metrics } from './metrics.js';
import { WorkQueue, type Job, type Request } from './queue/queue.js';
import type { Trace } from './queue/trace.js';
import { Cache } from './reads/cache.js';
import { LiveWorld } from './reads/live-world.js';
import { ServedKinds } from './reads/served-kinds.js';
import { Runner } from './reconcile/runner.js';
import { logOutages } from './redis-log.js';
import type { ServerSettings } from './server-settings.js';
import { Sweeps } from './timers/sweeps.js';

/** Connections to the API server, and the reads that are shared over them. */
interface Channel {
  clusters: Clusters;
  reader: ServedKinds;
  world: LiveWorld;
}

export class Engine {
  readonly metrics: Metrics;
  readonly #queue = new WorkQueue((job, freeWorker) => this.#run(job, freeWorker));
  readonly #redis: RedisConnection;
  readonly #effects: Effects;
  readonly #ordinary: Channel;
  /** Has connections of its own, so that urgent keys wait behind nobody's reads or writes. */
  readonly #urgent: Channel;
  readonly #runners: Map<string, Runner>;
  readonly #sweeps: Sweeps;
  #stopping = false;

  constructor(
    private readonly settings: ServerSettings,
    private readonly log: Logger,
  ) {
    const { functions, namespace, clusters, dryRun } = settings;
    const queue = this.#queue;
    const redis = (this.#redis = new RedisConnection({ url: settings.redisUrl, namespace, readOnly: dryRun }));
    logOutages(redis, log);

    const metrics = (this.metrics = createMetrics({ queueDepth: () => queue.size, redisUp: () => redis.isUp }));
    const states = new StateStore(redis);
    const sweeps = (this.#sweeps = new Sweeps({
      functions,
      everyMs: settings.sweepSeconds * 1000,
      enqueue: (requests) => {
        this.#forgetUnserved();
        this.#enqueue(requests);
      },
      setTimer: (id, at) => this.#effects.timers.set(id, at),
    }));
    const parts = { settings, queue, redis, states, metrics, log, sweeps };
    const effects = (this.#effects = dryRun ? dryRunEffects(parts) : liveEffects(parts));

    const cache = new Cache(effects.cacheStore);
    const through = (clusters: Clusters): Channel => {
      const reader = new ServedKinds(new ClusterReader(clusters));
      return { clusters, reader, world: new LiveWorld(reader, states, cache) };
    };
    this.#ordinary = through(clusters);
    this.#urgent = through({ managed: clusters.managed.sibling(), management: clusters.management.sibling() });
    const enabled = functions.map(({ name }) => name);
    this.#runners = new Map(functions.map((fn) => [fn.name, new Runner(fn, { effects, enabled, metrics, log })]));
    effects.start();
  }

  /**
   * Queues the keys that an event's object wakes, and resolves once they would survive a crash; to false if there are
   * none. If one function's queue is full, the others still get theirs.
   */
  async accept(data: unknown, trace?: Trace): Promise<boolean> {
    const object = namedBy(data);
    const requests = this.#route(object);
    const isAdapter = namesAdapter(object, this.settings.namespace);
    if (!requests.length && !isAdapter) return false;
    this.#requireRunning();
    this.#forgetUnserved(object.apiVersion);
    trace?.begin(object, requests);
    if (isAdapter) this.#sweeps.adapterRestarted();

    const [refusal] = requests.flatMap((request) => this.#queue.refusal(request) ?? []);
    this.#enqueue(refusal ? requests.filter((request) => !this.#queue.refusal(request)) : requests, trace);
    await this.#effects.persist();
    if (refusal) throw new Unavailable(refusal);
    return true;
  }

  async ping(resync: boolean): Promise<void> {
    this.#requireRunning();
    await this.#effects.ping(resync);
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    await this.#effects.stop();
    this.#redis.close();
  }

  #requireRunning(): void {
    if (this.#stopping) throw new Unavailable('Sluice is shutting down.');
  }

  /** A function whose watch throws loses the event; the others do not. */
  #route(object: Named): Request[] {
    return this.settings.functions.flatMap((fn) => {
      try {
        return route([fn], object);
      } catch (error) {
        if (error instanceof BadRequest) throw error;
        this.log.error({ function: fn.name, error: (error as Error).stack }, 'event not routed');
        return [];
      }
    });
  }

  #forgetUnserved(apiVersion?: string): void {
    for (const { reader } of [this.#ordinary, this.#urgent]) reader.forget(apiVersion);
  }

  #enqueue(requests: Request[], trace?: Trace): void {
    for (const request of requests) this.#effects.enqueue({ ...request, traces: trace && [trace] });
  }

  async #run(job: Job, freeWorker: () => void): Promise<void> {
    const { clusters, world } = job.urgent ? this.#urgent : this.#ordinary;
    const discovered = ({ kind: { apiVersion, kind }, target }: Subject) =>
      this.#enqueue(this.#route(namedBy({ apiVersion, kind, ...target })));
    const writer = { fn: job.fn, clusters, wrote: (write: Write) => world.bursts.wrote(write) };
    await this.#runners.get(job.fn)?.run(job, world.forRun({ askedAt: job.askedAt, freeWorker, discovered }), writer);
  }
}
