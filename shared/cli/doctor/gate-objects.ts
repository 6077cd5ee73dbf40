// The objects that turn a gate on: a policy's binding, or a webhook's configuration.
import { NAMES } from '../../kube/install.js';
import { WEBHOOK_CONFIGURATION } from '../../webhook/names.js';
import type { Kind, KubeObject } from '../../kube/objects.js';
import type { LabelSelector } from '../../kube/selectors.js';
import { servedGateKinds, type Install } from './install.js';

export type Held = 'pods' | 'nodes';

export interface Gate {
  by: 'policy' | 'webhook';
  /** The binding or the webhook configuration, as `kind/name`. */
  object: string;
  objectSelector?: LabelSelector;
  /** The policy that the binding names. A webhook has none. */
  policyName?: string;
}

const CONFIGURATION = WEBHOOK_CONFIGURATION as Kind<KubeObject & { webhooks?: Pick<Gate, 'objectSelector'>[] }>;

/** Only OpenShift serves this kind, so it tells which kind of cluster this is. */
const SERVICE_CA: Kind = {
  apiVersion: 'operator.openshift.io/v1',
  kind: 'ServiceCA',
  plural: 'servicecas',
  namespaced: false,
};

export const gateName = (holds: Held): string => (holds === 'pods' ? NAMES.podGate : NAMES.nodeGate);

export async function gatesOn({ world }: Install, holds: Held): Promise<Gate[]> {
  const name = gateName(holds);
  const kinds = await servedGateKinds(world);
  const binding = kinds && (await world.get(kinds.binding, name));
  const configuration = await world.get(CONFIGURATION, name);

  const gates: Gate[] = [];
  if (binding) {
    const { policyName = name, matchResources } = binding.spec ?? {};
    const object = `mutatingadmissionpolicybinding/${name}`;
    gates.push({ by: 'policy', object, objectSelector: matchResources?.objectSelector, policyName });
  }
  if (configuration) {
    const object = `mutatingwebhookconfiguration/${name}`;
    gates.push({ by: 'webhook', object, objectSelector: configuration.webhooks?.[0]?.objectSelector });
  }
  return gates;
}

export const webhookFolder = async ({ world }: Install, holds: Held): Promise<string> =>
  `${holds}-webhook${(await world.serves(SERVICE_CA)) ? '-openshift' : ''}`;

/** A plain `kubectl apply -k` would put the placeholder back in place of the image. */
export const applyGate = (folder: string): string =>
  `kubectl kustomize eventing/gates/${folder} | sed 's|image: ${NAMES.imagePlaceholder}$|image: IMAGE|' | kubectl apply -f -`;
