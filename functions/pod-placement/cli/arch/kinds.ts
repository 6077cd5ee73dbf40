// The kinds that hold a pod spec, trimmed to what the report needs so that a large cluster fits in memory.
import type { V1Container, V1ContainerStatus, V1PodSpec } from '@kubernetes/client-node';
import { isRecord } from '../../../../shared/data/json.js';
import { only } from '../../../../shared/data/only.js';
import type { Condition } from '../../../../shared/kube/conditions.js';
import { POD, type Pod } from '../../../../shared/kube/kinds.js';
import type { Kind, KubeObject, Labels, Metadata } from '../../../../shared/kube/objects.js';

export interface RunningPod extends Pod {
  /** The file that it was read from. */
  file?: string;
  status?: { phase?: string; containerStatuses?: ContainerState[]; initContainerStatuses?: ContainerState[] };
}

type ContainerState = Pick<V1ContainerStatus, 'name' | 'ready'>;

interface TemplateSpec {
  replicas?: number;
  parallelism?: number;
  template?: { metadata?: { labels?: Labels }; spec?: V1PodSpec };
}

export interface Templated extends KubeObject {
  spec?: TemplateSpec & { jobTemplate?: { spec?: TemplateSpec } };
  status?: { conditions?: Condition[] };
}

/** The part of a spec that has the pod template and the number of copies. */
const templateSpecOf = ({ spec }: Templated): TemplateSpec | undefined => spec?.jobTemplate?.spec ?? spec;

/** For an object in a file, of any kind and not yet checked. */
export function hasPodTemplate(object: Record<string, unknown>): boolean {
  const template = templateSpecOf(object as Partial<Templated> as Templated)?.template;
  const containers: unknown = isRecord(template) ? template.spec?.containers : undefined;
  // A custom resource may give that name to something else. In a built-in kind, anything but a list is a fault.
  return TEMPLATED_KINDS.some(({ kind }) => kind === object.kind)
    ? containers !== undefined
    : Array.isArray(containers);
}

const leanMetadata = (metadata: Metadata): Metadata =>
  only(metadata, ['name', 'namespace', 'uid', 'labels', 'ownerReferences']);

const leanContainer = (container: V1Container) => only(container, ['name', 'image', 'restartPolicy', 'resources']);

export function leanSpec(spec: V1PodSpec): V1PodSpec {
  const lean = only(spec, ['imagePullSecrets', 'nodeName', 'nodeSelector', 'os', 'overhead', 'resources']);
  lean.containers = spec.containers.map(leanContainer);
  lean.initContainers = spec.initContainers?.map(leanContainer);
  lean.volumes = spec.volumes?.flatMap((volume) => (volume.image ? only(volume, ['name', 'image']) : []));
  lean.affinity = spec.affinity && only(spec.affinity, ['nodeAffinity']);
  return lean;
}

const leanStates = (states?: ContainerState[]) => states?.map(({ name, ready }) => ({ name, ready }));

export const leanPod = ({ metadata, spec, status = {} }: RunningPod): RunningPod => ({
  metadata: leanMetadata(metadata),
  spec: leanSpec(spec),
  status: {
    phase: status.phase,
    containerStatuses: leanStates(status.containerStatuses),
    initContainerStatuses: leanStates(status.initContainerStatuses),
  },
});

export const RUNNING_POD: Kind<RunningPod> = { ...POD, trim: leanPod };

/** What tells whose an object is, and whether it has finished. */
export const outlineOf = ({ metadata, status }: Templated): Templated => ({
  metadata: leanMetadata(metadata),
  status: { conditions: status?.conditions },
});

function leanTemplated(object: Templated): Templated {
  const { replicas, parallelism, template } = templateSpecOf(object) ?? {};
  const spec = template?.spec?.containers && leanSpec(template.spec);
  return { ...outlineOf(object), spec: { replicas, parallelism, template: { spec } } };
}

const templated = (apiVersion: string, kind: string): Kind<Templated> => ({
  apiVersion,
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
  trim: leanTemplated,
});

/** Those that are listed in a cluster. The pods of any other kind are still counted, under their controller. */
export const TEMPLATED_KINDS = [
  ...['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet'].map((kind) => templated('apps/v1', kind)),
  ...['Job', 'CronJob'].map((kind) => templated('batch/v1', kind)),
  templated('v1', 'ReplicationController'),
];
