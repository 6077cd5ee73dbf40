import { ImageError } from './failure.js';

export const DOCKER_HUB = 'docker.io';
export const DOCKER_HUB_API = 'registry-1.docker.io';
export const DOCKER_HUB_NAMES = [DOCKER_HUB, 'index.docker.io', DOCKER_HUB_API];

const LONGEST_NAME = 255;
const HOST_PART = /^[a-z0-9]([a-z0-9_-]*[a-z0-9])?$/;
const PATH_PART = /^[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128})$/;

export interface Repository {
  /** In lower case, with its port if it has one. Docker Hub is always `docker.io`. */
  host: string;
  path: string;
}

export interface Reference extends Repository {
  /** A tag or a digest. */
  version: string;
}

export const isDigest = (text: string): boolean => DIGEST.test(text);

export const nameOf = ({ host, path }: Repository): string => `${host}/${path}`;

export const apiHost = (host: string): string => (host === DOCKER_HUB ? DOCKER_HUB_API : host);

/** Cuts at the first `separator`. Without one, there is no second half. */
export function cut(text: string, separator: string): [string, string?] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + separator.length)];
}

export function canonicalHost(host: string): string {
  const lower = host.toLowerCase();
  return DOCKER_HUB_NAMES.includes(lower) ? DOCKER_HUB : lower;
}

export function splitPort(host: string): { hostname: string; port?: string } {
  const colon = host.lastIndexOf(':');
  return colon > host.lastIndexOf(']')
    ? { hostname: host.slice(0, colon), port: host.slice(colon + 1) }
    : { hostname: host };
}

export function isHost(host: string): boolean {
  if (host.length > LONGEST_NAME) return false;
  const { hostname, port = '443' } = splitPort(host);
  const named = /^\[[a-f0-9:]+\]$/.test(hostname) || hostname.split('.').every((part) => HOST_PART.test(part));
  return named && /^[1-9]\d*$/.test(port) && URL.canParse(`https://${host}`);
}

export const isPath = (path: string): boolean =>
  path.length <= LONGEST_NAME && path.split('/').every((part) => PATH_PART.test(part));

/** Reads `[host[:port]/]path[:tag][@digest]`. A short name, which has no host, is taken to be at `defaultHost`. */
export function parseReference(image: string, defaultHost = DOCKER_HUB): Reference {
  const [named, digest] = cut(image, '@');
  const [first, rest] = cut(named, '/');
  const hasHost = rest !== undefined && (/[.:A-Z]/.test(first) || first === 'localhost');
  const host = canonicalHost(hasHost ? first : defaultHost);
  const [path, tag = 'latest'] = cut(hasHost ? rest : named, ':');

  if (!isHost(host)) throw invalid('its registry is not a host name or address with an optional port');
  if (!isPath(path)) throw invalid('its path takes up to 255 lower-case letters and digits, joined by / . _ or -');
  if (!TAG.test(tag)) throw invalid('its tag takes 1 to 128 letters, digits and _ . -');
  if (digest !== undefined && !isDigest(digest)) throw invalid('its digest is not a whole SHA-2 sum in hexadecimal');
  return { host, path: host === DOCKER_HUB && !path.includes('/') ? `library/${path}` : path, version: digest ?? tag };
}

const invalid = (why: string) => new ImageError(`not an image reference: ${why}`);
