// Turns a registry's status into an error, and holds back requests to a registry that has asked us to wait.
import { LRUCache } from 'lru-cache';
import * as v from 'valibot';
import { isSuccess, type Reply } from './http/exchange.js';
import { NotFoundError, TransientError, RefusedError, ThrottledError, type ImageError } from './failure.js';
import { parseBody } from './go-json.js';

/** Docker Hub's rate limit resets within six hours. A longer `Retry-After` is taken for a mistake, and cut to this. */
const LONGEST_WAIT_MS = 6 * 3_600_000;

const Errors = v.object({ errors: v.tuple([v.object({ code: v.pipe(v.string(), v.regex(/^[A-Z_]{1,32}$/)) })]) });

/** Throws unless the reply is a success. */
export function bodyOf(reply: Reply): Buffer {
  if (isSuccess(reply)) return reply.body;
  throw errorOf(reply);
}

export const isTransient = ({ status }: Reply): boolean => status === 408 || status === 429 || status >= 500;

export function errorOf(reply: Reply): ImageError {
  const { url, status, body } = reply;
  const code = parseBody(Errors, body)?.errors[0].code;
  const message = `${url.host} answered ${status}${code ? ` ${code}` : ''}`;
  if (!isTransient(reply)) return status === 404 ? new NotFoundError(message) : new RefusedError(message);
  const waitMs = retryAfterMs(reply);
  if (waitMs) return new ThrottledError(message, Date.now() + waitMs);
  return status === 429 ? new ThrottledError(message) : new TransientError(message);
}

/** `Retry-After` is seconds or a date. Zero if the reply asks for no wait. */
function retryAfterMs({ status, headers }: Reply): number {
  const value = headers['retry-after'];
  if (!value || (status !== 429 && status !== 503)) return 0;
  const waitMs = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return waitMs > 0 ? Math.min(waitMs, LONGEST_WAIT_MS) : 0;
}

/** Honours `Retry-After`. */
export class Quotas {
  readonly #spent = new LRUCache<string, ThrottledError>({ max: 2000 });

  /** `quota` names what the request counts against. While that is spent, this throws and sends nothing. */
  async within<T extends Reply>(quota: string, send: () => Promise<T>): Promise<T> {
    const spent = this.#spent.get(quota);
    if (spent && Date.now() < spent.notBefore) throw spent;
    const reply = await send();
    const error = isTransient(reply) && errorOf(reply);
    if (error instanceof ThrottledError && error.notBefore) this.#spent.set(quota, error);
    return reply;
  }
}
