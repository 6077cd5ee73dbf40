// The kinds that hold a pod spec, trimmed to what the report needs so that a large cluster fits in memory.
import type { V1Container, V1ContainerStatus, V1PodSpec } from '@kubernetes/client-node';
import { isRecord } from '../../../../shared/data/json.js';
import { only } from '../../../../shared/data/only.js';
import type { Condition } from '../../../../shared/kube/conditions.js';
import { POD, type Pod } from '../../../../shared/kube/kinds.js';
import type { Kind, KubeObject, Labels, Metadata } from '../../../../shared/kube/objects.js';

export interface RunningPod extends Pod {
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
export const templateSpecOf = ({ spec }: Templated): TemplateSpec | undefined => spec?.jobTemplate?.spec ?? spec;

/** For an object in a file, of any kind and not yet checked. */
export function hasPodTemplate(object: Record<string, unknown>): boolean {
  const template = templateSpecOf(object as Partial<Templated> as Templated)?.template;
  return isRecord(template) && template.spec?.containers !== undefined;
}

const leanMetadata = ({ name, namespace, labels, ownerReferences }: Metadata): Metadata => ({
  name,
  namespace,
  labels,
  ownerReferences,
});

const leanContainer = (container: V1Container) => only(container, ['name', 'image', 'restartPolicy', 'resources']);

function leanSpec(spec: V1PodSpec): V1PodSpec {
  const lean = only(spec, ['imagePullSecrets', 'nodeName', 'nodeSelector', 'os', 'overhead', 'resources']);
  lean.containers = spec.containers.map(leanContainer);
  lean.initContainers = spec.initContainers?.map(leanContainer);
  lean.affinity = spec.affinity && only(spec.affinity, ['nodeAffinity']);
  return lean;
}

const leanStates = (states?: ContainerState[]) => states?.map(({ name, ready }) => ({ name, ready }));

export const RUNNING_POD: Kind<RunningPod> = {
  ...POD,
  trim: ({ metadata, spec, status = {} }) => ({
    metadata: leanMetadata(metadata),
    spec: leanSpec(spec),
    status: {
      phase: status.phase,
      containerStatuses: leanStates(status.containerStatuses),
      initContainerStatuses: leanStates(status.initContainerStatuses),
    },
  }),
};

function leanTemplated(object: Templated): Templated {
  const { replicas, parallelism, template } = templateSpecOf(object) ?? {};
  const spec = template?.spec?.containers && leanSpec(template.spec);
  return {
    metadata: leanMetadata(object.metadata),
    spec: { replicas, parallelism, template: { spec } },
    status: { conditions: object.status?.conditions },
  };
}

export const templated = (apiVersion: string, kind: string): Kind<Templated> => ({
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
