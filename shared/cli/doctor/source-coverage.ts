// What the functions want to hear of, and whether a source tells them. Sources count by what they watch, not by name.
import { ADAPTERS } from '../../kube/adapters.js';
import { POD } from '../../kube/kinds.js';
import { sameKind, type Kind, type Labels } from '../../kube/objects.js';
import { isEmptySelector, matches, parseSelector, type LabelSelector } from '../../kube/selectors.js';
import { spansClusters } from '../../runtime/server-settings.js';
import type { Source } from '../../sdk/contract.js';
import { gateOf } from '../product.js';
import { managementKind, whereServed, type Install, type Resource } from './install.js';
import { optedIn } from './namespaces.js';

type Type = Pick<Kind, 'apiVersion' | 'kind'>;

interface SourceSpec {
  mode?: string;
  owner?: Type;
  namespaceSelector?: LabelSelector;
  resources?: (Type & { selector?: LabelSelector })[];
  sink?: { ref?: { name?: string }; uri?: string };
}

export type ApiServerSource = Resource<SourceSpec>;

export const API_SERVER_SOURCE = managementKind<ApiServerSource>(
  'sources.knative.dev/v1',
  'ApiServerSource',
  'apiserversources',
);

export interface Wanted extends Source {
  fn: string;
  kind: Kind;
  /** The labels of each namespace that the source must cover. Undefined means every namespace. */
  within?: Labels[];
}

/** Every source that an enabled function can use, including those of optional components. */
export async function usableSources(install: Install): Promise<Wanted[]> {
  const { running, namespace, product } = install;
  const hosted = spansClusters(running);
  const declared = running
    .flatMap(({ name, watches }) =>
      watches.flatMap(({ kind, source }) => (source ? { ...source, kind, fn: name } : [])),
    )
    .filter(({ kind }) => !hosted || kind.cluster === 'management');

  const narrow = async (wanted: Wanted): Promise<Wanted> => {
    if (wanted.namespace) return { ...wanted, within: [{ 'kubernetes.io/metadata.name': wanted.namespace }] };
    if (wanted.fn !== gateOf(product, 'pods').fn) return wanted;
    return { ...wanted, within: ((await optedIn(install)) ?? []).map(({ metadata }) => metadata.labels ?? {}) };
  };
  const adapters: Wanted = { fn: 'Sluice', kind: { ...POD, cluster: 'management' }, namespace, selector: ADAPTERS };
  return Promise.all((running.length ? [...declared, adapters] : []).map(narrow));
}

/** The sources that the enabled functions need in this cluster. */
export async function wantedSources(install: Install): Promise<Wanted[]> {
  const usable = await usableSources(install);
  return whereServed(
    install,
    usable.filter(({ component }) => !component?.startsWith('watch-')),
  );
}

export function covers({ metadata, spec = {} }: ApiServerSource, wanted: Wanted): boolean {
  const { namespaceSelector: scope, owner } = spec;
  const inScope = scope
    ? isEmptySelector(scope) || wanted.within?.every((labels) => matches(scope, labels)) === true
    : wanted.namespace === metadata.namespace;
  const terms = termsOf(parseSelector(wanted.selector ?? ''));
  return (
    (!wanted.kind.namespaced || inScope) &&
    (!wanted.mode || spec.mode === wanted.mode) &&
    (!owner || owner.kind === wanted.owner?.kind) &&
    (spec.resources ?? []).some(
      (resource) => sameKind(resource, wanted.kind) && termsOf(resource.selector).every((term) => terms.includes(term)),
    )
  );
}

const termsOf = ({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): string[] => [
  ...Object.entries(matchLabels).map(([key, value]) => `${key} In ${value}`),
  ...matchExpressions.map(({ key, operator, values = [] }) => `${key} ${operator} ${values.toSorted().join()}`),
];
