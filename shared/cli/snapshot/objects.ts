// The Kubernetes objects in a file's documents.
import type { GenericSchema } from 'valibot';
import { isRecord } from '../../data/json.js';
import { sameKind, type Kind, type KubeObject } from '../../kube/objects.js';
import type { Subject } from '../../sdk/contract.js';
import { BrokenFile } from './documents.js';
import { faultOf } from './shapes.js';

type Fields = Record<string, unknown>;

/** Objects that are wanted for what they hold, whatever their kind. They are taken to be namespaced. */
export interface AnyKind {
  wants(object: Fields): boolean;
  shape: GenericSchema;
}

export interface Wanted {
  kinds: Kind[];
  anyKind?: AnyKind;
  /** For objects that name none; by default `default`. */
  namespace?: string;
  /** Called for each item that is passed over. Nothing in it has been checked, and it may lack a kind. */
  onOther?: (item: Fields, file: string) => void;
}

export interface FileObject extends Subject {
  /** The path as it was given, or `standard input`. */
  file: string;
}

/** Objects of other kinds are passed over. */
export function objectsIn(
  file: string,
  documents: unknown[],
  { kinds, anyKind, namespace = 'default', onOther }: Wanted,
): FileObject[] {
  return documents.flatMap(itemsOf).flatMap((given, index) => {
    const passOver = () => {
      onOther?.(given, file);
      return [];
    };
    const { apiVersion, kind: name } = given;
    const wanted = anyKind?.wants(given) ? anyKind : undefined;
    if (typeof name !== 'string' || !name) {
      if (wanted && given.metadata) throw new BrokenFile(file, `object #${index + 1}: kind is missing`);
      return passOver();
    }
    const namesakes = kinds.filter(({ kind }) => kind.toLowerCase() === name.toLowerCase());
    if (!namesakes.length && !wanted) return passOver();

    const item = withName(given);
    const broken = (problem: string) => {
      const own = isRecord(item.metadata) ? item.metadata.name : undefined;
      return new BrokenFile(file, `${name} ${typeof own === 'string' && own ? own : `#${index + 1}`}: ${problem}`);
    };
    if (typeof apiVersion !== 'string')
      throw broken(`apiVersion ${apiVersion === undefined ? 'is missing' : 'must be text'}`);
    const kind =
      namesakes.find((each) => sameKind(each, { apiVersion, kind: each.kind })) ??
      (wanted && { apiVersion, kind: name, plural: `${name.toLowerCase()}s`, namespaced: true });
    if (!kind) return passOver();
    if (kind.kind !== name) throw broken(`the kind is spelled ${kind.kind}`);
    const fault = faultOf(item, name, wanted?.shape);
    if (fault) throw broken(fault);
    return [{ kind, target: asStored(kind, item as Fields & KubeObject, namespace), file }];
  });
}

/** A chart's hooks often leave their name to the API server. */
function withName(item: Fields): Fields {
  const { metadata } = item;
  if (!isRecord(metadata) || metadata.name || typeof metadata.generateName !== 'string') return item;
  return { ...item, metadata: { ...metadata, name: `${metadata.generateName}xxxxx` } };
}

/** With the namespace and the Secret's `data` that the API server would give it. */
function asStored(kind: Kind, { stringData, ...object }: Fields & KubeObject, otherwise: string): Fields & KubeObject {
  const { namespace, ...metadata } = object.metadata;
  const stored = {
    ...object,
    metadata: kind.namespaced ? { ...metadata, namespace: namespace || otherwise } : metadata,
  };
  if (!isRecord(stringData)) return stored;
  const encoded = Object.entries(stringData).map(
    ([key, text]) => [key, Buffer.from(String(text)).toString('base64')] as const,
  );
  return { ...stored, data: { ...(object.data as Fields | undefined), ...Object.fromEntries(encoded) } };
}

function itemsOf(document: unknown): Fields[] {
  if (Array.isArray(document)) return document.flatMap(itemsOf);
  if (!isRecord(document)) return [];
  const { items, ...own } = document;
  const { apiVersion, kind } = own;
  if (!Array.isArray(items)) return [document];
  // A custom resource may have `items` beside a spec of its own.
  if (own.spec) return [own, ...items.flatMap(itemsOf)];
  // The API server leaves the type off the items of a typed list.
  const type = typeof kind === 'string' && /.List$/.test(kind) ? { apiVersion, kind: kind.slice(0, -4) } : {};
  return items.flatMap(itemsOf).map((item) => ({ ...type, ...item }));
}
