// The registry logins of the person who runs the command, from where Docker, Podman, Buildah and Skopeo keep them.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import * as v from 'valibot';
import { decodeText } from '../../data/decode-text.js';
import { SingleFlight } from '../../data/single-flight.js';
import { fixedLogin } from '../../registry/auth/login.js';
import { canonicalHost, cut, DOCKER_HUB } from '../../registry/reference.js';
import type { OwnLogin } from '../../sdk/contract.js';
import type { Environment } from '../output/terminal.js';
import type { Invocation } from './invocation.js';

/** Long enough to answer a keychain's prompt, and shorter than the inspection that waits for it. */
const HELPER_TIMEOUT_MS = 20_000;
const NOT_FOUND = 'credentials not found in native keychain';
const DOCKER_HUB_KEY = 'https://index.docker.io/v1/';
/** It has no `auths` around its entries. */
const LEGACY_FILE = '.dockercfg';
const REFRESH_TOKEN_USER = '<token>';
/** Azure's registry takes a refresh token as this user's password. */
const ACR = { host: /\.azurecr\.(io|cn|us)(:\d+)?$/, user: '00000000-0000-0000-0000-000000000000' };

const text = v.nullish(v.string(), '');
const AUTH = v.object({ auth: text, username: text, password: text, identitytoken: text });
const CONFIG = v.object({
  auths: v.nullish(v.record(v.string(), v.nullable(AUTH)), {}),
  credHelpers: v.nullish(v.record(v.string(), text), {}),
  credsStore: text,
});
const HELPER_ANSWER = v.object({ Username: text, Secret: text });

type Config = v.InferOutput<typeof CONFIG>;
type Credentials = Awaited<ReturnType<OwnLogin['obtain']>>;

export interface Listener {
  /** A login was passed over, and why. */
  skipped(note: string): void;
  used?(host: string): void;
}

/** One file's login for a host, or for some of its repositories. */
interface Entry {
  /** `host` or `host/path`. */
  scope: string;
  id: string;
  load: () => Promise<Credentials>;
}

/** In the order of containers-auth.json(5). */
function authFiles(env: Environment): string[] {
  const home = env.HOME ?? homedir();
  const runtime = env.XDG_RUNTIME_DIR
    ? [env.XDG_RUNTIME_DIR, 'containers']
    : ['/run/containers', `${process.getuid?.() ?? ''}`];
  return [
    env.REGISTRY_AUTH_FILE || path.join(...runtime, 'auth.json'),
    path.join(env.XDG_CONFIG_HOME || path.join(home, '.config'), 'containers/auth.json'),
    path.join(env.DOCKER_CONFIG || path.join(home, '.docker'), 'config.json'),
    path.join(home, LEGACY_FILE),
  ];
}

/**
 * For `World.ownLogins`: every login whose key covers the repository, the longest key first, so that a stale one hides
 * no other. The files are read when the first is asked for, and a helper runs once for each host.
 */
export function dockerLogins(env: Environment, listener: Listener): (host: string, repository?: string) => OwnLogin[] {
  const obtained = new SingleFlight({ keepSettled: true });
  const oneAtATime = pLimit(1);
  let configs: Config[] | undefined;

  function entriesFor(host: string, { auths, credHelpers, credsStore }: Config): Entry[] {
    const saved = Object.entries(auths).flatMap(([key, fields]) => {
      const credentials = credentialsIn(fields);
      return credentials
        ? { scope: scopeOf(key), id: fixedLogin(credentials).id, load: () => Promise.resolve(credentials) }
        : [];
    });
    // An empty name in credHelpers exempts the host from credsStore.
    const helper = Object.entries(credHelpers).find(([key]) => scopeOf(key) === host)?.[1] ?? credsStore;
    if (!helper) return saved;
    const load = () => oneAtATime(() => askHelper(helper, host === DOCKER_HUB ? DOCKER_HUB_KEY : host, env, listener));
    return [{ scope: host, id: helper, load }, ...saved.filter(({ scope }) => scope !== host)];
  }

  function loginOf(host: string, entry: Entry): OwnLogin {
    const id = `own:${host}:${entry.id}`;
    const load = async () => {
      const credentials = withoutRefreshToken(await entry.load(), host, listener);
      if (credentials) listener.used?.(host);
      return credentials;
    };
    return { id, obtain: () => obtained.run(id, load) };
  }

  return (host, repository = '') => {
    configs ??= authFiles(env).map((file) => readConfig(file, listener));
    const logins = configs
      .flatMap((config) => entriesFor(host, config))
      .filter(({ scope }) => `${host}/${repository}/`.startsWith(`${scope}/`))
      .sort((a, b) => b.scope.length - a.scope.length)
      .map((entry) => loginOf(host, entry));
    return [...new Map(logins.map((login) => [login.id, login])).values()];
  };
}

