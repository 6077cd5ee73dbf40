// Whether a profile's pool is ready for the writes that reboot it, and which kernel arguments must be written with them.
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
  /** What `bootcmdline` has recorded. `stale`: nothing yet for the present Tuneds. `unknown`: Redis does not answer. */
  signal: 'ready' | 'waiting' | 'stale' | 'unknown';
  waitingSince?: number;
  /** What the pool's nodes have yet to do. Nodes are read for this only while the profile holds writes. */
  wait?: Wait;
  /** The writes to the pool's `50-nto-*`. Empty until the pool is ready. */
  kernelWrites: Write[];
  byLabel?: ByLabel;
}

/** Set if every node gets its TuneD profile from a rule that matches labels. Such a rule gives no kernel arguments. */
export interface ByLabel {
  tuned: string;
  /** Whether `50-nto-*` is absent, equals the command line that the nodes report, or differs from it. */
  kernelArguments: 'none' | 'same' | 'different';
}

/** Undefined if the profile may write nothing that reboots, ready or not: for example, until its Tuned is in place. */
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

  // Read the object before the signal. If another replica then writes for a newer signal, our write meets a conflict.
  const slot = await platform.kernelArguments(world, pool);
  const state = await readSignal(world, pool);
  const { fingerprint } = tuning.scope(pool);
  const { ready, agreed, waitingSince } = signalFor(state, fingerprint) ?? {};
  // If the pool no longer selects the signal's labels, `50-nto-*` is being pruned and must not be written again.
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
 * The pool whose kernel arguments a paused or invalid profile writes. If a pool has several profiles, only the oldest
 * writes them, because it may hold objects that must land at the same time.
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

/** If the profile has moved, deletes its former pool's `50-nto-*` in the same plan, so that pool reboots only once. */
async function leftBehind(platform: Platform, world: World, facts: Facts, pool: string): Promise<Write[]> {
  const { name } = facts.stored.subject.target.metadata;
  const former = (await platform.generated(world)).filter(
    (each) => each.pool !== pool && each.companions.includes(name),
  );
  return orphans(former, facts.tuning, facts.others).flatMap(removal);
}
