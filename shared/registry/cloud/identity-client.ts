// Requests to a cloud's identity services. Their addresses come from the environment and never from a pod, so unlike the
// registry transport this client may dial a link-local address. It follows no redirect, as the requests hold tokens.
import { HttpsProxyAgent } from 'https-proxy-agent';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import * as v from 'valibot';
import { secureContextFor } from '../../data/authorities.js';
import { proxyFromEnvironment } from '../../data/proxy.js';
import { TransientError, RefusedError } from '../failure.js';

/** On a new node, GKE's metadata server may take 10 s to answer. */
const REQUEST_MS = 15_000;
const MAX_BYTES = 2 ** 20;

export interface IdentityRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export interface IdentityAnswer {
  status: number;
  body: Buffer;
}

export type Send = (request: IdentityRequest) => Promise<IdentityAnswer>;

export const send: Send = async ({ method, url, headers, body }) => {
  const signal = AbortSignal.timeout(REQUEST_MS);
  const secure = url.protocol === 'https:';
  // Plain HTTP is for a metadata server on this node. A proxy would read the token, or answer with its own node's.
  const proxy = secure && proxyFromEnvironment(url);
  try {
    const agent = proxy ? new HttpsProxyAgent(proxy, { signal }) : false;
    const options = { method, headers, agent, signal, secureContext: secure ? secureContextFor({}) : undefined };
    const request = (secure ? https : http).request(url, options);
    // An error after the response has begun also ends the response, and is reported from there.
    request.on('error', () => undefined).end(body);
    const [response] = (await once(request, 'response', { signal })) as [http.IncomingMessage];
    return { status: response.statusCode ?? 0, body: await readBody(response, url) };
  } catch (error) {
    if (error instanceof RefusedError) throw error;
    if (signal.aborted) throw new TransientError(`${url.host} timed out`);
    // Report only the code: the message may quote the proxy's URL with its password.
    const { code = 'connection failed' } = error as NodeJS.ErrnoException;
    throw new TransientError(`${url.host} cannot be reached: ${code}`);
  }
};

async function readBody(response: AsyncIterable<Buffer>, { host }: URL): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new RefusedError(`${host} answered with more than 1 MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function statusError(who: string, status: number): Error {
  const message = `${who} answered ${status}`;
  return status >= 500 || status === 429 || status === 408 ? new TransientError(message) : new RefusedError(message);
}

/** The JSON of a successful answer. An error quotes nothing of the body, which may hold a token. */
export async function askForJson<T>(
  client: Send,
  request: IdentityRequest,
  schema: v.GenericSchema<string, T>,
): Promise<T> {
  const { status, body } = await client(request);
  if (status !== 200) throw statusError(request.url.host, status);
  const result = v.safeParse(schema, body.toString());
  if (!result.success) throw new RefusedError(`${request.url.host} sent no token`);
  return result.output;
}
