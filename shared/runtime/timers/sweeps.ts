// Events can be lost, so the runtime also runs the functions for the key `ALL`, which finds whatever has work to do.
import { RESYNC_PREFIX } from '../../redis/timer-set.js';
import { ALL, type DeclaredFunction } from '../../sdk/contract.js';
import type { Request } from '../queue/queue.js';
import { Paced } from './paced.js';

/** A timer of this prefix starts a sweep. Any other timer of `RESYNC_PREFIX` starts a resync. */
export const SWEEP_PREFIX = `${RESYNC_PREFIX}sweep@`;

/** A new adapter reports that it is ready before its watches have begun, and they can take a while. */
const AFTER_RESTART_SECONDS = [10, 20, 30, 60, 120];
/** Those times are rounded to this, so that several restarts share their sweeps. */
const GRID_MS = 10_000;

/** Any pod can ask for a resync, or claim that an adapter has restarted. */
const BETWEEN_REQUESTS = { firstMs: 1000, longestMs: 4000 };
/** A busy queue puts a steady sweep off until it is this many periods since the last. */
const PERIODS_WHILE_BUSY = 3;

export interface SweepsParts {
  functions: DeclaredFunction[];
  /** The period of the steady sweeps; 0 for none. */
  everyMs: number;
  enqueue(requests: Request[]): void;
  setTimer(id: string, at: number): void;
}

export class Sweeps {
  /** When the last resync began. */
  resyncedAt = 0;
  #sweptAt: number;
  readonly #resyncs = new Paced(BETWEEN_REQUESTS, () => {
    this.resyncedAt = Date.now();
    this.#run(this.parts.functions, false);
  });
  readonly #restarts = new Paced(BETWEEN_REQUESTS, () => {
    this.sweep();
    for (const seconds of AFTER_RESTART_SECONDS) {
      const at = Math.round((Date.now() + seconds * 1000) / GRID_MS) * GRID_MS;
      this.parts.setTimer(`${SWEEP_PREFIX}${at}`, at);
    }
  });

  constructor(private readonly parts: SweepsParts) {
    // So the first steady sweep is due at the wake.
    this.#sweptAt = Date.now() - parts.everyMs;
  }

  /** Whether a resync or a sweep has been asked for, and waits for its turn. */
  get isOwed(): boolean {
    return this.#resyncs.isOwed || this.#restarts.isOwed;
  }

  /** Runs every function for every object, even for keys that are waiting out a back-off. */
  resync(): void {
    this.#resyncs.ask();
  }

  /** Like a resync, but leaves back-offs alone: sweeps come often, and would repeat each failing write every time. */
  sweep(): void {
    this.#run(this.parts.functions, true);
  }

  /** A source's adapter restarts when it is evicted or a namespace comes or goes. It never reports what it missed. */
  adapterRestarted(): void {
    this.#restarts.ask();
  }

  /**
   * Call each second. An adapter can also lose an event without restarting, so the functions that lift a gate are swept
   * at a steady pace. This sets no timer, and so keeps nothing awake.
   */
  tick(isBusy: boolean): void {
    const { functions, everyMs } = this.parts;
    if (!everyMs || Date.now() - this.#sweptAt < everyMs * (isBusy ? PERIODS_WHILE_BUSY : 1)) return;
    const liftingGates = functions.filter(({ admission }) => admission);
    this.#run(liftingGates, true);
  }

  #run(functions: DeclaredFunction[], respectBackoff: boolean): void {
    this.#sweptAt = Date.now();
    this.parts.enqueue(functions.map(({ name }) => ({ fn: name, key: ALL, respectBackoff })));
  }
}
