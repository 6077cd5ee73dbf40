import { LRUCache } from 'lru-cache';
import { notBefore, TransientError } from './failure.js';

const PAUSES_MS = [500, 1000, 2000, 4000];
/** No pod is held for a longer `Retry-After`. */
const LONGEST_PAUSE_MS = 30_000;
/** A schedule that no pod has used for this long is dropped, so that old failures do not use up a new pod's retries. */
const ABANDONED_MS = 40_000;
/** A registry that has failed for this long is given up on, as the pods that waited for it have been let go. */
const GIVEN_UP_MS = 30_000;
/** The safety net's bound on a pod's wait. */
const LONGEST_HOLD_MS = 5 * 60_000;

export interface FailedInspection {
  error: string;
  attempts: number;
  at: number;
  /** The registry is down or busy, as opposed to having refused. */
  transient?: boolean;
  /** How long the pod queued behind other pods for a healthy registry. This does not count towards its time limit. */
  queuedMs?: number;
  /** Absent if there is to be no further attempt. */
  retryAt?: number;
}

/** Which attempt failed. `registry` names the hosts that were asked, and the logins. */
export interface Attempt {
  image: string;
  registry: string;
  beganAt: number;
}

interface Schedule {
  beganAt: number;
  last: FailedInspection;
  /** When an attempt last failed, or a pod last asked. */
  touchedAt: number;
}

/**
 * One schedule of attempts per image, shared by the pods that wait for it.
 * They live in the process: a restart begins them anew, and the pod's age still ends its wait.
 */
export class Retries {
  readonly #running = new LRUCache<string, Schedule>({ max: 5000, ttl: LONGEST_HOLD_MS });
  /** The schedule that each pod waits on. When it runs out those pods give up, while a later pod starts a new one. */
  readonly #followed = new LRUCache<string, Schedule>({ max: 20_000, ttl: ABANDONED_MS });
  readonly #queuedMs = new LRUCache<string, number>({ max: 20_000, ttl: LONGEST_HOLD_MS });
  /** Registries that were given up on, and have not answered since. A pod gets one short attempt at these. */
  readonly #givenUp = new LRUCache<string, true>({ max: 2000, ttl: LONGEST_HOLD_MS });

  /** The last failure, to report instead of asking the registry again. Undefined if an attempt is due. */
  lastFailure(image: string, pod: string, now: number): FailedInspection | undefined {
    const followed = this.#followed.get(`${image} ${pod}`)?.last;
    if (followed && followed.retryAt === undefined) return followed;
    const schedule = this.#running.get(image);
    if (!schedule) return undefined;
    // Check the age here and not with a timer: a timer could drop the schedule while its attempt is still queued.
    if (now - schedule.touchedAt > ABANDONED_MS) this.#running.delete(image);
    schedule.touchedAt = now;
    return now < (schedule.last.retryAt ?? 0) ? schedule.last : undefined;
  }

  /** Records that the pod waits on the image's current schedule. */
  follow(image: string, pod: string): void {
    const schedule = this.#running.get(image);
    if (schedule) this.#followed.set(`${image} ${pod}`, schedule);
  }

  /** Call it once per attempt, however many pods shared the attempt. */
  failed({ image, registry, ...attempt }: Attempt, error: Error, now: number): FailedInspection {
    const schedule = this.#running.get(image);
    const { beganAt } = schedule ?? attempt;
    const earlier = schedule?.last.attempts ?? 0;
    const transient = error instanceof TransientError;
    const pause = this.#givenUp.has(registry) ? undefined : pauseAfter(error, earlier, now);
    if (!transient) this.#givenUp.delete(registry);
    else if (!pause || now - beganAt >= GIVEN_UP_MS) this.#givenUp.set(registry, true);

    const last = { error: error.message, attempts: earlier + 1, at: now, transient, retryAt: pause && now + pause };
    if (schedule) Object.assign(schedule, { last, touchedAt: now });
    if (pause) this.#running.set(image, schedule ?? { beganAt, last, touchedAt: now });
    else this.#running.delete(image);
    return last;
  }

  succeeded({ image, registry }: Attempt): void {
    this.#running.delete(image);
    this.#givenUp.delete(registry);
  }

  isGivenUp(registry: string): boolean {
    return this.#givenUp.has(registry);
  }

  /** How long the pod has waited for its turns, over all its attempts. */
  queuedMs(pod: string): number {
    return this.#queuedMs.get(pod) ?? 0;
  }

  /** A pod's images queue at the same time, so keep the longest wait rather than the sum. */
  queued(pod: string, totalMs: number): void {
    if (totalMs > this.queuedMs(pod)) this.#queuedMs.set(pod, totalMs);
  }
}

function pauseAfter(error: Error, earlierAttempts: number, now: number): number | undefined {
  const usual = error instanceof TransientError ? PAUSES_MS[earlierAttempts] : undefined;
  const asked = notBefore(error) - now;
  return usual && asked <= LONGEST_PAUSE_MS ? Math.max(usual, asked) : undefined;
}
