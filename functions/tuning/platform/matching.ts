// Evaluates a rule's `match` for a node. That takes the node's pods too, if the rule has an item of `type: pod`.
import { groupBy } from '../../../shared/data/group-by.js';
import { only } from '../../../shared/data/only.js';
import { POD, type Node, type Pod } from '../../../shared/kube/kinds.js';
import type { Kind } from '../../../shared/kube/objects.js';
import type { World } from '../../../shared/sdk/contract.js';
import type { Tuned } from '../tuneds/kinds.js';
import { holds, podLabelKeys, type Rule } from '../tuneds/scope.js';

export type Matcher = (rule: Rule, node: Node) => boolean;

const POD_LABELS: Kind<Pod> = {
  ...POD,
  trim: ({ metadata: { name, namespace, labels }, spec }) => ({
    metadata: { name, namespace, labels },
    spec: only(spec, ['nodeName']),
  }),
};

/** Reads only the pods that have a label which some rule asks for. As with the stock operator, any bound pod counts. */
export async function readMatcher(world: World, tuneds: Tuned[]): Promise<Matcher> {
  const lists = await Promise.all(podLabelKeys(tuneds).map((labels) => world.list(POD_LABELS, { labels })));
  const podsByNode = groupBy(lists.flat(), ({ spec }) => spec.nodeName ?? '');
  return ({ match }, { metadata: { name, labels } }) =>
    holds(
      match,
      labels,
      podsByNode.get(name)?.map(({ metadata }) => metadata.labels ?? {}),
    );
}
