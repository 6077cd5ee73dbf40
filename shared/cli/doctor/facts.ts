// What `sluice doctor` must know of a function, beyond its watches and rights.
import type { Node } from '../../kube/kinds.js';
import type { Kind } from '../../kube/objects.js';
import type { Rival, World } from '../../sdk/contract.js';

export interface DoctorFacts {
  /** A rival that only `doctor` goes by, for a function that must open its gate whatever else runs. */
  replaces?: Rival;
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
