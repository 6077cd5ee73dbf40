// Any pod can post to us, so the bodies that are being read share one budget, and each has a deadline.
import express, { type Request, type RequestHandler } from 'express';
import { MemoryBudget } from '../../data/memory-budget.js';
import { Unavailable } from './errors.js';

const MIB = 2 ** 20;
export const BODY_MIB = 4;
const DEADLINE_SECONDS = 10;
/** No more than a connection's own buffer. Bodies this small need no budget, so a source's references always get in. */
const SMALL_BYTES = 64 * 1024;

/** Reads the body into a Buffer. */
export function bodyReader(budgetMib: number): RequestHandler {
  const budget = new MemoryBudget(budgetMib * MIB);
  const readRaw: RequestHandler = express.raw({ type: () => true, limit: BODY_MIB * MIB });

  return (request, response, next) => {
    const refuse = (why: string) => {
      // Otherwise Node would go on reading the body, to keep the connection.
      response.setHeader('connection', 'close');
      next(new Unavailable(why));
    };
    const bytes = mostBytesOf(request);
    if (bytes > SMALL_BYTES) {
      const giveBack = budget.tryReserve(bytes);
      if (!giveBack) {
        refuse(`The ${budgetMib} MiB for request bodies are in use.`);
        return;
      }
      response.once('close', giveBack);
    }

    const late = setTimeout(() => refuse(`The body took over ${DEADLINE_SECONDS} s.`), DEADLINE_SECONDS * 1000);
    void readRaw(request, response, (error?: unknown) => {
      clearTimeout(late);
      if (!response.headersSent) next(error);
    });
  };
}

/** A body that is chunked or compressed may grow to the limit. */
function mostBytesOf({ headers }: Request): number {
  const unknown = headers['transfer-encoding'] ?? headers['content-encoding'];
  return Math.min(unknown ? Infinity : Number(headers['content-length'] ?? 0), BODY_MIB * MIB);
}
