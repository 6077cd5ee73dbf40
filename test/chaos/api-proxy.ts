// Stands between the function and the API server, so that the function alone meets a server that misbehaves.
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import type { ControlPlane } from '../sandbox/control-plane.js';
import { LOOPBACK } from '../sandbox/workspace.js';
import type { Dice } from './dice.js';

/** `lose` makes the call and drops its answer. */
export type Misbehaviour = 'throttle' | 'conflict' | 'lose';

export const RETRY_AFTER_MS = 1000;

export class ApiProxy {
  url = '';
  /** Befalls half of the calls. */
  misbehaviour?: Misbehaviour;
  /** As a policy would, refuses to change KubeletConfigs. It spares a write whose dry run came before it began. */
  refusing = false;
  readonly #passedDryRun = new Set<string>();
  readonly #server: https.Server;
  readonly #agent: https.Agent;

  constructor(
    private readonly plane: ControlPlane,
    private readonly dice: Dice,
  ) {
    const certificate = plane.servingCertificate();
    this.#agent = new https.Agent({ keepAlive: true, ca: certificate.cert });
    this.#server = https.createServer({ ...certificate, keepAliveTimeout: 0 }, (...call) => this.#answer(...call));
  }

  async start(): Promise<this> {
    await once(this.#server.listen(0, LOOPBACK), 'listening');
    this.url = `https://${LOOPBACK}:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  close(): void {
    this.#server.close().closeAllConnections();
    this.#agent.destroy();
  }

  #answer(request: IncomingMessage, response: ServerResponse): void {
    const { method, url, headers } = request;
    const fault = this.misbehaviour && this.dice.percent(50) ? this.misbehaviour : undefined;
    if (fault === 'throttle') return void response.writeHead(429, { 'retry-after': RETRY_AFTER_MS / 1000 }).end();
    if (fault === 'conflict' && method !== 'GET') return void response.writeHead(409).end();
    if (this.#refuses(request)) return void response.writeHead(403).end('{"message":"denied by a policy"}');

    const drop = () => response.destroy();
    const outgoing = https.request(this.plane.server + url, { method, headers, agent: this.#agent }, (answer) => {
      if (fault === 'lose') answer.resume().on('end', drop);
      else answer.on('error', drop).pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    request.on('error', () => outgoing.destroy()).pipe(outgoing.on('error', drop));
  }

  #refuses({ method, url }: IncomingMessage): boolean {
    if (method === 'GET' || !url.includes('/kubeletconfigs')) return false;
    const [path, query = ''] = url.split('?');
    if (!query.includes('dryRun')) return this.refusing && !this.#passedDryRun.has(path);
    if (this.refusing) this.#passedDryRun.delete(path);
    else this.#passedDryRun.add(path);
    return this.refusing;
  }
}
