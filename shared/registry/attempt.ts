// One attempt to read an image: each route in turn, and on each route each login.
import { UnreachableFromCli, type World } from '../sdk/contract.js';
import { HostQueue, type Ticket } from './http/host-queue.js';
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
/** One deadline for a whole attempt: timeouts per mirror, login and redirect would add up to minutes. */
const ATTEMPT_MS = 30_000;

export interface Wanted {
  routes: Route[];
  /** A tag or a digest. */
  version: string;
  os: string;
  rules: RegistryRules;
  cached: World['cached'];
}

export class Attempts {
  readonly #client: RegistryClient;
  readonly #queue: HostQueue;
  readonly #keys = new CacheKeys();

  constructor(settings: TransportSettings) {
    this.#client = new RegistryClient(settings);
    this.#queue = new HostQueue(settings.requestMs ?? REQUEST_MS);
  }

  async make(wanted: Wanted, ticket: Ticket): Promise<Support> {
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

  async #tryLogins(visit: Visit, wanted: Wanted): Promise<Support> {
    const errors: unknown[] = [];
    for (const login of visit.route.logins) {
      try {
        return await this.#read({ ...visit, login }, wanted);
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
  async #read(session: Session, wanted: Wanted): Promise<Support> {
    const { version, os } = wanted;
    const digest = isDigest(version) ? version : await this.#client.resolve(session, version);
    if (digest) {
      const top = async () => parseManifest(await this.#client.fetch(session, 'manifests', digest), os);
      return this.#readDigest(session, wanted, digest, top);
    }
    const tagged = await this.#fetchTag(session, wanted);
    return this.#readDigest(session, wanted, tagged.digest, () => Promise.resolve(tagged.manifest));
  }

  /** A method of its own, so that the body, which may be large, can be collected before the next request. */
  async #fetchTag(session: Session, { version, os }: Wanted): Promise<{ digest: string; manifest: Manifest }> {
    const body = await this.#client.fetch(session, 'manifests', version);
    return { digest: digestOf(body), manifest: parseManifest(body, os) };
  }

  async #readDigest(
    session: Session,
    { os, cached }: Wanted,
    digest: string,
    top: () => Promise<Manifest>,
  ): Promise<Support> {
    const { route, login } = session;
    const key = this.#keys.of(route.host, route.path, login?.id, digest, os);
    const load = async () =>
      new ImageReader((...asked) => this.#client.fetch(session, ...asked), os).supportOf(await top());
    try {
      return await cached(key, CACHE_MS, load, CachedSupport);
    } catch (error) {
      // In the command, `cached` wraps the error of `load`. Unwrap it: its type tells whether another login may help.
      throw error instanceof UnreachableFromCli ? (error.cause ?? error) : error;
    }
  }
}
