// One attempt to read an image: each route in turn, and on each route each login.
import * as v from 'valibot';
import { UnreachableFromCli, type World } from '../sdk/contract.js';
import { HostQueue } from './http/host-queue.js';
import type { Ticket } from './http/ticket.js';
import { CacheKeys } from './cache-key.js';
import { digestOf, parseManifest, type Manifest } from './documents.js';
import { ImageError, mostHopeful, NotFoundError, RefusedError, ThrottledError } from './failure.js';
import { ImageReader } from './image-reader.js';
import { CachedSupport, type Support } from './platforms.js';
import { isDigest } from './reference.js';
import { RegistryClient } from './registry.js';
import type { RegistryRules, Route } from './routes.js';
import type { Session } from './auth/sign-in.js';
import { REQUEST_MS, type TransportSettings, type Visit } from './http/transport.js';

export const CACHE_MS = 6 * 3_600_000;
/** How long to believe what can change: the digest that a tag points to, and that a registry lacks part of an image. */
const CURRENT_MS = 30_000;
/** One deadline for a whole attempt: timeouts per mirror, login and redirect would add up to minutes. */
const ATTEMPT_MS = 30_000;

export interface Reading {
  support: Support;
  digest: string;
  /** When to ask again. Absent if it rests on nothing that can change. */
  expiresAt?: number;
}

export const CachedReading: v.GenericSchema<Reading> = v.object({
  support: CachedSupport,
  digest: v.string(),
  expiresAt: v.optional(v.number()),
});

export const isCurrent = ({ expiresAt = Infinity }: Reading): boolean => Date.now() < expiresAt;

export interface Wanted {
  routes: Route[];
  /** A tag or a digest. */
  version: string;
  os: string;
  volume: boolean;
  rules: RegistryRules;
  cached: World['cached'];
  /** Told the tag's digest as soon as that is known, even if the attempt then fails. */
  resolved: (digest: string) => void;
}

export class Attempts {
  readonly #client: RegistryClient;
  readonly #queue: HostQueue;
  readonly #keys = new CacheKeys();

  constructor(settings: TransportSettings) {
    this.#client = new RegistryClient(settings);
    this.#queue = new HostQueue(settings.requestMs ?? REQUEST_MS, settings.inspectionsPerHost);
  }

  async make(wanted: Wanted, ticket: Ticket): Promise<Reading> {
    const deadline = ticket.now() + ATTEMPT_MS;
    const remainingMs = () => deadline - ticket.now();
    const errors: unknown[] = [];
    for (const route of wanted.routes) {
      if (remainingMs() <= 0) break;
      try {
        if (route.barred) throw new ImageError(route.barred);
        return await this.#queue.run(route.host, ticket, (turn) =>
          this.#tryLogins({ route, rules: wanted.rules, turn, remainingMs }, wanted),
        );
      } catch (error) {
        errors.push(error);
      }
    }
    throw mostHopeful(errors);
  }

  async #tryLogins(visit: Visit, wanted: Wanted): Promise<Reading> {
    const errors: unknown[] = [];
    for (const login of visit.route.logins) {
      try {
        const read = () => this.#read({ ...visit, login }, wanted);
        return await read().catch((error: unknown) => {
          if (!(error instanceof RefusedError) || error instanceof NotFoundError || !login.renew?.()) throw error;
          return read();
        });
      } catch (error) {
        errors.push(error);
        if (!(error instanceof RefusedError || error instanceof ThrottledError)) throw mostHopeful(errors);
      }
    }
    if (errors.some((error) => error instanceof NotFoundError || error instanceof ThrottledError))
      throw mostHopeful(errors);
    // Try anonymously even if every login was refused: the image may be public, and a node may have other logins.
    return this.#read(visit, wanted).catch((error: unknown) => {
      throw mostHopeful([error, ...errors]);
    });
  }

  /** What a digest holds never changes, so a tag that has not moved costs one HEAD. */
  async #read(session: Session, wanted: Wanted): Promise<Reading> {
    const { version, os } = wanted;
    const fetchTop = async (digest: string) =>
      parseManifest(await this.#client.fetch(session, 'manifests', digest), os);
    if (isDigest(version)) return this.#readDigest(session, wanted, version, () => fetchTop(version));

    const expiresAt = Date.now() + CURRENT_MS;
    const byHead = await this.#client.resolve(session, version);
    const { digest, manifest } = byHead
      ? { digest: byHead, manifest: undefined }
      : await this.#fetchTag(session, wanted);
    wanted.resolved(digest);
    const reading = await this.#readDigest(session, wanted, digest, async () => manifest ?? fetchTop(digest));
    return { ...reading, expiresAt: Math.min(expiresAt, reading.expiresAt ?? Infinity) };
  }

  /** A method of its own, so that the body, which may be large, can be collected before the next request. */
  async #fetchTag(session: Session, { version, os }: Wanted): Promise<{ digest: string; manifest: Manifest }> {
    const body = await this.#client.fetch(session, 'manifests', version);
    return { digest: digestOf(body), manifest: parseManifest(body, os) };
  }

  async #readDigest(
    session: Session,
    { os, volume, cached }: Wanted,
    digest: string,
    top: () => Promise<Manifest>,
  ): Promise<Reading> {
    const { route, login } = session;
    const key = this.#keys.of(route.host, route.path, route.mirrorOf, login?.id, digest, os, volume);
    const load = async (): Promise<Reading> => {
      const expiresAt = Date.now() + CURRENT_MS;
      const reader = new ImageReader((...asked) => this.#client.fetch(session, ...asked), os);
      const support = await reader.supportOf(await top(), volume);
      return { support, digest, ...(reader.metAbsence && { expiresAt }) };
    };
    try {
      return await cached(key, CACHE_MS, load, CachedReading, isCurrent);
    } catch (error) {
      // In the command, `cached` wraps the error of `load`. Unwrap it: its type tells whether another login may help.
      throw error instanceof UnreachableFromCli ? (error.cause ?? error) : error;
    }
  }
}
