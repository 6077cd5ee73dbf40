// A pod's keyring: the logins in its pull secrets and in the global one.
import { LRUCache } from 'lru-cache';
import type { Secret } from '../../kube/kinds.js';
import { keyOf } from '../../kube/objects.js';
import { ImageError } from '../failure.js';
import type { Login } from './login.js';
import { longestKeyFirst, PullSecret } from './pull-secret.js';
import type { Repository } from '../reference.js';

/** Both limits are for all of a pod's pull secrets together. */
export const MOST_SECRET_BYTES = 16 * 2 ** 20;
export const MOST_WILDCARD_HOSTS = 256;

export type { Credentials, Login, LoginSource } from './login.js';

const DATA_KEYS = new Map([
  ['kubernetes.io/dockerconfigjson', '.dockerconfigjson'],
  ['kubernetes.io/dockercfg', '.dockercfg'],
]);

/** Groups of secrets, in the order in which their logins are tried. */
export type Keyring = PullSecret[][];

/** By the Secret's name. An entry is used only for the very same content, so each version is parsed once. */
const parsed = new LRUCache<string, PullSecret>({
  max: 5000,
  maxSize: 3 * MOST_SECRET_BYTES,
  sizeCalculation: ({ content }) => content.length,
});

/** The global secret's logins come last. A missing or broken secret adds nothing. */
export const keyringOf = (secrets: (Secret | undefined)[], globalSecret?: Secret): Keyring =>
  [secrets, [globalSecret]].map((group) => [...new Set(group.flatMap((secret) => pullSecretIn(secret) ?? []))]);

/** In the order in which to try them. Throws if the keyring is over a limit. */
export function loginsFor(repository: Repository, keyring: Keyring): Login[] {
  checkLimits(keyring.flat());
  const matches = keyring.flatMap((group) =>
    group.flatMap((secret) => secret.matches(repository)).sort(longestKeyFirst),
  );
  return [...new Map(matches.map(({ login }) => [login.id, login])).values()];
}

function pullSecretIn(secret: Secret | undefined): PullSecret | undefined {
  const dataKey = DATA_KEYS.get(secret?.type ?? '');
  const content = dataKey && secret?.data?.[dataKey];
  if (!secret || !content) return undefined;
  const name = `${keyOf(secret.metadata)} ${dataKey}`;
  const known = parsed.get(name);
  if (known?.content === content) return known;
  const fresh = new PullSecret(content, dataKey === '.dockercfg');
  parsed.set(name, fresh);
  return fresh;
}

function checkLimits(secrets: PullSecret[]): void {
  const total = (measure: (secret: PullSecret) => number) => secrets.reduce((sum, each) => sum + measure(each), 0);
  if (total(({ content }) => Buffer.byteLength(content, 'base64')) > MOST_SECRET_BYTES) {
    throw new ImageError(`the pod's pull secrets are over the limit of ${MOST_SECRET_BYTES / 2 ** 20} MiB`);
  }
  if (total(({ patternCount }) => patternCount) > MOST_WILDCARD_HOSTS) {
    throw new ImageError(`the pod's pull secrets are over the limit of ${MOST_WILDCARD_HOSTS} hosts with wildcards`);
  }
}
