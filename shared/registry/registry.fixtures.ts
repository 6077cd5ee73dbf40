// Registries on loopback that a test can make demand a login or misbehave.
import { generateKeyPairSync, randomUUID, sign, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { base64 } from './logins.fixtures.js';
import { digestOf, INDEX_TYPES } from './documents.js';

/** Node can read a certificate but not make one, so this writes the DER: self-signed, for 127.0.0.1. */
function selfSigned(): { cert: string; key: string } {
  const der = (tag: number, ...parts: Buffer[]) => {
    const body = Buffer.concat(parts);
    const size =
      body.length < 128
        ? [body.length]
        : body.length < 256
          ? [0x81, body.length]
          : [0x82, body.length >> 8, body.length];
    return Buffer.concat([Buffer.from([tag, ...size]), body]);
  };
  const hex = (text: string) => Buffer.from(text, 'hex');
  const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const ecdsaWithSha256 = sequence(der(6, hex('2a8648ce3d040302')));
  const name = sequence(der(0x31, sequence(der(6, hex('550403')), der(0x0c, Buffer.from('registry')))));
  const validity = sequence(der(0x17, Buffer.from('200101000000Z')), der(0x18, Buffer.from('99991231235959Z')));
  const altName = sequence(der(6, hex('551d11')), der(4, sequence(der(0x87, hex('7f000001')))));
  const version3 = der(0xa0, der(2, hex('02')));
  const serial = der(2, hex('01'));
  const subjectKey = publicKey.export({ type: 'spki', format: 'der' });
  const signed = sequence(
    version3,
    serial,
    ecdsaWithSha256,
    name,
    validity,
    name,
    subjectKey,
    der(0xa3, sequence(altName)),
  );
  const certificate = sequence(signed, ecdsaWithSha256, der(3, hex('00'), sign('sha256', signed, privateKey)));
  return {
    cert: new X509Certificate(certificate).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}

export const TLS = selfSigned();

/** Gives the `host:port`. The server ends with the test. */
export async function listen(server: http.Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

interface Entry {
  digest: string;
  mediaType?: string;
  platform?: object;
}

interface Options {
  auth?: 'basic' | 'bearer';
  login?: string;
  realm?: string;
  plain?: boolean;
  /** It sends no `Docker-Content-Digest`. */
  noDigests?: boolean;
}

/** It has one repository, `app`, whose tag `latest` starts as an index of amd64 and arm64. */
export class TestRegistry {
  host = '';
  connections = 0;
  readonly requests: { method?: string; url: string; authorization?: string }[] = [];
  readonly content = new Map<string, string>();
  readonly tokens = new Set<string>();
  /** Returns something if it has dealt with the request. */
  intercept?: (request: http.IncomingMessage, response: http.ServerResponse) => unknown;

  private constructor(private readonly options: Options) {}

  static async start(options: Options = {}): Promise<TestRegistry> {
    const registry = new TestRegistry(options);
    const server = options.plain ? http.createServer() : https.createServer(TLS);
    server.on('request', (request, response) => void registry.#answer(request, response));
    registry.host = await listen(server.on('connection', () => registry.connections++));
    registry.tag({ manifests: [registry.entry('amd64'), registry.entry('arm64')] });
    return registry;
  }

  get image(): string {
    return `${this.host}/app`;
  }

  tag(document: object): string {
    this.content.set('latest', JSON.stringify(document));
    return this.store(document);
  }

  store(document: object): string {
    const digest = digestOf(Buffer.from(JSON.stringify(document)));
    this.content.set(digest, JSON.stringify(document));
    return digest;
  }

  manifest(architecture: string, Labels?: object): object {
    return { config: { digest: this.store({ architecture, config: { Labels } }) } };
  }

  /** An index of these architectures. */
  index(...architectures: string[]): { manifests: Entry[] } {
    return { manifests: architectures.map((architecture) => this.entry(architecture)) };
  }

  /** An entry that names no platform. */
  wrap(document: object): Entry {
    return { digest: this.store(document), mediaType: 'manifests' in document ? INDEX_TYPES[0] : undefined };
  }

  /** The requests that Docker Hub would count as pulls. */
  get pulls(): number {
    return this.requests.filter(({ method, url }) => method === 'GET' && url.includes('/manifests/')).length;
  }

  entry(architecture: string, { os = 'linux', labels }: { os?: string; labels?: object } = {}): Entry {
    return { digest: this.store(this.manifest(architecture, labels)), platform: { architecture, os } };
  }

  async #answer(request: http.IncomingMessage, response: http.ServerResponse): Promise<unknown> {
    const { auth, login, realm = `https://${this.host}/token` } = this.options;
    const url = request.url ?? '';
    const authorization = request.headers.authorization;
    this.requests.push({ method: request.method, url, authorization });
    if (await this.intercept?.(request, response)) return;

    const known = !login || authorization === `Basic ${base64(login)}`;
    const refuse = (challenge: string) =>
      response.writeHead(401, { 'www-authenticate': challenge, 'content-length': 0 }).end();
    if (url.startsWith('/token')) {
      const token = randomUUID();
      this.tokens.add(`Bearer ${token}`);
      return known ? response.end(JSON.stringify({ access_token: token })) : refuse('Basic');
    }
    if (auth === 'basic' && !known) return refuse('Basic realm="test"');
    if (auth === 'bearer' && !this.tokens.has(authorization ?? ''))
      return refuse(`Bearer realm="${realm}",service="test"`);
    const body = this.content.get(url.replace(/^.*\/|\?.*$/g, ''));
    if (!body) return response.writeHead(404).end('{"errors":[{"code":"MANIFEST_UNKNOWN"}]}');
    if (!this.options.noDigests) response.setHeader('docker-content-digest', digestOf(Buffer.from(body)));
    return response.writeHead(200, { 'content-length': Buffer.byteLength(body) }).end(body);
  }
}
