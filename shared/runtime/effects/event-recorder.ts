import { LRUCache } from 'lru-cache';
import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { FairShare } from '../../data/fair-share.js';
import type { Clusters } from '../../kube/client/api-client.js';
import { timestamp } from '../../kube/conditions.js';
import { EVENT } from '../../kube/kinds.js';
import { Writer } from '../../kube/client/writer.js';
import { Conflict } from '../../kube/writes.js';
import type { EventStep } from '../../sdk/contract.js';

/** No Event is dropped while fewer than this wait. */
const BACKLOG = 30_000;
const YIELD_MS = 5000;
/** The queue counts as idle after this long without work: a burst has shorter gaps. */
const QUIET_MS = 100;
/** Shared fairly between namespaces, so one alone has half. */
const SENT_AT_ONCE = 16;
const MESSAGE_LENGTH = 1024;
/** The API server's default lifetime of an Event: after it, one that is sent `once` may be said again. */
const EVENT_TTL_MS = 3_600_000;

/** Sends Kubernetes Events in the background. They yield to waiting work, as both compete for the API server. */
export class EventRecorder {
  readonly #senders = new FairShare(SENT_AT_ONCE);
  readonly #waiting = new Set<Promise<void>>();
  readonly #sentOnce = new LRUCache<string, true>({ max: 1000, ttl: EVENT_TTL_MS });
  #yieldMs = YIELD_MS;

  constructor(
    private readonly clusters: Clusters,
    private readonly quietMs: () => number,
    private readonly log: Logger,
  ) {}

  record(fn: string, step: EventStep): void {
    const event = eventFor(fn, step);
    if (this.#sentOnce.has(event.metadata.name)) return;
    if (this.#waiting.size >= BACKLOG) {
      this.log.warn({ reason: step.reason, object: event.involvedObject }, 'Event dropped: the backlog is full');
      return;
    }
    if (step.once) this.#sentOnce.set(event.metadata.name, true);
    const recordedAt = Date.now();
    const sent = this.#senders.run(event.metadata.namespace, async () => {
      while (this.#shouldYield(recordedAt)) await sleep(QUIET_MS);
      await this.#send(step.kind.cluster, event);
      this.#waiting.delete(sent);
    });
    this.#waiting.add(sent);
  }

  /** Stops yielding: the process is about to end. */
  hurry(): void {
    this.#yieldMs = 0;
  }

  async drained(): Promise<void> {
    for (const sent of this.#waiting) await sent;
  }

  #shouldYield(recordedAt: number): boolean {
    return Date.now() + QUIET_MS < recordedAt + this.#yieldMs && this.quietMs() < QUIET_MS;
  }

  async #send(cluster: 'management' | undefined, event: ReturnType<typeof eventFor>): Promise<void> {
    try {
      await new Writer(this.clusters).write({ do: 'create', kind: { ...EVENT, cluster }, target: event });
    } catch (error) {
      if (error instanceof Conflict) return;
      this.#sentOnce.delete(event.metadata.name);
      this.log.warn({ reason: event.reason, object: event.involvedObject, error: String(error) }, 'Event not sent');
    }
  }
}

function eventFor(fn: string, { kind, target, type, reason, message, once }: EventStep) {
  const { name, namespace, uid } = target.metadata;
  const identity = once
    ? createHash('sha256')
        .update(`${uid ?? name}\n${reason}\n${message}`)
        .digest('hex')
    : randomUUID();
  const time = timestamp(Date.now());
  return {
    metadata: {
      name: `${name.slice(0, 200).replace(/[.-]+$/, '')}.${identity.replaceAll('-', '').slice(0, 16)}`,
      namespace: namespace ?? 'default',
    },
    involvedObject: { apiVersion: kind.apiVersion, kind: kind.kind, name, namespace, uid },
    type,
    reason,
    message: message.slice(0, MESSAGE_LENGTH),
    source: { component: `sluice-${fn}` },
    firstTimestamp: time,
    lastTimestamp: time,
    count: 1,
  };
}
