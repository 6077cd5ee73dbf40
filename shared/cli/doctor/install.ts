// What an install consists of, and what each check is given.
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import type { ApiClient } from '../../kube/client/api-client.js';
import { findCondition, type Condition } from '../../kube/conditions.js';
import type { Kind, KubeObject } from '../../kube/objects.js';
import type { LabelSelector } from '../../kube/selectors.js';
import type { SluiceFunction, World } from '../../sdk/contract.js';
import type { Finding } from './facts.js';
import type { Settings } from '../../sdk/settings.js';
import type { Product } from '../product.js';
import type { Remarks } from '../session/invocation.js';

export const APPLY_OVERLAY = 'Apply your overlay again: kubectl apply -k eventing/overlays/NAME';

export interface Install {
  product: Product;
  namespace: string;
  world: World;
  /** The cluster that Sluice runs in. */
  management: ApiClient;
  remarks: Remarks;
  /** The settings as the Service gets them. */
  settings: Settings;
  /** Those settings, overridden by the user's environment. */
  localSettings: Settings;
  /** The enabled functions. */
  running: SluiceFunction[];
  /** False if none is enabled, or a bad setting keeps one out of `running`. */
  complete: boolean;
  /** From `--image`. */
  image?: string;
}

export type { Finding };

export type Check = (install: Install) => Promise<Finding[]>;

export interface Resource<Spec, Status = object> extends KubeObject {
  spec?: Spec;
  status?: { conditions?: Condition[] } & Status;
}

export interface Workload {
  template?: { spec?: Partial<V1PodSpec> };
}

export const managementKind = <T extends KubeObject>(apiVersion: string, kind: string, plural: string): Kind<T> => ({
  apiVersion,
  kind,
  plural,
  namespaced: true,
  cluster: 'management',
});

type Deployment = Resource<Workload & { replicas?: number; selector?: LabelSelector }, { readyReplicas?: number }>;
type CronJob = Resource<
  { suspend?: boolean; jobTemplate?: { spec?: Workload } },
  { lastScheduleTime?: string; lastSuccessfulTime?: string }
>;

export const DEPLOYMENT = managementKind<Deployment>('apps/v1', 'Deployment', 'deployments');
export const CRON_JOB = managementKind<CronJob>('batch/v1', 'CronJob', 'cronjobs');

export const containersOf = (workload: Workload | undefined): V1Container[] =>
  workload?.template?.spec?.containers ?? [];

export type Binding = Resource<{ policyName?: string; matchResources?: { objectSelector?: LabelSelector } }>;

/** Undefined on a cluster without MutatingAdmissionPolicies. */
export async function servedGateKinds(world: World): Promise<{ policy: Kind; binding: Kind<Binding> } | undefined> {
  for (const version of ['v1', 'v1beta1']) {
    const type = { apiVersion: `admissionregistration.k8s.io/${version}`, namespaced: false };
    const policy = { ...type, kind: 'MutatingAdmissionPolicy', plural: 'mutatingadmissionpolicies' };
    const binding = { ...type, kind: 'MutatingAdmissionPolicyBinding', plural: 'mutatingadmissionpolicybindings' };
    if (await world.serves(binding)) return { policy, binding };
  }
  return undefined;
}

/** Keeps the `uses` whose kind the cluster serves. With `served` false, keeps the others. */
export async function whereServed<Use extends { kind: Kind }>({ world }: Install, uses: Use[], served = true) {
  const answers = await Promise.all(uses.map(({ kind }) => world.serves(kind)));
  return uses.filter((_, index) => answers[index] === served);
}

/** The longest message among a Knative object's unmet conditions. The one on `Ready` is often empty, or lacks the detail. */
export function complaintOf(object: Resource<unknown> | undefined): string | undefined {
  // Ignore `Active`: it is false whenever a Revision has scaled to zero.
  const unmet = (object?.status?.conditions ?? []).filter(({ type, status }) => type !== 'Active' && status !== 'True');
  const texts = unmet.flatMap(({ message, reason }) => [reason, message].filter(Boolean).join(': ') || []);
  return texts.toSorted((a, b) => b.length - a.length)[0];
}

/** A finding unless `Ready` is true. An object without the condition was never reconciled. `cause` is appended to the message. */
export function notReady(kind: Kind, object: Resource<unknown>, cause?: string): Finding[] {
  const ready = findCondition(object, 'Ready');
  if (ready?.status === 'True') return [];
  const silence = ready ? 'it gives no reason' : "it has no Ready condition, so Knative's controller has not got to it";
  const why = [complaintOf(object), cause].filter(Boolean).join('; ') || silence;
  const { name, namespace = '' } = object.metadata;
  const group = kind.apiVersion.replace(/\/.*/, '');
  return [
    {
      reason: 'NotReady',
      message: `${kind.kind} ${name} is not ready: ${why}`,
      fix: `Its Events say more: kubectl describe -n ${namespace} ${kind.plural}.${group}/${name}`,
    },
  ];
}