/** For a command that tells what the function would do: the function may be refused where the user is not. */
export const loginsBesideTheFunction = ({ env, remarks }: Invocation) =>
  dockerLogins(env, {
    skipped: (note) => remarks.note(note),
    used: (host) => remarks.note(`Your own login for ${host} was used. Sluice does not have it, and may be refused.`),
  });

function readConfig(file: string, listener: Listener): Config {
  try {
    const content: unknown = JSON.parse((existsSync(file) && decodeText(readFileSync(file)).trim()) || '{}');
    return v.parse(CONFIG, path.basename(file) === LEGACY_FILE ? { auths: content } : content);
  } catch (error) {
    // Only a system error's code is shown: a parser's message would quote the logins.
    const problem = (error as NodeJS.ErrnoException).code ?? "it is not valid as Docker's config";
    listener.skipped(`Your logins in ${file} were not read: ${problem}.`);
    return v.parse(CONFIG, {});
  }
}

/** Older clients saved the API's URL as the key, which stands for its whole host. */
function scopeOf(key: string): string {
  const name = key.replace(/^https?:\/\/([^/]*).*/i, '$1').replace(/^([^/]*)\/v[12]\/?$|\/$/, '$1');
  const [host, repository] = cut(name, '/');
  return [canonicalHost(host), repository].filter(Boolean).join('/');
}

function credentialsIn(entry: Config['auths'][string]): Credentials {
  if (!entry) return undefined;
  if (entry.identitytoken) return { username: REFRESH_TOKEN_USER, password: entry.identitytoken };
  const pair = entry.auth ? Buffer.from(entry.auth, 'base64').toString() : `${entry.username}:${entry.password}`;
  const [, username, password = ''] = /^([^:]+):(.*)$/s.exec(pair) ?? [];
  return username ? { username, password } : undefined;
}

async function askHelper(name: string, key: string, env: Environment, listener: Listener): Promise<Credentials> {
  const program = `docker-credential-${name}`;
  try {
    const running = promisify(execFile)(program, ['get'], { env, timeout: HELPER_TIMEOUT_MS, killSignal: 'SIGKILL' });
    // A helper may end without reading its input.
    running.child.stdin?.on('error', () => undefined).end(key);
    const { Username, Secret } = v.parse(HELPER_ANSWER, JSON.parse((await running).stdout));
    return Secret ? { username: Username, password: Secret } : undefined;
  } catch (error) {
    const failure = error as HelperFailure;
    if (!`${failure.stdout ?? ''}${failure.stderr ?? ''}`.includes(NOT_FOUND)) {
      listener.skipped(`Your login for ${key} was not read: ${program} ${problemOf(failure)}.`);
    }
    return undefined;
  }
}

interface HelperFailure {
  code?: string | number;
  killed?: boolean;
  stdout?: string;
  stderr?: string;
}

/** Never what the helper printed, which may be a secret. */
function problemOf({ code, killed }: HelperFailure): string {
  if (code === 'ENOENT') return 'is not on the PATH';
  if (killed) return `gave no answer in ${HELPER_TIMEOUT_MS / 1000} s`;
  return code === undefined ? 'printed no login' : `failed (${code})`;
}

function withoutRefreshToken(credentials: Credentials, host: string, listener: Listener): Credentials {
  if (credentials?.username !== REFRESH_TOKEN_USER) return credentials;
  if (ACR.host.test(host)) return { ...credentials, username: ACR.user };
  listener.skipped(
    `Your login for ${host} was skipped: it is an identity token. Log in with a password or an access token.`,
  );
  return undefined;
}
