// Most clusters lack some of the kinds that a function reads. Discovery says which, so that we do not ask for them.
import { SingleFlight } from '../../data/single-flight.js';
import { apiGroup, type Kind, type KubeObject } from '../../kube/objects.js';
import type { ClusterReader } from '../../kube/client/reader.js';
import type { Query, Reader } from '../../kube/reads.js';

/** A CRD that is installed later is noticed after this long, or at once by an event of its kind or a resync. */
const ASK_AGAIN_MS = 60_000;

const isBuiltIn = (kind: Kind): boolean => /^([^.]*|.*\.k8s\.io)$/.test(apiGroup(kind));

const versionId = ({ cluster, apiVersion }: Kind): string => `${cluster ?? 'managed'} ${apiVersion} `;

export class ServedKinds implements Reader {
  /** A kind that was once served is always asked for: a moment's 404 must not hide its objects for a minute. */
  readonly #served = new Set<string>();
  readonly #discoveredAt = new Map<string, number>();
  readonly #flights = new SingleFlight();

  constructor(private readonly reader: ClusterReader) {}

  async get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    return (await this.#isAbsent(kind)) ? undefined : this.reader.get(kind, name, namespace);
  }

  async list<T extends KubeObject>(kind: Kind<T>, query?: Query): Promise<T[]> {
    return (await this.#isAbsent(kind)) ? [] : this.reader.list(kind, query);
  }

  async serves(kind: Kind): Promise<boolean> {
    return !(await this.#isAbsent(kind)) && this.reader.serves(kind);
  }

  /** Asks discovery again before the next read of a missing kind: of this API version, or by default of any. */
  forget(apiVersion?: string): void {
    for (const id of this.#discoveredAt.keys()) {
      if (apiVersion === undefined || id.endsWith(` ${apiVersion} `)) this.#discoveredAt.delete(id);
    }
  }

  async #isAbsent(kind: Kind): Promise<boolean> {
    const version = versionId(kind);
    if (isBuiltIn(kind) || this.#served.has(version + kind.plural)) return false;
    try {
      const isRecent = Date.now() - (this.#discoveredAt.get(version) ?? 0) < ASK_AGAIN_MS;
      if (!isRecent) await this.#flights.run(version, () => this.#discover(kind, version));
    } catch {
      // Without discovery, let the read itself succeed or fail.
      return false;
    }
    return !this.#served.has(version + kind.plural);
  }

  async #discover(kind: Kind, version: string): Promise<void> {
    for (const plural of await this.reader.pluralsBeside(kind)) this.#served.add(version + plural);
    this.#discoveredAt.set(version, Date.now());
  }
}
