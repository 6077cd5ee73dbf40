// A PerformanceProfile's objects and its status are stored in ConfigMaps, except for the RuntimeClass.
import type { KubeObject } from '../../../../shared/kube/objects.js';
import type { World } from '../../../../shared/sdk/contract.js';
import { controlledBy, objectSlot } from '../../create-or-patch.js';
import { TUNED, type Tuned } from '../../tuneds/kinds.js';
import { objectNames, type KubeletConfig, type ProfileStatus } from '../../tuneds/profile-objects.js';
import { configMapSlot, LABEL, MANAGEMENT_CONFIG_MAP, nodePoolOf, statusName } from '../config-maps.js';
import { readRuntimeClass, storedIn, type Outputs } from '../outputs.js';
import type { StoredProfile } from '../platform.js';
import { mirroredName } from './mirror.js';

export async function readOutputs(
  world: World,
  tuningNamespace: string,
  stored: StoredProfile,
  all: StoredProfile[],
): Promise<Outputs> {
  const { subject } = stored;
  const nodePool = nodePoolOf(subject.target) ?? '';
  const { name: input, namespace, annotations } = subject.target.metadata;
  const get = async (name: string) => ({ name, found: await world.get(MANAGEMENT_CONFIG_MAP, name, { namespace }) });
  const [tunedMap, kubeletMap, machineMap, statusMap] = await Promise.all([
    get(`tuned-${input}`),
    get(`kubeletconfig-${input}`),
    get(`machineconfig-${input}`),
    get(statusName(input)),
  ]);

  // The ConfigMaps remember the name of a profile that has since been renamed, or can no longer be read.
  const nameOn = ({ found }: typeof tunedMap) => found?.metadata.labels?.[LABEL.profileName];
  const name = stored.profile?.metadata.name ?? nameOn(tunedMap) ?? '';
  const formerName = nameOn(machineMap) ?? name;
  const slot = <T extends object>(map: typeof tunedMap, key: string, ...marks: string[]) =>
    configMapSlot<T>(map.found, key, {
      name: map.name,
      namespace,
      labels: {
        ...Object.fromEntries(marks.map((mark) => [mark, 'true'])),
        [LABEL.nodePool]: nodePool,
        [LABEL.profileName]: name,
      },
      annotations: { [LABEL.nodePool]: annotations?.[LABEL.nodePool] ?? nodePool },
      ownerReferences: [controlledBy(subject)],
    });
  const tuned = slot<Tuned>(tunedMap, 'tuning', LABEL.tuned);
  const kubeletConfig = slot<KubeletConfig>(kubeletMap, 'config', LABEL.machineConfig, LABEL.kubeletConfig);
  const machineConfig = slot<KubeObject>(machineMap, 'config', LABEL.machineConfig);
  const status = slot<ProfileStatus>(statusMap, 'status', LABEL.status);

  const names = { ...objectNames(name), tuned: mirroredName(objectNames(name).tuned, nodePool) };
  const [copy, runtimeClass, former] = await Promise.all([
    world.get(TUNED, names.tuned, { namespace: tuningNamespace }),
    readRuntimeClass(world, names.runtimeClass),
    readRuntimeClass(world, objectNames(formerName).runtimeClass),
  ]);

  // Profiles of one name in several NodePools share a RuntimeClass. Only the first writes it, or they would overwrite
  // each other without end, and only the last deletes it.
  const sharers = (profileName: string) =>
    all
      .filter(({ profile }) => profile?.metadata.name === profileName)
      .map((other) => other.subject.target.metadata)
      .filter((other) => other.name !== input && !other.deletionTimestamp);
  const yields = runtimeClass.stored && sharers(name).some((other) => other.name < input);
  const leftovers = formerName === name || sharers(formerName).length > 0 ? [] : storedIn(former);
  return {
    tuned,
    kubeletConfig,
    machineConfig,
    runtimeClass: yields ? { ...runtimeClass, createOrPatch: () => [] } : runtimeClass,
    status,
    firstStatusStays: true,
    names,
    finalizer: 'hypershift.openshift.io/foreground-deletion',
    ownsTuned: true,
    belongings: [
      ...storedIn(tuned, objectSlot(TUNED, copy), kubeletConfig, machineConfig, status),
      ...(sharers(name).length > 0 ? [] : storedIn(runtimeClass)),
      ...leftovers,
    ],
    leftovers,
  };
}
