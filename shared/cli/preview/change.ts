// The change that a preview is about: the cluster without it, and with it.
import { groupBy } from '../../data/group-by.js';
import { recordOf } from '../../data/loose-json.js';
import { sameJson } from '../../data/merge-patch.js';
import { NoContext } from '../../kube/client/kubeconfig.js';
import type { Kind } from '../../kube/objects.js';
import type { Subject } from '../../sdk/contract.js';
import { objectName, some } from '../output/wording.js';
import { SETTINGS_KIND, SETTINGS_NAME } from '../session/functions.js';
import { UsageError, type Invocation, type Options } from '../session/invocation.js';
import { identityOf, openSource, readFiles, snapshotOf, type Source } from '../session/source.js';
import { POLICY_KINDS } from './acm.js';
import { applied, contentOf, frozen, OverlayReader, worldOf, type Edit } from './overlay.js';
import { isOneOf, otherOf, readRevision, type Entry, type Knowledge, type Other, type Revision } from './revision.js';
import { unjudged, type Unread } from './unread.js';

export type PreviewOptions = Options & {
  filename: string[];
  base?: string[];
  before?: string[];
  failOnReboot?: boolean;
};

export interface Change {
  cli: Invocation;
  options: PreviewOptions;
  before: Source;
  after: Source;
  edits: Edit[];
  unread: Unread[];
  /** Whether all that is known of a kind comes from the repository, so that the cluster may have more. */
  lacks: (kind: Kind) => boolean;
}

export const isSettings = (edit: Subject): boolean =>
  isOneOf([SETTINGS_KIND], edit) && edit.target.metadata.name === SETTINGS_NAME;

export async function readChange(cli: Invocation, options: PreviewOptions, known: Knowledge): Promise<Change> {
  if ([options.filename, options.before, options.base].flat().filter((file) => file === '-').length > 1) {
    throw new UsageError('standard input can be only one of the change, --before and the base');
  }
  const time = options.at ?? Date.now();
  const given = await readRevision(cli, options.filename, known, options.namespace);
  const earlier = options.before && (await readRevision(cli, options.before, known, options.namespace));
  if (!earlier && given.entries.size + given.others.length === 0) {
    throw new Error(
      `no object is in ${some(options.filename.map((file) => (file === '-' ? 'standard input' : file)))}`,
    );
  }
  const { source, lacks, others } = await openBase(cli, options, known, time, given, earlier);
  const before = { ...source, reader: frozen(source.reader) };
  const world = worldOf(cli, before.reader);

  const removed = [...(earlier?.entries ?? [])].flatMap(([id, entries]) => {
    const pruned = given.entries.has(id) ? undefined : entries.find(({ how, prunes }) => prunes && how !== 'delete');
    return pruned ? [[{ ...pruned, how: 'delete' as const }]] : [];
  });
  const editOf = async (entries: Entry[]): Promise<Edit> => {
    const [{ kind, target, file }] = entries.slice(-1) as [Entry];
    const stored = await world.get(kind, target.metadata.name, { namespace: target.metadata.namespace });
    const last = earlier?.entries.get(identityOf({ kind, target })) ?? [];
    const [was, now] = [applied(last, stored, known, time), applied(entries, stored, known, time, last.at(-1))];
    if (!stored && now?.metadata.namespace === 'default') {
      cli.remarks.note(
        `${objectName({ kind, target })} is taken as a new object in namespace default; -n gives it another.`,
      );
    }
    return { kind, file, was, now, target: now ?? was ?? target, isOld: last.length > 0 && sameJson(was, now) };
  };
  const edits = await Promise.all([...given.entries.values(), ...removed].map(editOf));
  const after = { ...before, reader: new OverlayReader(before.reader, edits) };
  const changed = changedOthers(earlier?.others ?? others, given.others);
  return {
    cli,
    options,
    before,
    after,
    edits,
    lacks,
    unread: await unjudged(cli, after.reader, known, edits, changed),
  };
}

/** The cluster, or `--base` with what `--before` and the stock objects add to it. */
async function openBase(
  cli: Invocation,
  options: PreviewOptions,
  known: Knowledge,
  time: number,
  given: Revision,
  earlier?: Revision,
) {
  const others: Other[] = [];
  const cluster = options.base ? undefined : await openCluster(cli, options);
  if (cluster) return { source: cluster, others, lacks: () => false };

  const wanted = new Set(given.others.map(({ id }) => id));
  const onOther = (item: Record<string, unknown>, file: string) => {
    const other = otherOf(item, file);
    if (wanted.has(other.id)) others.push(other);
  };
  const saved = options.base ? await readFiles(cli, options.base, [...known.kinds, ...POLICY_KINDS], onOther) : [];
  const kinds = [...new Set(saved.map(({ kind }) => kind))];
  const lacks = (kind: Kind) => !isOneOf(kinds, { kind });
  const ids = new Set(saved.map(identityOf));
  const added = new Map(known.stock.map((each) => [identityOf(each), each]));
  for (const [id, entries] of earlier?.entries ?? []) {
    const [{ kind }] = entries as [Entry];
    const target = lacks(kind) && applied(entries, added.get(id)?.target, known, time);
    if (target) added.set(id, { kind, target });
  }
  const source = snapshotOf(cli, [...saved, ...[...added].flatMap(([id, each]) => (ids.has(id) ? [] : each))]);
  const finish = () => cli.remarks.note('No cluster was asked: what --before lacks is taken as not in the cluster.');
  return { source: options.base ? source : { ...source, finish }, others, lacks };
}

/** Undefined if `--before` can stand in. A pipeline's pod has an account, but not of the cluster that is meant. */
async function openCluster(cli: Invocation, options: PreviewOptions): Promise<Source | undefined> {
  if (!options.before || options.kubeconfig || options.context) return openSource(cli, options);
  try {
    return await openSource({ ...cli, env: { ...cli.env, KUBERNETES_SERVICE_HOST: undefined } }, options);
  } catch (error) {
    if (error instanceof NoContext || recordOf(error).cause instanceof NoContext) return undefined;
    throw error;
  }
}

function changedOthers(before: Other[], after: Other[]): Other[] {
  const [old, next] = [before, after].map((others) => groupBy(others, ({ id }) => id));
  const contents = (others: Other[] = []) => others.map(({ item }) => contentOf(item));
  const all = new Map([...before, ...after].map((other) => [other.id, other]));
  return [...all.values()].filter(({ id }) => !sameJson(contents(old?.get(id)), contents(next?.get(id))));
}
