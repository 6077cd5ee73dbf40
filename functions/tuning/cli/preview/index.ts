// Which pools an edit reboots. Our render of what is there is compared with our render of the edit, and never with the
// cluster's MachineConfigs, so the answer also holds where the stock operator does the rendering.
import { groupBy } from '../../../../shared/data/group-by.js';
import { sameJson } from '../../../../shared/data/merge-patch.js';
import type { Kind, KubeObject } from '../../../../shared/kube/objects.js';
import { MACHINE_CONFIG, POOL, type Pool } from '../../../../shared/kube/pools.js';
import type { Subject } from '../../../../shared/sdk/contract.js';
import type { Comparison, PoolOutcome, Side } from './comparison.js';
import { INFRASTRUCTURE } from '../../performance-profile/observe.js';
import { PERFORMANCE_PROFILE, TUNED } from '../../tuneds/kinds.js';
import { KUBELET_CONFIG } from '../../tuneds/profile-objects.js';
import { compareConfigs, configsOf, RUNTIME_CONFIG, type Config } from './configs.js';
import { TunedTextError } from './ini.js';
import { compareArguments, selectedBy, sourcesOf, type ArgumentChange, type Source } from './kernel-arguments.js';
import { membersOf, outcomeOf, type Outcome } from './outcome.js';
import { faultsOf, notesOn, unreadableTuneds } from './remarks.js';
import { compareRunTime } from './run-time.js';

const NEWEST_RELEASE = '5.0.0';

const CLUSTER_VERSION: Kind<KubeObject & { status?: { desired?: { version?: string } } }> = {
  apiVersion: 'config.openshift.io/v1',
  kind: 'ClusterVersion',
  plural: 'clusterversions',
  namespaced: false,
};

interface Tuning {
  outcome: Outcome;
  configs: Config[];
  sources: Map<string, Source>;
}

/** The kinds whose edits can reboot a pool. */
export const POOL_KINDS = [
  PERFORMANCE_PROFILE,
  TUNED,
  MACHINE_CONFIG,
  KUBELET_CONFIG,
  RUNTIME_CONFIG,
  POOL,
  INFRASTRUCTURE,
  CLUSTER_VERSION,
];

/** Writes nothing, and reads neither Redis nor the nodes' reports. */
export async function comparePools(without: Side, withEdits: Side, edits: Subject[]): Promise<Comparison> {
  if (withEdits.settings.hosted) throw new Error("preview knows MachineConfigPools, and not HyperShift's NodePools");
  const unreadable = unreadableTuneds(edits);
  if (unreadable.length > 0) return { pools: [], faults: unreadable, notes: [] };

  const notes = new Set<string>();
  const before = await tuningOf(without, edits, notes);
  const after = await tuningOf(withEdits, edits, notes, before);
  const faults = faultsOf(before.outcome, after.outcome, edits);
  const pools = after.outcome.tuning.pools.flatMap((name) => {
    try {
      return comparePool(before, after, name, notes);
    } catch (error) {
      if (!(error instanceof TunedTextError)) throw error;
      faults.push(`Pool ${name} cannot be judged, as a TuneD profile of its nodes cannot be read: ${error.message}`);
      return [];
    }
  });
  return { pools, faults, notes: [...notes, ...notesOn(before.outcome, after.outcome, edits)] };
}

async function tuningOf(side: Side, edits: Subject[], notes: Set<string>, earlier?: Tuning): Promise<Tuning> {
  const release =
    side.settings.optional('RELEASE_VERSION') ??
    (await side.world.get(CLUSTER_VERSION, 'version'))?.status?.desired?.version;
  const outcome = await outcomeOf(side, release ?? NEWEST_RELEASE, earlier?.outcome);
  if (!release && outcome.profiles.size > 0) {
    notes.add(
      `Neither RELEASE_VERSION nor a ClusterVersion names the release, so it is taken to be ${NEWEST_RELEASE}.`,
    );
  }
  return { outcome, configs: await configsOf(outcome, edits), sources: sourcesOf(outcome, earlier?.sources) };
}

function comparePool(before: Tuning, after: Tuning, name: string, notes: Set<string>): PoolOutcome {
  const pool = after.outcome.tuning.poolNamed(name);
  const members = membersOf(after.outcome, name);
  const changesFrom = (origin: string): ArgumentChange[] => {
    const old = before.outcome.tuning.poolNamed(origin);
    const of = ({ configs }: Tuning, each?: Pool) => configs.filter((config) => each && config.appliesTo(each));
    const configs = compareConfigs(of(before, old), of(after, pool));
    const nodesOf = (each: string) => membersOf(after.outcome, each);
    const args = compareArguments(selectedBy(old, before.sources), selectedBy(pool, after.sources), nodesOf);
    if (args.length > 0) remarkOnSharedRule(after, name, notes);
    return [...configs.map((difference) => ({ ...difference, reboots: 'yes' as const })), ...args];
  };

  // A node that joins from another pool reboots if that pool's configs differ from this one's.
  const earlier = new Map(before.outcome.nodes.map((node) => [node.metadata.name, before.outcome.tuning.poolOf(node)]));
  const joins = [...groupBy(members, ({ metadata }) => earlier.get(metadata.name) ?? name)]
    .filter(([origin]) => origin !== name)
    .flatMap(([origin, nodes]) => {
      const changes = changesFrom(origin);
      const names = nodes.map(({ metadata }) => metadata.name);
      const arrival = { object: `Nodes that join from pool ${origin}`, after: names, reboots: 'maybe' as const };
      return changes.length > 0 ? [arrival, ...changes] : [];
    });
  const own = before.outcome.tuning.poolNamed(name) ? changesFrom(name) : [];
  const changes = [...own, ...joins.filter((change) => !own.some((each) => sameJson(each, change)))];

  // A dump may have been saved without its Nodes.
  const nodes = after.outcome.nodes.length > 0 ? members.length : (pool?.status?.machineCount ?? 0);
  return {
    name,
    nodes,
    atATime: atATime(pool?.spec?.maxUnavailable, nodes),
    paused: pool?.spec?.paused === true,
    reboots: changes.some(({ reboots }) => reboots === 'yes') ? 'yes' : changes.length > 0 ? 'maybe' : 'no',
    because: changes.map(({ reboots, ...difference }) => difference),
    atRunTime: compareRunTime(before.outcome, after.outcome, name),
  };
}

function remarkOnSharedRule({ outcome, sources }: Tuning, pool: string, notes: Set<string>): void {
  const source = sources.get(pool);
  const pools = source ? outcome.tuning.reach(source.rule, pool).pools : [];
  if (!source || pools.length < 2) return;
  notes.add(
    `Pools ${pools.join(', ')} all select the machineConfigLabels of Tuned ${source.rule.tuned.metadata.name}. Its kernel arguments wait until only one does.`,
  );
}

/** A percentage is rounded down, and the operator updates one node at least. */
function atATime(maxUnavailable: number | string = 1, nodes: number): number {
  const text = String(maxUnavailable);
  const wanted = text.endsWith('%') ? Math.floor((parseInt(text) * nodes) / 100) : Number(text);
  return Math.max(Math.min(wanted || 1, nodes), 1);
}
