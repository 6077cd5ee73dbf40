// The two placement configs. They are validated here, as another operator's CRD or a snapshot may let anything in.
import * as v from 'valibot';
import { byName, type Kind, type KubeObject, type Labels } from '../../shared/kube/objects.js';
import { LABEL_SELECTOR } from '../../shared/kube/selector-schema.js';
import { matches } from '../../shared/kube/selectors.js';
import { ARCHITECTURES } from '../../shared/kube/architectures.js';

export interface Config extends KubeObject {
  spec?: unknown;
}

export const CLUSTER_CONFIG: Kind<Config> = {
  apiVersion: 'multiarch.openshift.io/v1beta1',
  kind: 'ClusterPodPlacementConfig',
  plural: 'clusterpodplacementconfigs',
  namespaced: false,
};
export const NAMESPACE_CONFIG: Kind<Config> = {
  apiVersion: 'multiarch.openshift.io/v1beta1',
  kind: 'PodPlacementConfig',
  plural: 'podplacementconfigs',
  namespaced: true,
};

const Platform = v.object({
  architecture: v.picklist(ARCHITECTURES),
  weight: v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(100)),
});
const Scoring = v.object({ enabled: v.optional(v.boolean()), platforms: v.optional(v.array(Platform), []) });
const plugins = v.nullish(v.object({ nodeAffinityScoring: v.nullish(Scoring, {}) }), {});
const ClusterSpec = v.object({ fallbackArchitecture: v.optional(v.picklist(['', ...ARCHITECTURES])), plugins });
const NamespaceSpec = v.object({
  priority: v.optional(v.number(), 0),
  labelSelector: v.nullish(LABEL_SELECTOR, {}),
  plugins,
});

export type Platform = v.InferOutput<typeof Platform>;

export interface Source {
  name: string;
  platforms: Platform[];
}

export interface Fault {
  kind: Kind<Config>;
  config: Config;
  message: string;
}

export interface Policy {
  /** The strongest first. */
  sources: Source[];
  fallback?: string;
  /** The configs that were passed over as malformed, and why. */
  faults: Fault[];
}

/** Each object is validated once, as all the pods of a burst are given the same objects. */
function reader<Schema extends v.GenericSchema>(kind: Kind<Config>, schema: Schema) {
  const results = new WeakMap<Config, v.SafeParseResult<Schema>>();
  return (config: Config, faults: Fault[]) => {
    const name = kind.namespaced ? `${kind.kind}-${config.metadata.name}` : kind.kind;
    const result = results.get(config) ?? v.safeParse(schema, config.spec ?? {});
    results.set(config, result);
    if (result.success) return { name, spec: result.output };
    const [issue] = result.issues;
    faults.push({ kind, config, message: `${name} is ignored: spec.${v.getDotPath(issue) ?? ''}: ${issue.message}` });
    return undefined;
  };
}
const readLocal = reader(NAMESPACE_CONFIG, NamespaceSpec);
const readGlobal = reader(CLUSTER_CONFIG, ClusterSpec);

/** What the configs ask for a pod with these labels. */
export function policyFor(labels: Labels | undefined, namespaced: Config[], cluster: Config | undefined): Policy {
  const faults: Fault[] = [];
  const local = namespaced
    .toSorted(byName)
    .flatMap((config) => readLocal(config, faults) ?? [])
    .filter(({ spec }) => matches(spec.labelSelector, labels))
    .sort((a, b) => b.spec.priority - a.spec.priority);
  const global = cluster && readGlobal(cluster, faults);

  const sources = [...local, ...(global ? [global] : [])].flatMap(({ name, spec }) => {
    const { enabled, platforms } = spec.plugins.nodeAffinityScoring;
    return enabled && platforms.length ? { name, platforms } : [];
  });
  return { sources, fallback: global?.spec.fallbackArchitecture || undefined, faults };
}
