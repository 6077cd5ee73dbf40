// Events can be lost, so the runtime also runs the functions for the key `ALL`, which finds whatever has work to do.
import { RESYNC_PREFIX } from '../../redis/timer-set.js';
import { ALL, type DeclaredFunction } from '../../sdk/contract.js';
import type { Request } from '../queue/queue.js';

/** A timer of this prefix starts a sweep. Any other timer of `RESYNC_PREFIX` starts a resync. */
export const SWEEP_PREFIX = `${RESYNC_PREFIX}sweep@`;

/** A new adapter reports that it is ready before its watches have begun, and they can take a while. */
const AFTER_RESTART_SECONDS = [10, 20, 30, 60, 120];
/** Those times are rounded to this, so that several restarts share their sweeps. */
const GRID_MS = 10_000;

export interface SweepsParts {
  functions: DeclaredFunction[];
  enqueue(requests: Request[]): void;
  setTimer(id: string, at: number): void;
}

export class Sweeps {
  constructor(private readonly parts: SweepsParts) {}

  /** Runs every function for every object, even for keys that are waiting out a back-off. */
  resync(): void {
    this.#run(this.parts.functions, false);
  }

  /** Like a resync, but leaves back-offs alone: sweeps come often, and would repeat each failing write every time. */
  sweep(): void {
    this.#run(this.parts.functions, true);
  }

  /** A source's adapter restarts when it is evicted or a namespace comes or goes. It never reports what it missed. */
  adapterRestarted(): void {
    this.sweep();
    for (const seconds of AFTER_RESTART_SECONDS) {
      const at = Math.round((Date.now() + seconds * 1000) / GRID_MS) * GRID_MS;
      this.parts.setTimer(`${SWEEP_PREFIX}${at}`, at);
    }
  }

  #run(functions: DeclaredFunction[], respectBackoff: boolean): void {
    this.parts.enqueue(functions.map(({ name }) => ({ fn: name, key: ALL, respectBackoff })));
  }
}
