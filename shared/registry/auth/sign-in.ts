// Answers a registry's challenges, and keeps the tokens that it grants.
import { LRUCache } from 'lru-cache';
import * as v from 'valibot';
import { SingleFlight } from '../../data/single-flight.js';
import { bodyOf, Quotas } from '../answers.js';
import { parseChallenge, type BearerChallenge, type Challenge } from './challenge.js';
import { isSuccess, MIB, type Request } from '../http/exchange.js';
import { ImageError } from '../failure.js';
import { goStruct, parseBody } from '../go-json.js';
import type { Credentials, Login } from './logins.js';
import type { Answer, Transport, Visit } from '../http/transport.js';

const BASIC_MS = 5 * 60_000;
/** The token protocol's default. */
const TOKEN_SECONDS = 60;
/** How many other hosts' challenges are answered for one request. */
const FOREIGN_CHALLENGES = 2;
const REFRESH_TOKEN_USER = '<token>';

const Token = v.fallback(v.optional(v.pipe(v.string(), v.regex(/^[!-~]+$/))), undefined);
const Grant = goStruct({ token: Token, access_token: Token, expires_in: v.fallback(v.number(), TOKEN_SECONDS) });

export interface Session extends Visit {
  login?: Login;
}

interface Pass {
  authorization: string;
  ttl: number;
}

export class SignIn {
  /** Per origin, repository and login, so that no tenant can use another's token. Never leaves the process. */
  readonly #passes = new LRUCache<string, string>({
    max: 2000,
    maxSize: 16 * MIB,
    sizeCalculation: (authorization, id) => authorization.length + id.length,
  });
  readonly #signingIn = new SingleFlight();
  readonly #realmQuotas = new Quotas();

  constructor(private readonly transport: Transport) {}

  /** Sends the request, and again with a pass if it is challenged. */
  async send(session: Session, request: Request): Promise<Answer> {
    let answer = await this.#sendToHost(session, request, (each) => this.transport.sendToRegistry(session, each));
    for (let hosts = 0; answer.status === 401 && answer.foreign && hosts < FOREIGN_CHALLENGES; hosts++) {
      // The login belongs to the host that redirected us, so the other host is asked anonymously.
      const anonymous = { ...session, login: undefined };
      answer = await this.#sendToHost(anonymous, { ...request, url: answer.url }, (each) =>
        this.transport.send(anonymous, each),
      );
    }
    return answer;
  }

  async #sendToHost(session: Session, request: Request, send: (request: Request) => Promise<Answer>): Promise<Answer> {
    const { route, login } = session;
    const id = JSON.stringify([request.url.origin, route.host, route.path, route.insecure, login?.id]);
    const first = await send({ ...request, authorization: this.#passes.get(id) });
    if (isRefused(first)) this.#passes.delete(id);
    if (!isChallenged(first)) return first;

    const challenge = parseChallenge(first.headers['www-authenticate'] ?? '');
    if (!challenge) return first;
    const pass = await this.#signingIn.run(id + JSON.stringify(challenge), () => this.#passFor(session, challenge));
    if (!pass) return first;

    const second = await send({ ...request, authorization: pass.authorization });
    if (!isRefused(second)) this.#passes.set(id, pass.authorization, { ttl: pass.ttl });
    return second;
  }

  async #passFor(session: Session, challenge: Challenge): Promise<Pass | undefined> {
    const { route, login } = session;
    if (challenge.scheme === 'basic') {
      const credentials = await login?.obtain();
      return credentials && { authorization: basic(credentials), ttl: BASIC_MS };
    }

    const realm = URL.canParse(challenge.realm) ? new URL(challenge.realm) : undefined;
    if (realm?.protocol !== 'https:' && !(route.insecure && realm?.protocol === 'http:')) {
      throw new ImageError(`${route.host} names a token realm that is not an HTTPS URL`);
    }
    const quota = JSON.stringify([route.host, realm.host, login?.id]);
    const answer = await this.#realmQuotas.within(quota, () => this.#askRealm(session, realm, challenge));
    const grant = parseBody(Grant, bodyOf(answer));
    const token = grant?.access_token ?? grant?.token;
    if (!grant || !token) throw new ImageError(`${realm.host} sent no token`);
    const seconds = Math.min(Math.max(Math.floor(grant.expires_in), 1), 3600);
    // Keep the token for 90% of its life, so that it cannot expire while a request is on its way.
    return { authorization: `Bearer ${token}`, ttl: seconds * 900 };
  }

  /** CRI-O asks by GET, and containerd by OAuth's POST, so a realm may know only one of them. */
  async #askRealm(session: Session, realm: URL, { service, scopes }: BearerChallenge): Promise<Answer> {
    const credentials = await session.login?.obtain();
    const wanted = { service, scopes: [...new Set([`repository:${session.route.path}:pull`, ...scopes])] };
    if (credentials?.username === REFRESH_TOKEN_USER && !session.login?.inPullSecret) {
      const grant = { grant_type: 'refresh_token', refresh_token: credentials.password };
      return this.transport.send(session, byPost(realm, wanted, grant));
    }

    const first = await this.transport.send(session, byGet(realm, wanted, credentials));
    if (!credentials || ![400, 401, 404, 405].includes(first.status)) return first;
    const second = await this.transport.send(
      session,
      byPost(realm, wanted, { grant_type: 'password', ...credentials }),
    );
    return first.status === 401 && !isSuccess(second) ? first : second;
  }
}

type Wanted = Pick<BearerChallenge, 'service' | 'scopes'>;

const TOKEN_REQUEST = { accept: 'application/json', maxBytes: MIB };

const isChallenged = ({ status, foreign }: Answer): boolean => status === 401 && !foreign;

/** ECR answers 403, and not with a challenge, to a token that it no longer takes. */
const isRefused = (answer: Answer): boolean => isChallenged(answer) || (answer.status === 403 && !answer.foreign);

const basic = ({ username, password }: Credentials): string =>
  `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

function byGet(realm: URL, { service, scopes }: Wanted, credentials?: Credentials): Request {
  const url = new URL(realm);
  if (service) url.searchParams.set('service', service);
  for (const scope of scopes) url.searchParams.append('scope', scope);
  return { ...TOKEN_REQUEST, method: 'GET', url, authorization: credentials && basic(credentials) };
}

function byPost(url: URL, { service = '', scopes }: Wanted, grant: Record<string, string>): Request {
  const form = new URLSearchParams({ ...grant, client_id: 'sluice', service, scope: scopes.join(' ') });
  return { ...TOKEN_REQUEST, method: 'POST', url, form };
}
