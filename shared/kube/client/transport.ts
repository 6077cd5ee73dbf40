// One HTTP exchange with an API server: credentials, TLS and kept connections.
import type { KubeConfig } from '@kubernetes/client-node';
import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import { secureContextFor } from '../../data/authorities.js';
import type { Context } from './context.js';

/** Credentials are reloaded this often, as tokens rotate. */
const CREDENTIALS_MS = 30_000;

export interface Call {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  path: string;
  body?: object;
  headers?: Record<string, string>;
  /** A longer answer is not read, and fails with `AnswerTooLarge`. */
  maxBytes?: number;
  /** Called just before each attempt is sent, after any wait for a connection. Throw to cancel the call. */
  beforeSend?: () => void;
}

export interface Answer {
  status: number;
  retryAfter?: string;
  text: string;
}

export class AnswerTooLarge extends Error {}

export class Transport {
  readonly server: URL;
  #credentials?: { until: number; options: Promise<https.RequestOptions> };
  #pool?: { certificate: string; agent: http.Agent };

  constructor(private readonly config: KubeConfig & Partial<Pick<Context, 'expiresAt' | 'refused'>>) {
    this.server = new URL(config.getCurrentCluster()?.server ?? '');
  }

  /** Rejects only if there is no answer. The error's `cause` is then the network's own. */
  async send(call: Call, timeoutMs: number): Promise<Answer> {
    const credentials = this.#options();
    const base = await credentials;
    call.beforeSend?.();
    const headers = { accept: 'application/json', 'content-type': 'application/json', ...call.headers };
    const options = {
      ...base,
      method: call.method,
      path: this.server.pathname.replace(/\/$/, '') + call.path,
      headers: Object.assign(headers, base.headers),
    };
    const body = call.body && Buffer.from(JSON.stringify(call.body));
    if (body) Object.assign(options.headers, { 'content-length': body.length });

    return new Promise((resolve, reject) => {
      const deadline = setTimeout(() => request.destroy(new Error(`no answer in ${timeoutMs / 1000} s`)), timeoutMs);
      const fail = (cause: Error) => reject(new Error(`API server ${this.server.host}: ${cause.message}`, { cause }));
      const request = (this.server.protocol === 'http:' ? http : https).request(options, (response) => {
        const status = response.statusCode ?? 0;
        if (status === 401) this.#refused(credentials);
        const chunks: Buffer[] = [];
        let room = call.maxBytes ?? Infinity;
        response.on('error', fail).on('data', (chunk: Buffer) => {
          // Only silence times out: over a slow link, a long list takes as long as it takes.
          deadline.refresh();
          chunks.push(chunk);
          room -= chunk.length;
          if (room >= 0) return;
          reject(new AnswerTooLarge());
          request.destroy();
        });
        response.on('end', () => {
          resolve({ status, retryAfter: response.headers['retry-after'], text: Buffer.concat(chunks).toString() });
        });
      });
      request.on('close', () => clearTimeout(deadline)).on('error', fail);
      request.end(body);
    });
  }

  close(): void {
    this.#pool?.agent.destroy();
  }

  /** Drops credentials after a 401. If several calls used the same ones, only the first does, so the plugin runs once. */
  #refused(options: Promise<https.RequestOptions>): void {
    if (this.#credentials?.options !== options) return;
    this.#credentials = undefined;
    this.config.refused?.();
  }

  #options(): Promise<https.RequestOptions> {
    if (!this.#credentials || Math.min(this.#credentials.until, this.config.expiresAt ?? Infinity) <= Date.now()) {
      const options = this.#authenticate();
      this.#credentials = { until: Date.now() + CREDENTIALS_MS, options };
      options.catch(() => (this.#credentials = undefined));
    }
    return this.#credentials.options;
  }

  async #authenticate(): Promise<https.RequestOptions> {
    const given: https.RequestOptions = {};
    await this.config.applyToHTTPSOptions(given);
    const { hostname, port, protocol } = this.server;
    const host = hostname.replace(/^\[|\]$/g, '');
    const direct = protocol === 'https:' && !this.config.getCurrentCluster()?.proxyUrl;
    return {
      ...(direct ? { agent: this.#agent(given, host) } : { agent: given.agent, ...tlsOptions(given, host) }),
      host,
      port,
      auth: given.auth,
      headers: Object.assign({ 'user-agent': 'sluice' }, given.headers),
    };
  }

  #agent(given: https.RequestOptions, host: string): http.Agent {
    const certificate = JSON.stringify([given.ca, given.cert]);
    if (this.#pool?.certificate !== certificate) {
      // The timeout retires idle connections before a load balancer silently does.
      const agent = new https.Agent({ keepAlive: true, timeout: 30_000, ...tlsOptions(given, host) });
      this.#pool = { certificate, agent };
    }
    return this.#pool.agent;
  }
}

function tlsOptions({ ca, cert, key, servername, rejectUnauthorized = true }: https.RequestOptions, host: string) {
  const name = servername ?? host;
  return {
    secureContext: secureContextFor({ ca, cert, key }),
    rejectUnauthorized,
    // TLS allows no IP address as a server name, so send none. The certificate is still checked against the address.
    servername: isIP(name) ? '' : name,
    checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
  } satisfies ConnectionOptions;
}
