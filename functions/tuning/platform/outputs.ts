// Where a PerformanceProfile's four objects and its status are kept. Each platform has its own `readOutputs`.
import type { KubeObject } from '../../../shared/kube/objects.js';
import type { Subject, World } from '../../../shared/sdk/contract.js';
import { controlledBy, objectSlot, removal, type Slot } from '../create-or-patch.js';
import type { Tuned } from '../tuneds/kinds.js';
import { RUNTIME_CLASS, type KubeletConfig, type ProfileStatus, type RuntimeClass } from '../tuneds/profile-objects.js';

export interface Outputs {
  tuned: Slot<Tuned>;
  kubeletConfig: Slot<KubeletConfig>;
  machineConfig: Slot<KubeObject>;
  runtimeClass: Slot<RuntimeClass>;
  status: Slot<ProfileStatus>;
  /** HyperShift shows only the first status after a change, so one that tells of a wait would stay for good. */
  firstStatusStays?: boolean;
  /** The names of what the nodes see: the Tuned, in the tuning namespace, and the RuntimeClass. */
  names: { tuned: string; runtimeClass: string };
  finalizer: string;
  /** Whether deleting the profile also deletes the Tuned `names.tuned`. */
  ownsTuned: boolean;
  /** What is deleted with the profile, in order. The Tuned is first, or `bootcmdline` would restore what is pruned. */
  belongings: Subject[];
  /** What an earlier name of the profile, or a profile that it replaces, has left behind. It goes when the pool is ready. */
  leftovers: Subject[];
  /** Whether `leftovers` has a KubeletConfig. HyperShift rolls nothing while a NodePool has two. */
  replacesKubeletConfig?: boolean;
  /** Someone else's KubeletConfig: one that takes the place of the profile's, or one that allows no second beside it. */
  rivalKubeletConfig?: { name: string; effect: 'overrides' | 'excludes' };
  /** HyperShift replaces a profile by deleting it and then creating the `heir`, so a deletion first waits for one. */
  succession?: { heir?: Subject; waitMs: number };
}

export const storedIn = (...slots: Pick<Slot<unknown>, 'stored'>[]): Subject[] =>
  slots.flatMap(({ stored }) => stored ?? []);

export async function readRuntimeClass(world: World, name: string, owner?: Subject): Promise<Slot<RuntimeClass>> {
  const current = await world.get(RUNTIME_CLASS, name);
  const options = { fields: ['handler', 'scheduling'], owner: owner && controlledBy(owner) };
  const slot = objectSlot(RUNTIME_CLASS, current, options);
  return {
    ...slot,
    // The API server refuses to change a handler, so the RuntimeClass is deleted and created again.
    createOrPatch: (wanted) =>
      current && current.handler !== wanted.handler
        ? [...removal(slot.stored), ...objectSlot(RUNTIME_CLASS, undefined, options).createOrPatch(wanted)]
        : slot.createOrPatch(wanted),
  };
}
