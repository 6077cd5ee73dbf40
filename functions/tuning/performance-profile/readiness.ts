// What a profile reads about its pool: whether the held writes may go ahead, and which writes must go with them.
import { sameJson } from '../../../shared/data/merge-patch.js';
import type { MachineConfig } from '../../../shared/kube/pools.js';
import type { World, Write } from '../../../shared/sdk/contract.js';
import { removal, type Slot } from '../create-or-patch.js';
import { profilesOf, type Platform } from '../platform/platform.js';
import { check, membersAmong, readReports, type Wait } from '../protocol/agreement.js';
import { argumentsIn, kernelArgumentWrites, splitKernelArguments } from '../protocol/kernel-arguments.js';
import { orphans } from '../protocol/pruning.js';
import { readSignal, signalFor } from '../protocol/signal.js';
import type { Assessment, Facts } from './assess.js';

export interface Gate {
  pool: string;
  /** `stale`: Redis knows nothing of the present fingerprint. `unknown`: it does not answer. */
  signal: 'ready' | 'waiting' | 'stale' | 'unknown';
  waitingSince?: number;
  /** Read only if writes are held. */
  wait?: Wait;
  /** To `50-nto-*`, once the pool is ready: its own, and that of a pool which the profile leaves. */
  kernelWrites: Write[];
  byLabel?: ByLabel;
}

/** Rules that select by node label win on every node, and such a rule gives no kernel arguments. */
export interface ByLabel {
  tuned: string;
  /** `50-nto-*` against what the nodes report. */
  kernelArguments: 'none' | 'same' | 'different';
}

/** Undefined while nothing that reboots may be written, whatever the signal says. */
export async function readGate(
  platform: Platform,
  world: World,
  facts: Facts,
  assessment: Assessment,
): Promise<Gate | undefined> {
  const { tuning, namespace } = facts;
  const work = assessment.stop || assessment.paused ? undefined : assessment;
  if (work && (work.tunedWrites.length > 0 || !work.tunedCounts)) return undefined;
  const pool = work ? work.pool.metadata.name : poolToServe(facts);
  if (pool === undefined) return undefined;

  // In this order, or a signal that has been replaced could undo what another replica wrote for the new one.
  const slot = await platform.kernelArguments(world, pool);
  const state = await readSignal(world, pool);
  const { fingerprint } = tuning.scope(pool);
  const { ready, agreed, waitingSince } = signalFor(state, fingerprint) ?? {};
  // The pool's selector may have changed since the signal. Do not restore what is then pruned.
  const isWanted = ready && agreed && tuning.isNamed(pool, agreed.labels);
  const kernelWrites = isWanted ? kernelArgumentWrites(slot, pool, fingerprint, agreed) : [];
  const known = state?.value?.fingerprint === fingerprint ? 'waiting' : 'stale';
  const gate: Gate = { pool, signal: ready ? 'ready' : state ? known : 'unknown', waitingSince, kernelWrites };
  if (!work) return gate;

  gate.byLabel = agreed ? undefined : selectionByLabel(facts, pool, slot);
  if (work.heldWrites.length === 0) return gate;
  if (ready) return { ...gate, kernelWrites: [...kernelWrites, ...(await leftBehind(platform, world, facts, pool))] };
  return { ...gate, wait: check(tuning, pool, await readReports(world, namespace, tuning, pool)).wait };
}

/**
 * A profile that writes nothing of its own still writes its pool's kernel arguments. Not if the pool has an older
 * profile: that one may be holding objects that must land with them.
 */
function poolToServe({ stored, others, tuning }: Facts): string | undefined {
  const pool = tuning.poolsFor(stored)[0]?.metadata.name;
  return pool !== undefined && profilesOf(pool, tuning, [stored, ...others])[0] === stored ? pool : undefined;
}

function selectionByLabel({ tuning, nodes }: Facts, pool: string, slot: Slot<MachineConfig>): ByLabel | undefined {
  const members = membersAmong(nodes, tuning, pool);
  const tuned = members[0]?.selection?.rule.tuned.metadata.name;
  if (tuned === undefined || members.some(({ selection }) => selection?.by === 'pool')) return undefined;
  if (!slot.stored) return { tuned, kernelArguments: 'none' };
  const differs = members.some(
    ({ cmdline }) => cmdline !== undefined && !sameJson(splitKernelArguments(cmdline), argumentsIn(slot)),
  );
  return { tuned, kernelArguments: differs ? 'different' : 'same' };
}

/** A profile that moves takes the old pool's kernel arguments along, so that this pool too reboots once. */
async function leftBehind(platform: Platform, world: World, facts: Facts, pool: string): Promise<Write[]> {
  const { name } = facts.stored.subject.target.metadata;
  const former = (await platform.generated(world)).filter(
    (each) => each.pool !== pool && each.companions.includes(name),
  );
  return orphans(former, facts.tuning, facts.others).flatMap(removal);
}
