// The webhook's routes: one for each kind that has a gate, and the probes.
import express, { type ErrorRequestHandler, type Express } from 'express';
import type { Logger } from 'pino';
import { parseJson } from '../data/bounded-json.js';
import { bodyReader } from '../runtime/http/body.js';
import type { Admission } from '../sdk/contract.js';
import { pathOf } from './names.js';
import type { Reviewer } from './review.js';

/** For all large bodies together. It is well within the container's memory limit, even once they are parsed. */
const BODIES_MIB = 16;

export function createApp(admissions: Admission[], reviewer: Reviewer, log: Logger): Express {
  const app = express().disable('x-powered-by').disable('etag');
  app.get(['/health/liveness', '/health/readiness'], (_request, response) => response.end());

  const readBody = bodyReader(BODIES_MIB);
  for (const admission of admissions) {
    app.post(pathOf(admission), readBody, async (request, response) => {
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
