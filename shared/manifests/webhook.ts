// The webhook's configurations, which match what the admission policies match, and its rights.
import * as v from 'valibot';
import { NAMES } from '../kube/install.js';
import { admissionsOf, configurationName, gateAccess, pathOf, WEBHOOK_CONFIGURATION } from '../webhook/names.js';
import type { Admission, FunctionDefinition } from '../sdk/contract.js';
import { DEFAULT_NAMESPACE } from '../sdk/settings.js';
import { readDocuments } from './files.js';
import type { Manifest } from './manifest.js';
import { readAndWriteRoles } from './rbac.js';

const Exempt = v.strictObject({
  key: v.literal('kubernetes.io/metadata.name'),
  operator: v.literal('NotIn'),
  values: v.array(v.string()),
});

// Strict, so that a policy which narrows itself in a new way fails here, and the webhook cannot match more than it.
const Policy = v.object({
  spec: v.object({
    reinvocationPolicy: v.string(),
    matchConstraints: v.strictObject({
      resourceRules: v.array(v.unknown()),
      namespaceSelector: v.optional(v.strictObject({ matchExpressions: v.strictTuple([Exempt]) })),
    }),
    matchConditions: v.optional(v.array(v.unknown()), []),
  }),
});
const Binding = v.object({
  spec: v.object({ matchResources: v.optional(v.strictObject({ objectSelector: v.unknown() })) }),
});

/** Not a `namespaceSelector`: AKS rewrites those, and a server-side apply then conflicts. */
const outside = ({ values }: v.InferOutput<typeof Exempt>) => ({
  name: 'outside-exempt-namespaces',
  expression: `!(request.namespace in [${values.map((name) => `'${name}'`).join(', ')}])`,
});

function configuration(admission: Admission): Manifest {
  const { plural } = admission.kind;
  const [policy, binding] = readDocuments(`gates/${plural}/policy.yaml`);
  const { reinvocationPolicy, matchConstraints, matchConditions } = v.parse(Policy, policy).spec;
  const conditions = [...(matchConstraints.namespaceSelector?.matchExpressions.map(outside) ?? []), ...matchConditions];
  const webhook = {
    name: `${plural}.kube-sluice.dev`,
    admissionReviewVersions: ['v1'],
    failurePolicy: 'Ignore',
    sideEffects: 'None',
    timeoutSeconds: 2,
    reinvocationPolicy,
    // No `caBundle`: the server writes it, and an apply must leave it alone.
    clientConfig: { service: { name: NAMES.webhook, namespace: DEFAULT_NAMESPACE, path: pathOf(admission) } },
    rules: matchConstraints.resourceRules,
    objectSelector: v.parse(Binding, binding).spec.matchResources?.objectSelector,
    matchConditions: conditions.length ? conditions : undefined,
  };
  const labels = { 'app.kubernetes.io/part-of': 'sluice', 'app.kubernetes.io/component': 'gate' };
  const { apiVersion, kind } = WEBHOOK_CONFIGURATION;
  return { apiVersion, kind, metadata: { name: configurationName(admission), labels }, webhooks: [webhook] };
}

/** Each file's path under eventing/, and its objects. */
export function webhookFiles(definitions: FunctionDefinition[]): [string, object[]][] {
  const admissions = admissionsOf(definitions, DEFAULT_NAMESPACE);
  const kustomization = {
    apiVersion: 'kustomize.config.k8s.io/v1beta1',
    kind: 'Kustomization',
    resources: ['webhook.yaml'],
  };
  return [
    [
      'gates/webhook/rbac.yaml',
      readAndWriteRoles(NAMES.webhook, NAMES.webhook, gateAccess(admissions, DEFAULT_NAMESPACE)),
    ],
    ...admissions.flatMap((admission): [string, object[]][] => {
      const folder = `gates/${admission.kind.plural}-webhook/configuration`;
      return [
        [`${folder}/kustomization.yaml`, [kustomization]],
        [`${folder}/webhook.yaml`, [configuration(admission)]],
      ];
    }),
  ];
}
