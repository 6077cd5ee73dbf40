// What the webhook does to a new pod: the same as eventing/gates/pods/policy.yaml.
import * as v from 'valibot';
import { awaitsOptIn } from '../../shared/kube/install.js';
import { append, removeLabels, setLabels, type PatchOperation } from '../../shared/kube/json-patch.js';
import { NAMESPACE, POD, type Pod } from '../../shared/kube/kinds.js';
import type { KubeObject, Labels } from '../../shared/kube/objects.js';
import { matches } from '../../shared/kube/selectors.js';
import type { Admission } from '../../shared/sdk/contract.js';
import { CLUSTER_CONFIG, type Config } from './configs.js';
import { GATE, multiarch } from './names.js';
import { exemption, isGated } from './pod.js';

const LABELS = { [GATE]: 'gated', [multiarch('node-affinity')]: 'not-set' };
const GATES = '/spec/schedulingGates';
const CONFIG_AGE_MS = 1000;

export interface Seen {
  config?: Config;
  namespace?: KubeObject;
}

export const admission = (ownNamespace: string): Admission<Pod, Seen> => ({
  kind: POD,
  access: [
    { kind: NAMESPACE, verbs: ['get'] },
    { kind: CLUSTER_CONFIG, verbs: ['get'], names: ['cluster'] },
  ],
  async observe(pod, world) {
    // This also spares a pod with a node: a failed read must not leave the gate on it.
    if (exemption(pod, ownNamespace)) return {};
    const config = await world.get(CLUSTER_CONFIG, 'cluster', { maxAgeMs: CONFIG_AGE_MS });
    // Never an older read: people label a namespace and create its pods in one go.
    return { config, namespace: config && (await world.get(NAMESPACE, pod.metadata.namespace ?? '')) };
  },
  admit,
});

export function admit(pod: Pod, { config, namespace }: Seen): PatchOperation[] {
  if (pod.spec.nodeName) return withoutGate(pod);
  if (!config || !namespace || !selects(config, namespace.metadata.labels)) return [];
  if (awaitsOptIn(namespace.metadata)) return [];
  const gate = isGated(pod) ? [] : [append(GATES, pod.spec.schedulingGates, { name: GATE })];
  return [...setLabels(pod, LABELS), ...gate];
}

/** A later webhook has chosen the node, and the API server refuses a pod that has both a node and a gate. */
function withoutGate(pod: Pod): PatchOperation[] {
  const index = pod.spec.schedulingGates?.findIndex(({ name }) => name === GATE) ?? -1;
  if (index < 0) return [];
  return [{ op: 'remove', path: `${GATES}/${index}` }, ...removeLabels(pod, Object.keys(LABELS))];
}

const Term = v.pipe(
  v.object({ key: v.string(), operator: v.string(), values: v.optional(v.array(v.string()), []) }),
  v.check(({ operator, values }) => ['In', 'NotIn'].includes(operator) === values.length > 0),
);
const Selector = v.object({
  matchLabels: v.optional(v.record(v.string(), v.string())),
  matchExpressions: v.optional(v.array(Term)),
});
const Spec = v.nullish(v.object({ namespaceSelector: v.nullish(Selector, {}) }), {});

/** A term that Kubernetes would refuse, such as NotIn with no values, selects nothing. */
function selects(config: Config, labels: Labels | undefined): boolean {
  const spec = v.safeParse(Spec, config.spec);
  return spec.success && matches(spec.output.namespaceSelector, labels);
}
