// What is the same for every read, from a cluster or from a snapshot.
import type { Kind, KubeObject, Metadata } from './objects.js';

export interface Query {
  namespace?: string;
  labels?: string;
  fields?: string;
  fromWatchCache?: boolean;
}

/** A source of objects: a cluster or a snapshot. A kind that is not served reads as empty. */
export interface Reader {
  get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined>;
  list<T extends KubeObject>(kind: Kind<T>, query?: Query): Promise<T[]>;
  serves(kind: Kind): Promise<boolean>;
}

const trimIds = new WeakMap<object, number>();
let trims = 0;

/** Equal for reads that give the same. Two kinds that trim differently do not, though they name the same objects. */
export function readId(kind: Kind, ...rest: (string | undefined)[]): string {
  const { cluster, apiVersion, plural, metadataOnly, trim } = kind as Omit<Kind, 'trim'> & { trim?: object };
  if (trim && !trimIds.has(trim)) trimIds.set(trim, ++trims);
  return [cluster, apiVersion, plural, metadataOnly, trim && trimIds.get(trim), ...rest].join('\n');
}

export function trimmed<T extends KubeObject>(kind: Kind<T>, object: T): T {
  const { managedFields, ...metadata } = object.metadata as Metadata & { managedFields?: unknown };
  const lean = { ...object, metadata };
  return kind.trim?.(lean) ?? lean;
}
