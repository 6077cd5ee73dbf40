// Input that would pass as harmless only because it is not what will reach the cluster.
import { distance } from 'fastest-levenshtein';
import { isRecord } from '../../data/json.js';
import { valueAt } from '../../data/loose-json.js';
import { apiGroup, type Kind } from '../../kube/objects.js';

const GENERATORS = ['PolicyGenerator', 'PolicyGenTemplate'];
/** Other projects have kinds of these names too, under groups of their own. */
const COMMON_NAME =
  /^(Node|NodePool|Image|Network|Proxy|Policy|APIServer|FeatureGate|Infrastructure|ClusterImagePolicy)$/;
const OPENSHIFT_NAMESAKES = ['Network.config.openshift.io', 'Image.image.openshift.io'];
const SELECTING_FIELD = /^(machineconfiguration\.openshift\.io\/role|machineConfigLabels?|match|\w+Selector)$/;
const PLACEHOLDER = /\$[{(]?\w+[)}]?|<[^<>"]+>|\{\{[^"]*\}\}/;

/** For an item of none of the kinds that are read. `judged` are those that can reboot, or wrap what can. */
export function unreadFault(item: Record<string, unknown>, judged: Kind[]): string | undefined {
  const { apiVersion, kind, metadata } = item;
  if (typeof kind !== 'string') return apiVersion && metadata ? 'an object has no kind' : undefined;
  if (GENERATORS.includes(kind)) return `a ${kind} has yet to be run; pipe its output into sluice preview -f -`;

  const group = apiGroup({ apiVersion: String(apiVersion) });
  const meant = judged.find(
    (each) => apiGroup(each) === group && distance(each.kind.toLowerCase(), kind.toLowerCase()) <= 2,
  );
  if (meant) return `there is no kind ${kind} in ${String(apiVersion)}; did you mean ${meant.kind}?`;
  const isForeign = group.includes('.') && !/openshift|cluster-management/.test(group);
  if (OPENSHIFT_NAMESAKES.includes(`${kind}.${group}`) || (isForeign && COMMON_NAME.test(kind))) return undefined;
  const namesake = judged.find((each) => each.kind.toLowerCase() === kind.toLowerCase());
  return namesake && `there is no kind ${kind} in ${String(apiVersion)}; did you mean ${namesake.apiVersion}?`;
}

/** A placeholder where a pool is chosen would choose none, and so hide the object. */
export function placeholderIn(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  for (const [name, item] of Object.entries(value)) {
    const found = SELECTING_FIELD.test(name) ? PLACEHOLDER.exec(JSON.stringify(item ?? ''))?.[0] : placeholderIn(item);
    if (found) return found;
  }
  return undefined;
}

/** Whether an object of one of these kinds stands somewhere inside, as in a Template or a ManifestWork. */
export function embeds(value: unknown, kinds: Kind[]): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const isOne = (item: unknown) =>
    isRecord(valueAt(item, 'spec')) &&
    kinds.some(({ apiVersion, kind }) => valueAt(item, 'kind') === kind && valueAt(item, 'apiVersion') === apiVersion);
  return Object.values(value).some((item) => isOne(item) || embeds(item, kinds));
}
