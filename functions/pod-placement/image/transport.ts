// One GET to a host that may be hostile: bounded in time, size, redirects and concurrency.
import { LRUCache } from 'lru-cache';
import http from 'node:http';
import https from 'node:https';
import pLimit, { type LimitFunction } from 'p-limit';
import { Connections, type NetworkSettings } from './connections.js';
import { ImageError, PassingError, TlsError } from './failure.js';
import { canonicalHost } from './reference.js';
import { isListed, type RegistryRules, type Route } from './routes.js';

export const MIB = 2 ** 20;
const REQUEST_MS = 5000;
const REDIRECTS = 5;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const IN_FLIGHT_PER_HOST = 16;
const HOSTS = 1000;
const TLS_FAULT = /CERT|SIGNATURE|ISSUER|INVALID_(CA|PURPOSE)|PATH_LENGTH|^ERR_(TLS|SSL)_|^EPROTO$/;

/** What all the requests for one image on one route have in common. */
export interface Visit {
  route: Route;
  rules: RegistryRules;
  /** On the `performance.now()` clock. */
  deadline: number;
}

export interface Get {
  url: URL;
  accept: string;
  authorization?: string;
  maxBytes: number;
}

export interface Answer {
  /** The host that answered. */
  host: string;
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
  /** A redirect led away from the origin that was asked. */
  foreign: boolean;
}

export interface TransportSettings extends NetworkSettings {
  requestMs?: number;
}

type Reply = Omit<Answer, 'foreign'>;

/** The host closed a kept connection just as we used it, which says nothing of its health. */
class StaleConnection extends PassingError {}

export class Transport {
  readonly #connections: Connections;
  readonly #turns = new LRUCache<string, LimitFunction>({ max: HOSTS, memoMethod: () => pLimit(IN_FLIGHT_PER_HOST) });

  constructor(private readonly settings: TransportSettings) {
    this.#connections = new Connections(settings);
  }

  async get(visit: Visit, get: Get): Promise<Answer> {
    let { url } = get;
    let foreign = false;
    for (let redirects = 0; ; redirects++) {
      const hop = { ...get, url, authorization: foreign ? undefined : get.authorization };
      const reply = await this.#turns.memo(url.host)(() => this.#hop(visit, hop));
      if (!REDIRECT_STATUSES.includes(reply.status)) return { ...reply, foreign };
      if (redirects === REDIRECTS) throw new ImageError(`${get.url.host} redirects more than ${REDIRECTS} times`);
      url = redirectTarget(url, reply.headers.location);
      foreign ||= url.origin !== get.url.origin;
    }
  }

  async #hop(visit: Visit, get: Get): Promise<Reply> {
    const { route, rules, deadline } = visit;
    const { host } = get.url;
    if (isListed(rules.blocked, { host: canonicalHost(host), path: '' })) {
      throw new ImageError(`${host} is blocked by blockedRegistries`);
    }
    const timeoutMs = Math.min(this.settings.requestMs ?? REQUEST_MS, deadline - performance.now());
    if (timeoutMs <= 0) throw new PassingError(`${host}: the inspection timed out`);

    const authorities = [...new Set(['*', route.host, host])].flatMap((name) => rules.authorities.get(name) ?? []);
    try {
      const options = this.#connections.optionsFor(get.url, { insecure: route.insecure, authorities });
      return await exchange(options, get, timeoutMs);
    } catch (error) {
      if (error instanceof StaleConnection) return this.#hop(visit, get);
      throw error instanceof ImageError ? error : networkError(host, error);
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

function exchange(options: https.RequestOptions, get: Get, timeoutMs: number): Promise<Reply> {
  const { url, accept, authorization, maxBytes } = get;
  const headers = { accept, 'user-agent': 'sluice', ...(authorization && { authorization }) };
  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? https : http).get({ ...options, headers });
    const fail = (error: Error) => {
      clearTimeout(timer);
      reject(error);
      request.destroy();
    };
    const timer = setTimeout(() => fail(new PassingError(`${url.host} timed out`)), timeoutMs);
    let answered = false;

    request.on('error', (error: NodeJS.ErrnoException) => {
      fail(request.reusedSocket && !answered && error.code === 'ECONNRESET' ? new StaleConnection() : error);
    });
    request.on('response', (response) => {
      answered = true;
      const reply = { host: url.host, status: response.statusCode ?? 0, headers: response.headers };
      const limit = reply.status === 200 ? maxBytes : MIB;
      const chunks: Buffer[] = [];
      let size = 0;
      response.on('error', fail).on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= limit) chunks.push(chunk);
        else fail(new ImageError(`${url.host} answered ${reply.status} with more than ${limit / MIB} MiB`));
      });
      response.on('end', () => {
        clearTimeout(timer);
        resolve({ ...reply, body: Buffer.concat(chunks) });
      });
    });
  });
}

/** Gives the code alone: a message may quote a certificate, or the proxy's URL with its password. */
function networkError(host: string, error: unknown): ImageError {
  const { code = 'connection failed' } = error as NodeJS.ErrnoException;
  if (!TLS_FAULT.test(code)) return new PassingError(`${host} cannot be reached: ${code}`);
  return new TlsError(`${host} has no trusted TLS certificate: ${code}`);
}
