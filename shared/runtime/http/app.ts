// The HTTP surface.
import express, { type Express, type NextFunction, type Request, type Response } from 'express';
import { STATUS_CODES } from 'node:http';
import type { Logger } from 'pino';
import { within } from '../../data/deadline.js';
import { isRecord } from '../../data/json.js';
import { binaryMessage, receive } from './cloud-events.js';
import type { Engine } from '../engine.js';
import { BadRequest, Unavailable } from './errors.js';
import { BODY_MIB, bodyReader } from './body.js';
import type { ServerSettings } from '../server-settings.js';
import { Trace } from '../queue/trace.js';

const DECISIONS_TYPE = 'dev.kube-sluice.decisions';
const PING_TYPE = 'dev.knative.sources.ping';
const OBJECT_TYPE = /^dev\.knative\.apiserver\.(ref|resource)\.(add|update|delete)$/;

const REPLY_WAIT_MS = 5000;
const BODIES_MIB = 64;

export function createApp(engine: Engine, { service }: ServerSettings, log: Logger): Express {
  const answer = (response: Response, status: number) => {
    engine.metrics.events.inc({ status });
    return response.status(status);
  };

  /** Queues the event's work. Gives 204 if there is none, 200 if `trace` will collect its decisions, or else 202. */
  async function take({ headers, body }: Request, trace?: Trace): Promise<200 | 202 | 204> {
    const event = receive(headers, Buffer.isBuffer(body) ? body.toString() : '');
    if (event.type === PING_TYPE) {
      const data = event.data();
      await engine.ping(isRecord(data) && data.resync === true);
      return 202;
    }
    if (!OBJECT_TYPE.test(event.type) || !(await engine.accept(event.data(), trace))) return 204;
    return trace ? 200 : 202;
  }

  async function takeAndReply(request: Request, response: Response): Promise<void> {
    const trace = new Trace();
    const status = await take(request, trace);
    if (status !== 200) {
      answer(response, status).end();
      return;
    }
    await within(REPLY_WAIT_MS, trace.done());
    // On Knative any pod can ask.
    const decisions = service ? trace.ownDecisions() : trace.decisions();
    const { headers, body } = binaryMessage(DECISIONS_TYPE, '/sluice', { decisions });
    answer(response, 200).writeHead(200, headers).end(body);
  }

  function refuse(error: Error & { status?: number }, _request: Request, response: Response, _next: NextFunction) {
    const status = statusFor(error);
    if (status === 503 && !(error instanceof Unavailable)) log.error({ error: error.stack }, 'request failed');
    problem(answer(response, status), status === 413 ? `The body is over ${BODY_MIB} MiB.` : error.message);
  }

  const readBody = bodyReader(BODIES_MIB);
  return express()
    .disable('x-powered-by')
    .disable('etag')
    .post('/queue', readBody, async (request, response) => void answer(response, await take(request)).end())
    .post('/', readBody, takeAndReply)
    .get(['/health/liveness', '/health/readiness'], (_request, response) => void response.end('ok\n'))
    .get('/metrics', async (_request, response) => {
      const { registry } = engine.metrics;
      response.setHeader('content-type', registry.contentType).end(await registry.metrics());
    })
    .use((_request, response) => problem(response.status(404), 'Post CloudEvents to / or /queue.'))
    .use(refuse);
}

/** Never 500, which sources do not retry. `status` is set by the body reader. */
function statusFor(error: Error & { status?: number }): number {
  if (error.status === 413) return 413;
  return error instanceof BadRequest || (error.status ?? 500) < 500 ? 400 : 503;
}

function problem(response: Response, detail: string): void {
  const status = response.statusCode;
  response
    .setHeader('content-type', 'application/problem+json')
    .end(JSON.stringify({ title: STATUS_CODES[status], status, detail }));
}
