// Gives each node's TuneD daemon its Profile, stamped with the fingerprint of the Tuneds that it came from.
import { NODE } from '../../../shared/kube/kinds.js';
import { ALL, type Reconciler, type FunctionDefinition, type World } from '../../../shared/sdk/contract.js';
import { MANAGE, READ, type Platform } from '../platform/platform.js';
import { DEPS, PROFILE, TUNED } from '../tuneds/kinds.js';
import { createPlatform, platformOf } from '../platform/index.js';
import { firstMissing, keysOfNode, parseKey } from '../protocol/wiring.js';
import { decide, type Observed } from './decide.js';

export const tunedProfile: FunctionDefinition = {
  name: 'tuned-profile',
  group: 'tuning',
  declare(topology) {
    const platform = platformOf(topology);
    const { namespace } = platform;
    return platform.declare({
      onProfile: keysOfNode,
      onNode: keysOfNode,
      objects: {
        watches: [],
        access: [
          { kind: TUNED, verbs: ['create'], namespace },
          { kind: TUNED, verbs: ['patch'], subresource: 'status', namespace },
          { kind: PROFILE, verbs: MANAGE, namespace },
        ],
      },
      configMaps: READ,
    });
  },
  create(settings): Reconciler<Observed> {
    const platform = createPlatform(settings);
    return {
      observe: (key, world) => observe(platform, key, world),
      decide,
      describe,
    };
  },
};

async function observe(platform: Platform, key: string, world: World): Promise<Observed> {
  const { namespace, pollMs } = platform;
  const { name } = parseKey(key);
  const present = <T>(found: T | undefined) => (found ? [found] : []);
  // Read the Profiles first: with older Nodes or Tuneds, we would undo or delete what another replica has just written.
  const profiles =
    key === ALL ? await world.list(PROFILE, { namespace }) : present(await world.get(PROFILE, name, { namespace }));
  const [nodes, tuning] = await Promise.all([
    key === ALL ? world.list(NODE, { fresh: true }) : world.get(NODE, name, { fresh: true }).then(present),
    platform.tuningState(world),
  ]);
  const missing = key === ALL || !tuning.tuneds.length ? await firstMissing(world, [TUNED, PROFILE]) : undefined;
  return { key, namespace, pollMs, missing, tuning, nodes, profiles };
}

function describe({ key, tuning, nodes: [node], profiles: [profile] }: Observed): Record<string, string> {
  if (key === ALL || !node) return { tuneds: tuning.tuneds.map(({ metadata }) => metadata.name).join(', ') || 'none' };
  const pool = tuning.poolOf(node);
  const selection = tuning.select(node);
  return {
    pool: pool ?? 'none',
    rule: selection
      ? `${selection.rule.profile}, priority ${selection.rule.priority}, of Tuned ${selection.rule.tuned.metadata.name}`
      : 'none matches',
    fingerprint: tuning.scope(pool).fingerprint,
    'in its Profile': profile?.metadata.annotations?.[DEPS] ?? 'none',
    'reported by the node': node.metadata.annotations?.[DEPS] ?? 'none',
  };
}
