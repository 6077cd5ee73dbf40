// The fleet's sliding window. A move counts by its cluster's condition, and by a claim in Redis until that is written.
import * as v from 'valibot';
import { WRITE_TIMEOUT_MS } from '../../shared/kube/writes.js';
import { keyOf } from '../../shared/kube/objects.js';
import type { SharedState, CompareAndSet } from '../../shared/sdk/contract.js';
import { annotationOf, type HostedCluster } from './kinds.js';
import type { Policy } from './policy.js';
import { currentSize, wholeSecond } from './record.js';

export const CLAIMS_STATE = 'cluster-sizing:claims';

/** The write behind a claim is sent within this time or not at all, so that it cannot outlast the claim. */
export const SEND_WITHIN_MS = 2000;

/** A claim's time is rounded down to a second, and the replicas' clocks differ a little. */
const MARGIN_MS = 8000;

/** Long enough for the write behind a claim to have landed or failed. */
const CLAIM_MS = SEND_WITHIN_MS + WRITE_TIMEOUT_MS + MARGIN_MS;

/** A Redis that was found empty may have lost claims. Their writes get this long to show up in the conditions. */
export const SETTLE_MS = 5000;

const Time = v.pipe(v.number(), v.safeInteger());
const Claim = v.object({ key: v.string(), at: Time, firstAt: Time });
export const Ledger = v.object({ openedAt: Time, claims: v.array(Claim) });

/** `at` is the time of the claimed move. `firstAt` is the time of the first attempt, if its writes keep failing. */
type Claim = v.InferOutput<typeof Claim>;

export interface Fleet {
  /** Undefined while Redis does not answer. Read before the clusters. */
  state?: SharedState<v.InferOutput<typeof Ledger>>;
  /** Claims are aged by this time, not by the decision's: the list may miss a write that landed since. */
  readAt: number;
  clusters: HostedCluster[];
}

/** Whether its moves need a slot. With `auto`, HyperShift's schedulers mark the clusters that a move would disturb. */
export const isLimited = (cluster: HostedCluster, policy: Policy): boolean =>
  policy.windowMs > 0 &&
  (policy.source === 'auto' ? annotationOf(cluster, 'scheduled') === 'true' : !!currentSize(cluster, policy));

/** When fewer than `limit` clusters will be left in a window. */
const opensAt = (leavesAt: Map<string, number>, { limit }: Policy): number =>
  [...leavesAt.values()].sort((a, b) => b - a)[limit - 1] ?? 0;

/** Gives out the slots for one decision. */
export class Window {
  /** When the claims can be relied on; Infinity without Redis. */
  readonly reliableAt: number;
  /** When each cluster that is in the window leaves it. */
  readonly #leavesAt = new Map<string, number>();
  /** The clusters that are in the window by a claim alone, with no condition to confirm it. */
  readonly #unconfirmed = new Set<string>();
  /** The clusters that have got a slot in this decision. */
  readonly #granted: string[] = [];
  readonly #movedAt: Map<string, number>;
  readonly #claims: Map<string, Claim>;
  readonly #openedAt: number;
  #refusedAny = false;

  constructor(
    private readonly fleet: Fleet,
    private readonly policy: Policy,
    private readonly now: number,
  ) {
    const { state, readAt, clusters } = fleet;
    const movedAt = new Map(clusters.map((each) => [keyOf(each.metadata), currentSize(each, policy)?.since ?? 0]));
    const { openedAt, claims } = state?.value ?? { openedAt: now, claims: [] };
    this.#movedAt = movedAt;
    this.#openedAt = openedAt;
    this.#claims = new Map(claims.filter(({ key }) => movedAt.has(key)).map((claim) => [claim.key, claim]));

    for (const [key, at] of movedAt) if (at + policy.windowMs > now) this.#leavesAt.set(key, at + policy.windowMs);
    for (const { key, at } of this.#claims.values()) {
      if (at + CLAIM_MS <= readAt || at + policy.windowMs <= now) continue;
      if (!this.#leavesAt.has(key)) this.#unconfirmed.add(key);
      this.#enter(key, at);
    }

    // Lost claims do not matter in a fleet too small to pass the limit.
    const contenders = clusters.filter((each) => isLimited(each, policy) || this.#leavesAt.has(keyOf(each.metadata)));
    const settledAt = contenders.length > policy.limit ? openedAt + SETTLE_MS : 0;
    this.reliableAt = state ? settledAt : Infinity;
  }

  get taken(): number {
    return this.#leavesAt.size;
  }

  /** Whether a slot may be used. If not, one that is taken is not claimed, and only keeps the line in order. */
  get isReliable(): boolean {
    return this.fleet.readAt >= this.reliableAt;
  }

  /** When a move was last claimed and not written, or else 0. Such a cluster goes last, or it could starve the rest. */
  lastFailed(key: string): number {
    const claimedAt = this.#claims.get(key)?.at ?? 0;
    return claimedAt > (this.#movedAt.get(key) ?? 0) ? claimedAt : 0;
  }

  /** False if there is no room. A retry reuses its own slot, but only for `CLAIM_MS` while others wait. */
  take(key: string): boolean {
    const firstAt = this.#unconfirmed.has(key) ? this.#claims.get(key)?.firstAt : undefined;
    const mayRetry = firstAt !== undefined && !(this.#refusedAny && firstAt + CLAIM_MS <= this.now);
    const hasRoom = this.taken - Number(mayRetry) < this.policy.limit;
    this.#refusedAny ||= !hasRoom;
    if (!hasRoom) return false;

    const at = wholeSecond(this.now);
    if (this.isReliable) this.#claims.set(key, { key, at, firstAt: firstAt ?? at });
    this.#enter(key, at);
    this.#granted.push(key);
    return true;
  }

  /** The earliest that a full window can have room, which is when the writes behind its claims fail. */
  opensAt(): number {
    return opensAt(this.#leavesAt, this.policy);
  }

  /** A copy of the window to plan later moves in. It takes the moves of this decision as made. */
  future() {
    const leavesAt = new Map(this.#leavesAt);
    const enter = (key: string, movedAt: number) => {
      for (const [other, time] of leavesAt) if (time <= movedAt) leavesAt.delete(other);
      leavesAt.set(key, wholeSecond(movedAt) + this.policy.windowMs);
    };
    for (const key of this.#granted) enter(key, this.now);
    return { enter, opensAt: () => opensAt(leavesAt, this.policy) };
  }

  /**
   * The compare-and-set that stores the claims. An expired claim is kept while its cluster still waits: its time sends
   * that cluster to the back of the line.
   */
  store(waiting: Set<string>): CompareAndSet[] {
    const { state, readAt } = this.fleet;
    const claims = [...this.#claims.values()].filter(({ key, at }) => at + CLAIM_MS > readAt || waiting.has(key));
    return state ? [{ do: 'compareAndSet', was: state, value: { openedAt: this.#openedAt, claims } }] : [];
  }

  #enter(key: string, claimedAt: number): void {
    const lapsesAt = claimedAt + Math.min(CLAIM_MS, this.policy.windowMs);
    this.#leavesAt.set(key, Math.max(lapsesAt, this.#leavesAt.get(key) ?? 0));
  }
}
