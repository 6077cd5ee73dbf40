// A PerformanceProfile's objects are stored as themselves, and the profile is their controller.
import { controllerOf, type Kind, type KubeObject } from '../../../../shared/kube/objects.js';
import { MACHINE_CONFIG } from '../../../../shared/kube/pools.js';
import type { World } from '../../../../shared/sdk/contract.js';
import { controlledBy, objectSlot } from '../../create-or-patch.js';
import { TUNED } from '../../tuneds/kinds.js';
import { FINALIZER, objectNames } from '../../tuneds/profile-objects.js';
import { readRuntimeClass, storedIn, type Outputs } from '../outputs.js';
import type { StoredProfile } from '../platform.js';
import { readKubeletConfig } from './kubelet-config.js';

export async function readOutputs(world: World, namespace: string, { subject }: StoredProfile): Promise<Outputs> {
  const names = objectNames(subject.target.metadata.name);
  const owner = controlledBy(subject);
  const read = async <T extends KubeObject>(kind: Kind<T>, name: string) =>
    objectSlot(kind, await world.get(kind, name, kind.namespaced ? { namespace } : {}), { owner });
  const [tuned, { kubeletConfig, rivalKubeletConfig }, machineConfig, runtimeClass] = await Promise.all([
    read(TUNED, names.tuned),
    readKubeletConfig(world, names.kubeletConfig, owner),
    read(MACHINE_CONFIG, names.machineConfig),
    readRuntimeClass(world, names.runtimeClass, subject),
  ]);
  // An object of the same name that the profile does not control is someone else's, or was orphaned on purpose.
  const belongings = storedIn(tuned, kubeletConfig, machineConfig, runtimeClass).filter(
    ({ target }) => controllerOf(target)?.uid === owner.uid,
  );
  return {
    tuned,
    kubeletConfig,
    machineConfig,
    runtimeClass,
    status: { createOrPatch: (status) => [{ do: 'patch', subresource: 'status', ...subject, body: { status } }] },
    names,
    finalizer: FINALIZER.openshift,
    ownsTuned: belongings.some(({ kind }) => kind === TUNED),
    belongings,
    leftovers: [],
    rivalKubeletConfig,
  };
}
