// The webhook's routes: one for each kind that has a gate, and the probes.
import express, { type ErrorRequestHandler, type Express } from 'express';
import type { Logger } from 'pino';
import { parseJson } from '../data/bounded-json.js';
import type { Admission } from '../sdk/contract.js';
import { pathOf } from './names.js';
import type { Reviewer } from './review.js';

/** The API server takes objects of up to 3 MiB. */
const MAX_BODY = '4mb';

export function createApp(admissions: Admission[], reviewer: Reviewer, log: Logger): Express {
  const app = express().disable('x-powered-by').disable('etag');
  app.get(['/health/liveness', '/health/readiness'], (_request, response) => response.end());

  for (const admission of admissions) {
    app.post(pathOf(admission), express.raw({ type: () => true, limit: MAX_BODY }), async (request, response) => {
      const answer = await reviewer.answer(admission, parseJson(String(request.body), 'body'));
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
    });
  }

  // Without the request's uid no answer is valid. The API server ignores the failure, and creates the object.
  const unreadable: ErrorRequestHandler = (error: Error, _request, response, _next) => {
    log.warn({ error: error.message }, 'a request could not be read');
    response.writeHead(400, { 'content-type': 'text/plain' }).end(`not an AdmissionReview: ${error.message}\n`);
  };
  return app.use(unreadable);
}
