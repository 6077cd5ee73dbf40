// One pull secret, read and matched the way the kubelet does.
import { unescape } from 'node:querystring';
import * as v from 'valibot';
import { isRecord } from '../../data/json.js';
import { goStruct, parseBody } from '../go-json.js';
import { hostMatcher, isPattern } from './host-pattern.js';
import { fixedLogin, type Login } from './login.js';
import { canonicalHost, cut, DOCKER_HUB, DOCKER_HUB_NAMES, type Repository } from '../reference.js';

const LONGEST_KEY = 512;
/** How many of the keys that fit one repository are tried, longest first. A real secret has one or two. */
const MOST_FITTING_KEYS = 8;

const Text = v.optional(v.string(), '');
const Fields = goStruct({ auth: Text, username: Text, password: Text });
const Entries = v.custom<Record<string, unknown>>(isRecord);
const Config = goStruct({ auths: Entries });

interface Entry {
  /** The start of the repositories' paths. */
  prefix: string;
  keyLength: number;
  fields: unknown;
  /** Decoded when the key first fits a repository, as a secret may have thousands of keys. Null if it holds no login. */
  login?: Login | null;
}

export interface Match {
  keyLength: number;
  login: Login;
}

interface Index {
  /** By the host in the key, the longest key first. */
  entries: Map<string, Entry[]>;
  patterns: string[];
}

export class PullSecret {
  #index?: Index;
  #matchers?: { pattern: string; fits: (host: string) => boolean }[];

  /** `content` is in base64, as the Secret has it. The legacy format has no `auths` around its entries. */
  constructor(
    readonly content: string,
    readonly isLegacy: boolean,
  ) {}

  get patternCount(): number {
    return this.#parsed().patterns.length;
  }

  matches({ host, path }: Repository): Match[] {
    const { entries, patterns } = this.#parsed();
    this.#matchers ??= patterns.map((pattern) => ({ pattern, fits: hostMatcher(pattern) }));
    const names = host === DOCKER_HUB ? DOCKER_HUB_NAMES : [host];
    const fitting = this.#matchers.filter(({ fits }) => names.some(fits)).map(({ pattern }) => pattern);
    return [host, ...fitting]
      .flatMap(
        (name) =>
          entries
            .get(name)
            ?.filter(({ prefix }) => path.startsWith(prefix))
            .slice(0, MOST_FITTING_KEYS) ?? [],
      )
      .sort(longestKeyFirst)
      .slice(0, MOST_FITTING_KEYS)
      .flatMap((entry) => {
        if (entry.login === undefined) entry.login = loginIn(entry.fields);
        return entry.login ? { keyLength: entry.keyLength, login: entry.login } : [];
      });
  }

  /** A broken secret has no entries. */
  #parsed(): Index {
    if (this.#index) return this.#index;
    const body = Buffer.from(this.content, 'base64');
    this.#index = indexOf((this.isLegacy ? parseBody(Entries, body) : parseBody(Config, body)?.auths) ?? {});
    return this.#index;
  }
}

export const longestKeyFirst = (a: { keyLength: number }, b: { keyLength: number }): number =>
  b.keyLength - a.keyLength;

function indexOf(auths: Record<string, unknown>): Index {
  const entries = new Map<string, Entry[]>();
  for (const [key, fields] of Object.entries(auths)) {
    if (key.length > LONGEST_KEY) continue;
    const { host, path: prefix } = parseKey(key);
    const ofHost = entries.get(host) ?? [];
    ofHost.push({ prefix, keyLength: host.length + prefix.length, fields });
    entries.set(host, ofHost);
  }
  for (const ofHost of entries.values()) ofHost.sort(longestKeyFirst);
  return { entries, patterns: [...entries.keys()].filter(isPattern) };
}

/** The kubelet reads a key as a URL. Only its host and path count, and the path without an API version in front. */
function parseKey(key: string): Repository {
  const [authority, path = ''] = cut(key.replace(/^https?:\/\/|#.*/gi, ''), '/');
  const host = authority.slice(authority.lastIndexOf('@') + 1).replace(/:$/, '');
  const plainPath = cut(path, '?')[0].replace(/^v[12](\/|$)/, '');
  return { host: canonicalHost(host), path: unescape(plainPath) };
}

function loginIn(fields: unknown): Login | null {
  const { success, output } = v.safeParse(Fields, fields);
  if (!success) return null;
  const { auth, ...spelledOut } = output;
  const [username, password] = auth
    ? cut(Buffer.from(auth, 'base64').toString(), ':')
    : [spelledOut.username, spelledOut.password];
  if (password === undefined || !(username || password)) return null;
  return { ...fixedLogin({ username, password }), inPullSecret: true };
}
