// Where to ask for an image: its mirrors, then its own registry, as far as the cluster's rules allow.
import { loginsFor, type Keyring, type Login, type LoginSource } from './auth/logins.js';
import { canonicalHost, cut, isDigest, isHost, isPath, nameOf, splitPort } from './reference.js';
import type { Reference, Repository } from './reference.js';

export interface Mirroring {
  source: string;
  mirrors: string[];
  mirrorSourcePolicy?: string;
}

/** A scope, here and in `source`, is a host with any whole parts of a path, or `*.domain`. */
export interface RegistryRules {
  digestMirrors: Mirroring[];
  tagMirrors: Mirroring[];
  blocked: string[];
  allowed: string[];
  insecure: string[];
  /** Where a short name is looked for, in turn. If empty, at Docker Hub. */
  search: string[];
  /** PEM text by `host` or `host:port`; under `*`, for every host. */
  authorities: Map<string, string>;
  /** Set if some rules could not be read. Any registry might then be a blocked one. */
  unknown?: string;
}

export interface Route extends Repository {
  /** For a mirror on another host, the registry that it stands for. */
  mirrorOf?: string;
  insecure: boolean;
  logins: Login[];
  /** Why it may not be contacted. */
  barred?: string;
}

export function routesFor(reference: Reference, rules: RegistryRules, keyring: Keyring, more?: LoginSource): Route[] {
  const mirrorings = isDigest(reference.version) ? rules.digestMirrors : rules.tagMirrors;
  return candidates(reference, mirrorings).map((repository) => {
    const insecure = isListed(rules.insecure, repository);
    const added = more && !insecure ? more(repository) : [];
    const logins = [...loginsFor(repository, keyring), ...added];
    const mirrorOf = repository.host === reference.host ? undefined : reference.host;
    return { ...repository, mirrorOf, insecure, logins, barred: whyBarred(repository, rules) };
  });
}

export const isListed = (scopes: string[], repository: Repository): boolean =>
  scopes.some((scope) => remainder(scope, repository) !== undefined);

export function isScope(scope: string): boolean {
  const [host, path] = cut(scope, '/');
  if (host.startsWith('*.')) return path === undefined && isHost(canonicalHost(host.slice(2)));
  return isHost(canonicalHost(host)) && (path === undefined || isPath(path));
}

function candidates(repository: Repository, mirrorings: Mirroring[]): Repository[] {
  const fitting = mirrorings.filter(({ source, mirrors }) => mirrors.length && isListed([source], repository));
  const closest = Math.max(...fitting.map(({ source }) => closeness(source)));
  const chosen = fitting.filter(({ source }) => closeness(source) === closest);

  const names = chosen.flatMap(({ source, mirrors }) =>
    mirrors.map((to) => to + (remainder(source, repository) ?? '')),
  );
  if (!chosen.some((each) => each.mirrorSourcePolicy === 'NeverContactSource')) names.push(nameOf(repository));
  return [...new Set(names)].map((name) => {
    const [host, path = ''] = cut(name, '/');
    return { host: canonicalHost(host), path };
  });
}

/** Ranks the scopes that match one image. By length alone, `*.a.io` would tie with the more specific `b.a.io`. */
const closeness = (scope: string): number => canonicalScope(scope).replace('*', '').length;

function canonicalScope(scope: string): string {
  const [host, path] = cut(scope, '/');
  return path ? nameOf({ host: canonicalHost(host), path }) : canonicalHost(host);
}

/** What follows the scope in the repository's name; undefined if the scope does not cover it. */
function remainder(scope: string, repository: Repository): string | undefined {
  const prefix = canonicalScope(scope);
  const name = nameOf(repository);
  if (prefix.startsWith('*.')) {
    const { host, path } = repository;
    return [host, splitPort(host).hostname].some((each) => each.endsWith(prefix.slice(1))) ? `/${path}` : undefined;
  }
  return `${name}/`.startsWith(`${prefix}/`) ? name.slice(prefix.length) : undefined;
}

function whyBarred(repository: Repository, { unknown, blocked, allowed }: RegistryRules): string | undefined {
  const name = nameOf(repository);
  if (unknown) return unknown;
  if (!isHost(repository.host) || !isPath(repository.path)) return `the mirror ${name} is not a repository`;
  if (isListed(blocked, repository)) return `${name} is blocked by blockedRegistries`;
  if (allowed.length && !isListed(allowed, repository)) return `${name} is blocked: it is not in allowedRegistries`;
  return undefined;
}
