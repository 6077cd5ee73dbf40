import { NODE, type Node } from '../../shared/kube/kinds.js';
import type { Kind, KubeObject } from '../../shared/kube/objects.js';
import { isLabelKey, isLabelValue } from '../../shared/kube/names.js';
import { ALL, type World } from '../../shared/runtime/contract.js';
import { check, readReports } from '../../shared/tuning/agreement.js';
import type { Flavour, Layout, StoredProfile } from '../../shared/tuning/flavour.js';
import { PERFORMANCE_PROFILE, PROFILE, TUNED } from '../../shared/tuning/kinds.js';
import { isMap } from '../../shared/tuning/merge-patch.js';
import { orphans } from '../../shared/tuning/pruning.js';
import { readSignal, signalFor } from '../../shared/tuning/signal.js';
import { firstMissing, parseKey } from '../../shared/tuning/wiring.js';
import { assess, type Facts, type Work } from './assess.js';
import type { Gate, Seen } from './decide.js';
import { readOutputs } from './outputs.js';

export const INFRASTRUCTURE: Kind<KubeObject & { status?: { cpuPartitioning?: string } }> = {
  apiVersion: 'config.openshift.io/v1',
  kind: 'Infrastructure',
  plural: 'infrastructures',
  namespaced: false,
};

export interface Setup {
  flavour: Flavour;
  mixedCpus: boolean;
}

const named = (profiles: StoredProfile[], name: string) =>
  profiles.find(({ subject }) => subject.target.metadata.name === name);

export async function observe(setup: Setup, key: string, world: World): Promise<Seen> {
  const { flavour } = setup;
  const { namespace, home, pollMs } = flavour;
  const { type, name } = parseKey(key);
  const profiles = await flavour.performanceProfiles(world);
  const stored = type === 'profile' ? named(profiles, name) : undefined;
  if (stored) return (await observeProfile(setup, key, stored, profiles, world)) ?? observe(setup, key, world);

  const mayLackKind = home ? key === ALL : profiles.length === 0;
  const missing = mayLackKind ? await firstMissing(world, [home ? TUNED : PERFORMANCE_PROFILE]) : undefined;
  if (missing) return { type: 'missing', key, missing };
  if (key === ALL) return { type: 'sweep', key, pollMs, profiles };
  if (type !== 'node' || profiles.length === 0) return { type: 'absent', key };
  return { type: 'node', key, profiles, nodeProfile: await world.get(PROFILE, name, { namespace }) };
}

/** Undefined if the profile changed meanwhile: what another replica wrote for the new one must not be undone. */
async function observeProfile(
  { flavour, mixedCpus }: Setup,
  key: string,
  stored: StoredProfile,
  all: StoredProfile[],
  world: World,
): Promise<Seen | undefined> {
  const { name, resourceVersion, deletionTimestamp } = stored.subject.target.metadata;
  const outputs = await readOutputs(world, flavour, stored, all);
  if (deletionTimestamp) {
    const generated = await flavour.generated(world);
    const owned = outputs.belongings.some(({ kind }) => kind === TUNED) || flavour.home !== undefined;
    const layout = await flavour.layout(world, owned ? outputs.names.tuned : undefined);
    return { type: 'deleting', key, stored, outputs, orphans: orphans(generated, layout, all) };
  }

  const { namespace } = flavour;
  const [layout, profiles, infrastructure] = await Promise.all([
    flavour.layout(world),
    flavour.performanceProfiles(world),
    world.get(INFRASTRUCTURE, 'cluster'),
  ]);
  const latest = named(profiles, name);
  if (latest?.subject.target.metadata.resourceVersion !== resourceVersion) return undefined;

  const facts: Facts = {
    stored,
    others: profiles.filter((other) => other !== latest),
    namespace,
    layout,
    outputs,
    nodes: await selectedNodes(world, layout, stored),
    features: { mixedCpus, pinned: infrastructure?.status?.cpuPartitioning === 'AllNodes' },
  };
  const assessment = assess(facts);
  const seen = { type: 'profile', key, facts, assessment, nodeProfiles: [] } satisfies Seen;
  if (assessment.stop) return seen;
  // Between the signal and the writes nothing is read that they do not need.
  if (assessment.heldWrites.length > 0) return { ...seen, gate: await readGate(world, facts, assessment) };

  const selected = new Set(facts.nodes.map(({ metadata }) => metadata.name));
  const nodeProfiles = selected.size > 0 ? await world.list(PROFILE, { namespace }) : [];
  return { ...seen, nodeProfiles: nodeProfiles.filter(({ metadata }) => selected.has(metadata.name)) };
}

async function readGate(world: World, { layout, namespace }: Facts, work: Work): Promise<Gate | undefined> {
  if (work.tunedWrites.length > 0 || !work.tunedCounts) return undefined;
  const pool = work.pool.metadata.name;
  const note = await readSignal(world, pool);
  const signal = signalFor(note, layout.scope(pool).fingerprint);
  if (signal?.ready) return { signal: 'ready' };
  const { wait } = check(layout, pool, await readReports(world, namespace, layout, pool));
  if (!note) return { signal: 'unknown', wait };
  return { signal: signal ? 'waiting' : 'stale', wait };
}

function selectedNodes(world: World, layout: Layout, { profile, nodePool }: StoredProfile): Promise<Node[]> {
  // Nothing has validated the selector yet.
  const selector = isMap(profile?.spec) && isMap(profile.spec.nodeSelector) ? profile.spec.nodeSelector : {};
  const terms = Object.entries(selector).flatMap(([key, value]) =>
    isLabelKey(key) && typeof value === 'string' && isLabelValue(value) ? `${key}=${value}` : [],
  );
  const labels = nodePool ? layout.nodeQuery(nodePool) : terms.join();
  return labels ? world.list(NODE, { labels }) : Promise.resolve([]);
}
