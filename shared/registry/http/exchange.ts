// One HTTP request and its reply, bounded in time and in size.
import http from 'node:http';
import https from 'node:https';
import { gunzipSync, inflateRawSync } from 'node:zlib';
import { ImageError, TransientError } from '../failure.js';

export const MIB = 2 ** 20;
/** This much of a body is read without reserving memory, since the socket would buffer it anyway. */
const SMALL_BODY = 64 * 1024;
const DECODERS = new Map([
  ['gzip', gunzipSync],
  ['deflate', inflateRawSync],
]);

export interface Request {
  method: 'GET' | 'HEAD' | 'POST';
  url: URL;
  accept: string;
  authorization?: string;
  form?: URLSearchParams;
  maxBytes: number;
}

export interface Reply {
  /** What answered. */
  url: URL;
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

export interface Bounds {
  /** Not counting any wait for `reserve`. */
  timeoutMs: number;
  /** Waits for memory, and resolves to the function that gives it back. */
  reserve(bytes: number, signal: AbortSignal): Promise<() => void>;
}

/** The host closed a kept connection just as we used it, which says nothing of its health. */
export class StaleConnection extends TransientError {}

export const isSuccess = ({ status }: { status: number }): boolean => status >= 200 && status < 300;

export async function exchange(options: https.RequestOptions, request: Request, bounds: Bounds): Promise<Reply> {
  const { url, method, maxBytes } = request;
  const outgoing = (url.protocol === 'https:' ? https : http).request({
    ...options,
    method,
    headers: headersOf(request),
  });
  const ended = new AbortController();
  const endsAt = performance.now() + bounds.timeoutMs;
  let timer: NodeJS.Timeout | undefined;
  let giveBack: (() => void) | undefined;

  const replied = new Promise<Reply>((resolve, reject) => {
    const startTimer = (ms: number) =>
      (timer = setTimeout(() => reject(new TransientError(`${url.host} timed out`)), ms));
    const awaitMemory = async (response: http.IncomingMessage, bytes: number) => {
      const remainingMs = endsAt - performance.now();
      clearTimeout(timer);
      response.pause();
      giveBack = await bounds.reserve(bytes, ended.signal);
      if (ended.signal.aborted) giveBack();
      else startTimer(Math.max(remainingMs, 0));
      response.resume();
    };
    let answered = false;

    outgoing.on('error', (error: NodeJS.ErrnoException) => {
      reject(
        outgoing.reusedSocket && !answered && error.code === 'ECONNRESET'
          ? new StaleConnection(`${url.host} hung up`)
          : error,
      );
    });
    outgoing.on('response', (response) => {
      answered = true;
      const head = { url, status: response.statusCode ?? 0, headers: response.headers };
      const limit = isSuccess(head) ? maxBytes : MIB;
      const expected = Math.min(Number(head.headers['content-length']) || limit, limit);
      const chunks: Buffer[] = [];
      let size = 0;
      response.on('error', reject).on('data', (chunk: Buffer) => {
        const wasSmall = size <= SMALL_BODY;
        size += chunk.length;
        if (size > limit) {
          reject(new ImageError(`${url.host} answered ${head.status} with more than ${limit / MIB} MiB`));
          return;
        }
        chunks.push(chunk);
        if (wasSmall && size > SMALL_BODY) awaitMemory(response, expected).catch(reject);
      });
      response.on('end', () => resolve({ ...head, body: Buffer.concat(chunks.splice(0)) }));
    });
    startTimer(bounds.timeoutMs);
    outgoing.end(request.form?.toString());
  });

  try {
    return decoded(await replied, maxBytes);
  } catch (error) {
    outgoing.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
    ended.abort('the exchange is over');
    giveBack?.();
  }
}

const headersOf = ({ accept, authorization, form }: Request): http.OutgoingHttpHeaders => ({
  accept,
  'user-agent': 'sluice',
  ...(authorization && { authorization }),
  ...(form && { 'content-type': 'application/x-www-form-urlencoded' }),
});

/** We ask for no compression, but a blob store sends an object as it was stored. */
function decoded(reply: Reply, maxBytes: number): Reply {
  const decode = DECODERS.get(reply.headers['content-encoding']?.toLowerCase() ?? '');
  if (!decode || !reply.body.length || !isSuccess(reply)) return reply;
  try {
    return { ...reply, body: decode(reply.body, { maxOutputLength: maxBytes }) };
  } catch {
    throw new ImageError(`${reply.url.host} sent a body that does not unpack to ${maxBytes / MIB} MiB or less`);
  }
}
