// What the webhook does to a new node: the same as eventing/gates/nodes/policy.yaml.
import { append, setLabels, type PatchOperation } from '../../shared/kube/json-patch.js';
import { NODE, type Node } from '../../shared/kube/kinds.js';
import type { Admission } from '../../shared/sdk/contract.js';
import { GATE_LABEL, GATE_TAINT } from './gate.js';

/** The configuration's `objectSelector` chooses the nodes, so there is nothing to read. */
export const admission: Admission<Node, undefined> = {
  kind: NODE,
  access: [],
  observe: () => Promise.resolve(undefined),
  admit,
};

export function admit(node: Node): PatchOperation[] {
  const taints = node.spec?.taints;
  const taint = taints?.some(({ key }) => key === GATE_TAINT.key) ? [] : [append('/spec/taints', taints, GATE_TAINT)];
  return [...setLabels(node, { [GATE_LABEL]: 'true' }), ...taint];
}
