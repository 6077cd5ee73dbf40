// Groups pods and templates into workloads, so that nothing is counted twice. Pure.
import path from 'node:path';
import type { V1PodSpec } from '@kubernetes/client-node';
import { groupBy } from '../../../../shared/data/group-by.js';
import { isTrue } from '../../../../shared/kube/conditions.js';
import { controllerOf, keyOf, type KubeObject } from '../../../../shared/kube/objects.js';
import { cpuMillisOf } from './cpu.js';
import type { RunningPod, Templated } from './kinds.js';

/** Something that will run, and whose image cannot be told. */
export interface Gap {
  reason: string;
  /** As far as it is named. */
  image?: string;
}

/** An object that makes pods. */
export interface Template {
  kind: string;
  object: Templated;
  file?: string;
  /** The object that it is a part of, such as an OpenShift Template. */
  within?: Template;
  parts: { spec: V1PodSpec; copies: number }[];
  gaps: Gap[];
  /** An Argo Rollout's `workloadRef`, and its own replicas. */
  borrows?: { kind: string; name: string; copies: number };
}

export interface Inventory {
  pods: RunningPod[];
  templates: Template[];
  /** In a cluster, a template with no pod takes no CPU. In a file it stands for the pods that it will make. */
  live: boolean;
}

export interface Identity {
  kind: string;
  namespace: string;
  name: string;
  /** Only if another workload has the same name. */
  file?: string;
  within?: string;
}

export interface Workload {
  identity: Identity;
  /** Its pods or, if it has none, its templates as pods. */
  pods: (RunningPod & { copies: number })[];
  gaps: Gap[];
}

export const nameOf = (identity: Identity): string => `${identity.kind.toLowerCase()}/${keyOf(identity)}`;

/** For all copies together. */
export const cpuOf = ({ pods }: Workload): number =>
  pods.reduce((sum, { spec, copies }) => sum + copies * cpuMillisOf(spec), 0);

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
  const byId = groupBy(templates, ({ kind, object }) => idOf(identityOf(kind, object)));
  const known = new Map(templates.map(({ kind, object }) => [idOf(identityOf(kind, object)), object]));
  // Pods of one controller are one workload. Namesakes with no controller, as of two environments, are one each.
  const grouped = new Map<string, Workload>();
  const single: Workload[] = [];
  const groupOf = (identity: Identity): Workload => {
    const group = grouped.get(idOf(identity)) ?? { identity, pods: [], gaps: [] };
    grouped.set(idOf(identity), group);
    return group;
  };

  for (const pod of pods.filter(isRunning)) {
    const owner = ownerOf('Pod', pod, known);
    if (owner.kind !== 'Pod') groupOf(owner).pods.push({ ...pod, copies: 1 });
    else single.push({ identity: { ...owner, file: pod.file }, pods: [{ ...pod, copies: 1 }], gaps: [] });
  }
  const havePods = new Set(grouped.keys());

  for (const template of templates) {
    const { kind, object, file, within } = template;
    if (kind === 'Job' && (isTrue(object, 'Complete') || isTrue(object, 'Failed'))) continue;
    const owner = ownerOf(kind, object, known);
    const isOwn = idOf(owner) === idOf(identityOf(kind, object));
    const { parts, gaps } = withBorrowed(template, byId);
    const asPods = (counted: boolean) =>
      parts.map(({ spec, copies }) => ({ metadata: { name: owner.name }, spec, copies: counted ? copies : 0 }));

    if (havePods.has(idOf(owner))) {
      // A manifest, which has no uid, may differ from the pods beside it. It is judged, and they are counted.
      if (!isOwn || object.metadata.uid) continue;
      groupOf(owner).pods.push(...asPods(false));
      groupOf(owner).gaps.push(...gaps);
    } else if (isOwn) {
      const identity = { ...owner, file, within: within && nameOf(identityOf(within.kind, within.object)) };
      single.push({ identity, pods: asPods(!live), gaps });
    } else if (!known.has(idOf(owner)) && (gaps.length || parts.some(({ copies }) => copies > 0))) {
      // Without the owner's own template, those that it has made stand in, less the old ones that it has scaled down.
      groupOf(owner).pods.push(...asPods(!live));
      groupOf(owner).gaps.push(...gaps);
    }
  }

  const namesakes = groupBy([...grouped.values(), ...single], ({ identity }) => idOf(identity));
  return [...namesakes.values()].flatMap((all) =>
    all.length > 1 ? all : all.map((only) => ({ ...only, identity: { ...only.identity, file: undefined } })),
  );
}

/** Of several workloads with the name that a Rollout gives, those in its own folder are meant, if there are any. */
function withBorrowed(template: Template, byId: Map<string, Template[]>): Pick<Template, 'parts' | 'gaps'> {
  const { borrows, file = '', object } = template;
  if (!borrows) return template;
  const named = byId.get(idOf({ ...identityOf(borrows.kind, object), name: borrows.name })) ?? [];
  const near = named.filter((each) => path.dirname(each.file ?? '') === path.dirname(file));
  const lenders = (near.length ? near : named).filter((each) => !each.borrows);
  const absent = { reason: `spec.workloadRef names ${borrows.kind} ${borrows.name}, which is not in the input` };
  return {
    parts: [
      ...template.parts,
      ...lenders.flatMap(({ parts }, index) => parts.map(({ spec }) => ({ spec, copies: index ? 0 : borrows.copies }))),
    ],
    gaps: [...template.gaps, ...(lenders.length ? lenders.flatMap(({ gaps }) => gaps) : [absent])],
  };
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
