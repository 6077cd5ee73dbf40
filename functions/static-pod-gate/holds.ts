// What this process remembers of each gated node, so that the deadline holds while reads or writes fail.
import { LRUCache } from 'lru-cache';
import type { Node } from '../../shared/kube/kinds.js';
import { heldSince, unseenSince } from './deadline.js';
import { hasOpened, holding, isClosed } from './gate.js';

/** Twice the nodes of the largest cluster that Kubernetes supports. */
const REMEMBERED = 10_000;

export interface Hold {
  /** As it was last read. */
  node: Node;
  /** When the hold began, if the node shows that. */
  since?: number;
  /** When this process first found the node held. It stands in for `since` until that can be written. */
  foundAt: number;
  /** The time of a `False` condition that stayed after its taint was lifted. A new taint must not count from it. */
  spentCondition?: string;
  /** The node has opened before, or it was due to and has changed since. */
  mayHaveOpened: boolean;
}

export class Holds {
  readonly #holds = new LRUCache<string, Hold>({ max: REMEMBERED });
  /** The nodes that stayed closed at their last look. */
  readonly #waiting = new Set<string>();

  /** The uids of nodes that were found without the gate. One that gets it later does not count from its creation. */
  readonly #foundOpen = new LRUCache<string, true>({ max: REMEMBERED });

  /** How many nodes wait. */
  get size(): number {
    return this.#waiting.size;
  }

  last(name: string): Hold | undefined {
    return this.#holds.get(name);
  }

  isWaiting(name: string): boolean {
    return this.#waiting.has(name);
  }

  /** The hold of a node that was just read. Only `remember` stores it. */
  of(node: Node): Hold {
    const { name, uid = '', resourceVersion } = node.metadata;
    const known = this.last(name);
    const last = known?.node.metadata.uid === node.metadata.uid ? known : undefined;
    const spentCondition = isClosed(node) ? last?.spentCondition : holding(node)?.lastTransitionTime;
    const wasOpen = this.#foundOpen.has(uid);
    const since =
      heldSince(node, isClosed(node) ? spentCondition : undefined) ?? (wasOpen ? undefined : unseenSince(node));

    // If the node was due to open and has changed since, its taint may be a new one.
    const isSameHold = last && (last.node.metadata.resourceVersion === resourceVersion || this.isWaiting(name));
    const foundAt = isSameHold && last.since === undefined ? last.foundAt : Date.now();
    const mayHaveOpened = hasOpened(node) || (last !== undefined && (last.mayHaveOpened || !isSameHold));
    return { node, since, spentCondition, foundAt, mayHaveOpened };
  }

  remember(hold: Hold, staysClosed: boolean): void {
    const { name } = hold.node.metadata;
    this.#holds.set(name, hold);
    if (staysClosed) this.#waiting.add(name);
    else this.#waiting.delete(name);
  }

  /** `node` is absent if it is gone. */
  forget(name: string, node?: Node): void {
    this.#holds.delete(name);
    this.#waiting.delete(name);
    if (node?.metadata.uid) this.#foundOpen.set(node.metadata.uid, true);
  }
}
