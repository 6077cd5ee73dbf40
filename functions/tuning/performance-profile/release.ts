// What `sluice release` runs: it takes our finalizer off each profile, so that a deletion cannot hang after an uninstall.
import { hasStatus } from '../../../shared/kube/api-error.js';
import { MACHINE_CONFIG, POOL } from '../../../shared/kube/pools.js';
import type { Access, Plan, Release, Subject, World, Write } from '../../../shared/sdk/contract.js';
import type { Topology } from '../../../shared/sdk/settings.js';
import { overriding } from '../../../shared/sdk/worlds.js';
import { platformOf } from '../platform/index.js';
import type { Outputs } from '../platform/outputs.js';
import { PERFORMANCE_PROFILE, TUNED } from '../tuneds/kinds.js';
import { KUBELET_CONFIG, RUNTIME_CLASS } from '../tuneds/profile-objects.js';
import { RENDERED } from './render/rendering.js';

interface Held {
  subject: Subject;
  outputs: Outputs;
}

export function releaser(topology: Topology): Release {
  return {
    holds: 'deletions',
    access: [
      { kind: PERFORMANCE_PROFILE, verbs: ['list', 'patch'] },
      { kind: KUBELET_CONFIG, verbs: ['list'] },
      { kind: POOL, verbs: ['list'] },
      ...[TUNED, KUBELET_CONFIG, MACHINE_CONFIG, RUNTIME_CLASS].map((kind): Access => ({
        kind,
        verbs: ['get', 'patch'],
      })),
    ],
    async observe(_key, world) {
      // The command reads no settings. If Sluice's namespace holds profiles, it is that of a hosted control plane.
      const hosted = await heldOn({ ...topology, hosted: true }, world);
      return hosted ?? (await heldOn({ ...topology, hosted: false }, world)) ?? [];
    },
    decide: (held: Held[]) => held.filter(hasOurFinalizer).map(release),
  };
}

/** Undefined if there is no profile. Most installs have no tuning, so their release must work without the right to look. */
async function heldOn(topology: Topology, world: World): Promise<Held[] | undefined> {
  const platform = platformOf(topology).create('');
  const list: World['list'] = (kind, options) =>
    world.list(kind, { ...options, optional: true }).catch((error: unknown) => {
      if (hasStatus(error, 403)) return [];
      throw error;
    });
  const all = await platform.performanceProfiles(overriding(world, { list }));
  const held = all
    .filter(({ subject }) => subject.target.metadata.finalizers?.length)
    .map(async (stored) => ({ subject: stored.subject, outputs: await platform.outputs(world, stored, all) }));
  return all.length ? Promise.all(held) : undefined;
}

/** The stock operator's finalizer has the same name. A profile is that operator's if it rendered the MachineConfig. */
function hasOurFinalizer({ subject, outputs }: Held): boolean {
  if (!subject.target.metadata.finalizers?.includes(outputs.finalizer)) return false;
  const machineConfig = outputs.machineConfig.stored?.target.metadata;
  return !machineConfig || machineConfig.annotations?.[RENDERED] !== undefined;
}

function release({ subject, outputs }: Held): Plan<'Released'> {
  const { name, uid, deletionTimestamp, finalizers = [] } = subject.target.metadata;
  const plan = { key: name, subject, reason: 'Released' as const, hold: { ends: true } };
  const kept = finalizers.filter((finalizer) => finalizer !== outputs.finalizer);
  const steps: Write[] = [{ do: 'patch', ...subject, body: { metadata: { finalizers: kept } } }];
  const owned = outputs.belongings.filter(({ target }) =>
    target.metadata.ownerReferences?.some((by) => by.uid === uid),
  );
  if (!deletionTimestamp || !owned.length) return { ...plan, message: 'Removes the finalizer.', steps };

  // The profile goes with its finalizer. The garbage collector would then delete what it owns, and reboot the pool.
  const disown = (each: Subject): Write => {
    const ownerReferences = each.target.metadata.ownerReferences?.filter((by) => by.uid !== uid);
    return { do: 'patch', ...each, body: { metadata: { ownerReferences } } };
  };
  const names = owned.map(({ kind, target }) => `${kind.kind} ${target.metadata.name}`).join(', ');
  const message = `Profile ${name} was being deleted. Its objects are kept, as deleting them reboots its pool: ${names}.`;
  return { ...plan, warn: true, message, steps: [...owned.map(disown), ...steps] };
}
