// What a cluster comes to once the tuning functions have done their work on it, by our own render alone.
import { groupBy } from '../../../../shared/data/group-by.js';
import { NODE, type Node } from '../../../../shared/kube/kinds.js';
import { sameKind } from '../../../../shared/kube/objects.js';
import type { Pool } from '../../../../shared/kube/pools.js';
import type { World } from '../../../../shared/sdk/contract.js';
import type { Side } from './comparison.js';
import { overriding } from '../../../../shared/sdk/worlds.js';
import { assess, type Facts } from '../../performance-profile/assess.js';
import { fitnessFaults } from '../../performance-profile/fitness.js';
import { INFRASTRUCTURE } from '../../performance-profile/observe.js';
import type { Rendered } from '../../performance-profile/render/index.js';
import { platformOf } from '../../platform/index.js';
import type { Platform, TuningState } from '../../platform/platform.js';
import { isPaused, TUNED, type Tuned } from '../../tuneds/kinds.js';
import { objectNames } from '../../tuneds/profile-objects.js';
import type { Library } from './flatten.js';

export interface ProfileOutcome {
  /** Undefined if nothing would be written for the profile, so that its objects stay as they are. */
  rendered?: Rendered;
  fault?: string;
  paused: boolean;
  /** What it asks for and does not get. */
  remarks: string[];
}

export interface Outcome {
  world: World;
  namespace: string;
  profiles: Map<string, ProfileOutcome>;
  /** With each profile's Tuned as rendered, in place of the one that is stored. */
  tuning: TuningState;
  library: Library;
  /** The names of the TuneD profiles that were rendered. */
  renderedNames: Set<string>;
  /** The titles of the stored objects that a profile's render replaces, or that go with a deleted profile. */
  replaced: Set<string>;
  pools: Pool[];
  nodes: Map<string, Node>;
  /** False for a dump that was saved without its Nodes, even if the edits have some. */
  hasNodes: boolean;
  /** By the node's name. */
  poolOf: Map<string, string | undefined>;
  members: Map<string | undefined, Node[]>;
}

/** `earlier` is the outcome without the edits: a profile that is paused or invalid stays as it has it. */
export async function outcomeOf({ world, settings }: Side, release: string, earlier?: Outcome): Promise<Outcome> {
  const platform = platformOf(settings).create(release);
  const [infrastructure, nodes] = await Promise.all([world.get(INFRASTRUCTURE, 'cluster'), world.list(NODE)]);
  const pinned = infrastructure?.status?.cpuPartitioning === 'AllNodes';
  const profiles = await assessAll(
    world,
    platform,
    { release, pinned, mixedCpus: settings.flag('MIXED_CPUS') },
    earlier,
  );
  for (const [name, profile] of earlier ? profiles : []) {
    if (profile.paused || !profile.rendered) profile.rendered = earlier?.profiles.get(name)?.rendered;
  }

  const rendered: Tuned[] = [...profiles.values()].flatMap((profile) => profile.rendered?.tuned ?? []);
  const taken = [...(earlier?.profiles.keys() ?? []), ...profiles.keys()].filter(
    (name) => !profiles.has(name) || profiles.get(name)?.rendered,
  );
  const replaced = new Set(
    taken
      .map(objectNames)
      .flatMap((names) => [
        `Tuned ${names.tuned}`,
        `MachineConfig ${names.machineConfig}`,
        `KubeletConfig ${names.kubeletConfig}`,
      ]),
  );
  const stored = await world.list(TUNED, { namespace: platform.namespace });
  const tuneds = [...stored.filter(({ metadata }) => !replaced.has(`Tuned ${metadata.name}`)), ...rendered];
  const list: World['list'] = (kind, options) =>
    sameKind(kind, TUNED) ? Promise.resolve(tuneds as never) : world.list(kind, options);
  const tuning = await platform.tuningState(overriding(world, { list }));
  const poolOf = new Map(nodes.map((node) => [node.metadata.name, tuning.poolOf(node)]));
  return {
    world,
    namespace: platform.namespace,
    profiles,
    tuning,
    library: new Map(tuning.scope(undefined).profiles.map(({ name, data }) => [name, data])),
    renderedNames: new Set(rendered.flatMap(({ spec }) => spec?.profile ?? []).map(({ name }) => name)),
    replaced,
    pools: tuning.pools.flatMap((name) => tuning.poolNamed(name) ?? []),
    nodes: new Map(nodes.map((node) => [node.metadata.name, node])),
    hasNodes: earlier?.hasNodes ?? nodes.length > 0,
    poolOf,
    members: groupBy(nodes, ({ metadata }) => poolOf.get(metadata.name)),
  };
}

/** By the function's own assessment, so that validation and the choice of rendering cannot differ from it. */
async function assessAll(world: World, platform: Platform, features: Facts['features'], earlier?: Outcome) {
  const [all, tuning] = await Promise.all([platform.performanceProfiles(world), platform.tuningState(world)]);
  const assessed = all
    .filter(({ subject }) => !subject.target.metadata.deletionTimestamp)
    .map(async (stored): Promise<[string, ProfileOutcome]> => {
      const labels = platform.profileNodeQuery(stored);
      const facts: Facts = {
        stored,
        others: all.filter((other) => other !== stored),
        namespace: platform.namespace,
        tuning,
        outputs: await platform.outputs(world, stored, all),
        nodes: labels ? await world.list(NODE, { labels }) : [],
        features,
      };
      const assessment = assess(facts);
      // A profile that the stock operator runs is stopped too, but has its render.
      const { rendered, stop } = assessment;
      const { target } = stored.subject;
      const remarks = assessment.stop || assessment.paused ? [] : assessment.remarks;
      const applied = earlier?.profiles.get(target.metadata.name)?.rendered;
      const unfit = earlier && rendered ? await fitnessFaults(platform, world, facts, rendered, applied) : [];
      const fault = rendered ? unfit.join('; ') || undefined : stop?.message;
      return [
        target.metadata.name,
        { rendered: fault ? undefined : rendered, fault, remarks, paused: isPaused(target) },
      ];
    });
  return new Map(await Promise.all(assessed));
}

export const membersOf = ({ members }: Outcome, pool: string): Node[] => members.get(pool) ?? [];
