// Decides when a pool is ready. Its PerformanceProfile then writes the kernel arguments with all else that reboots it.
// Only for a pool that has no profile are they written here.
import { sameJson } from '../../../shared/data/merge-patch.js';
import { POOL, type MachineConfig } from '../../../shared/kube/pools.js';
import type { SharedState, Plan, Step, Wake } from '../../../shared/sdk/contract.js';
import type { Slot } from '../create-or-patch.js';
import { NTO_PREFIX, profilesOf, type TuningState, type StoredProfile } from '../platform/platform.js';
import { check, type Reports, type Wait } from '../protocol/agreement.js';
import { kernelArgumentWrites, writtenFor } from '../protocol/kernel-arguments.js';
import { signalFor, type Agreed, type Signal } from '../protocol/signal.js';
import { poolKey, profileKey } from '../protocol/wiring.js';
import { doubtAbout, DOUBTS, lastReadyOf } from './settling.js';

const RECHECK = { atLeastMs: 1000, atMostMs: 30_000 };

export interface ObservedPool {
  type: 'pool';
  pool: string;
  settleMs: number;
  tuning: TuningState;
  state?: SharedState<Signal>;
  slot: Slot<MachineConfig>;
  reports: Reports;
  profiles: StoredProfile[];
}

export type PoolReason = Wait['reason'] | 'RedisUnavailable' | 'Settling' | 'Written' | 'Signalled' | 'UpToDate';

type PoolPlan = Omit<Plan<PoolReason>, 'key'>;

export function decidePool(observed: ObservedPool, now: number): Plan<PoolReason> {
  const { pool, tuning, reports } = observed;
  const agreement = check(tuning, pool, reports);
  const outcome = agreement.wait ? waiting(observed, agreement.wait, now) : agreeing(observed, agreement.agreed, now);
  const target = tuning.poolNamed(pool);
  return { key: poolKey(pool), subject: target && { kind: POOL, target }, ...outcome };
}

function waiting(observed: ObservedPool, { reason, message, progress }: Wait, now: number): PoolPlan {
  const { state } = observed;
  const warn = reason === 'AmbiguousPool';
  if (!state) return { reason, message, progress, warn, hold: {}, wake: wakeProfiles(observed) };

  const { last, kept } = history(observed);
  const waitingSince = last?.waitingSince ?? now;
  // Poll for reports: they change only a Node, and Nodes are not watched by default. The other waits end with an event.
  const awaitsReport = reason === 'WaitingForBootcmdline' || reason === 'BootcmdlineConflict';
  return {
    reason,
    message,
    progress,
    warn,
    hold: { since: waitingSince },
    steps: record(state, { ...kept, waitingSince }),
    recheckAt: awaitsReport ? nextLook(waitingSince, now) : undefined,
    wake: last?.ready && writesFor(observed, last.agreed).length === 0 ? [] : wakeProfiles(observed, kept.ready),
  };
}

function agreeing(observed: ObservedPool, agreed: Agreed | undefined, now: number): PoolPlan {
  const { state, slot, settleMs, pool } = observed;
  if (!state) return withoutRedis(observed, agreed);

  const { last, lastReady, kept } = history(observed);
  const cmdline = agreed?.cmdline;
  const doubt = doubtAbout(cmdline, lastReady, slot);
  // The first release let only an unchanged line settle, and so did not record it.
  const isSame = last?.settling === undefined ? doubt === 'unchanged' : last.settling === cmdline;
  const agreedSince = (isSame ? last?.agreedSince : undefined) ?? now;
  if (!doubt || now >= agreedSince + settleMs) return ready(observed, state, agreed);

  const waitingSince = last?.waitingSince ?? now;
  return {
    reason: 'Settling',
    message: `Pool ${pool} reports ${DOUBTS[doubt]}, which counts once it has stood for ${settleMs / 1000} s.`,
    hold: { since: waitingSince },
    steps: record(state, { ...kept, waitingSince, agreedSince, settling: cmdline }),
    recheckAt: Math.min(nextLook(agreedSince, now), agreedSince + settleMs),
    wake: wakeProfiles(observed),
  };
}

