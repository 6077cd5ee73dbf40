// The reads of one look at one node.
import { within } from '../../shared/data/deadline.js';
import { groupBy } from '../../shared/data/group-by.js';
import { NODE, type Node } from '../../shared/kube/kinds.js';
import { splitKey, type Kind, type KubeObject } from '../../shared/kube/objects.js';
import { selectorText } from '../../shared/kube/selectors.js';
import type { GetOptions, ListOptions, World } from '../../shared/sdk/contract.js';
import { GATE_LABEL } from './gate.js';
import { CSI_NODE, DAEMON_SET, NODE_POD, type CsiNode, type DaemonSet, type NodePod } from './kinds.js';

/** How old a read may be that many nodes share. */
const SHARED_MS = 2000;
/** CSINodes are read one by one, so while many nodes wait each read serves two looks. */
const CSI_NODE_MS = 3000;
/** A list of this many pods costs about as much as a call. */
const PODS_PER_CALL = 25;
/** What a read is still given once the deadline has passed. */
const GRACE_MS = 3000;
/** Longer than any read takes to fail by itself, and short enough for a timer. */
const LONGEST_WAIT_MS = 600_000;

export interface Look {
  /** When the node is to be released, or Infinity. A read that hangs is given up then. */
  releaseAt: number;
  /** How many waiting nodes share their reads. Without it every read is fresh, and only about this node. */
  sharedBy?: number;
}

export class NodeReads {
  #ownPods?: Promise<NodePod[]>;

  constructor(
    private readonly world: World,
    private readonly name: string,
    private readonly look: Look,
  ) {}

  get<T extends KubeObject>(kind: Kind<T>, name: string, options?: GetOptions): Promise<T | undefined> {
    return this.#inTime(this.world.get(kind, name, { ...this.#aged(SHARED_MS), ...options }));
  }

  /** From one list of all nodes that have the gate's label. */
  async listedNode(): Promise<Node | undefined> {
    const nodes = await this.#list(NODE, { labels: GATE_LABEL, ...this.#aged(SHARED_MS) });
    return indexed(nodes, ({ metadata }) => metadata.name).get(this.name)?.[0];
  }

  daemonSet(entry: string): Promise<DaemonSet | undefined> {
    const { namespace, name } = splitKey(entry);
    return this.get(DAEMON_SET, name, { namespace });
  }

  csiNode(): Promise<CsiNode | undefined> {
    return this.get(CSI_NODE, this.name, this.#aged(CSI_NODE_MS));
  }

  /** The pods bound to the node, listed once for the whole look. `entries` are all that the look asks about. */
  ownPods(entries: string[]): Promise<NodePod[]> {
    const namespaces = new Set(entries.map((entry) => splitKey(entry).namespace));
    const [namespace] = namespaces.size === 1 ? namespaces : [];
    // Only the watch cache has an index by node: etcd would give the API server every pod to go through.
    const options = { namespace, fields: `spec.nodeName=${this.name}`, fromWatchCache: true };
    return (this.#ownPods ??= this.#list(NODE_POD, options));
  }

  /** The DaemonSet's pods on the node, from one list for all nodes. Undefined if `ownPods` is the cheaper way. */
  async sharedPods({ metadata: { namespace }, spec, status }: DaemonSet): Promise<NodePod[] | undefined> {
    const { sharedBy } = this.look;
    if (!sharedBy || (status?.desiredNumberScheduled ?? 0) > sharedBy * PODS_PER_CALL) return undefined;
    const pods = await this.#list(NODE_POD, { namespace, labels: selectorText(spec?.selector), maxAgeMs: SHARED_MS });
    return indexed(pods, (pod) => pod.spec?.nodeName ?? '').get(this.name) ?? [];
  }

  #list<T extends KubeObject>(kind: Kind<T>, options: ListOptions): Promise<T[]> {
    return this.#inTime(this.world.list(kind, options));
  }

  #aged(maxAgeMs: number): GetOptions {
    return this.look.sharedBy ? { maxAgeMs } : {};
  }

  async #inTime<T>(read: Promise<T>): Promise<T> {
    const answers: T[] = [];
    const patience = Math.min(Math.max(this.look.releaseAt - Date.now(), GRACE_MS), LONGEST_WAIT_MS);
    await within(
      patience,
      read.then((answer) => answers.push(answer)),
    );
    if (!answers.length) throw new Error('the API server did not answer in time');
    return read;
  }
}

/** Many looks share one list. Index it once, or the work would grow with the square of the nodes. */
const indexes = new WeakMap<object, Map<string, KubeObject[]>>();

function indexed<T extends KubeObject>(list: T[], nodeOf: (object: T) => string): Map<string, T[]> {
  const index = indexes.get(list) ?? groupBy(list, nodeOf);
  indexes.set(list, index);
  return index as Map<string, T[]>;
}
