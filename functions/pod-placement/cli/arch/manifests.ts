// Reads what files will deploy. Nothing that may run is passed over: it becomes a pod, a template or an error.
import path from 'node:path';
import type { Invocation } from '../../../../shared/cli/session/invocation.js';
import { BrokenFile } from '../../../../shared/cli/snapshot/documents.js';
import { readObjects } from '../../../../shared/cli/snapshot/files.js';
import { SnapshotReader } from '../../../../shared/cli/snapshot/reader.js';
import { WORKLOAD } from '../../../../shared/cli/snapshot/shapes.js';
import { NODE } from '../../../../shared/kube/kinds.js';
import { isDnsLabel } from '../../../../shared/kube/names.js';
import { keyOf, type Kind, type Metadata } from '../../../../shared/kube/objects.js';
import { hasPodTemplate, leanPod, outlineOf, RUNNING_POD, TEMPLATED_KINDS, type RunningPod } from './kinds.js';
import { templatesIn } from './shape.js';
import type { Inventory, Template } from './workloads.js';

/** Manifests that some other tool has yet to render. */
const UNRENDERED = /\.(ya?ml|json)\.(j2|jinja2?|tpl|tmpl|gotmpl|template|erb)$|\.(jsonnet|cue)$/i;

/** The reader serves `inspectorKinds` and nodes. */
export async function readManifests(
  cli: Invocation,
  sources: string[],
  inspectorKinds: Kind[],
  namespace?: string,
): Promise<{ inventory: Inventory; reader: SnapshotReader }> {
  const found: Template[][] = [];
  const search = (item: object, file: string) => templatesIn({ ...item }, file, namespace ?? 'default');
  const objects = await readObjects(sources, {
    kinds: [RUNNING_POD, NODE, ...TEMPLATED_KINDS, ...inspectorKinds],
    anyKind: { wants: hasPodTemplate, shape: WORKLOAD },
    namespace,
    stdin: cli.stdin,
    checkedBy: 'sluice arch',
    onEntry(file) {
      refuseChart(file);
      if (UNRENDERED.test(file) && !sources.includes(file)) found.push([unrendered(file)]);
    },
    onFile: (done, total) => cli.progress.show('Reading files', done, total),
    onOther: (item, file) => found.push(search(item, file)),
  });

  // Of two copies of a pod in a dump, the later one's status stands.
  const version = ({ resourceVersion = '0' }: Metadata) => Number(resourceVersion);
  const pods: RunningPod[] = [];
  for (const { kind, target, file } of objects.toSorted(
    (a, b) => version(a.target.metadata) - version(b.target.metadata),
  )) {
    if (kind === RUNNING_POD) pods.push({ ...leanPod(target as RunningPod), file });
    // The reader has checked the object itself, so its owner and conditions can be taken on trust.
    else found.push(search(target, file).map((each) => (each.within ? each : { ...each, object: outlineOf(target) })));
  }

  // A placeholder may stand for any namespace.
  const isWanted = ({ namespace: own = '' }: Metadata) => !namespace || own === namespace || !isDnsLabel(own);
  const templates = found.flat().filter(({ object }) => isWanted(object.metadata));
  const inventory = {
    pods: once(
      pods.filter(({ metadata }) => isWanted(metadata)),
      ({ metadata, file, spec }) => [metadata.uid ?? file, keyOf(metadata), spec],
    ),
    templates: once(templates, ({ kind, object: { metadata }, file, parts, gaps, borrows }) => [
      [metadata.uid ?? file, kind, keyOf(metadata)],
      [parts, gaps, borrows],
    ]),
    live: false,
  };
  return { inventory, reader: new SnapshotReader(objects) };
}

/** A dump may hold an object twice. Copies that differ are both kept, so that neither hides the other. */
const once = <T>(all: T[], identify: (item: T) => unknown): T[] => [
  ...new Map(all.map((item) => [JSON.stringify(identify(item)), item])).values(),
];

function refuseChart(file: string): void {
  if (path.basename(file) !== 'Chart.yaml') return;
  const pipe = `helm template ${path.dirname(file)} | sluice arch -f -`;
  throw new BrokenFile(file, `this folder is a chart, so pipe its output: ${pipe}`);
}

const unrendered = (file: string): Template => ({
  kind: 'File',
  object: { metadata: { name: file } },
  parts: [],
  gaps: [{ reason: 'it has yet to be rendered; pipe the result' }],
});
