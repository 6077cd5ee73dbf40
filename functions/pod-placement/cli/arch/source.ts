// Reads the workloads and the nodes, from the cluster or from files.
import { hasStatus } from '../../../../shared/kube/api-error.js';
import { NODE, type Node } from '../../../../shared/kube/kinds.js';
import { keyOf, type Kind, type KubeObject } from '../../../../shared/kube/objects.js';
import type { Reader } from '../../../../shared/kube/reads.js';
import { inNamespace, resourceName } from '../../../../shared/cli/output/wording.js';
import { connect } from '../../../../shared/cli/session/connection.js';
import { distinctKinds } from '../../../../shared/cli/session/functions.js';
import type { Invocation, Options } from '../../../../shared/cli/session/invocation.js';
import { checkNamespace } from '../../../../shared/cli/session/source.js';
import { MissingPermission } from '../../../../shared/cli/session/world.js';
import { readObjects } from '../../../../shared/cli/snapshot/files.js';
import { SnapshotReader } from '../../../../shared/cli/snapshot/reader.js';
import { WORKLOAD } from '../../../../shared/cli/snapshot/shapes.js';
import { hasPodTemplate, RUNNING_POD, templated, TEMPLATED_KINDS, type Templated } from './kinds.js';
import type { Inventory } from './workloads.js';

export interface Source {
  inventory: Inventory;
  nodes: Node[];
  /** For pull secrets, mirrors and settings. What the user may not read is absent, and is added to `refused`. */
  reader: Reader;
  refused: Set<string>;
  /** The kinds of workload that the user may not list. */
  unlisted: string[];
}

/** `inspectorKinds` are those that the inspector reads, which files may hold too. */
export async function readSource(cli: Invocation, options: Options, inspectorKinds: Kind[]): Promise<Source> {
  const { filename, namespace } = options;
  const { reader, kinds } = filename
    ? await openFiles(cli, filename, inspectorKinds, namespace)
    : { reader: connect(cli, options).reader, kinds: TEMPLATED_KINDS };
  if (namespace && !filename) await checkNamespace(reader, namespace);

  const pods = await reader.list(RUNNING_POD, { namespace }).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    const { message } = new MissingPermission('list', RUNNING_POD, namespace);
    throw new Error(namespace ? message : `${message} in all namespaces; choose one with -n`, { cause: error });
  });

  const unlisted: string[] = [];
  const listTemplates = async (kind: Kind<Templated>) => {
    const objects = await unlessForbidden(reader.list(kind, { namespace }), () => unlisted.push(resourceName(kind)));
    return (objects ?? []).map((object) => ({ kind: kind.kind, object }));
  };
  const templates = (await Promise.all(kinds.map(listTemplates))).flat();

  const noteNodes = () => cli.remarks.note('You may not list nodes, so misplaced pods were not looked for.');
  const anyBound = pods.some(({ spec }) => spec.nodeName);
  const nodes = anyBound ? await unlessForbidden(reader.list(NODE), noteNodes) : [];

  const refused = new Set<string>();
  const inventory = { pods, templates, live: !filename };
  return { inventory, nodes: nodes ?? [], reader: lenient(reader, refused), refused, unlisted: unlisted.sort() };
}

async function openFiles(cli: Invocation, files: string[], inspectorKinds: Kind[], namespace: string | undefined) {
  const objects = await readObjects(files, {
    kinds: [RUNNING_POD, NODE, ...TEMPLATED_KINDS, ...inspectorKinds],
    anyKind: { wants: hasPodTemplate, shape: WORKLOAD },
    namespace,
    stdin: cli.stdin,
    onFile: (done, total) => cli.progress.show('Reading files', done, total),
    onSkip: (problem) => cli.remarks.note(`Skipped ${problem}`),
  });
  // One of a workload's kind that has no containers is a patch, and must not replace the workload that it names.
  const isWorkload = ({ target }: { target: KubeObject }) => hasPodTemplate({ ...target });
  const workloads = objects.filter(isWorkload);
  const others = objects.filter((each) => !isWorkload(each) && !TEMPLATED_KINDS.includes(each.kind));
  const kinds = distinctKinds(workloads).map(({ apiVersion, kind }) => templated(apiVersion, kind));
  return { reader: new SnapshotReader([...others, ...workloads]), kinds };
}

async function unlessForbidden<T>(read: Promise<T>, onForbidden: () => void): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    onForbidden();
    return undefined;
  }
}

/** Few users may read all that the function may, and most images need none of it. */
const lenient = (reader: Reader, refused: Set<string>): Reader => ({
  serves: (kind) => reader.serves(kind),
  get: (kind, name, namespace) =>
    unlessForbidden(reader.get(kind, name, namespace), () => refused.add(`${kind.kind} ${keyOf({ namespace, name })}`)),
  async list(kind, query) {
    const refuse = () => refused.add(resourceName(kind) + inNamespace(query?.namespace));
    return (await unlessForbidden(reader.list(kind, query), refuse)) ?? [];
  },
});
