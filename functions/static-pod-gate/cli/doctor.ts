// Finds rules that would hold each new node until its deadline, before a node has to show it.
import { CONFIG_MAP, NODE, type Node, type Taint } from '../../../shared/kube/kinds.js';
import { splitKey } from '../../../shared/kube/objects.js';
import { matches } from '../../../shared/kube/selectors.js';
import type { World } from '../../../shared/sdk/contract.js';
import type { DoctorFacts, Finding } from '../../../shared/cli/doctor/facts.js';
import { CONFIG_NAME, parseConfig } from '../config.js';
import { isMeantFor, templateOf, tolerationsFor, untolerated } from '../daemon-sets.js';
import { GATE_TAINT, hasOpened, isGated, isGateTaint } from '../gate.js';
import { DAEMON_SET, type DaemonSet } from '../kinds.js';

export const doctor: DoctorFacts = {
  gate: { holds: 'nodes', hasHeld: (node) => isGated(node) || hasOpened(node) },

  async deadlocks(world, namespace) {
    const { rules, rulesFault } = parseConfig(await world.get(CONFIG_MAP, CONFIG_NAME, { namespace }));
    const edit = `kubectl -n ${namespace} edit configmap/${CONFIG_NAME}`;
    if (rulesFault) return [{ reason: 'InvalidNodeRules', message: `${rulesFault}.`, fix: edit }];

    const entries = [...new Set(rules.flatMap(({ daemonSets }) => daemonSets))];
    const nodes = entries.length ? await world.list(NODE) : [];
    const checked = entries.map((entry) => {
      const naming = rules.filter(({ daemonSets }) => daemonSets.includes(entry));
      const selected = nodes.filter(({ metadata }) =>
        naming.some((rule) => matches(rule.nodeSelector, metadata.labels)),
      );
      return checkDaemonSet(entry, selected, world, edit);
    });
    return (await Promise.all(checked)).flat();
  },
};

async function checkDaemonSet(entry: string, nodes: Node[], world: World, editRules: string): Promise<Finding[]> {
  const { namespace = '', name } = splitKey(entry);
  const daemonSet = await world.get(DAEMON_SET, name, { namespace });
  if (!daemonSet) {
    const message = `New nodes are to wait for DaemonSet ${entry}, which does not exist.`;
    return [{ reason: 'DaemonSetMissing', message, fix: `Install it, or take it out of the rules: ${editRules}` }];
  }
  const blocking = untolerated(daemonSet, gatesToPass(daemonSet, nodes));
  if (!blocking.length) return [];
  return [
    {
      reason: 'GateNotTolerated',
      message: `New nodes are to wait for DaemonSet ${entry}, which does not tolerate the gate: its pod cannot come.`,
      fix: `Add the toleration ${tolerationsFor(blocking)}: kubectl -n ${namespace} edit daemonset/${name}`,
    },
  ];
}

/** The gate has aliases, and any value. With no gated node to go by, trust a toleration that names one of them. */
function gatesToPass(daemonSet: DaemonSet, nodes: Node[]): Taint[] {
  const seen = nodes
    .filter((node) => isMeantFor(daemonSet, node))
    .flatMap(({ spec }) => spec?.taints?.filter(isGateTaint) ?? []);
  if (seen.length) return seen;
  const named = templateOf(daemonSet).tolerations?.find(isGateTaint);
  return [{ ...GATE_TAINT, key: named?.key ?? GATE_TAINT.key, value: named?.value }];
}
