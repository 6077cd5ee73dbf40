// Groups pods and templates into workloads, so that nothing is counted twice. Pure.
import { groupBy } from '../../../../shared/data/group-by.js';
import { isTrue } from '../../../../shared/kube/conditions.js';
import { controllerOf, type KubeObject } from '../../../../shared/kube/objects.js';
import { cpuMillisOf } from './cpu.js';
import { templateSpecOf, type RunningPod, type Templated } from './kinds.js';

export interface Template {
  kind: string;
  object: Templated;
}

export interface Inventory {
  pods: RunningPod[];
  templates: Template[];
  /** In a cluster, a template with no pod takes no CPU. In a file it stands for the pods that it will make. */
  live: boolean;
}

interface Identity {
  kind: string;
  namespace: string;
  name: string;
}

export interface Workload extends Identity {
  /** Its pods or, if it has none, its templates as pods. */
  pods: RunningPod[];
  /** For all copies together. */
  cpuMillis: number;
}

/** These only carry out what their controller asks for. */
const INTERMEDIARIES = ['Pod', 'ReplicaSet', 'ReplicationController'];

const idOf = ({ kind, namespace, name }: Identity): string => `${namespace}/${kind}/${name}`;

const identityOf = (kind: string, { metadata: { namespace = '', name } }: KubeObject): Identity => ({
  kind,
  namespace,
  name,
});

export const isRunning = ({ status }: RunningPod): boolean =>
  status?.phase !== 'Succeeded' && status?.phase !== 'Failed';

export function workloadsOf({ pods, templates, live }: Inventory): Workload[] {
  const known = new Map(templates.map(({ kind, object }) => [idOf(identityOf(kind, object)), object]));
  const ownedPods = pods.filter(isRunning).map((pod) => ({ owner: ownerOf('Pod', pod, known), pod }));
  const ownedTemplates = templates
    .filter(({ kind, object }) => kind !== 'Job' || !(isTrue(object, 'Complete') || isTrue(object, 'Failed')))
    .map((template) => ({ owner: ownerOf(template.kind, template.object, known), ...template }));

  const workloads = new Map<string, Workload>();
  for (const { owner, pod } of ownedPods) add(workloads, owner, pod, 1);
  for (const [id, group] of groupBy(ownedTemplates, ({ owner }) => idOf(owner))) {
    if (workloads.has(id)) continue;
    const own = group.filter(({ kind, object }) => idOf(identityOf(kind, object)) === id);
    // Without the owner's own template, those that it has made stand in, less the old ones that it has scaled down.
    for (const { owner, object } of own.length ? own : group.filter(({ object }) => copiesOf(object) > 0)) {
      const spec = templateSpecOf(object)?.template?.spec;
      const metadata = { name: owner.name, namespace: owner.namespace };
      if (spec) add(workloads, owner, { metadata, spec }, live ? 0 : copiesOf(object));
    }
  }
  return [...workloads.values()];
}

function copiesOf(object: Templated): number {
  const spec = templateSpecOf(object);
  return spec?.replicas ?? spec?.parallelism ?? 1;
}

function add(all: Map<string, Workload>, owner: Identity, pod: RunningPod, copies: number): void {
  const workload = all.get(idOf(owner)) ?? { ...owner, pods: [], cpuMillis: 0 };
  workload.pods.push(pod);
  workload.cpuMillis += copies * cpuMillisOf(pod.spec);
  all.set(idOf(owner), workload);
}

/** The workload that an object counts as. An operator's resource above that workload is left out. */
function ownerOf(kind: string, object: KubeObject, known: Map<string, KubeObject>): Identity {
  let owner = identityOf(kind, object);
  let current: KubeObject | undefined = object;
  const seen = new Set<string>();
  while (current && !seen.has(idOf(owner))) {
    seen.add(idOf(owner));
    const controller = controllerOf(current);
    // A static pod's controller is its Node.
    if (!controller || controller.kind === 'Node') break;
    const above = { kind: controller.kind, namespace: owner.namespace, name: controller.name };
    current = known.get(idOf(above));
    if (!current && !INTERMEDIARIES.includes(owner.kind) && above.kind !== 'CronJob') break;
    owner = above;
  }

  const suffix = `-${object.metadata.labels?.['pod-template-hash'] ?? ''}`;
  if (owner.kind !== 'ReplicaSet' || !owner.name.endsWith(suffix)) return owner;
  return { ...owner, kind: 'Deployment', name: owner.name.slice(0, -suffix.length) };
}
