// The webhook's certificate: read from its Secret, issued when due, and named in each configuration's `caBundle`.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { Logger } from 'pino';
import { NAMES } from '../kube/install.js';
import type { Clusters } from '../kube/client/api-client.js';
import { SECRET, type Secret } from '../kube/kinds.js';
import { ClusterReader } from '../kube/client/reader.js';
import { Writer } from '../kube/client/writer.js';
import { Conflict } from '../kube/writes.js';
import type { KeyPair } from './issue.js';
import { WEBHOOK_CONFIGURATION } from './names.js';

const RENEW_BEFORE_MS = 90 * 86_400_000;
const ATTEMPTS = 4;

export interface CertificateOptions {
  clusters: Clusters;
  namespace: string;
  /** Somebody else writes the Secret and the `caBundle`. */
  external: boolean;
  /** The names of the webhook configurations. Any may be absent. */
  configurations: string[];
  log: Logger;
  /** Called with the key pair to serve, at each check. */
  use(pair: KeyPair): void;
}

interface Stored extends KeyPair {
  /** What the API server is to trust: the certificate, and after a renewal also the one before it. */
  bundle: string;
  expiresAt: number;
}

const encode = (text: string): string => Buffer.from(text).toString('base64');

/** Undefined unless the Secret holds a certificate for this host, with its key. */
function storedIn({ data = {} }: Secret, host: string): Stored | undefined {
  const text = (name: string) => Buffer.from(data[name] ?? '', 'base64').toString();
  const cert = text('tls.crt');
  const key = text('tls.key');
  try {
    const parsed = new X509Certificate(cert);
    if (!parsed.checkHost(host) || !parsed.checkPrivateKey(createPrivateKey(key))) return undefined;
    const bundle = text('ca.crt').includes(cert) ? text('ca.crt') : cert;
    return { cert, key, bundle, expiresAt: Date.parse(parsed.validTo) };
  } catch {
    return undefined;
  }
}

/** Safe to run in several replicas at once: each write is conditional, and the loser starts over with the winner's. */
export async function checkCertificate(options: CertificateOptions, now = Date.now()): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      await checkOnce(options, now);
      return;
    } catch (error) {
      if (!(error instanceof Conflict) || attempt === ATTEMPTS) throw error;
    }
  }
}

async function checkOnce(options: CertificateOptions, now: number): Promise<void> {
  const { clusters, namespace, external } = options;
  const host = `${NAMES.webhook}.${namespace}.svc`;
  // Through the API, as a mounted copy lags by a minute or more.
  const secret = await new ClusterReader(clusters).get(SECRET, NAMES.webhook, namespace);
  if (!secret) throw new Error(`Secret ${namespace}/${NAMES.webhook} does not exist`);

  const stored = storedIn(secret, host);
  // First, so that a renewal that fails leaves us serving what is still good.
  if (stored) options.use(stored);
  if (external) {
    if (!stored)
      throw new Error(`Secret ${namespace}/${NAMES.webhook} has no tls.crt for ${host} that fits its tls.key`);
    return;
  }
  if (stored && stored.expiresAt - now > RENEW_BEFORE_MS) {
    await trust(options, stored.bundle);
    return;
  }

  const { issue } = await import('./issue.js');
  const pair = await issue(host, now);
  // The other replica serves the old one until its next check.
  const bundle = pair.cert + (stored?.cert ?? '');
  const data = { 'tls.crt': encode(pair.cert), 'tls.key': encode(pair.key), 'ca.crt': encode(bundle) };
  await new Writer(clusters).write({ do: 'patch', kind: SECRET, target: secret, body: { data } });
  options.log.info({ host }, 'issued a certificate');
  options.use(pair);
  await trust(options, bundle);
}

/** Needed at every check: a configuration that is applied anew has no `caBundle`, and fails open without a sign. */
async function trust({ clusters, configurations, log }: CertificateOptions, bundle: string): Promise<void> {
  const caBundle = encode(bundle);
  for (const name of configurations) {
    const target = await new ClusterReader(clusters).get(WEBHOOK_CONFIGURATION, name);
    if (!target?.webhooks?.some(({ clientConfig }) => clientConfig.caBundle !== caBundle)) continue;
    const webhooks = target.webhooks.map((each) => ({ ...each, clientConfig: { ...each.clientConfig, caBundle } }));
    await new Writer(clusters).write({ do: 'patch', kind: WEBHOOK_CONFIGURATION, target, body: { webhooks } });
    log.info({ configuration: name }, 'set the caBundle');
  }
}
