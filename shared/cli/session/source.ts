// Where a command's objects come from: the cluster, or saved files.
import { KNATIVE_SERVICE } from '../../kube/knative.js';
import { sameJson } from '../../data/merge-patch.js';
import { hasStatus } from '../../kube/api-error.js';
import { NAMESPACE } from '../../kube/kinds.js';
import { apiGroup, keyOf, type Kind, type KubeObject } from '../../kube/objects.js';
import type { Reader } from '../../kube/reads.js';
import type { Subject } from '../../sdk/contract.js';
import { DEFAULT_NAMESPACE } from '../../sdk/settings.js';
import { objectName, some } from '../output/wording.js';
import { readObjects, type Reading } from '../snapshot/files.js';
import { SnapshotReader } from '../snapshot/reader.js';
import { connect } from './connection.js';
import { declarations, distinctKinds, SETTINGS_KIND } from './functions.js';
import type { Invocation, Options } from './invocation.js';

/** Read only to add to an answer, so a snapshot is complete without them. */
const INCIDENTAL = ['Deployment', 'Event', 'Service'];

export interface Source {
  reader: Reader;
  /** For an object that is named without a namespace. */
  namespace: string;
  isSnapshot: boolean;
  /** Remarks on what a snapshot turned out to lack. */
  finish(): void;
}

/** The cluster, unless there are `files`. */
export async function openSource(cli: Invocation, options: Options, files?: string[], more?: Kind[]): Promise<Source> {
  if (!files) return { ...connect(cli, options), isSnapshot: false, finish: () => undefined };
  return snapshotOf(cli, await readFiles(cli, files, more));
}

export function snapshotOf(cli: Invocation, objects: Subject[]): Source {
  const reader = new SnapshotReader(withIdentities(objects));
  const finish = () => {
    const absent = [...reader.absent].filter((kind) => !INCIDENTAL.includes(kind)).sort();
    if (absent.length) cli.remarks.note(`The snapshot has no ${some(absent, 20)}: taken as none in the cluster.`);
  };
  return { reader, namespace: 'default', isSnapshot: true, finish };
}

/** `more` are kinds to keep beyond those that the functions use. */
export function readingOf(cli: Invocation, more: Kind[]): Reading {
  const declared = declarations(cli.product.functions, DEFAULT_NAMESPACE);
  const uses = declared.flatMap(({ watches, access }) => [...watches, ...access]);
  return {
    kinds: distinctKinds([...uses, ...[SETTINGS_KIND, KNATIVE_SERVICE, ...more].map((kind) => ({ kind }))]),
    stdin: cli.stdin,
    onFile: (done, total) => cli.progress.show('Reading files', done, total),
  };
}

export async function readFiles(cli: Invocation, files: string[], more: Kind[] = [], onOther?: Reading['onOther']) {
  const onSkip = (problem: string) => cli.remarks.note(`Skipped ${problem}`);
  const objects = await readObjects(files, { ...readingOf(cli, more), onSkip, onOther });
  for (const object of objects) remarkOnVersion(cli, object);
  if (objects.length) return objects;
  const names = files.map((file) => (file === '-' ? 'standard input' : file));
  throw new Error(`no object that Sluice reads is in ${some(names)}; save one with kubectl get -o yaml or -o json`);
}

/** Only an API server converts between versions, and conversion may fill in defaults, as for a v1 PerformanceProfile. */
export function remarkOnVersion({ remarks }: Invocation, { kind, target }: Subject): void {
  const { apiVersion = kind.apiVersion } = target as { apiVersion?: string };
  if (apiVersion === kind.apiVersion) return;
  const taken = `${objectName({ kind, target })} is ${apiVersion}, and is taken for ${kind.apiVersion}`;
  remarks.note(`${taken}. The cluster would convert it, which can change a default: give it as ${kind.apiVersion}.`);
}

export const identityOf = ({ kind, target }: Subject): string =>
  `${kind.kind}.${apiGroup(kind)}/${keyOf(target.metadata)}`;

/** An object that is given again without a uid is an edit of the earlier one, and no new object. */
function withIdentities(objects: Subject[]): Subject[] {
  const latest = new Map<string, KubeObject>();
  return objects.map(({ kind, target }) => {
    const id = identityOf({ kind, target });
    const earlier = latest.get(id);
    const result = earlier && !target.metadata.uid ? laidOver(earlier, target) : target;
    const isOutdated = Number(earlier?.metadata.resourceVersion) > Number(result.metadata.resourceVersion);
    if (!isOutdated) latest.set(id, result);
    return { kind, target: result };
  });
}

type Stored = KubeObject & { spec?: unknown; status?: unknown };

/** What the API server would hold once `edit` had replaced `stored`. */
export function laidOver(stored: Stored, edit: Stored): Stored {
  const { uid, creationTimestamp, resourceVersion, generation } = stored.metadata;
  const next = generation === undefined || sameJson(stored.spec, edit.spec) ? generation : generation + 1;
  const metadata = { ...edit.metadata, uid, creationTimestamp, resourceVersion, generation: next };
  return { ...edit, metadata, status: stored.status ?? edit.status };
}

/** A mistyped namespace would otherwise read as one in which all is well. */
export async function checkNamespace(reader: Reader, name: string): Promise<void> {
  const exists = await reader.get(NAMESPACE, name).then(Boolean, (error: unknown) => {
    if (hasStatus(error, 403)) return true;
    throw error;
  });
  if (!exists) throw new Error(`there is no namespace ${name}`);
}
