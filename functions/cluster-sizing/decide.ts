import { findCondition, transition } from '../../shared/kube/conditions.js';
import { keyOf, splitKey } from '../../shared/kube/objects.js';
import { ALL, type Write } from '../../shared/sdk/contract.js';
import type { Member } from './count.js';
import { grantSlots } from './grant-slots.js';
import { about, carryOut, describeMove, evaluate } from './evaluate.js';
import { WINDOW } from './keys.js';
import { CONFIGURATION_NAME, SIZING_CONFIGURATION, type SizingConfiguration } from './kinds.js';
import type { Observed } from './observe.js';
import { DEFAULT_SPEC, type Fault, type Policy } from './policy.js';
import type { SizingPlan } from './reasons.js';
import { isLimited } from './window.js';

const VALID = 'ClusterSizingConfigurationValid';
const VALIDATOR = 'hostedclustersizingvalidator';

export function decide(observed: Observed, now: number): SizingPlan[] {
  const { key, unserved, configuration, policy, members, fleet } = observed;
  if (unserved) return [{ key, reason: 'NotInstalled', message: `This cluster does not serve ${unserved}.` }];
  if ('fault' in policy) {
    const message = `No cluster is sized while the ClusterSizingConfiguration is invalid: ${policy.fault}.`;
    const verdict = key === ALL && configuration && publishVerdict(configuration, policy, now);
    return [{ key, reason: 'ConfigurationInvalid', message, ...verdict }];
  }
  if (!configuration) return configure(key, members, policy, now);

  if (fleet) return grantSlots(members, fleet, policy, now);
  if (key === ALL) {
    const message = `The ClusterSizingConfiguration is valid; hosted clusters: ${members.length}.`;
    const verdict = publishVerdict(configuration, policy, now);
    const plans = members.map((member) => planFor(member, policy, now));
    return [{ key, reason: 'ConfigurationValid', message, ...verdict, wake: [{ key: WINDOW }] }, ...plans];
  }
  if (splitKey(key).name === ALL) {
    const wake = members.map(({ cluster }) => ({ key: keyOf(cluster.metadata) }));
    return [
      { key, reason: 'ClustersWoken', message: 'The NodePool may belong to any cluster of its namespace.', wake },
    ];
  }
  if (members[0]) return [planFor(members[0], policy, now)];
  return [{ key, reason: 'Gone', message: `${key} does not exist, and holds no slot.`, wake: [{ key: WINDOW }] }];
}

function planFor(member: Member, policy: Policy, now: number): SizingPlan {
  const outcome = evaluate(member, policy, now);
  if (!('to' in outcome)) return outcome;
  if (!isLimited(member.cluster, policy)) return carryOut(outcome, now);
  const plan = about(member.cluster, 'SlotRequested', `needs a slot in the window to ${describeMove(outcome)}`);
  return { ...plan, wake: [{ key: WINDOW }] };
}

/** No cluster is written yet: someone may be creating a configuration of their own at this moment. */
function configure(key: string, members: Member[], defaults: Policy, now: number): SizingPlan[] {
  const reason = 'ConfigurationMissing';
  const target = { metadata: { name: CONFIGURATION_NAME }, spec: DEFAULT_SPEC };
  const steps: Write[] = key === ALL ? [{ do: 'create', kind: SIZING_CONFIGURATION, target }] : [];
  const message = 'There is no ClusterSizingConfiguration, so one is created with the defaults.';
  const previews = (key === ALL ? members : []).map((member): SizingPlan => {
    const { key, subject, message } = planFor(member, defaults, now);
    return { key, subject, reason, message: `Once the defaults are in place, ${message}` };
  });
  return [{ key, reason, message, steps, wake: [{ key: ALL }] }, ...previews];
}

function publishVerdict(target: SizingConfiguration, policy: Policy | Fault, now: number): Partial<SizingPlan> {
  const observedGeneration = target.metadata.generation;
  const verdict =
    'fault' in policy
      ? { status: 'False', reason: 'SizeConfigurationInvalid', message: `No cluster is sized: ${policy.fault}.` }
      : { status: 'True', reason: 'AsExpected', message: 'The size classes are valid.' };
  const stored = findCondition(target, VALID);
  const isStored =
    stored?.status === verdict.status &&
    stored.reason === verdict.reason &&
    stored.observedGeneration === observedGeneration;

  const subject = { kind: SIZING_CONFIGURATION, target };
  const body = { status: { conditions: [transition(stored, { type: VALID, ...verdict, observedGeneration }, now)] } };
  const write: Write = { do: 'apply', ...subject, subresource: 'status', manager: VALIDATOR, body };
  return { subject, warn: 'fault' in policy, steps: isStored ? [] : [write] };
}
