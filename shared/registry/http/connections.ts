// Kept connections, in one pool for each way of trusting and reaching a host.
import { HttpsProxyAgent } from 'https-proxy-agent';
import { LRUCache } from 'lru-cache';
import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity, type SecureContext } from 'node:tls';
import { secureContextFor, trustedAuthorities } from '../../data/authorities.js';
import { proxyFromEnvironment } from '../../data/proxy.js';
import { addressFault, guardedLookup } from './addresses.js';
import { Resolver, type WaitForTurn } from './resolver.js';
import { ImageError } from '../failure.js';

const POOLS = 100;
const KEEP = { keepAlive: true, timeout: 30_000 };

export interface NetworkSettings {
  allowLoopback: boolean;
  /** By default from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
  proxyFor?: (url: URL) => string | undefined;
}

export interface Trust {
  insecure: boolean;
  /** PEM text to trust besides the defaults. */
  authorities: string[];
}

interface Pool {
  agent: http.Agent;
  secureContext?: SecureContext;
}

export class Connections {
  readonly #pools = new LRUCache<string, Pool>({ max: POOLS });
  readonly #resolver = new Resolver();

  constructor(private readonly settings: NetworkSettings) {}

  /** Throws if the URL names an address that is out of bounds. Any login in the URL is left out. */
  optionsFor(url: URL, trust: Trust, waitForTurn: WaitForTurn): https.RequestOptions {
    const { allowLoopback, proxyFor = proxyFromEnvironment } = this.settings;
    const host = url.hostname.replace(/^\[|\]$/g, '');
    // Check here too: the guarded DNS lookup never runs for an IP address, nor for any host behind a proxy.
    const address = /(^|\.)localhost\.?$/.test(host) ? '127.0.0.1' : host;
    const fault = isIP(address) ? addressFault(address, allowLoopback) : undefined;
    if (fault) throw new ImageError(`${url.host} is ${fault}`);

    const proxy = proxyFor(url);
    const options: https.RequestOptions = {
      ...this.#pool(url.protocol, proxy, trust),
      protocol: url.protocol,
      host,
      port: url.port || (url.protocol === 'https:' ? 443 : 80),
      path: url.pathname + url.search,
      lookup: guardedLookup(allowLoopback, (name) => this.#resolver.resolve(name, waitForTurn)),
      rejectUnauthorized: !trust.insecure,
    };
    // The proxy agent passes on a host's name but not its address, and TLS would then expect the proxy's.
    if (proxy && isIP(host)) options.checkServerIdentity = (_, certificate) => checkServerIdentity(host, certificate);
    return options;
  }

  #pool(protocol: string, proxy: string | undefined, trust: Trust): Pool {
    const id = JSON.stringify([protocol, proxy, trust]);
    const pool = this.#pools.get(id) ?? {
      agent: proxy
        ? new HttpsProxyAgent(proxy, { keepAlive: true })
        : new (protocol === 'https:' ? https : http).Agent(KEEP),
      secureContext:
        protocol === 'https:' ? secureContextFor({ ca: trustedAuthorities(trust.authorities) }) : undefined,
    };
    this.#pools.set(id, pool);
    return pool;
  }
}
