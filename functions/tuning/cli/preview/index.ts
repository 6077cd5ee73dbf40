// What an edit does to each MachineConfigPool. A profile is compared as Sluice renders it on both sides, and never with
// the cluster's MachineConfigs, so the answer also holds where the stock operator does the rendering.
import type { Change } from '../../../../shared/cli/preview/change.js';
import { isChanged } from '../../../../shared/cli/preview/overlay.js';
import { titleOf } from '../../../../shared/cli/preview/revision.js';
import { groupBy } from '../../../../shared/data/group-by.js';
import { valueAt } from '../../../../shared/data/loose-json.js';
import { POOL } from '../../../../shared/kube/pools.js';
import { ACTIONS, type Comparison, type PoolOutcome, type Side } from './comparison.js';
import { clusterOf, machineConfigsOf, operatorSources } from './configs.js';
import { TunedTextError } from './ini.js';
import { sourcesOf, standIns } from './kernel-arguments.js';
import { CLUSTER_VERSION, STOCK_UID } from './kinds.js';
import { configsOf } from './operator/index.js';
import { rulesOf } from './operator/releases.js';
import { otherCauses, unreadCause } from './other-kinds.js';
import { outcomeOf, type Outcome } from './outcome.js';
import { comparePool, type State, type States } from './pool.js';
import { faultsOf, notesOn, notesOnOperator, strays, unreadableTuneds } from './remarks.js';

const NEWEST_RELEASE = '5.0.0';
/** The titles of the objects whose files go to every built-in pool. */
const FOR_ALL_BUILT_IN = /^(Image\w*|APIServer|Secret|ConfigMap) /;

/** Writes nothing, and reads neither Redis nor the nodes' reports. */
export async function comparePools(
  without: Side,
  withEdits: Side,
  change: Pick<Change, 'edits' | 'unread' | 'lacks'>,
): Promise<Comparison> {
  const { edits, unread, lacks } = change;
  const unreadable = unreadableTuneds(edits);
  if (unreadable.length > 0) return { pools: [], faults: unreadable, notes: [] };

  const running = valueAt(await without.world.get(CLUSTER_VERSION, 'version'), 'status.desired.version') as
    string | undefined;
  const releaseOf = ({ settings }: Side) => settings.optional('RELEASE_VERSION') ?? running;
  const release = releaseOf(withEdits);
  const rules = rulesOf(release ?? NEWEST_RELEASE);
  const old = await outcomeOf(without, releaseOf(without) ?? NEWEST_RELEASE);
  const next = await outcomeOf(withEdits, rules.release, old);
  const oldSources = sourcesOf(old);
  const nextSources = sourcesOf(next, oldSources);
  const stateOf = async (outcome: Outcome, sources: State['sources'], earlier?: State): Promise<State> => {
    const machineConfigs = [...(await machineConfigsOf(outcome)), ...standIns(sources)];
    return {
      outcome,
      sources,
      configs: configsOf(machineConfigs, await operatorSources(outcome, rules, edits), earlier?.configs),
    };
  };
  const before = await stateOf(old, oldSources);
  const states = { before, after: await stateOf(next, nextSources, before), cluster: await clusterOf(next, rules) };

  const own = edits.filter(({ isOld }) => !isOld);
  const faults = faultsOf(old, next, own, rules);
  const notes = [...notesOn(old, next, own), ...notesOnOperator(states, edits)];
  const others = [
    ...edits.flatMap((edit) => otherCauses(edit, next, release)),
    ...unread.map((each) => unreadCause(each, next)),
  ];
  const othersOf = groupBy(
    others.flatMap(({ pools, ...cause }) => pools.map((pool) => ({ pool, cause }))),
    ({ pool }) => pool,
  );
  const pools: PoolOutcome[] = [];
  for (const pool of next.pools) {
    try {
      pools.push(await comparePool(states, pool, othersOf.get(pool)?.map(({ cause }) => cause) ?? []));
    } catch (error) {
      if (!(error instanceof TunedTextError)) throw error;
      faults.push(
        `Pool ${pool.metadata.name} cannot be judged, as a TuneD profile of its nodes cannot be read: ${error.message}`,
      );
    }
  }

  const nowhere = [
    ...strays(states, edits).map((edit) => ({ title: `${titleOf(edit)} (${edit.file})`, isNew: isChanged(edit) })),
    ...others.filter((cause) => cause.pools.length === 0).map(({ object }) => ({ title: object, isNew: true })),
  ];
  for (const { title, isNew } of nowhere) {
    if (isNew && lacks(POOL))
      faults.push(`${title} reaches no pool that is known; give its pool in the files, or in --base`);
    else notes.push(`${title} reaches no pool.`);
  }
  if (!release && (next.profiles.size > 0 || pools.some(({ because }) => because.length > 0))) {
    notes.push(
      `Neither RELEASE_VERSION nor a ClusterVersion names the release, so it is taken to be ${NEWEST_RELEASE}.`,
    );
  }
  return { pools: pools.filter((pool) => isWorthListing(pool, pools, states, notes)), faults, notes };
}

/** A snapshot that has Nodes, and none of a stock pool, is about its other pools. That one is listed if it adds to them. */
function isWorthListing(
  pool: PoolOutcome,
  all: PoolOutcome[],
  { after: { outcome } }: States,
  notes: string[],
): boolean {
  const isAbsent = ({ name, nodes }: PoolOutcome) =>
    outcome.hasNodes && nodes === null && outcome.tuning.poolNamed(name)?.metadata.uid === STOCK_UID;
  if (!isAbsent(pool)) return true;
  if (pool.because.length === 0) return false;
  const twin = all.find((other) => !isAbsent(other) && ACTIONS.indexOf(other.action) >= ACTIONS.indexOf(pool.action));
  if (!twin || !pool.because.every(({ object, maybe }) => !maybe && FOR_ALL_BUILT_IN.test(object))) return true;
  notes.push(`The snapshot has no pool ${pool.name}. The change applies to it too, with the action ${pool.action}.`);
  return false;
}
