// The webhook's objects, as the server and the manifests both name them.
import { NAMES } from '../kube/install.js';
import { SECRET } from '../kube/kinds.js';
import type { Kind, KubeObject } from '../kube/objects.js';
import type { Admission, Access, FunctionDefinition } from '../sdk/contract.js';

export interface WebhookConfiguration extends KubeObject {
  webhooks?: { clientConfig: { caBundle?: string } }[];
}

export const WEBHOOK_CONFIGURATION: Kind<WebhookConfiguration> = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'MutatingWebhookConfiguration',
  plural: 'mutatingwebhookconfigurations',
  namespaced: false,
};

export const admissionsOf = (functions: FunctionDefinition[], namespace: string): Admission[] =>
  functions.flatMap((definition) => definition.declare({ namespace }).admission ?? []);

/** Of the webhook configuration, and also of the policy and its binding. */
export const configurationName = ({ kind }: Admission): string => `sluice-${kind.kind.toLowerCase()}-gate`;

export const pathOf = ({ kind }: Admission): string => `/${kind.plural}`;

export const gateAccess = (admissions: Admission[], namespace: string): Access[] => [
  ...admissions.flatMap(({ access }) => access),
  { kind: SECRET, verbs: ['get', 'patch'], namespace, names: [NAMES.webhook] },
  {
    kind: WEBHOOK_CONFIGURATION,
    verbs: ['get', 'patch'],
    names: admissions.map(configurationName),
    fields: ['webhooks.clientConfig.caBundle'],
  },
];
