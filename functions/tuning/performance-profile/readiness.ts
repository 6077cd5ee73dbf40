// Whether a profile's pool is ready for the writes that reboot it, and which kernel arguments must be written with them.
import { sameJson } from '../../../shared/data/merge-patch.js';
import type { MachineConfig } from '../../../shared/kube/pools.js';
import type { Wake, World, Write } from '../../../shared/sdk/contract.js';
import { removal, type Slot } from '../create-or-patch.js';
import { managementState, profilesOf, type Platform, type TuningState } from '../platform/platform.js';
import { check, membersAmong, readReports, type Wait } from '../protocol/agreement.js';
import { argumentsIn, kernelArgumentWrites, splitKernelArguments } from '../protocol/kernel-arguments.js';
import { orphans } from '../protocol/pruning.js';
import { readSignal, signalFor } from '../protocol/signal.js';
import { poolKey } from '../protocol/wiring.js';
import { unreleasedPools } from '../tuneds/kinds.js';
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
  /** The kernel arguments carry an edit that a paused or invalid profile has not finished, so they must wait too. */
  interrupted?: boolean;
  /**
   * The Tuned that keeps the profile's kernel arguments from the pool. It wins every node by a rule that matches
   * labels, and such a rule gives none.
   */
  byLabel?: string;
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

  const { gate, slot, agreed } = await readPool(platform, world, tuning, pool);
  if (!work) return { ...gate, interrupted: tuning.holders(pool).length > 0 };

  gate.byLabel = agreed ? undefined : selectionByLabel(facts, pool, slot);
  if (work.heldWrites.length === 0) return gate;
  if (gate.signal !== 'ready') {
    return { ...gate, wait: check(tuning, pool, await readReports(world, namespace, tuning, pool)).wait };
  }

  // If the profile has moved, its former pools get their kernel arguments in the same plan, and so reboot only once.
  const left = unreleasedPools(facts.outputs.tuned.stored?.target).filter((each) => each !== pool);
  const departures = await Promise.all(left.map((each) => readDeparture(platform, world, tuning, each)));
  const pruned = await leftBehind(platform, world, facts, pool);
  const kernelWrites = [...[gate, ...departures].flatMap((each) => each?.kernelWrites ?? []), ...pruned];
  return departures.find((each) => each && each.signal !== 'ready') ?? { ...gate, kernelWrites };
}

async function readPool(platform: Platform, world: World, tuning: TuningState, pool: string) {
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
  return { gate, slot, agreed };
}

/**
 * For a pool that a profile leaves, by a move or a deletion. If another Tuned still gives the pool kernel arguments,
 * its nodes must first report what is left of them. Undefined if no new arguments are to come.
 */
export async function readDeparture(
  platform: Platform,
  world: World,
  tuning: TuningState,
  pool: string,
): Promise<Gate | undefined> {
  if (managementState(tuning) !== 'Managed' || !tuning.isTuned(pool)) return undefined;
  const { gate, slot } = await readPool(platform, world, tuning, pool);
  if (!slot.stored || !tuning.isNamed(pool, slot.stored.target.metadata.labels)) return undefined;
  if (gate.signal === 'ready') return gate;
  const { wait } = check(tuning, pool, await readReports(world, platform.namespace, tuning, pool));
  return wait?.reason === 'EmptyPool' || wait?.reason === 'AmbiguousPool' ? undefined : { ...gate, wait };
}

/** Why a pool that is not ready waits. */
export function waitOf({ wait, signal, pool }: Gate): Wait {
  const rest =
    signal === 'unknown'
      ? 'Whether it is ready cannot be told without Redis'
      : 'Waiting for their command line to settle';
  return wait ?? { reason: 'WaitingForBootcmdline', message: `All nodes of pool ${pool} have reported. ${rest}.` };
}

/** Has `bootcmdline` look at a pool that it has not yet seen with the present Tuneds. */
export const wakesFor = (gate: Gate | undefined): Wake[] =>
  gate?.signal === 'stale' ? [{ fn: 'bootcmdline', key: poolKey(gate.pool) }] : [];

/**
 * The pool whose kernel arguments a paused or invalid profile writes. If a pool has several profiles, only the oldest
 * writes them, because it may hold objects that must land at the same time.
 */
function poolToServe({ stored, others, tuning }: Facts): string | undefined {
  const pool = tuning.poolsFor(stored)[0]?.metadata.name;
  return pool !== undefined && profilesOf(pool, tuning, [stored, ...others])[0] === stored ? pool : undefined;
}

/** A rule that matches labels does no harm while `50-nto-*` has the very arguments that the nodes report. */
function selectionByLabel({ tuning, nodes }: Facts, pool: string, slot: Slot<MachineConfig>): string | undefined {
  const members = membersAmong(nodes, tuning, pool);
  if (members.some(({ selection }) => selection?.by === 'pool')) return undefined;
  const present = argumentsIn(slot);
  const differs = members.some(
    ({ cmdline }) => cmdline !== undefined && !sameJson(splitKernelArguments(cmdline), present),
  );
  return differs || present.length === 0 ? members[0]?.selection?.rule.tuned.metadata.name : undefined;
}

/** Deletes the `50-nto-*` of the profile's former pools, if no other Tuned gives them kernel arguments. */
async function leftBehind(platform: Platform, world: World, facts: Facts, pool: string): Promise<Write[]> {
  const { name } = facts.stored.subject.target.metadata;
  const former = (await platform.generated(world)).filter(
    (each) => each.pool !== pool && each.companions.includes(name),
  );
  return orphans(former, facts.tuning, facts.others).flatMap(removal);
}
