// The webhook server, for clusters without MutatingAdmissionPolicy. It only adds the gates; the functions lift them.
import { once } from 'node:events';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '../data/deadline.js';
import { ClusterReader } from '../kube/client/reader.js';
import { keepHeapSmall } from '../runtime/heap.js';
import { createLog } from '../runtime/log.js';
import type { FunctionDefinition } from '../sdk/contract.js';
import { SettingError, Settings } from '../sdk/settings.js';
import { createApp } from './app.js';
import { checkCertificate, type CertificateOptions } from './certificate.js';
import type { KeyPair } from './issue.js';
import { admissionsOf, configurationName } from './names.js';
import { Reviewer } from './review.js';
import { gateSettings } from './settings.js';

const CHECK_EVERY_MS = 60_000;
const BETWEEN_CHECKS_MS = 2000;
/** Longer than the API server keeps an idle connection, so that we never close one just as it is reused. */
const KEEP_ALIVE_MS = 120_000;
/** Each may hold buffers for TLS and a small body. Several API servers in a burst open fewer than this. */
const MOST_CONNECTIONS = 400;
const HAND_OVER_MS = 5000;
/** By then the API server has given up on any request that is still open. */
const DRAIN_MS = 2000;

/** Resolves after SIGTERM or SIGINT. Throws a `SettingError` for a bad setting. */
export async function serveGate(functions: FunctionDefinition[], env: Record<string, string | undefined>) {
  const { namespace, port, address, logLevel, external, client } = gateSettings(new Settings(env));
  keepHeapSmall();
  const log = createLog(logLevel);
  const clusters = { managed: client, management: client };
  const admissions = admissionsOf(functions, namespace);
  const app = createApp(admissions, new Reviewer(new ClusterReader(clusters), log), log);

  // Until it has a certificate every handshake fails, the readiness probe's too.
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, app);
  boundConnections(server);
  await once(server.listen(port, address), 'listening').catch((error: unknown) => {
    throw new SettingError('ADDRESS', `and PORT cannot be used: ${(error as Error).message}`);
  });
  log.info({ address, port: (server.address() as AddressInfo).port }, 'listening');

  let served: string | undefined;
  const use = ({ cert, key }: KeyPair) => {
    if (cert === served) return;
    server.setSecureContext({ cert, key });
    served = cert;
    log.info('serving a certificate');
  };
  void keepChecking(server, {
    clusters,
    namespace,
    external,
    configurations: admissions.map(configurationName),
    log,
    use,
  });

  await Promise.race([once(process, 'SIGTERM').then(() => handOver(server)), once(process, 'SIGINT')]);
  await within(DRAIN_MS, once(server.close(), 'close'));
}

/** Drops the oldest connection to make room. Refusing the newest would let idle callers shut out the API server. */
function boundConnections(server: Server): void {
  const open = new Set<Duplex>();
  server.on('connection', (socket) => {
    open.add(socket.once('close', () => open.delete(socket)));
    const [oldest] = open;
    if (oldest && open.size > MOST_CONNECTIONS && open.delete(oldest)) oldest.destroy();
  });
}

/**
 * Goes on answering until the Service has stopped sending to us, and has the API server end each kept connection.
 * Were we to close one just as it is reused, that pod would go ungated.
 */
async function handOver(server: Server): Promise<void> {
  server.prependListener('request', (_request, response) => response.setHeader('connection', 'close'));
  await sleep(HAND_OVER_MS);
}

/** Each minute, and sooner after a failed check or handshake: that is how a lost `caBundle` shows. */
async function keepChecking(server: Server, options: CertificateOptions): Promise<void> {
  let checkSoon = (): void => undefined;
  server.on('tlsClientError', () => checkSoon());
  while (server.listening) {
    const trouble = new Promise<void>((resolve) => (checkSoon = resolve));
    await checkCertificate(options).catch((error: unknown) => {
      options.log.error({ error: (error as Error).message }, 'the certificate check failed');
      checkSoon();
    });
    await Promise.all([sleep(BETWEEN_CHECKS_MS), within(CHECK_EVERY_MS, trouble)]);
  }
}
