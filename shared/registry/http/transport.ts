// A request to a host that may be hostile: bounded in time, memory and redirects.
import { LRUCache } from 'lru-cache';
import { MemoryBudget } from '../../data/memory-budget.js';
import type { Turn } from './host-queue.js';
import { Connections, type NetworkSettings } from './connections.js';
import { exchange, isSuccess, MIB, StaleConnection, type Reply, type Request } from './exchange.js';
import { ImageError, mostHopeful, TransientError, TlsError } from '../failure.js';
import { apiHost, canonicalHost } from '../reference.js';
import { isListed, type RegistryRules, type Route } from '../routes.js';

/** A cold pull-through cache needs several seconds for its first byte. */
export const REQUEST_MS = 15_000;
const REDIRECTS = 10;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const BYTES_IN_FLIGHT = 96 * MIB;
/** So that a tenant whose registry never finishes its answers cannot take all of the memory. */
const BYTES_PER_TENANT = 24 * MIB;
/** Ends a request's wait for the resolver. */
const REQUEST_OVER = new TransientError('the request is over');
const TLS_FAULT = /CERT|SIGNATURE|ISSUER|INVALID_(CA|PURPOSE)|PATH_LENGTH|^ERR_(TLS|SSL)_|^EPROTO$/;

/** What all the requests for one image on one route have in common. */
export interface Visit {
  route: Route;
  rules: RegistryRules;
  turn: Turn;
  /** What is left of the inspection's time. */
  remainingMs(): number;
}

export interface Answer extends Reply {
  /** A redirect led away from the host that was asked. */
  foreign: boolean;
}

export interface TransportSettings extends NetworkSettings {
  requestMs?: number;
  inspectionsPerHost?: number;
}

export class Transport {
  readonly #connections: Connections;
  readonly #memory = new MemoryBudget(BYTES_IN_FLIGHT);
  readonly #tenantMemory = new LRUCache<string, MemoryBudget>({
    max: 1000,
    memoMethod: () => new MemoryBudget(BYTES_PER_TENANT),
  });
  /** Insecure registries that turned out to speak plain HTTP. */
  readonly #plain = new LRUCache<string, true>({ max: 100, ttl: 5 * 60_000 });

  constructor(private readonly settings: TransportSettings) {
    this.#connections = new Connections(settings);
  }

  /** An insecure registry gets unverified TLS and then plain HTTP, or the reverse once it has answered on HTTP. */
  async sendToRegistry(visit: Visit, request: Request): Promise<Answer> {
    const { host, insecure } = visit.route;
    if (!insecure) return this.send(visit, request);
    const errors: unknown[] = [];
    for (const scheme of this.#plain.has(host) ? ['http', 'https'] : ['https', 'http']) {
      try {
        const url = new URL(`${scheme}://${apiHost(host)}${request.url.pathname}${request.url.search}`);
        const answer = await this.send(visit, { ...request, url });
        // A TLS port answers plain HTTP with a 400, if at all.
        if (scheme === 'http' && answer.status === 400) continue;
        if (scheme === 'http') this.#plain.set(host, true);
        else this.#plain.delete(host);
        return answer;
      } catch (error) {
        if (!(error instanceof TransientError || error instanceof TlsError)) throw error;
        errors.push(error);
      }
    }
    throw mostHopeful(errors);
  }

  async send(visit: Visit, request: Request): Promise<Answer> {
    let { url } = request;
    let foreign = false;
    for (let redirects = 0; ; redirects++) {
      const reply = await this.#hop(visit, {
        ...request,
        url,
        authorization: foreign ? undefined : request.authorization,
      });
      // A form holds a password, so it is never sent on.
      if (!REDIRECT_STATUSES.includes(reply.status) || request.form) {
        // A 401 does not show that the registry is healthy: its token service may still never answer.
        if (isSuccess(reply) || reply.status > 401) visit.turn.answered();
        return { ...reply, foreign };
      }
      if (redirects === REDIRECTS) throw new ImageError(`${request.url.host} redirects more than ${REDIRECTS} times`);
      url = redirectTarget(url, reply.headers.location);
      foreign ||= url.host !== request.url.host;
    }
  }

  async #hop(visit: Visit, request: Request): Promise<Reply> {
    const { route, rules, turn } = visit;
    const { host } = request.url;
    if (isListed(rules.blocked, { host: canonicalHost(host), path: '' })) {
      throw new ImageError(`${host} is blocked by blockedRegistries`);
    }
    const timeoutMs = Math.min(this.settings.requestMs ?? REQUEST_MS, visit.remainingMs());
    if (timeoutMs <= 0) throw new TransientError(`${host}: the inspection timed out`);

    const authorities = [...new Set(['*', route.host, host])].flatMap((name) => rules.authorities.get(name) ?? []);
    const reserve = (bytes: number, signal: AbortSignal) => turn.offTheClock(this.#reserve(turn.tenant, bytes, signal));
    const resolving = new AbortController();
    try {
      const trust = { insecure: route.insecure, authorities };
      const options = this.#connections.optionsFor(request.url, trust, (share) =>
        turn.ticket.firstTurn(share, resolving),
      );
      return await exchange(options, request, { timeoutMs, reserve });
    } catch (error) {
      if (error instanceof StaleConnection) return await this.#hop(visit, request);
      throw error instanceof ImageError ? error : networkError(host, error);
    } finally {
      resolving.abort(REQUEST_OVER);
    }
  }

  async #reserve(tenant: string, bytes: number, signal: AbortSignal): Promise<() => void> {
    const giveBackOwn = await this.#tenantMemory.memo(tenant).reserve(bytes, signal);
    try {
      const giveBackShared = await this.#memory.reserve(bytes, signal);
      return () => {
        giveBackShared();
        giveBackOwn();
      };
    } catch (error) {
      giveBackOwn();
      throw error;
    }
  }
}

function redirectTarget(from: URL, location: string | undefined): URL {
  if (!location || !URL.canParse(location, from.href)) throw new ImageError(`${from.host} redirects to no valid URL`);
  const to = new URL(location, from);
  if (to.protocol !== 'https:' && to.protocol !== from.protocol) {
    throw new ImageError(`${from.host} redirects to a URL that is not HTTPS`);
  }
  return to;
}

/** Reports only the error's code: its message may quote a certificate, or the proxy's URL with its password. */
function networkError(host: string, error: unknown): ImageError {
  const { code = 'connection failed' } = error as NodeJS.ErrnoException;
  if (!TLS_FAULT.test(code)) return new TransientError(`${host} cannot be reached: ${code}`);
  return new TlsError(`${host} has no trusted TLS certificate: ${code}`);
}
