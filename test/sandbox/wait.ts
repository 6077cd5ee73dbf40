import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Repeats `check` until it neither throws nor returns false, and gives its result. */
export async function until<T>(check: () => T | Promise<T>, { timeoutMs = 30_000, everyMs = 100 } = {}): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (; ; await sleep(everyMs)) {
    try {
      const result = await check();
      if (result === false) throw new Error(`still false after ${timeoutMs} ms: ${check.toString()}`);
      return result;
    } catch (error) {
      if (Date.now() >= deadline) throw error;
    }
  }
}

/** Fails as soon as `check` throws or returns false within the next `ms`. */
export async function throughout(ms: number, check: () => unknown): Promise<void> {
  const deadline = Date.now() + ms;
  for (; Date.now() < deadline; await sleep(100)) {
    if ((await check()) === false) throw new Error(`became false: ${check.toString()}`);
  }
}
