// One profile: its Tuned goes at once, and all that reboots its pool goes in one plan, once the pool is ready.
import { findCondition, isTrue, timeOf } from '../../../shared/kube/conditions.js';
import { keyOf, sameKind } from '../../../shared/kube/objects.js';
import type { Failure, Plan, Subject, Write } from '../../../shared/sdk/contract.js';
import { NTO_PREFIX } from '../platform/platform.js';
import type { Wait } from '../protocol/agreement.js';
import { followUp } from '../protocol/wiring.js';
import type { Profile } from '../tuneds/kinds.js';
import type { Assessment, Facts, Stop, Work } from './assess.js';
import { addFinalizer } from './deletion.js';
import { waitOf, wakesFor, type Gate } from './readiness.js';
import { failedNodes, statusWrites, troubleWith, type State, type Trouble } from './status.js';

export interface ObservedProfile {
  type: 'profile';
  key: string;
  facts: Facts;
  assessment: Assessment;
  gate?: Gate;
  /** Of the nodes that held writes wait for, or of all the selected nodes if nothing is to be written. */
  nodeProfiles: Profile[];
}

export type ProfileReason =
  | Stop['reason']
  | Wait['reason']
  | Trouble['reason']
  | 'TunedWritten'
  | 'RedisUnavailable'
  | 'SelectedByLabel'
  | 'Released'
  | 'Written'
  | 'EditInterrupted'
  | 'Paused'
  | 'UpToDate';

type ProfilePlan = Omit<Plan<ProfileReason>, 'key'>;

export function decideProfile(observed: ObservedProfile, now: number, failure?: Failure): ProfilePlan[] {
  const { facts, assessment, gate, key } = observed;
  if (assessment.stop) return [stopped(observed, assessment.stop, now), ...kernelArgumentsAlone(gate)];
  if (assessment.paused) return [settled(observed, assessment, now), ...kernelArgumentsAlone(gate)];

  const { tunedWrites, heldWrites } = assessment;
  const pool = assessment.pool.metadata.name;
  const wake = [followUp(key, now)];
  /** Reports a failed write in a plan of its own, so that neither the retry nor the status can block the other. */
  const orReport = (writes: Write[], outcome: ProfilePlan): ProfilePlan[] => {
    const { write: failed, message = '' } = failure ?? {};
    if (!failed || !writes.some((write) => sameObject(write, failed))) return [outcome];
    const state = { type: 'Degraded', reason: 'ComponentCreationFailed', message } as const;
    return [outcome, { reason: state.reason, message, warn: true, steps: statusWrites(facts, state, now) }];
  };

  if (tunedWrites.length > 0) {
    const message = `Writing the Tuned. What reboots pool ${pool} waits until its nodes have reported.`;
    const steps = [...addFinalizer(facts), ...tunedWrites];
    return orReport(tunedWrites, { reason: 'TunedWritten', message, steps, wake });
  }
  if (gate?.byLabel && !gate.wait) {
    return [heldByLabel(observed, pool, gate.byLabel, now)];
  }
  // The kernel arguments go first. They record the fingerprint, so if the plan is cut short the rest can follow at once,
  // even if Redis has lost the signal.
  // Only a KubeletConfig that replaces another precedes them, so that HyperShift rolls nothing until the old one goes.
  const steps = heldWrites.toSpliced(facts.outputs.replacesKubeletConfig ? 1 : 0, 0, ...(gate?.kernelWrites ?? []));
  if (steps.length === 0) return [settled(observed, assessment, now)];
  if (gate?.signal !== 'ready') return [waiting(observed, assessment, now)];

  return orReport(steps, {
    reason: 'Released',
    message: `Pool ${pool} is ready.`,
    hold: { since: heldSince(observed), ends: true },
    // The finalizer and the status follow in the next run: they must not be able to hold up or split these writes.
    steps,
    dryRunFirst: true,
    wake,
  });
}

