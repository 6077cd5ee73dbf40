// What this process remembers of each gated node, so that the deadline holds while reads or writes fail.
import { LRUCache } from 'lru-cache';
import type { Node } from '../../shared/kube/kinds.js';
import { heldSince, holding, isClosed } from './gate.js';

/** Twice the nodes of the largest cluster that Kubernetes supports. */
const REMEMBERED = 10_000;

export interface Hold {
  /** As it was last read. */
  node: Node;
  /** When the hold began, if the node records that. */
  since?: number;
  /** When this process first found the node held. It stands in for `since` until that can be written. */
  foundAt: number;
  /** The time of a `False` condition that stayed after its taint was lifted. A new taint must not count from it. */
  spentCondition?: string;
}

export class Holds {
  readonly #holds = new LRUCache<string, Hold>({ max: REMEMBERED });
  /** The nodes that stayed closed at their last look. */
  readonly #waiting = new Set<string>();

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
    const known = this.last(node.metadata.name);
    const last = known?.node.metadata.uid === node.metadata.uid ? known : undefined;
    const spentCondition = isClosed(node) ? last?.spentCondition : holding(node)?.lastTransitionTime;
    const since = heldSince(node, isClosed(node) ? spentCondition : undefined);
    return { node, since, spentCondition, foundAt: last && this.#goesOn(last, node) ? last.foundAt : Date.now() };
  }

  remember(hold: Hold, staysClosed: boolean): void {
    const { name } = hold.node.metadata;
    this.#holds.set(name, hold);
    if (staysClosed) this.#waiting.add(name);
    else this.#waiting.delete(name);
  }

  forget(name: string): void {
    this.#holds.delete(name);
    this.#waiting.delete(name);
  }

  /** Whether it is still the same hold. If the node was due to open and has changed since, its taint may be a new one. */
  #goesOn(last: Hold, { metadata }: Node): boolean {
    const unchanged = last.node.metadata.resourceVersion === metadata.resourceVersion;
    return last.since === undefined && (unchanged || this.isWaiting(metadata.name));
  }
}