function ready(observed: ObservedPool, state: SharedState<Signal>, agreed: Agreed | undefined): PoolPlan {
  const { pool } = observed;
  const { last, base } = history(observed);
  const name = NTO_PREFIX + pool;
  const writes = writesFor(observed, agreed);
  const steps = record(state, { ...base, ready: true, cmdline: agreed?.cmdline, agreed });
  if (last?.ready && writes.length === 0) return { reason: 'UpToDate', message: `Pool ${pool} is ready.`, steps };

  const hold = { since: last?.waitingSince, ends: true };
  if (writes.length > 0 && writersOf(observed).length === 0) {
    const message = `All nodes of pool ${pool} agree: writing ${name}.`;
    return { reason: 'Written', message, hold, steps: [...steps, ...writes] };
  }
  const outcome = writes.length > 0 ? `for its PerformanceProfile to write ${name}` : `with no change to ${name}`;
  const wake = wakeProfiles(observed, true);
  return { reason: 'Signalled', message: `Pool ${pool} is ready, ${outcome}.`, hold, steps, wake };
}

function withoutRedis(observed: ObservedPool, agreed: Agreed | undefined): PoolPlan {
  const { pool } = observed;
  const name = NTO_PREFIX + pool;
  const withheld = writesFor(observed, agreed);
  const outcome = { reason: 'RedisUnavailable', wake: wakeProfiles(observed) } as const;
  if (withheld.length === 0) {
    const message = `Pool ${pool} needs no change to ${name}. Whether it has settled cannot be told without Redis.`;
    return { ...outcome, message };
  }
  const message = `Pool ${pool} agrees on "${agreed?.cmdline ?? ''}". ${name} is written only while Redis answers.`;
  return { ...outcome, message, hold: {}, withheld };
}

/** `kept` is what the signal goes on saying while the pool waits. */
function history({ pool, tuning, state, slot, reports }: ObservedPool) {
  const { fingerprint } = tuning.scope(pool);
  const base = { fingerprint, members: reports.members.length };
  const last = signalFor(state, fingerprint);
  const lastReady = lastReadyOf(state?.value, slot, fingerprint);
  // A ready pool stays ready as a node joins. Otherwise a change that a crash cut short would be finished only once
  // that node has reported, with a second reboot.
  const isReady = last?.ready ?? (last?.writing && writtenFor(slot) === fingerprint);
  const kept: Signal = isReady ? { ...base, ready: true, agreed: last?.agreed } : { ...base, lastReady };
  return { base, last, lastReady, kept };
}

const writesFor = ({ pool, tuning, slot }: ObservedPool, agreed: Agreed | undefined) =>
  agreed ? kernelArgumentWrites(slot, pool, tuning.scope(pool).fingerprint, agreed) : [];

const record = (state: SharedState<Signal>, value: Signal): Step[] =>
  sameJson(state.value, value) ? [] : [{ do: 'compareAndSet', was: state, value }];

const nextLook = (since: number, now: number): number =>
  now + Math.min(Math.max(Math.round((now - since) / 4), RECHECK.atLeastMs), RECHECK.atMostMs);

/** The names of the PerformanceProfiles that write the pool's kernel arguments in place of this function. */
function writersOf({ pool, tuning, profiles }: ObservedPool): string[] {
  const own = profilesOf(pool, tuning, profiles).map(({ subject }) => subject.target.metadata.name);
  return [...new Set([...own, ...tuning.holders(pool)])];
}

/** Wakes the pool's PerformanceProfiles, to make their held writes or to report what the pool waits for. */
const wakeProfiles = (observed: ObservedPool, urgent?: boolean): Wake[] =>
  writersOf(observed).map((name) => ({ fn: 'performance-profile', key: profileKey(name), urgent }));
