// MachineConfigPools, and which of them a node follows.
import { groupBy } from '../data/group-by.js';
import type { Condition } from './conditions.js';
import { byName, compareText, type Kind, type KubeObject, type Labels } from './objects.js';
import { isEmptySelector, matches, selectorFault, type LabelSelector } from './selectors.js';

export const MACHINE_CONFIG_API = 'machineconfiguration.openshift.io/v1';

/** On a Node: the rendered MachineConfig that it runs. */
export const CURRENT_CONFIG = 'machineconfiguration.openshift.io/currentConfig';

export interface Pool extends KubeObject {
  spec?: {
    nodeSelector?: LabelSelector;
    machineConfigSelector?: LabelSelector;
    configuration?: { name?: string };
    paused?: boolean;
    maxUnavailable?: number | string;
  };
  status?: {
    conditions?: Condition[];
    configuration?: { name?: string };
    machineCount?: number;
    updatedMachineCount?: number;
  };
}

export interface IgnitionFile {
  path: string;
  mode?: number;
  contents?: { source?: string; compression?: string };
}

export interface MachineConfig extends KubeObject {
  spec?: {
    kernelArguments?: string[] | null;
    kernelType?: string;
    config?: { storage?: { files?: IgnitionFile[] } };
  };
}

export const POOL: Kind<Pool> = {
  apiVersion: MACHINE_CONFIG_API,
  kind: 'MachineConfigPool',
  plural: 'machineconfigpools',
  namespaced: false,
};

export const MACHINE_CONFIG: Kind<MachineConfig> = {
  apiVersion: MACHINE_CONFIG_API,
  kind: 'MachineConfig',
  plural: 'machineconfigs',
  namespaced: false,
};

/** Unlike most selectors, a pool's selects nothing when it is absent or empty. Nor does an invalid one. */
export const poolSelects = (selector: LabelSelector | undefined, labels: Labels | undefined): boolean =>
  !isEmptySelector(selector) && matches(selector, labels) && !selectorFault(selector);

/** Finds the pools whose selector selects some labels. It tries only those that ask for one of them, or for no value. */
export function poolFinder(pools: Pool[], field: 'nodeSelector' | 'machineConfigSelector') {
  const wishes = pools.flatMap((pool, index) => {
    const { matchLabels = {}, matchExpressions = [] } = pool.spec?.[field] ?? {};
    const listed = matchExpressions.find(({ operator }) => operator === 'In');
    const [pair] = Object.entries(matchLabels);
    const pairs = pair ? [pair] : (listed?.values?.map((value) => [listed.key, value]) ?? [[]]);
    return pairs.map((each) => ({ label: each.join('='), index }));
  });
  const byLabel = groupBy(wishes, ({ label }) => label);
  return (labels: Labels = {}): Pool[] => {
    const found = [[], ...Object.entries(labels)].flatMap((pair) => byLabel.get(pair.join('=')) ?? []);
    const candidates = [...new Set(found.map(({ index }) => index))].sort((a, b) => a - b);
    return candidates.flatMap((index) => pools[index] ?? []).filter(({ spec }) => poolSelects(spec?.[field], labels));
  };
}

export interface Membership {
  /** The node's pools, the one that it follows first. Empty when none matches, or when `rivals` do. */
  pools: Pool[];
  /** Two or more custom pools that all claim the node. */
  rivals?: Pool[];
}

export function membership(labels: Labels | undefined, all: Pool[]): Membership {
  const matching = all.filter((pool) => poolSelects(pool.spec?.nodeSelector, labels));
  const master = matching.find((pool) => pool.metadata.name === 'master');
  const worker = matching.find((pool) => pool.metadata.name === 'worker');
  const custom = matching.filter((pool) => pool !== master && pool !== worker);
  if (custom.length > 1) return { pools: [], rivals: custom };
  const pools = custom.length ? [master ?? custom[0], worker] : [master ?? worker];
  return { pools: pools.filter((pool) => pool !== undefined) };
}

/** The N of the `99-<pool>-generated-kubelet-N` that the operator made of a KubeletConfig, or likewise for the runtime. */
export function generatedNumber({ metadata }: KubeObject): number | undefined {
  const suffix = metadata.annotations?.['machineconfiguration.openshift.io/mc-name-suffix'];
  return suffix === undefined ? undefined : Number(suffix) || 0;
}

/** A pool's KubeletConfigs are not merged: the last in this order supplies the whole file. Unnumbered ones are newest. */
export function inOrderOfEffect<T extends KubeObject>(configs: T[]): T[] {
  const rank = (config: T) => generatedNumber(config) ?? Number.MAX_SAFE_INTEGER;
  const created = ({ metadata }: T) => metadata.creationTimestamp ?? 'not yet';
  return configs.toSorted((a, b) => rank(a) - rank(b) || compareText(created(a), created(b)) || byName(a, b));
}
