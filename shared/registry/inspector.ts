// Finds an image's architectures by its name. Pods that ask at once share the cache, one attempt and one retry schedule.
import { LRUCache } from 'lru-cache';
import { UnreachableFromCli, type World } from '../sdk/contract.js';
import { Ticket } from './http/host-queue.js';
import { Attempts, CACHE_MS, type Wanted } from './attempt.js';
import { CacheKeys } from './cache-key.js';
import type { Keyring, LoginSource } from './auth/logins.js';
import { CachedSupport, type Support } from './platforms.js';
import { isDigest, parseReference, type Reference } from './reference.js';
import { Retries, type FailedInspection } from './retries.js';
import { routesFor, type RegistryRules } from './routes.js';
import type { TransportSettings } from './http/transport.js';

export type { Support };

export interface Image {
  name: string;
  /** Its pull policy is `Always`. */
  fresh: boolean;
}

/** What the images of one pod have in common. */
export interface Inquiry {
  pod: string;
  /** The pod's namespace. Tenants take turns at each registry. */
  tenant: string;
  os: string;
  keyring: Keyring;
  /** Asked for each mirror and the source, unless it is insecure. Its logins are tried after the keyring's. */
  moreLogins?: LoginSource;
  rules: RegistryRules;
  cached: World['cached'];
}

type Inspection = Support | { failure: FailedInspection };

export type ImageResult = { image: string } & (Inspection | { unreachable: string });

/** Pods that shared an attempt all catch this error. Only the first counts it, or they would use up the retries. */
class FailedAttempt extends Error {
  counted?: FailedInspection;

  constructor(override readonly cause: Error) {
    super(cause.message);
  }
}

export class Inspector {
  readonly #attempts: Attempts;
  readonly #retries = new Retries();
  readonly #keys = new CacheKeys();
  readonly #references = new LRUCache<string, Reference>({ max: 2000, memoMethod: (name) => parseReference(name) });
  /** By cache key, for as long as a pod waits for the result. */
  readonly #tickets = new Map<string, { ticket: Ticket; pods: number }>();

  constructor(settings: TransportSettings) {
    this.#attempts = new Attempts(settings);
  }

  /** Never rejects. */
  async inspect(image: Image, inquiry: Inquiry): Promise<ImageResult> {
    try {
      return { image: image.name, ...(await this.#onSchedule(image, inquiry)) };
    } catch (error) {
      const { message } = error as Error;
      if (error instanceof UnreachableFromCli) return { image: image.name, unreachable: message };
      return { image: image.name, failure: { error: message, attempts: 1, at: Date.now() } };
    }
  }

  async #onSchedule(image: Image, inquiry: Inquiry): Promise<Inspection> {
    const { pod, os, rules, cached } = inquiry;
    const reference = this.#references.memo(image.name);
    const { version } = reference;
    const routes = routesFor(reference, rules, inquiry.keyring, inquiry.moreLogins);
    const ttlMs = image.fresh && !isDigest(version) ? 0 : CACHE_MS;
    // Only a pod with the same access shares a result, an attempt or a schedule.
    const access = routes.map((route) => ({ ...route, logins: route.logins.map(({ id }) => id) }));
    const key = this.#keys.of(access, version, os, ttlMs);

    const lastFailure = this.#retries.lastFailure(key, pod, Date.now());
    const outcome = lastFailure
      ? { failure: lastFailure }
      : await this.#record(key, this.#share(key, ttlMs, { routes, version, os, rules, cached }, inquiry));
    if (!('failure' in outcome)) return outcome;
    if (outcome.failure.retryAt) this.#retries.follow(key, pod);
    return { failure: { ...outcome.failure, queuedMs: this.#retries.queuedMs(pod) } };
  }

  /** The cached result, or that of the attempt that is under way, or of a new one. */
  async #share(key: string, ttlMs: number, wanted: Wanted, { pod, tenant }: Inquiry): Promise<Support> {
    const shared = this.#tickets.get(key) ?? { ticket: new Ticket(), pods: 0 };
    const { ticket } = shared;
    this.#tickets.set(key, shared);
    shared.pods++;
    ticket.join(tenant);
    const queuedBefore = this.#retries.queuedMs(pod) - ticket.queuedMs();
    const attempt = () =>
      this.#attempts.make(wanted, ticket).catch((error: unknown) => Promise.reject(new FailedAttempt(error as Error)));
    try {
      return await wanted.cached(key, ttlMs, attempt, CachedSupport);
    } finally {
      this.#retries.queued(pod, Math.floor(queuedBefore + ticket.queuedMs()));
      if (--shared.pods === 0) this.#tickets.delete(key);
    }
  }

  async #record(key: string, attempt: Promise<Support>): Promise<Inspection> {
    try {
      const support = await attempt;
      this.#retries.succeeded(key);
      return support;
    } catch (error) {
      if (!(error instanceof FailedAttempt)) throw error;
      return { failure: (error.counted ??= this.#retries.failed(key, error.cause, Date.now())) };
    }
  }
}
