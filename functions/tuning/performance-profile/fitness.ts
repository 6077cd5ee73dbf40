// Whether the pool's nodes would come back from the reboot that an edit costs. Neither TuneD nor the machine-config
// operator checks this. A Node tells little of its hardware, so only what is certain is refused.
import { sameJson } from '../../../shared/data/merge-patch.js';
import { NODE, type Node } from '../../../shared/kube/kinds.js';
import { byName } from '../../../shared/kube/objects.js';
import { formatBytes, parseBytes } from '../../../shared/kube/quantity.js';
import type { World } from '../../../shared/sdk/contract.js';
import type { Platform } from '../platform/platform.js';
import { CMDLINE, isLinux, unreleasedPools } from '../tuneds/kinds.js';
import type { Facts } from './assess.js';
import { cpuList, type CpuSet } from './cpu-set.js';
import type { PerformanceProfile, ProfileSpec } from './profile.js';
import { featuresOf } from './render/features.js';
import type { Rendered } from './render/index.js';
import { KUBELET_ANNOTATION } from './render/kubelet-annotation.js';
import { startupFaults, withheldBytes } from './render/kubelet-values.js';
import { LATEST } from './render/rendering.js';

const PARTS = ['tuned', 'kubeletConfig', 'machineConfig'] as const;

/**
 * The faults of a valid profile's render. There are none unless it is an edit, so what is applied stays, and is restored
 * if it is deleted. `before` stands in for the stored objects.
 */
export async function fitnessFaults(
  platform: Platform,
  world: World,
  facts: Facts,
  rendered: Rendered,
  before?: Rendered,
): Promise<string[]> {
  const { stored, outputs, tuning } = facts;
  const present = PARTS.map(
    (part) => ((before?.[part] ?? outputs[part].content) as { spec?: unknown } | undefined)?.spec,
  );
  const [, kubeletConfig, machineConfig] = present;
  const isNew = !kubeletConfig && !machineConfig;
  const differs = PARTS.some((part, index) => present[index] && !sameJson(present[index], rendered[part].spec));
  const isUnreleased = !before && unreleasedPools(outputs.tuned.stored?.target).length > 0;
  const [pool] = tuning.poolsFor(stored);
  if (!pool || !(isNew || differs || isUnreleased)) return [];

  const profile = stored.profile as PerformanceProfile;
  const { cpus, mixed, upTo422 } = featuresOf(profile, { ...facts.features, rendering: LATEST });
  const reserved = cpus.reserved | cpus.ovsDpdk | (mixed ? cpus.shared : 0n);
  const settings = rendered.kubeletConfig.spec.kubeletConfig;
  const labels = tuning.nodeQuery(pool.metadata.name);
  const members = (labels === undefined ? [] : await world.list(NODE, { labels }))
    .filter((node) => isLinux(node) && tuning.poolOf(node) === pool.metadata.name)
    .sort(byName);

  // The pool's MachineConfigs are large, so they are read only if a CPU's number is beyond some node's count.
  const doubtful = members.filter((node) => cpusFrom(onlineCpus(node), reserved) !== 0n);
  const configs = doubtful.length > 0 ? await platform.bootConfigs(world, pool, doubtful) : [];
  return [
    ...cpuFaults(reserved, doubtful, cpuLimits([...present, ...(configs ?? [])], configs === undefined)),
    ...memoryFaults(hugePageBytes(profile.spec), withheldBytes(settings) ?? 0n, members),
    ...startupFaults(settings, upTo422).map(
      (fault) => `annotation ${KUBELET_ANNOTATION}: ${fault}, or the kubelet does not start`,
    ),
  ];
}

/** The CPUs of the set whose number is `first` or more. */
const cpusFrom = (first: number, set: CpuSet): CpuSet =>
  first === Infinity ? 0n : (set >> BigInt(first)) << BigInt(first);

function cpuFaults(reserved: CpuSet, nodes: Node[], limitOf: (node: Node) => number): string[] {
  const missingOn = (node: Node) => cpusFrom(limitOf(node), reserved);
  const lacking = nodes.filter((node) => missingOn(node) !== 0n);
  return naming(lacking, (node) => {
    const where = `node ${node.metadata.name}, which has ${onlineCpus(node)} online`;
    return `spec.cpu: the reserved CPUs ${cpuList(missingOn(node))} do not exist on ${where}`;
  });
}

function memoryFaults(pages: bigint, withheld: bigint, nodes: Node[]): string[] {
  const memoryOf = ({ status }: Node) => status?.capacity?.memory ?? '';
  const starved = nodes.filter((node) => pages + withheld >= (parseBytes(memoryOf(node)) || Infinity));
  const taken = `${formatBytes(pages)} of huge pages and ${formatBytes(withheld)} that the kubelet withholds`;
  return naming(
    starved,
    (node) => `spec.hugepages: ${taken} leave node ${node.metadata.name} none of its ${memoryOf(node)}`,
  );
}

/** One fault for the first of the nodes, with a count of the others. */
const naming = ([first, ...rest]: Node[], fault: (node: Node) => string): string[] =>
  first ? [fault(first) + (rest.length > 0 ? ` (and ${rest.length} more)` : '')] : [];

/** A node that reports no count may have any CPU. */
const onlineCpus = ({ status }: Node): number => Math.ceil(Number(status?.capacity?.cpu)) || Infinity;

/**
 * Gives the lowest CPU number that a node cannot have. A Node counts only its online CPUs, so this adds those that
 * `configs` take offline: MachineConfigs and Tuneds, whether Sluice wrote them or not.
 */
function cpuLimits(configs: unknown[], othersUnknown: boolean): (node: Node) => number {
  const text = JSON.stringify(configs, (key, value: unknown) => (key === 'storage' ? undefined : value));
  const lists = [...text.matchAll(/OFFLINE_CPUS=(\d[\d,]*)/g)].flatMap(([, list = '']) => list.split(','));
  const offlined = new Set(lists).size;
  return (node) => {
    const all = `${text} ${node.metadata.annotations?.[CMDLINE] ?? ''}`;
    if (/\b(maxcpus|nr_cpus)=/.test(all)) return Infinity;
    const smtMayBeOff = othersUnknown || /\b(nosmt|smt-enabled=|smt=)/.test(all);
    const threadsPerCore = node.status?.nodeInfo?.architecture === 'amd64' ? 2 : 8;
    return (onlineCpus(node) + offlined) * (smtMayBeOff ? threadsPerCore : 1);
  };
}

/** Those of `spec.hugepages`, and those in `additionalKernelArgs` of other sizes: the kernel ignores a size's repeat. */
function hugePageBytes({ hugepages: { pages = [] } = {}, additionalKernelArgs = [] }: ProfileSpec): bigint {
  const bytesOf = (size: string) => parseBytes(`${size.toUpperCase()}i`) ?? 0n;
  const line = additionalKernelArgs.join(' ');
  const additional = [...line.matchAll(/(?:^| )hugepagesz=(\w+) hugepages=(\d{1,9})(?= |$)/g)]
    .map(([, size = '', count]) => ({ size, count: Number(count) }))
    .filter(({ size }) => !pages.some((page) => bytesOf(page.size) === bytesOf(size)));
  return [...pages, ...additional].reduce((sum, { size, count = 0 }) => sum + bytesOf(size) * BigInt(count), 0n);
}
