// The real test of a gate: what admission makes of a new object. A dry run stores nothing. It catches what no object's
// status shows, such as a firewall in front of the webhook, or a certificate that the API server does not trust.
import { NAMES } from '../../kube/install.js';
import { resourcePath } from '../../kube/client/api-client.js';
import { NODE, POD, type Node, type Pod } from '../../kube/kinds.js';
import type { Labels } from '../../kube/objects.js';
import type { LabelSelector } from '../../kube/selectors.js';
import { messageOf, some } from '../output/wording.js';
import { gateOf } from '../product.js';
import { gatesOn, type Gate } from './gate-objects.js';
import type { Check, Finding, Install } from './install.js';
import { optedIn } from './namespaces.js';

/** Try several namespaces: any one of them may be exempt in the gate itself, or have a full quota. */
const NAMESPACES_TRIED = 5;

/** Acceptable under the strictest Pod Security level and under a quota. */
const PROBE = {
  metadata: { generateName: 'sluice-doctor-' },
  spec: {
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [
      {
        name: 'probe',
        image: 'sluice-doctor.invalid/probe',
        resources: { limits: { cpu: '10m', memory: '16Mi' } },
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
      },
    ],
  },
};

/** Throws if the dry run is refused. */
export async function wouldGatePod({ management, product }: Install, namespace: string): Promise<boolean> {
  const path = `${resourcePath(POD, namespace)}?dryRun=All`;
  const { spec } = await management.call<Pod>({ method: 'POST', path, body: PROBE });
  return spec.schedulingGates?.some(({ name }) => name === gateOf(product, 'pods').schedulingGate) ?? false;
}

export const checkAdmission: Check = async (install) =>
  (await Promise.all([tryPods(install), tryNode(install)])).flat();

async function tryPods(install: Install): Promise<Finding[]> {
  const gates = await gatesOn(install, 'pods');
  const candidates = gates.length ? await optedIn(install) : undefined;
  // The `gates` check reports a missing gate or config.
  if (!candidates) return [];
  if (!candidates.length) {
    const fix =
      'Label a namespace so that the config selects it: kubectl get clusterpodplacementconfig/cluster -o yaml';
    return [untested('No namespace has opted in, so the pod gate holds no pod and was not tried.', fix)];
  }

  const ungated: string[] = [];
  let refusal = '';
  for (const { metadata } of candidates.slice(0, NAMESPACES_TRIED)) {
    try {
      if (await wouldGatePod(install, metadata.name)) return [];
      ungated.push(metadata.name);
    } catch (error) {
      refusal = `The pod gate was not tried, as namespace ${metadata.name} refused a dry run: ${messageOf(error)}`;
    }
  }
  if (!ungated.length) return [untested(refusal, 'Run this as a user who may create a pod there.')];
  return [notGating(install, gates, `A dry-run pod came back ungated in ${some(ungated)}, which opted in.`)];
}

async function tryNode(install: Install): Promise<Finding[]> {
  const gates = await gatesOn(install, 'nodes');
  if (!gates[0]) return [];
  const body = { metadata: { generateName: 'sluice-doctor-', labels: labelsFor(gates[0].objectSelector) } };
  let node: Node;
  try {
    node = await install.management.call<Node>({ method: 'POST', path: `${resourcePath(NODE)}?dryRun=All`, body });
  } catch (error) {
    const message = `The node gate was not tried, as a dry run was refused: ${messageOf(error)}`;
    return [untested(message, 'Run this as a user who may create a node.')];
  }
  if (node.spec?.taints?.some(({ key }) => key.startsWith('kube-sluice.dev/'))) return [];
  return [notGating(install, gates, 'A dry-run node that the gate selects came back without its taint.')];
}

/** Labels that the selector matches. */
function labelsFor({ matchLabels, matchExpressions = [] }: LabelSelector = {}): Labels {
  const required = matchExpressions.filter(({ operator }) => operator === 'In' || operator === 'Exists');
  return { ...Object.fromEntries(required.map(({ key, values }) => [key, values?.[0] ?? ''])), ...matchLabels };
}

const untested = (message: string, fix: string): Finding => ({ reason: 'GateUntested', message, fix, advice: true });

function notGating({ namespace }: Install, gates: Gate[], message: string): Finding {
  const fix = gates.some(({ by }) => by === 'webhook')
    ? `The API server must reach the webhook's pods and trust their certificate: see docs/webhook-gate.md, and kubectl logs -n ${namespace} deployment/${NAMES.webhook}`
    : 'A new policy or config takes a few seconds to count. If this lasts, apply the gate again.';
  return { reason: 'NotGating', message, fix };
}
