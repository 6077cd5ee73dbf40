import { apiGroup, keyOf, type Kind, type Metadata } from '../../kube/objects.js';

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

/** The two largest units, as in `3h12m`. */
export function duration(ms: number): string {
  const seconds = Math.max(Math.round(ms / 1000), 0);
  const largest = UNITS.findIndex(([, size]) => seconds >= size);
  const [major, minor] = UNITS.slice(largest);
  if (!major || !minor) return `${seconds}s`;
  const rest = Math.floor((seconds % major[1]) / minor[1]);
  return `${Math.floor(seconds / major[1])}${major[0]}${rest ? `${rest}${minor[0]}` : ''}`;
}

export const fromNow = (time: number, now: number): string => (time > now ? `in ${duration(time - now)}` : 'now');

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;

/** `a, b and 3 more` */
export const some = (names: string[], most = 5): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');

/** `node/a` or `pod/shop/web`, which `sluice explain` takes as it stands. */
export const objectName = ({ kind, target }: { kind: Pick<Kind, 'kind'>; target: { metadata: Metadata } }): string =>
  `${kind.kind.toLowerCase()}/${keyOf(target.metadata)}`;

/** `nodes` or `tuneds.tuned.openshift.io` */
export const resourceName = (kind: Kind): string => [kind.plural, apiGroup(kind)].filter(Boolean).join('.');

export const inNamespace = (namespace: string | undefined): string => (namespace ? ` in namespace ${namespace}` : '');

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error)).trim();
