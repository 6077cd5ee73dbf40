// The hooks that run `sluice release`, as an uninstall removes both the function and the safety net.
import { admissionsOf, configurationName, WEBHOOK_CONFIGURATION } from '../../webhook/names.js';
import { NAMES } from '../../kube/install.js';
import type { Kind } from '../../kube/objects.js';
import type { Access, FunctionDefinition } from '../../sdk/contract.js';
import { DEFAULT_NAMESPACE } from '../../sdk/settings.js';
import { readDocuments } from '../files.js';
import type { Manifest } from '../manifest.js';
import { roles } from '../rbac.js';
import { readKustomization } from './kustomization.js';
import { DRY_RUN, functionOn } from './parts.js';
import { update } from './patch.js';
import { and, not, or, When } from './template.js';

const LABELS = { 'app.kubernetes.io/part-of': 'sluice', 'app.kubernetes.io/component': 'uninstall' };

const POLICY_BINDING: Kind = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'MutatingAdmissionPolicyBinding',
  plural: 'mutatingadmissionpolicybindings',
  namespaced: false,
};

const HOOKS = { 'pre-delete': NAMES.preDelete, 'post-delete': NAMES.postDelete };

/** As hooks, the account and its rights exist only while they are needed. Argo CD takes only one event for each. */
function asHook(object: Manifest, event: string): Manifest {
  const annotations = {
    'helm.sh/hook': event,
    'helm.sh/hook-weight': object.kind === 'Job' ? '1' : '0',
    'helm.sh/hook-delete-policy': 'before-hook-creation,hook-succeeded',
  };
  return { ...object, metadata: { ...object.metadata, labels: LABELS, annotations } };
}

/** The safety net's own Job, with another account and other arguments. */
function job(name: string, args: unknown[]): Manifest {
  const cronJob = readKustomization('gates/safety-net').objects.find(({ kind }) => kind === 'CronJob');
  const { spec } = (cronJob?.spec as { jobTemplate: { spec: object } }).jobTemplate;
  update(spec, '/template/metadata/labels', () => LABELS);
  update(spec, '/template/spec/serviceAccountName', () => name);
  update(spec, '/template/spec/containers/0/args', () => args);
  // By then the class is gone, and a pod that names it would be refused.
  if (name === NAMES.postDelete) update(spec, '/template/spec/priorityClassName', () => undefined);
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { name, namespace: DEFAULT_NAMESPACE }, spec };
}

/** The install's own policy is gone by the time of the last Job, so that Job brings a copy. */
const policyCopy = (name: string): Manifest[] =>
  (readDocuments('base/confinement.yaml') as Manifest[]).map((object) => {
    update(object, '/spec/policyName', (policy) => policy && name);
    return { ...object, metadata: { name } };
  });

export function uninstallHooks(definitions: FunctionDefinition[]): { condition: string; objects: Manifest[] } {
  const releases = definitions.flatMap((definition) => {
    const { release } = definition.declare({ namespace: DEFAULT_NAMESPACE });
    // Only tuning sets finalizers, and the chart does not install it.
    return release && release.holds !== 'deletions' ? { ...release, isOn: functionOn(definition.name) } : [];
  });
  const gates = admissionsOf(definitions, DEFAULT_NAMESPACE).map(configurationName);
  const access: Access[] = [
    ...releases.flatMap((release) => release.access),
    ...[POLICY_BINDING, WEBHOOK_CONFIGURATION].flatMap((kind): Access[] => [
      { kind, verbs: ['list'] },
      { kind, verbs: ['delete'], names: gates },
    ]),
  ];

  // Where we hold no pods, a gated one is the Multiarch Tuning Operator's. Likewise in a dry run.
  const holdsPods = or(...releases.filter(({ holds }) => holds === 'pods').map(({ isOn }) => isOn));
  const args = ['release', new When(holdsPods, undefined, '--nodes')];
  return {
    condition: and(not(DRY_RUN), or(...releases.map(({ isOn }) => isOn))),
    // Twice, as the function may put a taint back until it has lost its rights.
    objects: Object.entries(HOOKS).flatMap(([event, name]) =>
      [
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: DEFAULT_NAMESPACE } },
        ...roles(name, name, access),
        ...(name === NAMES.postDelete ? policyCopy(name) : []),
        job(name, args),
      ].map((object) => asHook(object, event)),
    ),
  };
}
