import { setTimeout as sleep } from 'node:timers/promises';
import { hasStatus } from '../../kube/api-error.js';

/** How long a finished read may still serve a key that was queued before it began. */
const KEEP_MS = 1000;

interface Read {
  beganAt: number;
  result: Promise<unknown>;
  /** How many runs it began too early for. */
  waiting: number;
  /** Set while in flight: resolves when the next read may start. */
  turn?: () => Promise<unknown>;
}

/** Equal reads go out one at a time, and each serves every run that it is new enough for. */
export class SharedReads {
  readonly #reads = new Map<string, Read>();

  /** While several runs wait for the same read, it is repeated at most each `gatherMs`, so that more of them share it. */
  constructor(private readonly gatherMs = 50) {}

  /** `notBefore` is on the `performance.now()` clock. */
  async read<T>(id: string, notBefore: number, load: () => Promise<T>, keepMs = 0): Promise<T> {
    for (;;) {
      const last = this.#reads.get(id);
      if (last && last.beganAt >= notBefore) return last.result as Promise<T>;
      if (!last?.turn) return this.#begin(id, load, Math.max(keepMs, KEEP_MS));
      last.waiting++;
      await last.turn();
    }
  }

  #begin<T>(id: string, load: () => Promise<T>, keepMs: number): Promise<T> {
    const beganAt = performance.now();
    const result = load();
    const forget = () => this.#reads.get(id) === read && this.#reads.delete(id);
    const keep = () => {
      read.turn = undefined;
      setTimeout(forget, keepMs).unref();
    };
    // A missing right is as lasting as a result. Any other failure is tried again by the next reader.
    const ended = result.then(keep, (error: unknown) => (hasStatus(error, 403) ? keep() : forget()));

    let turn: Promise<unknown> | undefined;
    const gather = async () => {
      await ended;
      const leftMs = beganAt + this.gatherMs - performance.now();
      if (read.waiting > 1 && leftMs > 0) await sleep(leftMs);
    };
    const read: Read = { beganAt, result, waiting: 0, turn: () => (turn ??= gather()) };
    this.#reads.set(id, read);
    return result;
  }
}
