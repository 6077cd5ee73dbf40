import { findCondition, sameCondition, transition, type Condition } from '../../../shared/kube/conditions.js';
import { NODE, type Node } from '../../../shared/kube/kinds.js';
import type { Kind } from '../../../shared/kube/objects.js';
import { ALL, type Plan } from '../../../shared/sdk/contract.js';
import { defaultTuned, managementState, type TuningState, type Mirror } from '../platform/platform.js';
import { DEFERRED, DEPS, isLinux, PROFILE, TUNED, type Profile, type Tuned } from '../tuneds/kinds.js';
import { podLabelKeys } from '../tuneds/scope.js';
import { controlledBy, objectSlot, removal } from '../create-or-patch.js';
import { followUp, nextPoll, nodeKey, notInstalled } from '../protocol/wiring.js';
import { newDefaultTuned } from './default-tuned.js';

/** Pods are not watched, or each pod of the cluster would wake Sluice. While a rule matches pods, they are polled. */
const POD_POLL_MS = 15_000;

export interface Observed {
  key: string;
  namespace: string;
  pollMs?: number;
  missing?: Kind;
  tuning: TuningState;
  /** All of them for the key `ALL`; otherwise the key's own, if it exists. */
  nodes: Node[];
  profiles: Profile[];
}

export type Reason =
  | 'NotInstalled'
  | 'Unmanaged'
  | 'Removed'
  | 'DefaultMissing'
  | 'Swept'
  | 'Mirrored'
  | 'UnreadableConfigMap'
  | 'TunedValid'
  | 'TunedInvalid'
  | 'NoLinuxNode'
  | 'DuplicateProfile'
  | 'NoRuleMatches'
  | 'ProfileWritten'
  | 'UpToDate';

export function decide(observed: Observed, now: number): Plan<Reason>[] {
  const { key, namespace, missing, tuning, nodes, profiles } = observed;
  if (missing) return [notInstalled(key, missing)];
  const pollMs = podLabelKeys(tuning.tuneds).length > 0 ? POD_POLL_MS : observed.pollMs;
  const recheckAt = key === ALL ? nextPoll({ pollMs }, now) : undefined;

  const owner = defaultTuned(tuning);
  if (!owner) {
    const steps = objectSlot(TUNED, owner).createOrPatch(newDefaultTuned(namespace));
    return [{ key, reason: 'DefaultMissing', message: 'Creating the Tuned default.', steps, wake: [{ key: ALL }] }];
  }
  const state = managementState(tuning);
  if (state !== 'Managed') {
    const steps = state === 'Removed' ? profiles.flatMap((target) => removal({ kind: PROFILE, target })) : [];
    return [{ key, reason: state, message: `The Tuned default is ${state}.`, steps, recheckAt }];
  }

  const linux = new Map(nodes.filter(isLinux).map((node) => [node.metadata.name, node]));
  const current = new Map(profiles.map((profile) => [profile.metadata.name, profile]));
  const perNode = [
    ...[...linux].map(([name, node]) => profilePlan(observed, owner, node, current.get(name))),
    ...profiles.filter(({ metadata }) => !linux.has(metadata.name)).map(surplusPlan),
  ];
  if (key !== ALL) {
    return perNode.length > 0 ? perNode : [{ key, reason: 'NoLinuxNode', message: 'No Linux node has this name.' }];
  }
  const mirroring = mirrorPlans(tuning.mirror, tuning.tuneds, now);
  // Skip the status of a copy that is about to change: the two writes would conflict.
  const changing = new Set(mirroring.flatMap(({ subject }) => subject?.target ?? []));
  return [
    { key, reason: 'Swept', message: `Linux nodes: ${linux.size}. Tuneds: ${tuning.tuneds.length}.`, recheckAt },
    ...mirroring,
    ...tuning.tuneds.filter((tuned) => !changing.has(tuned)).map((tuned) => validityPlan(tuning, tuned, now)),
    ...perNode,
  ];
}

