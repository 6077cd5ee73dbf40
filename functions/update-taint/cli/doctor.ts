// Karpenter takes a PreferNoSchedule taint for a hard one, and would rather buy a node than plan a pod onto a tainted one.
import type { Check } from '../../../shared/cli/doctor/install.js';
import { count } from '../../../shared/cli/output/wording.js';
import { CONFIG_MAP, NODE } from '../../../shared/kube/kinds.js';
import type { Kind } from '../../../shared/kube/objects.js';
import { hasTaint } from '../../../shared/kube/taints.js';
import { updateTaint } from '../index.js';
import { OUR_TAINTS } from '../marks.js';
import { parseRules, RULE_LABEL, selects, type Rule } from '../rules.js';

const NODE_POOL: Kind = { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', plural: 'nodepools', namespaced: false };
const POOL_LABEL = 'karpenter.sh/nodepool';

export const checkKarpenter: Check = async ({ world, namespace, running }) => {
  if (!running.some(({ name }) => name === updateTaint.name)) return [];
  const nodes = (await world.list(NODE)).filter(({ metadata }) => metadata.labels?.[POOL_LABEL]);
  if (!nodes.length && !(await world.serves(NODE_POOL))) return [];

  const rules = parseRules(await world.list(CONFIG_MAP, { namespace, labels: RULE_LABEL })).valid;
  const spares = (rule: Rule) =>
    nodes.length
      ? !nodes.some((node) => selects(rule, node))
      : rule.selector.matchExpressions?.some(({ key, operator }) => key === POOL_LABEL && operator === 'DoesNotExist');
  const tainted = nodes.filter((node) => OUR_TAINTS.some((taint) => hasTaint(node, taint))).length;
  if (!tainted && rules.length && rules.every(spares)) return [];
  return [
    {
      reason: 'KarpenterBuysNodes',
      message: `Karpenter plans no pod onto a node with update-taint's soft taint, and buys new nodes instead. The taint is on ${count(tainted, 'node')} of Karpenter's now.`,
      fix: `Add !${POOL_LABEL} to the nodeSelector of each rule, as Karpenter replaces its own nodes. Or turn update-taint off.`,
      advice: tainted ? undefined : true,
    },
  ];
};
