// Finds an image's architectures by its name. Pods that ask at once share the cache, one attempt and one retry schedule.
import { LRUCache } from 'lru-cache';
import { UnreachableFromCli, type World } from '../sdk/contract.js';
import { Ticket } from './http/ticket.js';
import { Attempts, CACHE_MS, CachedReading, isCurrent, type Reading, type Wanted } from './attempt.js';
import { CacheKeys } from './cache-key.js';
import type { Keyring, LoginSource } from './auth/logins.js';
import { TransientError } from './failure.js';
import type { Support } from './platforms.js';
import { isDigest, nameOf, parseReference } from './reference.js';
import { Retries, type FailedInspection } from './retries.js';
import { routesFor, type RegistryRules } from './routes.js';
import type { TransportSettings } from './http/transport.js';

export type { Support };

const REMEMBERED = { max: 5000, ttl: CACHE_MS };

export interface Image {
  name: string;
  /** Its pull policy is `Always`. */
  fresh: boolean;
  /** It is only mounted, as an image volume. */
  volume?: boolean;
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

export type ImageResult = { image: string } & (Inspection | { unreachable: string; transient?: boolean });

/** An image, and the access to it. Only pods with the same `key` share a result, an attempt or a schedule. */
interface Lookup {
  key: string;
  /** Like `key`, for all images of these hosts. */
  registry: string;
  wanted: Omit<Wanted, 'cached' | 'resolved'>;
}

/** Pods that shared an attempt all catch this error. Only the first counts it, or they would use up the retries. */
class FailedAttempt extends Error {
  counted?: FailedInspection;

  constructor(
    override readonly cause: Error,
    readonly beganAt: number,
  ) {
    super(cause.message);
  }
}

export class Inspector {
  readonly #attempts: Attempts;
  readonly #retries = new Retries();
  readonly #keys = new CacheKeys();
  /** By cache key, for as long as a pod waits for the result. */
  readonly #tickets = new Map<string, { ticket: Ticket; pods: number }>();
  /** By cache key: the last reading that expired, and the digest that its tag was last seen to point to. */
  readonly #expired = new LRUCache<string, Reading>(REMEMBERED);
  readonly #digests = new LRUCache<string, string>(REMEMBERED);

  constructor(settings: TransportSettings) {
    this.#attempts = new Attempts(settings);
  }

  /** Never rejects. */
  async inspect(image: Image, inquiry: Inquiry): Promise<ImageResult> {
    try {
      return { image: image.name, ...(await this.#onSchedule(image, inquiry)) };
    } catch (error) {
      const { message, cause } = error as Error;
      const transient = cause instanceof FailedAttempt && cause.cause instanceof TransientError;
      if (error instanceof UnreachableFromCli) return { image: image.name, unreachable: message, transient };
      return { image: image.name, failure: { error: message, attempts: 1, at: Date.now() } };
    }
  }

  async #onSchedule(image: Image, inquiry: Inquiry): Promise<Inspection> {
    const { pod } = inquiry;
    const lookup = this.#lookupOf(image, inquiry);
    const { key } = lookup;
    const paused = this.#retries.lastFailure(key, pod, Date.now());
    const outcome = paused ? { failure: paused } : await this.#ask(lookup, image.fresh, inquiry);
    if (!('failure' in outcome)) return outcome;

    const lastAnswer = outcome.failure.transient && this.#lastAnswer(key);
    if (lastAnswer) return lastAnswer;
    if (outcome.failure.retryAt) this.#retries.follow(key, pod);
    return { failure: { ...outcome.failure, queuedMs: this.#retries.queuedMs(pod) } };
  }

  #lookupOf({ name, volume = false }: Image, { os, rules, keyring, moreLogins }: Inquiry): Lookup {
    const reference = parseReference(name);
    const { version } = reference;
    const searched = rules.search.length ? rules.search.map((host) => parseReference(name, host)) : [reference];
    const distinct = [...new Map(searched.map((each) => [nameOf(each), each])).values()];
    const routes = distinct.flatMap((each) => routesFor(each, rules, keyring, moreLogins));
    const access = routes.map((route) => ({ ...route, logins: route.logins.map(({ id }) => id) }));
    return {
      key: this.#keys.of(access, version, os, volume),
      registry: this.#keys.of(access.map(({ host, logins }) => [host, logins])),
      wanted: { routes, version, os, volume, rules },
    };
  }

  /** Waits for the result, unless the registry falls silent and the pod has a last answer, or no hope of a new one. */
  #ask(lookup: Lookup, fresh: boolean, { pod, tenant, cached }: Inquiry): Promise<Inspection> {
    const { key, registry, wanted } = lookup;
    const shared = this.#tickets.get(key) ?? { ticket: new Ticket(), pods: 0 };
    const { ticket } = shared;
    this.#tickets.set(key, shared);
    shared.pods++;
    ticket.join(tenant);
    const queuedBefore = this.#retries.queuedMs(pod) - ticket.queuedMs();

    const outcome = this.#read(lookup, fresh, cached, ticket).finally(() => {
      this.#retries.queued(pod, Math.floor(queuedBefore + ticket.queuedMs()));
      if (--shared.pods === 0) this.#tickets.delete(key);
    });
    const ifStalled = async (): Promise<Inspection> => {
      if (!this.#lastAnswer(key) && !this.#retries.isGivenUp(registry)) return outcome;
      const error = `${[...new Set(wanted.routes.map(({ host }) => host))].join(' or ')} still does not answer`;
      return { failure: { error, attempts: 1, at: Date.now(), transient: true } };
    };
    return Promise.race([outcome, ticket.stalled.then(ifStalled)]);
  }

  /** The cached result, or that of the attempt that is under way, or of a new one. */
  async #read(
    { key, registry, wanted }: Lookup,
    fresh: boolean,
    cached: World['cached'],
    ticket: Ticket,
  ): Promise<Inspection> {
    const serves = (kept: Reading) => {
      if (isCurrent(kept) && (!fresh || isDigest(wanted.version))) return true;
      this.#expired.set(key, kept);
      return false;
    };
    const attempt = async () => {
      const beganAt = Date.now();
      const resolved = (digest: string) => void this.#digests.set(key, digest);
      try {
        const reading = await this.#attempts.make({ ...wanted, cached, resolved }, ticket);
        this.#retries.succeeded({ image: key, registry, beganAt });
        return reading;
      } catch (error) {
        throw new FailedAttempt(error as Error, beganAt);
      }
    };
    try {
      return (await cached(key, CACHE_MS, attempt, CachedReading, serves)).support;
    } catch (error) {
      if (!(error instanceof FailedAttempt)) throw error;
      error.counted ??= this.#retries.failed({ image: key, registry, beganAt: error.beganAt }, error.cause, Date.now());
      return { failure: error.counted };
    }
  }

  /** What the registry said when it last answered, unless the tag is known to have moved since. */
  #lastAnswer(key: string): Support | undefined {
    const last = this.#expired.get(key);
    return last && (this.#digests.get(key) ?? last.digest) === last.digest ? last.support : undefined;
  }
}
