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

export interface Policy {
  /** The strongest first. */
  sources: Source[];
  fallback?: string;
  /** The configs that were passed over as malformed, and why. */
  faults: string[];
}

/** What the configs ask for a pod with these labels. */
export function policyFor(labels: Labels | undefined, namespaced: Config[], cluster: Config | undefined): Policy {
  const faults: string[] = [];
  const read = <Schema extends v.GenericSchema>(schema: Schema, name: string, config: Config | undefined) => {
    const result = v.safeParse(schema, config?.spec ?? {});
    if (result.success) return result.output;
    const [issue] = result.issues;
    faults.push(`${name} is ignored: spec.${v.getDotPath(issue) ?? ''}: ${issue.message}`);
    return undefined;
  };

  const local = namespaced.toSorted(byName).flatMap((config) => {
    const name = `${NAMESPACE_CONFIG.kind}-${config.metadata.name}`;
    const spec = read(NamespaceSpec, name, config);
    return spec && matches(spec.labelSelector, labels) ? { name, ...spec } : [];
  });
  const global = read(ClusterSpec, CLUSTER_CONFIG.kind, cluster);

  const sources = [
    ...local.sort((a, b) => b.priority - a.priority),
    ...(global ? [{ name: CLUSTER_CONFIG.kind, ...global }] : []),
  ].flatMap(({ name, plugins: { nodeAffinityScoring } }) => {
    const { enabled, platforms } = nodeAffinityScoring;
    return enabled && platforms.length ? { name, platforms } : [];
  });
  return { sources, fallback: global?.fallbackArchitecture || undefined, faults };
}
