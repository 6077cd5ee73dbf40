import type { Cluster, Json, Type } from '../cluster.js';

/** Keeps one running adapter per applied object of a kind, as Knative's controller does. */
export class Adapters {
  readonly #running = new Map<string, { generation: number; stop: () => void }>();
  #syncing = Promise.resolve();
  #closed = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly type: Type,
    private readonly startAdapter: (object: Json) => Promise<() => void>,
  ) {}

  async start(): Promise<void> {
    await this.cluster.watch(this.type, () => this.sync());
    await this.sync();
  }

  /** Resolves once the adapters match what is applied. */
  sync(): Promise<void> {
    const reconcile = () => this.#reconcile();
    return (this.#syncing = this.#syncing.then(reconcile, reconcile));
  }

  close(): void {
    this.#closed = true;
    for (const { stop } of this.#running.values()) stop();
  }

  async #reconcile(): Promise<void> {
    if (this.#closed) return;
    const applied = new Map((await this.cluster.list(this.type)).map((object) => [object.metadata.uid, object]));
    for (const [uid, { generation, stop }] of this.#running) {
      if (applied.get(uid)?.metadata.generation === generation) continue;
      stop();
      this.#running.delete(uid);
    }
    const begin = async ([uid, object]: [string, Json]) => {
      const stop = await this.startAdapter(object);
      if (this.#closed) stop();
      else this.#running.set(uid, { generation: object.metadata.generation, stop });
    };
    await Promise.all([...applied].filter(([uid]) => !this.#running.has(uid)).map(begin));
  }
}
