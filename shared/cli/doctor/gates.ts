import { NAMES } from '../../kube/install.js';
import { timeOf } from '../../kube/conditions.js';
import { POD } from '../../kube/kinds.js';
import { keyOf } from '../../kube/objects.js';
import { count, some } from '../output/wording.js';
import { gateOf } from '../product.js';
import { applyGate, gateName, gatesOn, webhookFolder, type Held } from './gate-objects.js';
import { DEPLOYMENT, servedGateKinds, type Check, type Finding, type Install } from './install.js';
import { checkDeployment } from './pods.js';
import { checkSafetyNet } from './safety-net.js';

/** A running function releases every pod in about half this time, however slow the registry is. */
const STRANDED_MS = 60_000;

export const checkGates: Check = async (install) => {
  const findings = await Promise.all([
    checkGate(install, 'pods'),
    checkGate(install, 'nodes'),
    checkWebhook(install),
    checkSafetyNet(install, 'pods'),
    checkSafetyNet(install, 'nodes'),
    checkPodConfig(install),
    checkStranded(install),
  ]);
  return findings.flat();
};

const isLifted = ({ product, running }: Install, holds: Held) =>
  running.some(({ name }) => name === gateOf(product, holds).fn);

async function checkGate(install: Install, holds: Held): Promise<Finding[]> {
  const { world, product, settings } = install;
  const name = gateName(holds);
  const { fn } = gateOf(product, holds);
  const enabled = isLifted(install, holds);
  const gates = await gatesOn(install, holds);
  const kinds = await servedGateKinds(world);
  const policyFolder = kinds?.binding.apiVersion.endsWith('beta1') ? `${holds}-v1beta1` : holds;
  const fix = applyGate(kinds ? policyFolder : await webhookFolder(install, holds));

  if (!gates.length) {
    const message = `${fn} is enabled but its gate is off, so it sees only ${holds} that are gated by other means.`;
    return enabled ? [{ reason: 'GateOff', message, fix, advice: true }] : [];
  }
  const findings: Finding[] = [];
  const policyName = gates.find(({ by }) => by === 'policy')?.policyName;
  if (kinds && policyName && !(await world.get(kinds.policy, policyName))) {
    findings.push({ reason: 'MissingPolicy', message: `Binding ${name} has no policy, so it gates nothing.`, fix });
  }
  if (!enabled || settings.flag('DRY_RUN')) {
    findings.push({
      reason: 'GateUnattended',
      message: `Gate ${name} holds new ${holds}, but ${fn} is ${enabled ? 'in a dry run' : 'off'} and will not lift it.`,
      fix: `Let ${fn} run, or: kubectl delete ${gates.map(({ object }) => object).join(' ')} && sluice release --${holds}`,
    });
  }
  return findings;
}

async function checkWebhook(install: Install): Promise<Finding[]> {
  const usesWebhook = async (holds: Held) => (await gatesOn(install, holds)).some(({ by }) => by === 'webhook');
  const holds = (await usesWebhook('pods')) ? 'pods' : 'nodes';
  if (!(await usesWebhook(holds))) return [];

  const deployment = await install.world.get(DEPLOYMENT, NAMES.webhook, { namespace: install.namespace });
  const unset = deployment?.spec?.template?.spec?.containers?.some(({ image }) => image === NAMES.imagePlaceholder);
  if (deployment && !unset) return checkDeployment(install, NAMES.webhook);
  const state = deployment ? 'still names the placeholder image' : 'does not exist';
  return [
    {
      reason: deployment ? 'WebhookImageUnset' : 'NoWebhook',
      message: `Deployment ${NAMES.webhook} ${state}, so the webhook gates nothing.`,
      fix: applyGate(await webhookFolder(install, holds)),
    },
  ];
}

async function checkPodConfig(install: Install): Promise<Finding[]> {
  const { kind, name } = gateOf(install.product, 'pods').config;
  if (!(await gatesOn(install, 'pods')).length || (await install.world.get(kind, name))) return [];
  const message = `There is no ${kind.kind} ${name}, so the pod gate holds no pod.`;
  return [{ reason: 'GateIdle', message, fix: 'Create it: eventing/examples has one to start from.', advice: true }];
}

/** Any fault between the gate and the function strands pods, so this also catches faults that no other check knows. */
async function checkStranded(install: Install): Promise<Finding[]> {
  // In a dry run, gated pods are the stock operator's.
  if (!isLifted(install, 'pods') || install.settings.flag('DRY_RUN')) return [];
  const { schedulingGate } = gateOf(install.product, 'pods');
  const stranded = (await install.world.list(POD, { fields: 'spec.nodeName=' })).filter(
    ({ metadata, spec }) =>
      !metadata.deletionTimestamp &&
      spec.schedulingGates?.some(({ name }) => name === schedulingGate) &&
      Date.now() - (timeOf(metadata.creationTimestamp) ?? Infinity) > STRANDED_MS,
  );
  if (!stranded.length) return [];
  const names = some(stranded.map(({ metadata }) => keyOf(metadata)));
  return [
    {
      reason: 'StrandedPods',
      message: `Gated for over a minute, ${count(stranded.length, 'pod')}: ${names}.`,
      fix: 'Mend the other findings, or ask sluice explain pod/NAMESPACE/NAME. To free them: sluice release --pods --older-than 1m',
    },
  ];
}
