// Reads the workloads and the nodes, from the cluster or from files.
import { hasStatus } from '../../../../shared/kube/api-error.js';
import { NODE, type Node } from '../../../../shared/kube/kinds.js';
import { keyOf, type Kind } from '../../../../shared/kube/objects.js';
import type { Reader } from '../../../../shared/kube/reads.js';
import { inNamespace, resourceName } from '../../../../shared/cli/output/wording.js';
import { connect } from '../../../../shared/cli/session/connection.js';
import type { Invocation, Options } from '../../../../shared/cli/session/invocation.js';
import { checkNamespace } from '../../../../shared/cli/session/source.js';
import { MissingPermission } from '../../../../shared/cli/session/world.js';
import { SnapshotReader } from '../../../../shared/cli/snapshot/reader.js';
import { readManifests } from './manifests.js';
import { RUNNING_POD, TEMPLATED_KINDS, type Templated } from './kinds.js';
import type { Inventory, Template } from './workloads.js';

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
  if (filename) {
    const { inventory, reader } = await readManifests(cli, filename, inspectorKinds, namespace);
    return { inventory, nodes: await reader.list(NODE), reader, refused: new Set(), unlisted: [] };
  }
  const { reader } = connect(cli, options);
  if (namespace) await checkNamespace(reader, namespace);

  const pods = await reader.list(RUNNING_POD, { namespace }).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    const { message } = new MissingPermission('list', RUNNING_POD, namespace);
    throw new Error(namespace ? message : `${message} in all namespaces; choose one with -n`, { cause: error });
  });

  const unlisted: string[] = [];
  const listTemplates = async (kind: Kind<Templated>) => {
    const objects = await unlessForbidden(reader.list(kind, { namespace }), () => unlisted.push(resourceName(kind)));
    return (objects ?? []).flatMap((object): Template[] => {
      const { template, replicas, parallelism } = object.spec ?? {};
      const copies = replicas ?? parallelism ?? 1;
      return template?.spec ? [{ kind: kind.kind, object, parts: [{ spec: template.spec, copies }], gaps: [] }] : [];
    });
  };
  const templates = (await Promise.all(TEMPLATED_KINDS.map(listTemplates))).flat();

  const noteNodes = () => cli.remarks.note('You may not list nodes, so misplaced pods were not looked for.');
  const anyBound = pods.some(({ spec }) => spec.nodeName);
  const nodes = anyBound ? await unlessForbidden(reader.list(NODE), noteNodes) : [];

  const refused = new Set<string>();
  const inventory = { pods, templates, live: true };
  return { inventory, nodes: nodes ?? [], reader: lenient(reader, refused), refused, unlisted: unlisted.sort() };
}

/** Each image as a workload of its own. */
export function sourceOfImages(images: string[]): Source {
  const templates = [...new Set(images)].map((image) => ({
    kind: 'Image',
    object: { metadata: { name: image } },
    parts: [{ spec: { containers: [{ name: 'image', image }] }, copies: 0 }],
    gaps: [],
  }));
  const inventory = { pods: [], templates, live: false };
  return { inventory, nodes: [], reader: new SnapshotReader([]), refused: new Set(), unlisted: [] };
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
