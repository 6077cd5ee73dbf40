// The pull side of the OCI distribution API: tags, manifests and blobs.
import { bodyOf, errorOf, isTransient, Quotas } from './answers.js';
import { hasDigest, INDEX_TYPES } from './documents.js';
import { isSuccess, MIB } from './http/exchange.js';
import { ImageError } from './failure.js';
import { apiHost, isDigest } from './reference.js';
import { SignIn, type Session } from './auth/sign-in.js';
import { Transport, type Answer, type TransportSettings } from './http/transport.js';

const ACCEPT = {
  manifests: [
    ...INDEX_TYPES,
    'application/vnd.oci.image.manifest.v1+json',
    'application/vnd.docker.distribution.manifest.v2+json',
    '*/*',
  ].join(', '),
  blobs: '*/*',
};
const NOT_IMPLEMENTED = 501;

type Endpoint = keyof typeof ACCEPT;

export class RegistryClient {
  readonly #signIn: SignIn;
  readonly #quotas = new Quotas();

  constructor(settings: TransportSettings) {
    this.#signIn = new SignIn(new Transport(settings));
  }

  /** A tag's digest by HEAD, which Docker Hub does not count as a pull. Undefined if only a GET can tell. */
  async resolve(session: Session, tag: string): Promise<string | undefined> {
    const answer = await this.#ask(session, 'HEAD', 'manifests', tag);
    // After any other error, fall back to GET: some registries refuse only HEAD, and a GET's body names the cause.
    if (answer.status === 401 || (isTransient(answer) && answer.status !== NOT_IMPLEMENTED)) throw errorOf(answer);
    const digest = answer.headers['docker-content-digest'];
    return isSuccess(answer) && typeof digest === 'string' && isDigest(digest) ? digest : undefined;
  }

  /** What is asked for by digest is checked against it. */
  async fetch(session: Session, endpoint: Endpoint, version: string): Promise<Buffer> {
    const body = bodyOf(await this.#ask(session, 'GET', endpoint, version));
    if (isDigest(version) && !hasDigest(body, version)) {
      throw new ImageError(`${session.route.host} sent content that does not match its digest`);
    }
    return body;
  }

  #ask(session: Session, method: 'GET' | 'HEAD', endpoint: Endpoint, version: string): Promise<Answer> {
    const { host, path, mirrorOf } = session.route;
    const url = new URL(`https://${apiHost(host)}/v2/${path}/${endpoint}/${version}`);
    // As containerd does: a mirror of several registries learns from this which one is meant.
    if (mirrorOf) url.searchParams.set('ns', mirrorOf);
    const request = { method, url, accept: ACCEPT[endpoint], maxBytes: 4 * MIB };
    // A spent pull quota must stop neither HEAD nor another login.
    const quota = JSON.stringify([host, session.login?.id, method]);
    return this.#quotas.within(quota, () => this.#signIn.send(session, request));
  }
}
