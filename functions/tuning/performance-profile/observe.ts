import { NODE, type Node } from '../../../shared/kube/kinds.js';
import type { Kind, KubeObject } from '../../../shared/kube/objects.js';
import { ALL, type World } from '../../../shared/sdk/contract.js';
import type { Platform, StoredProfile } from '../platform/platform.js';
import { PROFILE, type Profile } from '../tuneds/kinds.js';
import { orphans } from '../protocol/pruning.js';
import { ANY_NODE, firstMissing, parseKey } from '../protocol/wiring.js';
import { assess, type Assessment, type Facts, type Work } from './assess.js';
import type { Observed } from './decide.js';
import { fitnessFaults } from './fitness.js';
import { readDeparture, readGate, type Gate } from './readiness.js';

export const INFRASTRUCTURE: Kind<KubeObject & { status?: { cpuPartitioning?: string } }> = {
  apiVersion: 'config.openshift.io/v1',
  kind: 'Infrastructure',
  plural: 'infrastructures',
  namespaced: false,
};

export interface Setup {
  platform: Platform;
  mixedCpus: boolean;
}

const named = (profiles: StoredProfile[], name: string) =>
  profiles.find(({ subject }) => subject.target.metadata.name === name);

export async function observe(setup: Setup, key: string, world: World): Promise<Observed> {
  const { platform } = setup;
  const { namespace, pollMs } = platform;
  const { type, name } = parseKey(key);
  const profiles = await platform.performanceProfiles(world);
  const stored = type === 'profile' ? named(profiles, name) : undefined;
  if (stored) return (await observeProfile(setup, key, stored, profiles, world)) ?? observe(setup, key, world);

  const missing = await firstMissing(world, platform.kindsForProfiles(key, profiles));
  if (missing) return { type: 'missing', key, missing };
  if (key === ALL) return { type: 'sweep', key, pollMs, profiles };
  if (key === ANY_NODE) return { type: 'node', key, profiles };
  if (type !== 'node' || profiles.length === 0) return { type: 'absent', key };
  return { type: 'node', key, profiles, nodeProfile: await world.get(PROFILE, name, { namespace }) };
}

/**
 * Undefined if the profile changed during the reads: going on could undo what another replica wrote for the new
 * version.
 */
async function observeProfile(
  { platform, mixedCpus }: Setup,
  key: string,
  stored: StoredProfile,
  all: StoredProfile[],
  world: World,
): Promise<Observed | undefined> {
  const { name, resourceVersion, deletionTimestamp } = stored.subject.target.metadata;
  if (deletionTimestamp) return observeDeletion(platform, key, stored, all, world);

  const { namespace } = platform;
  async function readInOrder() {
    const outputs = await platform.outputs(world, stored, all);
    const [tuning, profiles] = await Promise.all([platform.tuningState(world), platform.performanceProfiles(world)]);
    return { outputs, tuning, profiles };
  }
  const [{ outputs, tuning, profiles }, nodes, infrastructure] = await Promise.all([
    readInOrder(),
    selectedNodes(world, platform, stored),
    world.get(INFRASTRUCTURE, 'cluster'),
  ]);
  const latest = named(profiles, name);
  if (latest?.subject.target.metadata.resourceVersion !== resourceVersion) return undefined;

  const facts: Facts = {
    stored,
    others: profiles.filter((other) => other !== latest),
    namespace,
    tuning,
    outputs,
    nodes,
    features: { mixedCpus, release: platform.release, pinned: infrastructure?.status?.cpuPartitioning === 'AllNodes' },
  };
  const assessment = await unlessUnfit(platform, world, facts, assess(facts));
  const gate = await readGate(platform, world, facts, assessment);
  const nodeProfiles = assessment.stop ? [] : await readNodeProfiles(world, facts, assessment, gate);
  return { type: 'profile', key, facts, assessment, gate, nodeProfiles };
}

async function unlessUnfit(
  platform: Platform,
  world: World,
  facts: Facts,
  assessment: Assessment,
): Promise<Assessment> {
  if (assessment.stop || assessment.paused) return assessment;
  const faults = await fitnessFaults(platform, world, facts, assessment.rendered);
  return faults.length > 0 ? { stop: { reason: 'ValidationFailed', message: faults.join('; ') } } : assessment;
}

/** Profiles are large, and a waiting pool is looked at often: all of them are listed only if nothing is to be written. */
async function readNodeProfiles(world: World, facts: Facts, work: Work, gate?: Gate): Promise<Profile[]> {
  const { namespace } = facts;
  if (work.heldWrites.length > 0 || gate?.kernelWrites.length) {
    const awaited = (gate?.wait?.nodes ?? []).map((node) => world.get(PROFILE, node, { namespace }));
    return (await Promise.all(awaited)).flatMap((profile) => profile ?? []);
  }
  const selected = new Set(facts.nodes.map(({ metadata }) => metadata.name));
  const profiles = selected.size > 0 ? await world.list(PROFILE, { namespace }) : [];
  return profiles.filter(({ metadata }) => selected.has(metadata.name));
}

async function observeDeletion(
  platform: Platform,
  key: string,
  stored: StoredProfile,
  all: StoredProfile[],
  world: World,
): Promise<Observed> {
  const [outputs, generated] = await Promise.all([platform.outputs(world, stored, all), platform.generated(world)]);
  const tuning = await platform.tuningState(world, outputs.ownsTuned ? outputs.names.tuned : undefined);
  const pool = tuning.poolsFor(stored)[0]?.metadata.name;
  // Kernel arguments that carry another profile's edit are for that profile to write.
  const isOurs =
    pool !== undefined && tuning.holders(pool).every((name) => name === stored.subject.target.metadata.name);
  const departure = isOurs ? await readDeparture(platform, world, tuning, pool) : undefined;
  const others = all.filter((other) => other !== stored);
  const { namespace } = platform;
  return { type: 'deleting', key, namespace, stored, outputs, orphans: orphans(generated, tuning, others), departure };
}

function selectedNodes(world: World, platform: Platform, stored: StoredProfile): Promise<Node[]> {
  const labels = platform.profileNodeQuery(stored);
  return labels ? world.list(NODE, { labels }) : Promise.resolve([]);
}
