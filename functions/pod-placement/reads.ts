import { hasStatus } from '../../shared/kube/api-error.js';
import { compareText, keyOf, type Kind, type KubeObject } from '../../shared/kube/objects.js';
import type { ReadOptions, World } from '../../shared/sdk/contract.js';

/** Options for reads that are the same for every pod, and may therefore come from a recent result. */
export const RECENT = { maxAgeMs: 1000 };

/** Options for the reads inside `recently`, whose own second of age is all that they may have. */
export const FRESH = { fresh: true };

/** Like `RECENT`, for several reads and all that is worked out from them: the pods of a burst share the result. */
export function recently<T>(read: (world: World) => Promise<T>): (world: World) => Promise<T> {
  let last: { beganAt: number; result: Promise<T> } | undefined;
  return (world) => {
    const now = performance.now();
    if (!last || now - last.beganAt > RECENT.maxAgeMs) last = { beganAt: now, result: read(world) };
    return last.result;
  };
}

export interface Unread {
  message: string;
  /** False for a missing permission, which a retry would not fix. */
  passing: boolean;
  /** The read was `optional`. */
  optional?: boolean;
}

/** Reads that never reject: a config that cannot be read must not hold a pod for ever, so we only record it. */
export class Reads {
  readonly #unread: Unread[] = [];

  constructor(private readonly world: World) {}

  /** Sorted, so that what we say of them does not depend on which the API server answered first. */
  get unread(): Unread[] {
    return this.#unread.toSorted((a, b) => compareText(a.message, b.message));
  }

  get<T extends KubeObject>(kind: Kind<T>, name: string, options: ReadOptions): Promise<T | undefined> {
    const what = `${kind.kind} ${keyOf({ namespace: options.namespace, name })}`;
    return this.#attempt(what, this.world.get(kind, name, options), options);
  }

  async list<T extends KubeObject>(kind: Kind<T>, options: ReadOptions): Promise<T[]> {
    return (await this.#attempt(`${kind.kind}s`, this.world.list(kind, options), options)) ?? [];
  }

  async #attempt<T>(what: string, read: Promise<T>, { optional }: ReadOptions): Promise<T | undefined> {
    try {
      return await read;
    } catch (error) {
      const forbidden = hasStatus(error, 403);
      if (forbidden && optional) return undefined;
      const message = `${what} cannot be read: ${(error as Error).message}`;
      this.#unread.push({ message, passing: !forbidden, optional });
      return undefined;
    }
  }
}
