import type { Express } from 'express';
import { createServer, IncomingMessage, ServerResponse, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Logger } from 'pino';
import { createApp } from './http/app.js';
import type { FunctionDefinition } from '../sdk/contract.js';
import { Engine } from './engine.js';
import { keepHeapSmall } from './heap.js';
import { createLog } from './log.js';
import type { Joined } from './outside.js';
import { serverSettings, type ServerSettings } from './server-settings.js';
import { SettingError, Settings } from '../sdk/settings.js';

/** Longer than the proxies in front keep a connection, so that we never close one just as it is reused. */
const KEEP_ALIVE_MS = 120_000;

export interface Service {
  app: Express;
  settings: ServerSettings;
  log: Logger;
  stop(): Promise<void>;
}

/** The running functions, without a socket or signal handlers. */
export function createService(definitions: FunctionDefinition[], env: Record<string, string | undefined>): Service {
  const settings = serverSettings(definitions, new Settings(env));
  const log = createLog(settings.logLevel, settings.dryRun ? { dryRun: true } : null);
  for (const { names, cause } of settings.stopped) log.error({ functions: names, cause }, 'function stopped');
  const engine = new Engine(settings, log);
  return { app: createApp(engine, settings, log), settings, log, stop: () => engine.stop() };
}

/** Runs the functions until SIGTERM or SIGINT. A bad setting of the process ends it, with one line that names it. */
export function runServer({ functions, mistakes }: Joined, env = process.env): void {
  let service: Service;
  try {
    service = createService(functions, env);
  } catch (error) {
    if (error instanceof SettingError) die(error.message);
    throw error;
  }

  keepHeapSmall();
  const { app, settings, log } = service;
  for (const mistake of mistakes) log.error({ mistake }, 'function left out');
  const server = serverFor(app);
  server.once('error', (error) => die(`ADDRESS and PORT cannot be used: ${error.message}`));
  server.listen(settings.port, settings.address, () => {
    const { address, port } = server.address() as AddressInfo;
    log.info({ address, port, functions: settings.functions.map(({ name }) => name) }, 'listening');
  });

  // The socket stays open meanwhile: a 503 is retried, and a reply in progress gets through.
  let stopping: Promise<void> | undefined;
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.on(signal, () => void (stopping ??= service.stop().then(() => process.exit(0))));
  }
}

/** Express changes the prototype of each request and response, which is slow. These classes have it from the start. */
function serverFor(app: Express): Server {
  class Request extends IncomingMessage {}
  class Response<T extends IncomingMessage> extends ServerResponse<T> {}
  app.request = Object.setPrototypeOf(Request.prototype, app.request) as Express['request'];
  app.response = Object.setPrototypeOf(Response.prototype, app.response) as Express['response'];
  return createServer({ IncomingMessage: Request, ServerResponse: Response, keepAliveTimeout: KEEP_ALIVE_MS }, app);
}

function die(message: string): never {
  console.error(`sluice: ${message}`);
  process.exit(1);
}
