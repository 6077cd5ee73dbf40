// Each ApiServerSource is an always-on pod, so kinds share one where they can.
import { NAMES } from '../kube/install.js';
import { ADAPTERS, SOURCE_NAME } from '../kube/adapters.js';
import { POD } from '../kube/kinds.js';
import { apiGroup, sameKind, type Kind } from '../kube/objects.js';
import { parseSelector } from '../kube/selectors.js';
import type { Source } from '../sdk/contract.js';
import { DEFAULT_NAMESPACE } from '../sdk/settings.js';
import { groupsOf, type Group, type Manifest } from './manifest.js';
import { roles } from './rbac.js';

export type Watched = Source & { kind: Kind };

export const OWN_ADAPTERS: Watched = { kind: POD, namespace: DEFAULT_NAMESPACE, selector: ADAPTERS };

const typeOf = ({ apiVersion, kind }: Kind) => ({ apiVersion, kind });

/** Every cluster serves these groups. A group that is not served ends the adapter, with all its other kinds. */
const isBuiltIn = ({ kind }: Watched) => /^$|^[^.]+$|\.k8s\.io$/.test(apiGroup(kind));

/** Any selector restarts the adapter when a matching namespace comes or goes, so it is set only where it is needed. */
function namespaceSelector({ kind, namespace }: Watched) {
  if (!kind.namespaced || namespace === DEFAULT_NAMESPACE) return undefined;
  return namespace ? { matchLabels: { 'kubernetes.io/metadata.name': namespace } } : {};
}

/** What Knative sets for a whole source. */
const settingsOf = (watched: Watched) => ({
  mode: watched.mode ?? 'Reference',
  namespaceSelector: namespaceSelector(watched),
  owner: watched.owner && typeOf(watched.owner),
});

const isPlain = (watched: Watched) => !watched.mode && !watched.owner && !namespaceSelector(watched);

const resourcesOf = (watched: Watched[]) =>
  groupsOf(watched, ({ kind, selector }) => [kind.kind, selector]).map(([{ kind, selector }]) => ({
    ...typeOf(kind),
    selector: selector && parseSelector(selector),
  }));

function source(name: string, watched: Group<Watched>): Manifest {
  return {
    apiVersion: 'sources.knative.dev/v1',
    kind: 'ApiServerSource',
    metadata: { name, namespace: DEFAULT_NAMESPACE },
    spec: {
      serviceAccountName: NAMES.sourcesAccount,
      ...settingsOf(watched[0]),
      resources: resourcesOf(watched),
      sink: { ref: { apiVersion: 'serving.knative.dev/v1', kind: 'Service', name: NAMES.service }, uri: '/queue' },
    },
  };
}

/** A source watches the adapters too, unless its owner filter would drop them or it would need a wider right. */
function adaptersSeenBy(name: string, first: Watched): Watched[] {
  if (isPlain(first)) return [OWN_ADAPTERS];
  const seesEveryPod = sameKind(first.kind, POD) && !first.namespace && !first.owner;
  // By name, or every adapter in the cluster would wake Sluice.
  return seesEveryPod ? [{ kind: POD, selector: `${SOURCE_NAME} in (${name},${NAMES.coreSource})` }] : [];
}

export const coreSource = (): Manifest => source(NAMES.coreSource, [OWN_ADAPTERS]);

/** A component's own sources, and the resources that it adds to the base's. */
export function sourcesFor(prefix: string, watched: Watched[]): { own: Manifest[]; shared: object[] } {
  const sharing = watched.filter((each) => isBuiltIn(each) && isPlain(each));
  const apart = watched.filter((each) => !sharing.includes(each));
  const groups = groupsOf(apart, (each) => [apiGroup(each.kind), settingsOf(each)]);
  // A source of the component's own is preferred: `tuning-standby` can delete that, but could not undo a patch.
  const host = groups.findLast(([first]) => isPlain(first));
  host?.push(...sharing);

  const own = groups.map((together) => {
    const name = `${prefix}-${together[0].kind.plural}`;
    return source(name, [...together, ...adaptersSeenBy(name, together[0])]);
  });
  return { own, shared: host ? [] : resourcesOf(sharing) };
}

export const sourceRoles = (name: string, watched: Watched[]): Manifest[] =>
  roles(
    `${name}-sources`,
    NAMES.sourcesAccount,
    watched.map(({ kind, namespace }) => ({ kind, namespace, verbs: ['get', 'list', 'watch'] })),
  );
