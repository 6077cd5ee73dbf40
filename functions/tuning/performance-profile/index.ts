// Renders a PerformanceProfile: its Tuned at once, and all that reboots the pool on the signal of `bootcmdline`.
import type { Kind } from '../../../shared/kube/objects.js';
import { MACHINE_CONFIG } from '../../../shared/kube/pools.js';
import { ALL, type Reconciler, type FunctionDefinition, type Watch } from '../../../shared/sdk/contract.js';
import { PERFORMANCE_PROFILE, TUNED } from '../tuneds/kinds.js';
import { createPlatform, platformOf } from '../platform/index.js';
import { MANAGE } from '../platform/platform.js';
import { ANY_NODE, keysOfNode, profileKey } from '../protocol/wiring.js';
import { KUBELET_CONFIG, objectNames, RUNTIME_CLASS } from '../tuneds/profile-objects.js';
import { decide, type Observed } from './decide.js';
import { INFRASTRUCTURE, observe } from './observe.js';
import { releaser } from './release.js';

function objectWatches(): Watch[] {
  const prefixes = objectNames('');
  const made = (kind: Kind, prefix: string): Watch => ({
    kind,
    keys: ({ name }) => (name.startsWith(prefix) ? [profileKey(name.slice(prefix.length))] : []),
    source: {},
  });
  return [
    // A change to one profile can make another valid or invalid.
    { kind: PERFORMANCE_PROFILE, keys: ({ name }) => [profileKey(name), ALL], source: {} },
    made(MACHINE_CONFIG, prefixes.machineConfig),
    // Anyone's KubeletConfig can take the place of a profile's.
    { kind: KUBELET_CONFIG, keys: () => [ALL], source: {} },
    made(RUNTIME_CLASS, prefixes.runtimeClass),
  ];
}

export const performanceProfile: FunctionDefinition = {
  name: 'performance-profile',
  group: 'tuning',
  declare(topology) {
    const platform = platformOf(topology);
    const declaration = platform.declare({
      onProfile: keysOfNode,
      // A Node matters only to profiles that are in trouble, so its events share one key and read no node.
      onNode: () => [ANY_NODE],
      objects: {
        watches: objectWatches(),
        access: [
          { kind: PERFORMANCE_PROFILE, verbs: ['list', 'patch'] },
          { kind: PERFORMANCE_PROFILE, verbs: ['patch'], subresource: 'status' },
          { kind: TUNED, verbs: MANAGE, namespace: platform.namespace },
          { kind: MACHINE_CONFIG, verbs: MANAGE },
          { kind: KUBELET_CONFIG, verbs: MANAGE },
          { kind: RUNTIME_CLASS, verbs: MANAGE },
          { kind: INFRASTRUCTURE, verbs: ['get'], names: ['cluster'] },
        ],
      },
      configMaps: MANAGE,
    });
    return { ...declaration, release: releaser(topology) };
  },
  create(settings): Reconciler<Observed> {
    const platform = createPlatform(settings);
    const setup = { platform, mixedCpus: settings.flag('MIXED_CPUS') };
    return {
      observe: (key, world) => observe(setup, key, world),
      decide,
      describe,
    };
  },
};

function describe(observed: Observed): Record<string, string> {
  if (observed.type !== 'profile' || observed.assessment.stop) return {};
  const { facts, assessment, gate } = observed;
  const pool = assessment.pool.metadata.name;
  const differing = [...assessment.tunedWrites, ...assessment.heldWrites, ...(gate?.kernelWrites ?? [])];
  return {
    pool,
    'selected nodes': String(facts.nodes.length),
    fingerprint: facts.tuning.scope(pool).fingerprint,
    'to write': differing.map(({ kind, target }) => `${kind.kind} ${target.metadata.name}`).join(', ') || 'nothing',
    ...(gate && { signal: gate.signal === 'unknown' ? 'unknown without Redis' : gate.signal }),
  };
}
