// Plain JSON over kept connections. The official client's generated API opens one per call and drops unknown fields.
import type { KubeConfig } from '@kubernetes/client-node';
import { setTimeout as sleep } from 'node:timers/promises';
import { FairShare } from '../../data/fair-share.js';
import type { Kind } from '../objects.js';
import { Transport, type Answer, type Call } from './transport.js';
import { ApiError } from '../api-error.js';
import { WRITE_TIMEOUT_MS } from '../writes.js';

export type { Call };

export const READ_TIMEOUT_MS = 10_000;
/** Namespaces share these connections fairly. A single namespace gets at most half of them. */
const CONNECTIONS = 64;
const RETRIES = 5;
const AFTER_RESET_MS = 200;

export interface Clusters {
  managed: ApiClient;
  management: ApiClient;
}

export const clientFor = (clusters: Clusters, kind: Kind): ApiClient => clusters[kind.cluster ?? 'managed'];

export const groupPath = ({ apiVersion }: Kind): string => (apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`);

export function resourcePath(kind: Kind, namespace?: string, name?: string): string {
  const scope = kind.namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${groupPath(kind)}${scope}/${kind.plural}${name === undefined ? '' : `/${encodeURIComponent(name)}`}`;
}

export class ApiClient {
  readonly #transport: Transport;
  readonly #connections = new FairShare(CONNECTIONS);

  constructor(private readonly config: KubeConfig) {
    this.#transport = new Transport(config);
  }

  get server(): URL {
    return this.#transport.server;
  }

  /** Throws an `ApiError` for any answer but 2xx. */
  async call<T>(call: Call): Promise<T> {
    const isRead = call.method === 'GET';
    const namespace = /\/namespaces\/([^/]+)\//.exec(call.path)?.[1] ?? '';
    const send = () => this.#transport.send(call, isRead ? READ_TIMEOUT_MS : WRITE_TIMEOUT_MS);

    for (let retries = 0; ; retries++) {
      const mayRetry = retries < RETRIES;
      let answer: Answer;
      try {
        answer = await this.#connections.run(namespace, send);
      } catch (error) {
        // A write whose connection broke may have landed, so only its caller can tell what to do next.
        if (!mayRetry || !isRead || !wasReset(error as Error)) throw error;
        await sleep(retries * AFTER_RESET_MS);
        continue;
      }

      const { status, retryAfter, text } = answer;
      if (status < 300) return JSON.parse(text) as T;
      const throttled = status === 429 || (isRead && status >= 500 && retryAfter !== undefined);
      if (!mayRetry || !throttled) throw new ApiError(status, refusal(call, status, text));
      await sleep(Math.min(Number(retryAfter) * 1000 || 1000, READ_TIMEOUT_MS));
    }
  }

  /** A client whose calls do not queue behind this one's. */
  sibling(): ApiClient {
    return new ApiClient(this.config);
  }

  close(): void {
    this.#transport.close();
  }
}

const wasReset = ({ cause }: Error): boolean =>
  ['ECONNRESET', 'EPIPE'].includes((cause as NodeJS.ErrnoException | undefined)?.code ?? '');

function refusal({ method, path }: Call, status: number, text: string): string {
  try {
    const { message } = JSON.parse(text) as { message?: unknown };
    if (typeof message === 'string') return message;
  } catch {
    // The body is not a Status; it may be a proxy's error page.
  }
  return `${method} ${path.replace(/\?.*/, '')} answered ${status}`;
}
