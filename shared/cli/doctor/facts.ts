// What `sluice doctor` must know of a function, beyond its watches and rights.
import type { Node } from '../../kube/kinds.js';
import type { Kind } from '../../kube/objects.js';
import type { World } from '../../sdk/contract.js';

export interface DoctorFacts {
  /** The stock controller that writes the same fields, and so must not run beside this function. */
  replaces?: StockController;
  /** The admission gate that this function lifts. */
  gate?: PodGate | NodeGate;
  /** Finds what would keep this function's gate closed for ever. `namespace` is Sluice's. */
  deadlocks?: (world: World, namespace: string) => Promise<Finding[]>;
  /** The API groups whose CRDs are in eventing/crds. */
  ownGroups?: string[];
  /** Settings about the machine that the function runs on. The command never takes them from a cluster or a snapshot. */
  machineSettings?: string[];
  /** Settings that only the server may act on, such as those that use its cloud identity. The command ignores them. */
  serverSettings?: string[];
}

export interface Finding {
  /** One word, for scripts. */
  reason: string;
  message: string;
  fix: string;
  /** The finding may be intentional, so it does not fail the command. */
  advice?: boolean;
}

export interface PodGate {
  holds: 'pods';
  schedulingGate: string;
  /** Without this object, no pod is gated. */
  config: { kind: Kind; name: string };
}

export interface NodeGate {
  holds: 'nodes';
  /** Whether the node has the gate, or has had it. */
  hasHeld: (node: Node) => boolean;
}

export interface StockController {
  deployment: string;
  /** The Deployment's namespace. By default all namespaces are searched. */
  namespace?: string;
  /** The controller counts as running only if one of its containers sets this variable. */
  env?: { name: string; value: string };
  /** How to turn it off. */
  fix: string;
}
