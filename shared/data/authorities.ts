// The certificate authorities that this process trusts, found as Go finds them for kubectl and the nodes.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext, type SecureContextOptions } from 'node:tls';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

let defaultFolders: string[] = [];
let added: string[] | undefined;

/** For the command. The server's image holds no authority that Node lacks, and to read them would slow each wake. */
export function trustThisMachine(): void {
  defaultFolders = ['/etc/ssl/certs', '/etc/pki/tls/certs'];
}

/** Node's authorities, the machine's, and `more` as PEM text. Undefined if that is only Node's own. */
export function trustedAuthorities(more: string[] = []): string[] | undefined {
  added ??= addedBy(process.env);
  return added.length || more.length ? [...rootCertificates, ...added, ...more] : undefined;
}

/** As in Go, the trusted certificate may be an intermediate one, or the server's own. */
export const secureContextFor = (options: SecureContextOptions): SecureContext =>
  createSecureContext({ ...options, ca: options.ca ?? trustedAuthorities(), allowPartialTrustChain: true });

/** The certificates that the environment names and Node does not ship, each once. */
function addedBy({ NODE_EXTRA_CA_CERTS, SSL_CERT_FILE, SSL_CERT_DIR }: NodeJS.ProcessEnv): string[] {
  const folders = SSL_CERT_DIR ? SSL_CERT_DIR.split(path.delimiter) : defaultFolders;
  const inFolder = (folder: string) => orNone(() => readdirSync(folder)).map((name) => path.join(folder, name));
  const found = [NODE_EXTRA_CA_CERTS, SSL_CERT_FILE, ...folders.flatMap(inFolder)].flatMap((file) =>
    file ? orNone(() => readFileSync(file, 'latin1').match(CERTIFICATE) ?? []) : [],
  );
  const withoutSpace = (pem: string) => pem.replace(/\s/g, '');
  const distinct = new Map(found.map((pem) => [withoutSpace(pem), pem]));
  if (distinct.size) for (const pem of rootCertificates) distinct.delete(withoutSpace(pem));
  return [...distinct.values()];
}

/** Go and Node both pass over a file or folder that they cannot read. */
function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
