// The objects of one revision of a repository, with the Policies among them unwrapped.
import { groupBy } from '../../data/group-by.js';
import { recordOf, valueAt } from '../../data/loose-json.js';
import { sameJson } from '../../data/merge-patch.js';
import { apiGroup, compareText, keyOf, sameKind, type Kind } from '../../kube/objects.js';
import type { Subject } from '../../sdk/contract.js';
import type { Invocation } from '../session/invocation.js';
import { identityOf, readingOf, remarkOnVersion } from '../session/source.js';
import { BrokenFile } from '../snapshot/documents.js';
import { readDocuments, readObjects } from '../snapshot/files.js';
import { objectsIn, type FileObject } from '../snapshot/objects.js';
import { contains, isOpaque, mustHave, POLICY_KINDS, templatesOf, type Template } from './acm.js';
import { placeholderIn, unreadFault } from './refusals.js';

/** What the command that judges a change knows. */
export interface Knowledge {
  /** The kinds that can reboot a node. */
  kinds: Kind[];
  /** Objects that every cluster has, though a snapshot may lack them. Their labels always stay. */
  stock: Subject[];
  /** Whether an object gives only some fields of the stored one. */
  isPatch(subject: Subject): boolean;
}

export type Entry = FileObject & Pick<Template, 'how' | 'prunes'>;

/** An object of a kind that nothing reads. */
export interface Other {
  id: string;
  kind: string;
  name: string;
  file: string;
  item: Record<string, unknown>;
}

export interface Revision {
  /** By identity, in the order in which they apply. */
  entries: Map<string, Entry[]>;
  others: Other[];
}

export const isOneOf = (kinds: Kind[], { kind }: Pick<Subject, 'kind'>): boolean =>
  kinds.some((each) => sameKind(each, kind));

export const titleOf = ({ kind, target }: Subject): string => `${kind.kind} ${keyOf(target.metadata)}`;

export function otherOf(item: Record<string, unknown>, file: string): Other {
  const { namespace, name } = recordOf(item.metadata);
  const [kind, key] = [String(item.kind), [namespace, name].filter(Boolean).join('/')];
  return { id: `${kind}.${apiGroup({ apiVersion: String(item.apiVersion) })}/${key}`, kind, name: key, file, item };
}

/** Of two `sources` that give one object, the later stands. Throws `BrokenFile`. */
export async function readRevision(
  cli: Invocation,
  sources: string[],
  known: Knowledge,
  namespace?: string,
): Promise<Revision> {
  const judged = [...known.kinds, ...POLICY_KINDS];
  const others: Other[] = [];
  const butane: { file: string; name: unknown }[] = [];
  const onOther = (item: Record<string, unknown>, file: string) => {
    const fault = unreadFault(item, judged);
    if (fault) throw new BrokenFile(file, fault);
    if (typeof item.kind === 'string') others.push(otherOf(item, file));
    else if (item.variant || file.endsWith('.bu')) butane.push({ file, name: valueAt(item, 'metadata.name') });
  };
  const reading = { ...readingOf(cli, judged), namespace, onOther, checkedBy: 'sluice preview' };
  const entriesOf = (object: FileObject, how: Entry['how'], prunes: boolean): Entry[] => [
    { ...object, how, prunes },
    ...templatesOf(object)
      .filter((template) => !isOpaque(template))
      .flatMap((each) =>
        objectsIn(each.file, [each.object], reading).flatMap((inner) => entriesOf(inner, each.how, each.prunes)),
      ),
  ];

  const entries: Entry[] = [];
  for (const source of sources) {
    const files: string[] = [];
    const objects = await readObjects([source], { ...reading, onEntry: (file) => files.push(file) });
    for (const file of files.filter((each) => each.endsWith('.bu') && each !== source)) {
      for (const document of await readDocuments(file)) onOther(recordOf(document), file);
    }
    // Sorted, so that neither the names of the files nor their order counts.
    const own = objects
      .sort((a, b) => compareText(identityOf(a), identityOf(b)))
      .flatMap((object) => entriesOf(object, 'replace', true))
      .sort((a, b) => Number(a.how === 'merge') - Number(b.how === 'merge'));
    for (const same of groupBy(own, identityOf).values()) refuseRivals(same);
    entries.push(...own);
  }

  for (const entry of entries) {
    remarkOnVersion(cli, entry);
    const placeholder = isOneOf(known.kinds, entry) && placeholderIn(entry.target);
    if (placeholder)
      throw new BrokenFile(entry.file, `${titleOf(entry)}: fill in the placeholder ${placeholder} first`);
  }
  // A NodePool's MachineConfigs are text in a ConfigMap.
  const isBuilt = (name: string) =>
    entries.some(({ kind, target }) =>
      kind.kind === 'MachineConfig'
        ? target.metadata.name === name
        : String(valueAt(target, 'data.config')).includes(name),
    );
  for (const { file, name } of butane) {
    if (typeof name === 'string' && !isBuilt(name))
      throw new BrokenFile(file, `no MachineConfig ${name} is given; run butane, and add its output`);
  }
  return { entries: groupBy(entries, identityOf), others };
}

/** Two clusters' folders, or two Policies, may give one object in two ways. The second would hide an edit of the first. */
function refuseRivals(entries: Entry[]): void {
  for (const [index, second] of entries.entries()) {
    const agrees = ({ how, target }: Entry) =>
      second.how === 'merge' && how !== 'delete'
        ? contains(mustHave(target, second.target), target)
        : how === second.how && (how === 'delete' || sameJson(target, second.target));
    const first = entries.slice(0, index).find((each) => !agrees(each));
    if (first)
      throw new BrokenFile(
        second.file,
        `${titleOf(second)} differs from the one in ${first.file}; preview one cluster's files at a time`,
      );
  }
}
