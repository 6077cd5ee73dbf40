// The cluster with the edits laid over it.
import { SingleFlight } from '../../data/single-flight.js';
import { timestamp } from '../../kube/conditions.js';
import { compareText, keyOf, type Kind, type KubeObject } from '../../kube/objects.js';
import { readId, type Query, type Reader } from '../../kube/reads.js';
import type { Subject, World } from '../../sdk/contract.js';
import { identityOf, laidOver } from '../session/source.js';
import { SnapshotReader } from '../snapshot/reader.js';

/** Makes each read once, so that a change in the cluster between two reads cannot pass for a part of the edit. */
export function frozen(reader: Reader): Reader {
  const reads = new SingleFlight({ keepSettled: true });
  return {
    get: (kind, name, namespace) =>
      reads.run(readId(kind, 'get', namespace, name), () => reader.get(kind, name, namespace)),
    list: (kind, query = {}) =>
      reads.run(readId(kind, 'list', query.namespace, query.labels, query.fields), () => reader.list(kind, query)),
    serves: (kind) => reads.run(readId(kind, 'serves'), () => reader.serves(kind)),
  };
}

/** Each edit as the API server would store it. Of two for one object, the later stands. */
export async function asStored(edits: Subject[], world: World, now: number): Promise<(Subject & { isNew: boolean })[]> {
  const latest = new Map(edits.map((edit) => [identityOf(edit), edit]));
  return Promise.all(
    [...latest].map(async ([id, { kind, target }]) => {
      const stored = await world.get(kind, target.metadata.name, { namespace: target.metadata.namespace });
      const fresh = { metadata: { name: '', uid: `new ${id}`, creationTimestamp: timestamp(now) } };
      return { kind, target: laidOver(stored ?? fresh, target), isNew: !stored };
    }),
  );
}

export class OverlayReader implements Reader {
  readonly #edits: SnapshotReader;
  readonly #edited: Set<string>;

  constructor(
    private readonly base: Reader,
    edits: Subject[],
  ) {
    this.#edits = new SnapshotReader(edits);
    this.#edited = new Set(edits.map(identityOf));
  }

  async get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    return (await this.#edits.get(kind, name, namespace)) ?? this.base.get(kind, name, namespace);
  }

  /** An edit can also take an object out of a selection, so the stored one never counts. */
  async list<T extends KubeObject>(kind: Kind<T>, query?: Query): Promise<T[]> {
    const [stored, edited] = await Promise.all([this.base.list(kind, query), this.#edits.list(kind, query)]);
    const kept = stored.filter((target) => !this.#edited.has(identityOf({ kind, target })));
    return [...kept, ...edited].sort((a, b) => compareText(keyOf(a.metadata), keyOf(b.metadata)));
  }

  async serves(kind: Kind): Promise<boolean> {
    return (await this.#edits.serves(kind)) || this.base.serves(kind);
  }
}
