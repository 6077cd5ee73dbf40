// A PerformanceProfile's objects and its status are stored in ConfigMaps, except for the RuntimeClass.
import { controllerOf, type KubeObject } from '../../../../shared/kube/objects.js';
import type { Subject, World } from '../../../../shared/sdk/contract.js';
import { controlledBy, objectSlot, removal, type Slot } from '../../create-or-patch.js';
import { TUNED, type Tuned } from '../../tuneds/kinds.js';
import { FINALIZER, objectNames, type KubeletConfig, type ProfileStatus } from '../../tuneds/profile-objects.js';
import { configMapSlot, LABEL, MANAGEMENT_CONFIG_MAP, nodePoolOf, statusName } from '../config-maps.js';
import { readRuntimeClass, storedIn, type Outputs } from '../outputs.js';
import type { StoredProfile } from '../platform.js';
import { mirroredName } from './mirror.js';

/** HyperShift creates the new ConfigMap right after it has deleted the old one. This allows for a retry or two. */
const HEIR_WAIT_MS = 10_000;

export async function readOutputs(
  world: World,
  tuningNamespace: string,
  stored: StoredProfile,
  all: StoredProfile[],
): Promise<Outputs> {
  const { subject } = stored;
  const nodePool = nodePoolOf(subject.target) ?? '';
  const { name: input, namespace, annotations, uid } = subject.target.metadata;
  const peers = all
    .map((each) => each.subject)
    .filter(({ target }) => target.metadata.uid !== uid && nodePoolOf(target) === nodePool);
  const heir = peers.find(({ target }) => !target.metadata.deletionTimestamp);
  const predecessors = peers.map(({ target }) => target.metadata).filter(({ deletionTimestamp }) => deletionTimestamp);
  const owners = [uid, ...predecessors.map((each) => each.uid)];

  // One list, so that all of the NodePool's ConfigMaps are seen at the same moment.
  const configMaps = await world.list(MANAGEMENT_CONFIG_MAP, { namespace, labels: `${LABEL.nodePool}=${nodePool}` });
  const get = async (prefix: string) => {
    const name = prefix + input;
    const found =
      configMaps.find(({ metadata }) => metadata.name === name) ??
      (await world.get(MANAGEMENT_CONFIG_MAP, name, { namespace }));
    /** The same output of the profiles that this one replaces. */
    const replaced = configMaps.filter(
      (each) =>
        each !== found && each.metadata.name.startsWith(prefix) && owners.includes(controllerOf(each)?.uid ?? ''),
    );
    return { name, found, replaced };
  };
  const maps = await Promise.all([get('tuned-'), get('kubeletconfig-'), get('machineconfig-'), get(statusName(''))]);
  const [tunedMap, kubeletMap, machineMap, statusMap] = maps;
  type Output = typeof tunedMap;
  const replacedIn = (...outputs: Output[]): Subject[] =>
    outputs.flatMap(({ replaced }) => replaced).map((target) => ({ kind: MANAGEMENT_CONFIG_MAP, target }));

  // The ConfigMaps remember the name of a profile that has since been renamed, or can no longer be read.
  const nameOn = ({ found, replaced }: Output) => (replaced[0] ?? found)?.metadata.labels?.[LABEL.profileName];
  const name = stored.profile?.metadata.name ?? nameOn(tunedMap) ?? '';
  const formerName = nameOn(machineMap) ?? name;
  function slot<T extends object>(map: Output, key: string, ...marks: string[]): Slot<T> {
    const metadata = {
      name: map.name,
      namespace,
      labels: {
        ...Object.fromEntries(marks.map((mark) => [mark, 'true'])),
        [LABEL.nodePool]: nodePool,
        [LABEL.profileName]: name,
      },
      annotations: { [LABEL.nodePool]: annotations?.[LABEL.nodePool] ?? nodePool },
      ownerReferences: [controlledBy(subject)],
    };
    // Until the profile has its own output, the replaced one tells what the nodes were given.
    const present = configMapSlot<T>(map.found ?? map.replaced[0], key, metadata);
    return { ...present, createOrPatch: (wanted) => configMapSlot<T>(map.found, key, metadata).createOrPatch(wanted) };
  }
  const ownTuned = slot<Tuned>(tunedMap, 'tuning', LABEL.tuned);
  const ownStatus = slot<ProfileStatus>(statusMap, 'status', LABEL.status);
  const kubeletConfig = slot<KubeletConfig>(kubeletMap, 'config', LABEL.machineConfig, LABEL.kubeletConfig);
  const machineConfig = slot<KubeObject>(machineMap, 'config', LABEL.machineConfig);
  // The replaced Tuned goes at once, after the new one exists. A status goes first: HyperShift accepts only one.
  const tuned: Slot<Tuned> = {
    ...ownTuned,
    createOrPatch: (wanted) => [...ownTuned.createOrPatch(wanted), ...replacedIn(tunedMap).flatMap(removal)],
  };
  const status: Slot<ProfileStatus> = {
    createOrPatch: (wanted) => [...replacedIn(statusMap).flatMap(removal), ...ownStatus.createOrPatch(wanted)],
  };
  const usersKubeletConfig = configMaps.find(
    ({ metadata: { labels } }) => labels?.[LABEL.kubeletConfig] === 'true' && labels[LABEL.machineConfig] !== 'true',
  );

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
  const formerClass = formerName === name || sharers(formerName).length > 0 ? [] : storedIn(former);
  const held = (...outputs: Output[]): Subject[] =>
    outputs
      .flatMap(({ found, replaced }) => [found ?? [], replaced].flat())
      .map((target) => ({ kind: MANAGEMENT_CONFIG_MAP, target }));
  return {
    tuned,
    kubeletConfig,
    machineConfig,
    runtimeClass: yields ? { ...runtimeClass, createOrPatch: () => [] } : runtimeClass,
    status,
    firstStatusStays: true,
    names,
    finalizer: FINALIZER.hypershift,
    ownsTuned: true,
    belongings: [
      ...held(tunedMap),
      ...storedIn(objectSlot(TUNED, copy)),
      ...held(kubeletMap, machineMap, statusMap),
      ...(sharers(name).length > 0 ? [] : storedIn(runtimeClass)),
      ...formerClass,
    ],
    leftovers: [...replacedIn(statusMap, machineMap, kubeletMap), ...formerClass],
    replacesKubeletConfig: kubeletMap.replaced.length > 0,
    rivalKubeletConfig: usersKubeletConfig && { name: usersKubeletConfig.metadata.name, effect: 'excludes' },
    succession: { heir, waitMs: HEIR_WAIT_MS },
  };
}