function profilePlan({ tuning, namespace }: Observed, owner: Tuned, node: Node, current?: Profile): Plan<Reason> {
  const { name } = node.metadata;
  const about = { key: nodeKey(name), subject: { kind: NODE, target: node } };
  const { fingerprint, profiles, duplicates } = tuning.scope(tuning.poolOf(node));
  if (duplicates.length > 0) {
    return { ...about, reason: 'DuplicateProfile', message: `Left as it is: ${duplicated(duplicates)}.` };
  }
  const selection = tuning.select(node);
  if (!selection) return { ...about, reason: 'NoRuleMatches', message: 'No rule of any Tuned matches the node.' };

  const { profile: tunedProfile, operand, tuned } = selection.rule;
  const deferred = tuning.deferral(tuned);
  const defers = deferred === 'always' || deferred === 'update';
  const options = { owner: controlledBy({ kind: TUNED, target: owner }), optional: [DEFERRED] };
  const steps = objectSlot(PROFILE, current, options).createOrPatch({
    metadata: { name, namespace, annotations: { [DEPS]: fingerprint, ...(defers && { [DEFERRED]: deferred }) } },
    spec: {
      config: {
        tunedProfile,
        // The zero values are those that the stock operator writes.
        debug: operand?.debug ?? false,
        verbosity: operand?.verbosity ?? 0,
        tunedConfig: operand?.tunedConfig ?? {},
        providerName: node.spec?.providerID?.split('://')[0] || undefined,
      },
      profile: profiles,
    },
  });
  const message = `Tuned ${tuned.metadata.name} selects ${tunedProfile}, by ${selection.by}.`;
  return { ...about, reason: steps.length > 0 ? 'ProfileWritten' : 'UpToDate', message, steps };
}

function surplusPlan(profile: Profile): Plan<Reason> {
  const subject = { kind: PROFILE, target: profile };
  const message = 'No Linux node has this name, so its Profile goes.';
  return { key: nodeKey(profile.metadata.name), reason: 'NoLinuxNode', message, subject, steps: removal(subject) };
}

const duplicated = (names: string[]): string =>
  `the TuneD profile ${names.join(', ')} is defined more than once, with different data`;

function validityPlan(tuning: TuningState, tuned: Tuned, now: number): Plan<Reason> {
  const { duplicates } = tuning.scope(tuning.poolOfTuned(tuned));
  const own = duplicates.filter((name) => tuned.spec?.profile?.some((profile) => profile.name === name));
  const warn = own.length > 0;
  const wanted: Condition = warn
    ? {
        type: 'Valid',
        status: 'False',
        reason: 'InvalidConfiguration',
        message: `No Profile is written: ${duplicated(own)}.`,
      }
    : { type: 'Valid', status: 'True', reason: 'AsExpected' };

  const current = findCondition(tuned, 'Valid');
  const others = (tuned.status?.conditions ?? []).filter((condition) => condition !== current);
  const body = { status: { conditions: [...others, transition(current, wanted, now)] } };
  const subject = { kind: TUNED, target: tuned };
  return {
    key: ALL,
    reason: warn ? 'TunedInvalid' : 'TunedValid',
    message: wanted.message ?? `Tuned ${tuned.metadata.name} is valid.`,
    warn,
    subject,
    steps: sameCondition(current, wanted) ? [] : [{ do: 'patch', subresource: 'status', ...subject, body }],
  };
}

function mirrorPlans({ declared, surplus, unreadable }: Mirror, copies: Tuned[], now: number): Plan<Reason>[] {
  const current = new Map(copies.map((copy) => [copy.metadata.name, copy]));
  const writes = [
    ...declared.flatMap((tuned) => objectSlot(TUNED, current.get(tuned.metadata.name)).createOrPatch(tuned)),
    ...surplus.flatMap((target) => removal({ kind: TUNED, target })),
  ];
  return [
    ...writes.map((write): Plan<Reason> => ({
      key: ALL,
      reason: 'Mirrored',
      message: `Tuned ${write.target.metadata.name} follows the ConfigMaps of its NodePool.`,
      subject: { kind: TUNED, target: write.target },
      steps: [write],
      wake: [followUp(ALL, now), { fn: 'bootcmdline', key: ALL }],
    })),
    ...unreadable.map(({ subject, fault }): Plan<Reason> => ({
      key: ALL,
      reason: 'UnreadableConfigMap',
      message: `ConfigMap ${subject.target.metadata.name} is skipped, and its Tuneds stay as they are: ${fault}.`,
      warn: true,
      subject,
    })),
  ];
}