const sameObject = (a: Subject, b: Subject): boolean =>
  sameKind(a.kind, b.kind) && keyOf(a.target.metadata) === keyOf(b.target.metadata);

const report = (facts: Facts, state: State, now: number): Write[] => [
  ...addFinalizer(facts),
  ...statusWrites(facts, state, now),
];

const heldSince = ({ facts: { stored }, gate }: ObservedProfile): number | undefined =>
  isTrue(stored, 'Progressing') ? timeOf(findCondition(stored, 'Progressing')?.lastTransitionTime) : gate?.waitingSince;

function stopped(observed: ObservedProfile, { reason, message }: Stop, now: number): ProfilePlan {
  const waits = reason === 'TakeoverPending';
  const steps = report(observed.facts, { type: waits ? 'Progressing' : 'Degraded', reason, message }, now);
  return { reason, message, warn: true, hold: waits ? { since: heldSince(observed) } : undefined, steps };
}

/** Other Tuneds must still reach the pool of a profile that is paused, invalid or not taken over. */
function kernelArgumentsAlone(gate: Gate | undefined): ProfilePlan[] {
  if (!gate?.kernelWrites.length) return [];
  if (gate.interrupted) {
    const message = `${NTO_PREFIX}${gate.pool} waits for the rest of an edit, until the profile is valid and not paused.`;
    return [{ reason: 'EditInterrupted', message, warn: true, hold: {} }];
  }
  const message = `All nodes of pool ${gate.pool} agree: writing ${NTO_PREFIX}${gate.pool}.`;
  return [{ reason: 'Written', message, steps: gate.kernelWrites }];
}

/** The kubelet would reserve other CPUs than the kernel leaves it. */
function heldByLabel(observed: ObservedProfile, pool: string, tuned: string, now: number): ProfilePlan {
  const reason = 'SelectedByLabel';
  const effect = `${NTO_PREFIX}${pool} cannot get the profile's kernel arguments`;
  const message = `${effect}: Tuned ${tuned} selects the nodes by label and not by machineConfigLabels. Changes are held until it selects the pool.`;
  const steps = report(observed.facts, { type: 'Progressing', reason, message }, now);
  return { reason, message, warn: true, hold: { since: heldSince(observed) }, steps };
}

const TUNED_UNDER_WAY: Wait = {
  reason: 'WaitingForBootcmdline',
  message: 'Waiting for the Tuned to reach the cluster.',
};

function waiting(observed: ObservedProfile, work: Work, now: number): ProfilePlan {
  const { facts, gate, nodeProfiles } = observed;
  const { reason, message, progress } = gate ? waitOf(gate) : TUNED_UNDER_WAY;
  const held = { hold: { since: heldSince(observed) }, progress, wake: wakesFor(gate) };

  const trouble = failedNodes(nodeProfiles);
  if (trouble) return { ...held, ...troubled(facts, trouble, now) };
  const steps = facts.outputs.firstStatusStays
    ? addFinalizer(facts)
    : report(facts, { type: 'Progressing', reason, message }, now);
  if (gate?.signal !== 'unknown' || gate.wait) return { ...held, reason, message, steps };
  return { ...held, reason: 'RedisUnavailable', message, steps, withheld: work.heldWrites };
}

const troubled = (facts: Facts, { reason, state }: Trouble, now: number): ProfilePlan => ({
  reason,
  message: state.message ?? '',
  warn: true,
  steps: report(facts, state, now),
});

function settled({ facts, nodeProfiles }: ObservedProfile, work: Work, now: number): ProfilePlan {
  const trouble = troubleWith(facts.outputs, work.pool, nodeProfiles);
  if (trouble) return troubled(facts, trouble, now);
  const remarks = work.remarks.join('; ') || undefined;
  return {
    reason: work.paused ? 'Paused' : 'UpToDate',
    message: remarks ?? 'All four objects are as rendered.',
    steps: report(facts, { type: 'Available', message: remarks }, now),
  };
}
