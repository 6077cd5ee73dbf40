// The registry logins of the person who runs the command, from Docker's config file and credential helpers.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import * as v from 'valibot';
import { decodeText } from '../../data/decode-text.js';
import { SingleFlight } from '../../data/single-flight.js';
import type { OwnLogin } from '../../sdk/contract.js';
import type { Environment } from '../output/terminal.js';
import type { Invocation } from './invocation.js';

/** Long enough to answer a keychain's prompt, and shorter than the inspection that waits for it. */
const HELPER_TIMEOUT_MS = 20_000;
const NOT_FOUND = 'credentials not found in native keychain';
const DOCKER_HUB = {
  names: ['docker.io', 'index.docker.io', 'registry-1.docker.io'],
  key: 'https://index.docker.io/v1/',
};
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

/** For `World.ownLogins`. The file is read when the first host is asked for, and a helper runs once for each host. */
export function dockerLogins(env: Environment, listener: Listener): (host: string) => OwnLogin[] {
  const file = path.join(env.DOCKER_CONFIG || path.join(env.HOME ?? homedir(), '.docker'), 'config.json');
  const obtained = new SingleFlight({ keepSettled: true });
  const oneAtATime = pLimit(1);
  let config: Config | undefined;

  return (host) => {
    config ??= readConfig(file, listener);
    const key = DOCKER_HUB.names.includes(host) ? DOCKER_HUB.key : host;
    // An empty name in credHelpers exempts the host from credsStore.
    const helper = entryFor(config.credHelpers, key) ?? config.credsStore;
    const saved = credentialsIn(entryFor(config.auths, key));
    if (!helper && !saved) return [];

    const load = async () => {
      const found = helper ? await oneAtATime(() => askHelper(helper, key, env, listener)) : saved;
      const credentials = withoutRefreshToken(found, host, listener);
      if (credentials) listener.used?.(host);
      return credentials;
    };
    return [{ id: `docker:${host}`, obtain: () => obtained.run(host, load) }];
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
    return v.parse(CONFIG, JSON.parse((existsSync(file) && decodeText(readFileSync(file)).trim()) || '{}'));
  } catch (error) {
    // Only a system error's code is shown: a parser's message would quote the logins.
    const problem = (error as NodeJS.ErrnoException).code ?? "it is not valid as Docker's config";
    listener.skipped(`Your logins in ${file} were not read: ${problem}.`);
    return v.parse(CONFIG, {});
  }
}

/** Older clients saved a URL as the key. */
function entryFor<T>(entries: Record<string, T>, key: string): T | undefined {
  const hostOf = (name: string) => name.toLowerCase().replace(/^https?:\/\/|\/.*/g, '');
  const hosts = key === DOCKER_HUB.key ? DOCKER_HUB.names : [key];
  const names = Object.keys(entries);
  const name = names.find((each) => each === key) ?? names.find((each) => hosts.includes(hostOf(each)));
  return name === undefined ? undefined : entries[name];
}

function credentialsIn(entry: Config['auths'][string] | undefined): Credentials {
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
