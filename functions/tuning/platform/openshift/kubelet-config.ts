// A profile's KubeletConfig, and the books that the machine-config operator keeps on it. For each selected pool the
// operator generates the MachineConfig `99-<pool>-generated-kubelet[-N]`, and adds that name as a finalizer. It chooses
// N once, and deletes nothing when the selector changes.
import { controllerOf, type OwnerReference } from '../../../../shared/kube/objects.js';
import { inOrderOfEffect, MACHINE_CONFIG, POOL, poolSelects } from '../../../../shared/kube/pools.js';
import type { World, Write } from '../../../../shared/sdk/contract.js';
import { objectSlot, removal, withMetadata } from '../../create-or-patch.js';
import { KUBELET_CONFIG, type KubeletConfig } from '../../tuneds/profile-objects.js';
import type { Outputs } from '../outputs.js';

const SUFFIX = 'machineconfiguration.openshift.io/mc-name-suffix';

const poolOfGenerated = (name: string): string | undefined => /^99-(.+)-generated-kubelet(-\d+)?$/.exec(name)?.[1];

export async function readKubeletConfig(
  world: World,
  name: string,
  owner: OwnerReference,
): Promise<Pick<Outputs, 'kubeletConfig' | 'rivalKubeletConfig'>> {
  const [configs, pools] = await Promise.all([world.list(KUBELET_CONFIG), world.list(POOL)]);
  const current = configs.find(({ metadata }) => metadata.name === name);
  const slot = objectSlot(KUBELET_CONFIG, current, { owner });
  if (!current) return { kubeletConfig: slot };

  const { uid, finalizers = [] } = current.metadata;
  const generated = await Promise.all(
    finalizers.filter(poolOfGenerated).map((each) => world.get(MACHINE_CONFIG, each)),
  );
  const poolsOf = ({ spec }: KubeletConfig) =>
    pools
      .filter(({ metadata }) => poolSelects(spec?.machineConfigPoolSelector, metadata.labels))
      .map(({ metadata }) => metadata.name);
  const from = poolsOf(current);

  /** A move also deletes what was generated for the old pool, and has the operator number the KubeletConfig anew. */
  function createOrPatch(wanted: KubeletConfig): Write[] {
    const to = poolsOf(wanted);
    const left = from.filter((pool) => !to.includes(pool));
    // A pool that only lost a label of the old selector is not new: it has its generated MachineConfig.
    const isNew = (pool: string) => left.length > 0 || !finalizers.map(poolOfGenerated).includes(pool);
    const entered = to.filter((pool) => !from.includes(pool) && isNew(pool));
    if (left.length + entered.length === 0) return slot.createOrPatch(wanted);

    const isOutdated = (each: string) => [...left, ...entered].includes(poolOfGenerated(each) ?? '');
    const deletions = generated.flatMap((target) =>
      target && isOutdated(target.metadata.name) && controllerOf(target)?.uid === uid
        ? removal({ kind: MACHINE_CONFIG, target })
        : [],
    );
    // A finalizer that stayed would one day delete another KubeletConfig's MachineConfig of that name.
    const kept = finalizers.filter((each) => !isOutdated(each));
    const books = { finalizers: kept, ...(entered.length > 0 && { annotations: { [SUFFIX]: null } }) };
    return [...deletions, ...slot.createOrPatch(wanted).map((write) => withMetadata(write, books))];
  }

  // KubeletConfigs are not merged: one of them supplies all of a pool's kubelet settings.
  const live = configs.filter(({ metadata }) => !metadata.deletionTimestamp);
  const winners = from.flatMap((pool) =>
    inOrderOfEffect(live.filter((each) => poolsOf(each).includes(pool))).slice(-1),
  );
  const rival = winners.find((winner) => winner !== current);
  return {
    kubeletConfig: { ...slot, createOrPatch },
    rivalKubeletConfig: rival && { name: rival.metadata.name, effect: 'overrides' },
  };
}
