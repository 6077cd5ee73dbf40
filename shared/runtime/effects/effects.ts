// All that the engine does beyond reading and deciding. A dry run is the same engine with effects that only pretend.
import type { Logger } from 'pino';
import type { Clusters } from '../../kube/client/api-client.js';
import type { RedisConnection } from '../../redis/connection.js';
import type { StateStore } from '../../redis/state-store.js';
import type { Plan, Write } from '../../sdk/contract.js';
import type { PlanResult } from '../apply-plan.js';
import type { Metrics } from '../metrics.js';
import type { Request, WorkQueue } from '../queue/queue.js';
import type { ServerSettings } from '../server-settings.js';
import type { Sweeps } from '../timers/sweeps.js';
import type { Timers } from '../timers/timers.js';

export interface Effects {
  /** Where `world.cached` keeps its results, if anywhere. */
  cacheStore?: RedisConnection;
  timers: Pick<Timers, 'begin' | 'finish' | 'set' | 'handOver'>;
  /** The level at which a decision that writes nothing is logged. */
  idleLogLevel: 'debug' | 'info';
  start(): void;
  /** Queues a key that an event or a resync asks for. */
  enqueue(request: Request): void;
  /** Queues a key that another key's plan asks for. */
  wake(request: Request): void;
  /** Resolves once the queued work would survive a crash. */
  persist(): Promise<void>;
  /** Runs the timers that are due, and a resync if it is asked for. */
  ping(resync: boolean): Promise<void>;
  apply(plan: Plan, run: RunWriter): Promise<PlanResult>;
  /** Finishes what it can within a few seconds, and leaves the rest to the next instance. */
  stop(): Promise<void>;
}

export interface EffectsParts {
  settings: ServerSettings;
  queue: WorkQueue;
  redis: RedisConnection;
  states: StateStore;
  metrics: Metrics;
  log: Logger;
  sweeps: Sweeps;
}

/** Who writes, and over which connections. */
export interface RunWriter {
  fn: string;
  clusters: Clusters;
  wrote(write: Write): void;
}
