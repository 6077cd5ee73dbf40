// The cluster with the edits laid over it.
import { recordOf } from '../../data/loose-json.js';
import { applyMergePatch, mergePatch, sameJson } from '../../data/merge-patch.js';
import { SingleFlight } from '../../data/single-flight.js';
import { timestamp } from '../../kube/conditions.js';
import { compareText, keyOf, type Kind, type KubeObject } from '../../kube/objects.js';
import { readId, type Query, type Reader } from '../../kube/reads.js';
import type { Invocation } from '../session/invocation.js';
import { identityOf, laidOver } from '../session/source.js';
import { CommandWorld } from '../session/world.js';
import type { FileObject } from '../snapshot/objects.js';
import { SnapshotReader } from '../snapshot/reader.js';
import { mustHave } from './acm.js';
import type { Entry, Knowledge } from './revision.js';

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

/** One object that the change names. `target` is as the API server would store it, or as it was if it is deleted. */
export interface Edit extends FileObject {
  /** In `--before`, or else in the base. */
  was?: KubeObject;
  /** Undefined if it is deleted. */
  now?: KubeObject;
  /** Both revisions have it alike, so what is wrong with it is not the change's doing. */
  isOld?: boolean;
}

/** What the API server would hold once the entries for one object had been applied. `last` is what was applied before. */
export function applied(entries: Entry[], stored: KubeObject | undefined, known: Knowledge, now: number, last?: Entry) {
  const isPatch = (entry?: Entry) => entry?.how === 'replace' && known.isPatch(entry);
  return entries.reduce<KubeObject | undefined>((object, entry) => {
    const stock = known.stock.find((each) => identityOf(each) === identityOf(entry))?.target;
    if (entry.how === 'delete') return stock && laidOver(object ?? stock, stock);
    // As for kubectl apply, a field that the last patch had and this one lacks is taken out.
    const dropped = isPatch(last) ? mergePatch(last?.target, entry.target) : undefined;
    const patched = isPatch(entry) ? [dropped ?? {}, entry.target].reduce(applyMergePatch, object) : entry.target;
    const { metadata, ...rest } = (entry.how === 'merge' ? mustHave(object, entry.target) : patched) as KubeObject;
    const labels = stock ? { ...stock.metadata.labels, ...metadata.labels } : metadata.labels;
    const fresh = { metadata: { name: '', uid: `new ${identityOf(entry)}`, creationTimestamp: timestamp(now) } };
    return laidOver(object ?? fresh, { ...rest, metadata: { ...metadata, labels } });
  }, stored);
}

/** What an object says, less what only the cluster writes. */
export function contentOf(object: unknown): unknown {
  const { apiVersion, kind, metadata, status, ...body } = recordOf(object);
  return object && { ...body, labels: recordOf(metadata).labels };
}

export const isChanged = ({ was, now }: Edit): boolean => !sameJson(contentOf(was), contentOf(now));

export const worldOf = ({ remarks }: Pick<Invocation, 'remarks'>, reader: Reader) =>
  new CommandWorld(reader, () => Promise.resolve(undefined), remarks);

export class OverlayReader implements Reader {
  readonly #edits: SnapshotReader;
  readonly #edited: Set<string>;

  constructor(
    private readonly base: Reader,
    edits: Edit[],
  ) {
    this.#edits = new SnapshotReader(edits.filter(({ now }) => now));
    this.#edited = new Set(edits.map(identityOf));
  }

  get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    const target = { metadata: { name, namespace: kind.namespaced ? namespace : undefined } };
    return (this.#edited.has(identityOf({ kind, target })) ? this.#edits : this.base).get(kind, name, namespace);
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
