// Stands in for the ApiServerSources that are applied: their selectors, owner filter, mode and serial delivery.
import { controllerOf } from '../../../shared/kube/objects.js';
import { selectorText, type LabelSelector } from '../../../shared/kube/selectors.js';
import { Cluster, type Change, type Json } from '../cluster.js';
import type { ControlPlane } from '../control-plane.js';
import { until } from '../wait.js';
import { Adapters } from './adapters.js';
import { deliver, objectEvent, sinkUrl, type Event } from './delivery.js';

const API_SERVER_SOURCE = { apiVersion: 'sources.knative.dev/v1', kind: 'ApiServerSource' };
const VERBS = { ADDED: 'add', MODIFIED: 'update', DELETED: 'delete' };

export class Sources extends Adapters {
  /** Every event that was acknowledged. */
  readonly delivered: Event[] = [];
  /** Stands between a source and its sink: replace it to drop, double or delay events. */
  channel = (send: () => Promise<void>): Promise<unknown> => send();

  constructor(
    private readonly plane: ControlPlane,
    private readonly serviceUrl: string,
  ) {
    super(plane.cluster, API_SERVER_SOURCE, (source) => this.#watch(source));
  }

  /** Loses every event while `during` runs, and for the moment that the watches need to catch up. */
  async silenced<T>(during: () => Promise<T>): Promise<T> {
    const { channel } = this;
    this.channel = () => Promise.resolve();
    try {
      return await during();
    } finally {
      await new Promise((resolve) => setTimeout(resolve, 300));
      this.channel = channel;
    }
  }

  async #watch({ metadata, spec }: Json): Promise<() => void> {
    // With the source's own account, so that a missing permission shows.
    const account = new Cluster(await this.plane.kubeconfigOfAccount(metadata.namespace, spec.serviceAccountName));
    const url = sinkUrl(this.serviceUrl, spec.sink);
    const forward = async (change: Change, object: Json) => {
      const owner = controllerOf(object);
      if (spec.owner && (owner?.kind !== spec.owner.kind || owner?.apiVersion !== spec.owner.apiVersion)) return;
      const event = objectEvent(object, { mode: spec.mode, verb: VERBS[change] });
      await this.channel(async () => void ((await deliver(url, event)) && this.delivered.push(event)));
    };
    for (const namespace of await this.#namespaces(metadata.namespace, spec.namespaceSelector)) {
      for (const { selector, ...type } of spec.resources) {
        // New roles take a moment to count.
        await until(() => account.watch(type, forward, { namespace, labels: selectorText(selector) }), {
          timeoutMs: 5000,
        });
      }
    }
    return () => account.close();
  }

  /** Undefined stands for all of them. */
  async #namespaces(own: string, selector?: LabelSelector): Promise<(string | undefined)[]> {
    if (!selector) return [own];
    const labels = selectorText(selector);
    if (!labels) return [undefined];
    const selected = await this.plane.cluster.list({ apiVersion: 'v1', kind: 'Namespace' }, { labels });
    return selected.map(({ metadata }) => metadata.name);
  }
}
