import { mergePatch } from '../../shared/data/merge-patch.js';
import type { Kind, KubeObject, Metadata, OwnerReference } from '../../shared/kube/objects.js';
import type { Subject, Write } from '../../shared/sdk/contract.js';

/**
 * The annotation that lists the labels which Sluice set on an object, so that it can remove one that is no longer
 * wanted. A label left behind could make two pools select the object.
 */
const OWN_LABELS = 'kube-sluice.dev/labels';

/** Where a value is stored in the cluster, what is stored there now, and how to change it. */
export interface Slot<T> {
  /** The API object: the value itself, or the ConfigMap around it. */
  stored?: Subject;
  content?: T;
  /** The writes that make the stored value equal `wanted`: none if it already does. */
  createOrPatch(wanted: T): Write[];
}

interface SlotOptions {
  /** The top-level fields that are replaced as a whole. */
  fields?: string[];
  owner?: OwnerReference;
  /** Annotations that Sluice sometimes sets. Each is removed if the wanted object lacks it. */
  optional?: string[];
}

/**
 * The slot of a value that is an API object itself. A patch keeps what others have added: labels, annotations,
 * finalizers, and owners that are not controllers.
 */
export function objectSlot<T extends KubeObject>(
  kind: Kind,
  current: T | undefined,
  options: SlotOptions = {},
): Slot<T> {
  const { fields = ['spec'], owner, optional = [] } = options;
  const pick = (object: object) => Object.fromEntries(Object.entries(object).filter(([key]) => fields.includes(key)));
  return {
    stored: current && { kind, target: current },
    content: current,
    createOrPatch(wanted) {
      const metadata = { ...wanted.metadata, ...(owner && { ownerReferences: [owner] }) };
      const ownLabels = Object.keys(metadata.labels ?? {}).join() || undefined;
      const record = (base: Metadata): Metadata =>
        ownLabels ? { ...base, annotations: { ...base.annotations, [OWN_LABELS]: ownLabels } } : base;
      if (!current) return [{ do: 'create', kind, target: { ...wanted, metadata: record(metadata) } }];

      const patchTo = (next: Metadata) =>
        mergePatch({ metadata: current.metadata, ...pick(current) }, { metadata: next, ...pick(wanted) });
      const merged = mergeMetadata(current.metadata, metadata, optional);
      // An object from the stock operator lacks the annotation OWN_LABELS. That alone is no reason to write it.
      if (patchTo(merged) === undefined) return [];
      return [{ do: 'patch', kind, target: current, body: patchTo(record(merged)) as object }];
    },
  };
}

/** Whether an object has every wanted label, and no outdated label that Sluice set. */
export const hasLabels = (current: Metadata, wanted: Metadata): boolean =>
  mergePatch(current.labels ?? {}, mergeMetadata(current, wanted, []).labels ?? {}) === undefined;

function mergeMetadata(current: Metadata, wanted: Metadata, optional: string[]): Metadata {
  const merge = (field: 'labels' | 'annotations', ours: string[]) => {
    const kept = Object.entries(current[field] ?? {}).filter(([key]) => !ours.includes(key));
    const merged = { ...Object.fromEntries(kept), ...wanted[field] };
    return Object.keys(merged).length > 0 ? merged : current[field] && merged;
  };
  const [owner] = wanted.ownerReferences ?? [];
  const owners = current.ownerReferences ?? [];
  const isOwned = !owner || owners.some(({ uid, controller }) => controller && uid === owner.uid);
  return {
    ...current,
    labels: merge('labels', current.annotations?.[OWN_LABELS]?.split(',') ?? []),
    annotations: merge('annotations', optional),
    ownerReferences: isOwned
      ? current.ownerReferences
      : [...owners.filter(({ uid, controller }) => !controller && uid !== owner.uid), owner],
  };
}

/** A controller reference. It omits `blockOwnerDeletion`: setting that needs the right to update the owner's finalizers. */
export const controlledBy = ({ kind: { apiVersion, kind }, target: { metadata } }: Subject): OwnerReference => ({
  apiVersion,
  kind,
  name: metadata.name,
  uid: metadata.uid ?? '',
  controller: true,
});

/** Makes a create or a patch also set these fields of the metadata. In a patch, a null removes an annotation. */
export function withMetadata(
  write: Write,
  more: { annotations?: Record<string, string | null>; finalizers?: string[] },
): Write {
  const extend = <T extends Partial<KubeObject>>(object: T): T => {
    const annotations = { ...object.metadata?.annotations, ...more.annotations };
    return { ...object, metadata: { ...object.metadata, ...more, annotations } };
  };
  if (write.do === 'create') return { ...write, target: extend(write.target) };
  return write.do === 'patch' ? { ...write, body: extend(write.body) } : write;
}

export const patchMetadata = (subject: Subject, metadata: object): Write => ({
  do: 'patch',
  ...subject,
  body: { metadata },
});

/** Deletes the object, unless it is absent or already being deleted. */
export const removal = (subject: Subject | undefined): Write[] =>
  subject && !subject.target.metadata.deletionTimestamp ? [{ do: 'delete', ...subject }] : [];
