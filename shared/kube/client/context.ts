// One context of a kubeconfig, as options for a request. The official KubeConfig brings certificates, proxies and auth
// providers; this adds what kubectl does and it does not.
import { KubeConfig, type Cluster, type User } from '@kubernetes/client-node';
import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { ExecPlugin } from './exec-plugin.js';
import { anonymousUser, type Entry } from './kubeconfig-file.js';

export interface ContextParts {
  name: string;
  namespace: string;
  cluster: Entry<'cluster'>;
  user: Entry<'user'>;
  /** The proxy for a server, unless the cluster has a `proxy-url`. */
  proxyFor?: (server: URL) => string | undefined;
}

export class Context extends KubeConfig {
  readonly #user: Entry<'user'>;
  readonly #impersonation: Record<string, string | string[]>;
  readonly #plugin?: ExecPlugin;

  constructor({ name, namespace, cluster, user, proxyFor }: ContextParts) {
    super();
    const server = serverOf(cluster);
    // Credentials stay off plain HTTP, such as `kubectl proxy`, unless the cluster is marked as insecure.
    this.#user = server.protocol === 'https:' || cluster['insecure-skip-tls-verify'] ? user : anonymousUser();
    this.#impersonation = impersonationOf(user);
    const { exec } = this.#user;
    if (exec && !hasOwnCredential(this.#user)) {
      const command = /[/\\]/.test(exec.command) ? user.resolve(exec.command) : exec.command;
      if (!command) throw new Error(`the user of context "${name}" has an exec plugin with no command`);
      this.#plugin = new ExecPlugin({ ...exec, command }, cluster);
    }
    // With socks5h the proxy looks the server's name up, as it does for kubectl.
    const proxyUrl = (cluster['proxy-url'] || proxyFor?.(server))?.replace(/^socks5:/, 'socks5h:');
    this.loadFromOptions({
      clusters: [{ ...clusterOf(cluster, server), name, proxyUrl }],
      users: [{ ...userOf(this.#user), name }],
      contexts: [{ name, cluster: name, user: name, namespace: namespace || undefined }],
      currentContext: name,
    });
  }

  /** When the exec plugin's credential expires. Infinity if there is no plugin, or it names no expiry. */
  get expiresAt(): number {
    return this.#plugin?.expiresAt ?? Infinity;
  }

  /** To be called when the server has refused the credential. */
  refused(): void {
    this.#plugin?.forget();
  }

  override async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    const given = await this.#plugin?.credential();
    if (given?.clientKeyData) Object.assign(options, { cert: given.clientCertificateData, key: given.clientKeyData });
    await super.applyToHTTPSOptions(options);
    const token = given?.token || tokenOf(this.#user);
    Object.assign((options.headers ??= {}), token && { Authorization: `Bearer ${token}` }, this.#impersonation);
  }
}

function serverOf({ server }: Entry<'cluster'>): URL {
  const url = URL.parse(server.includes('://') ? server.trim() : `http://${server}`);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`the server "${server}" is not an HTTP or HTTPS URL`);
  return url;
}

const clusterOf = (cluster: Entry<'cluster'>, server: URL): Omit<Cluster, 'name'> => ({
  server: server.origin + server.pathname.replace(/\/+$/, ''),
  caData: cluster['certificate-authority-data'],
  caFile: cluster.resolve(cluster['certificate-authority']),
  tlsServerName: cluster['tls-server-name'],
  // KubeConfig refuses plain HTTP without this.
  skipTLSVerify: cluster['insecure-skip-tls-verify'] || server.protocol === 'http:',
});

const userOf = (user: Entry<'user'>): Omit<User, 'name'> => ({
  certData: user['client-certificate-data'],
  certFile: user.resolve(user['client-certificate']),
  keyData: user['client-key-data'],
  keyFile: user.resolve(user['client-key']),
  token: user.token.trim(),
  username: user.username,
  password: user.password,
  authProvider: user['auth-provider'],
});

/** kubectl does not run the exec plugin of a user who also has one of these. */
const hasOwnCredential = (user: Entry<'user'>): boolean =>
  Boolean(
    user.token || user.tokenFile || user.username || user['client-certificate'] || user['client-certificate-data'],
  );

/** Reads `tokenFile` each time, as it is rotated. If it cannot be read, the user's inline `token` is used, if there is one. */
function tokenOf(user: Entry<'user'>): string | undefined {
  const file = user.resolve(user.tokenFile || user['token-file']);
  try {
    return file && readFileSync(file, 'utf8').trim();
  } catch (cause) {
    if (user.token) return undefined;
    throw new Error(`the kubeconfig's tokenFile cannot be read: ${(cause as Error).message}`, { cause });
  }
}

function impersonationOf(user: Entry<'user'>): Record<string, string | string[]> {
  const headers = Object.entries<string | string[]>({
    User: user.as,
    Uid: user['as-uid'],
    Group: user['as-groups'],
    ...Object.fromEntries(Object.entries(user['as-user-extra']).map(([key, values]) => [extraHeader(key), values])),
  }).filter(([, value]) => value.length);
  return Object.fromEntries(headers.map(([name, value]) => [`Impersonate-${name}`, [value].flat().map(asUtf8)]));
}

const extraHeader = (key: string): string => `Extra-${encodeURIComponent(key).replace(/[()]/g, percent)}`;
const percent = (character: string): string => `%${character.charCodeAt(0).toString(16)}`;

/** Node sends a header as Latin-1, and the API server reads it as UTF-8. */
const asUtf8 = (text: string): string => Buffer.from(text).toString('latin1');
