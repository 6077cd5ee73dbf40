// What the MachineConfigPools ask of each node.
import type { Node } from '../../shared/kube/kinds.js';
import { selectorFault } from '../../shared/kube/selectors.js';
import { CURRENT_CONFIG, membership, type Pool } from '../../shared/kube/pools.js';
import { readyImage, type OsBuild, type OsConfig } from './images.js';
import { POOL_TAINTS, UPDATING, WAITING, type TaintDecision } from './marks.js';

const TAINT_UNTIL = 'kube-sluice.dev/taint-until';
const DESIRED_CONFIG = 'machineconfiguration.openshift.io/desiredConfig';
const CURRENT_IMAGE = 'machineconfiguration.openshift.io/currentImage';
const DESIRED_IMAGE = 'machineconfiguration.openshift.io/desiredImage';
const STATE = 'machineconfiguration.openshift.io/state';
const STATE_REASON = 'machineconfiguration.openshift.io/reason';

/** The states in which a node's daemon has failed to apply the update. */
const FAILED = ['Degraded', 'Unreconcilable'];

export interface PoolObjects {
  pools: Pool[];
  osConfigs: OsConfig[];
  osBuilds: OsBuild[];
}

type Unknown = { reason: 'NoTarget' | 'ImageNotReady' | 'InvalidSelector'; message: string };

/** Where a pool's nodes are to end up, or why that is not known. */
export type Goal = { reason?: undefined; config: string; image?: string } | Unknown;

type Stage = 'Waiting' | 'Updating' | 'UpToDate';
export type PoolReason = Unknown['reason'] | Stage | 'Degraded' | 'Windows' | 'RivalPools' | 'NoPool';

export interface PoolVerdict extends TaintDecision<PoolReason> {
  /** The pool that the node follows. */
  pool?: Pool;
}

export interface Rollouts {
  pools: Pool[];
  goals: Map<Pool, Goal>;
  /** One invalid selector leaves every node's membership in doubt. */
  doubt?: Unknown;
}

export function rolloutsOf(objects: PoolObjects): Rollouts {
  const { pools } = objects;
  const goals = new Map(pools.map((pool) => [pool, goalOf(pool, objects)]));
  const doubt = [...goals.values()].find((goal): goal is Unknown => goal.reason === 'InvalidSelector');
  return { pools, goals, doubt };
}

function goalOf(pool: Pool, { osConfigs, osBuilds }: PoolObjects): Goal {
  const { name } = pool.metadata;
  const fault = selectorFault(pool.spec?.nodeSelector);
  if (fault) {
    const message = `Pool ${name} has an invalid nodeSelector (${fault}); no pool's taints change until it is fixed.`;
    return { reason: 'InvalidSelector', message };
  }
  const config = pool.spec?.configuration?.name;
  if (!config) return { reason: 'NoTarget', message: `Pool ${name} has no rendered config yet.` };

  const osConfig = osConfigs.find(({ spec }) => spec?.machineConfigPool?.name === name);
  if (!osConfig) return { config };
  const image = readyImage(osConfig, osBuilds, config);
  if (image) return { config, image };
  return { reason: 'ImageNotReady', message: `Pool ${name} waits for an image to be built from ${config}.` };
}

/** Such a pool updates no node, so a taint would push pods away from its nodes for nothing. */
export const isHalted = (pool: Pool): boolean => Boolean(pool.spec?.paused || pool.metadata.deletionTimestamp);

export function poolDecision(node: Node, { pools, goals, doubt }: Rollouts): PoolVerdict {
  const { labels } = node.metadata;
  if (labels?.['kubernetes.io/os'] === 'windows') return untouched('Windows', 'No pool updates a Windows node.');
  if (doubt) return untouched(doubt.reason, doubt.message);

  const member = membership(labels, pools);
  if (member.rivals) {
    const names = member.rivals.map(({ metadata }) => metadata.name).join(', ');
    return untouched('RivalPools', `More than one custom pool selects the node: ${names}.`);
  }
  const [pool] = member.pools;
  const goal = pool && goals.get(pool);
  if (!goal) return { reason: 'NoPool', message: 'No pool selects the node.', add: [], remove: POOL_TAINTS };
  if (goal.reason) return { ...untouched(goal.reason, goal.message), pool };

  const reason = stageOf(node, goal);
  const untilComplete = pool.metadata.annotations?.[TAINT_UNTIL] !== 'selected';
  const due = { Waiting: WAITING, Updating: untilComplete ? UPDATING : undefined, UpToDate: undefined }[reason];
  const verb = { Waiting: 'Waits for', Updating: 'Is updating to', UpToDate: 'Runs' }[reason];
  const halted = isHalted(pool) ? `, which is ${pool.spec?.paused ? 'paused' : 'being deleted'}` : '';
  const target = `${goal.config} of pool ${pool.metadata.name}${halted}`;
  const taints = { add: due && !halted ? [due] : [], remove: POOL_TAINTS.filter((taint) => taint !== due), pool };
  const { state = '' } = daemonState(node);
  if (reason !== 'Updating' || !FAILED.includes(state)) return { ...taints, reason, message: `${verb} ${target}.` };
  // The node keeps its taint: it will be drained again once the fault is mended.
  const cause = node.metadata.annotations?.[STATE_REASON] || 'its machine-config daemon gives no reason';
  return { ...taints, reason: 'Degraded', message: `Is ${state}, and has not reached ${target}: ${cause}` };
}

const untouched = (reason: PoolReason, message: string): PoolVerdict => ({ reason, message, add: [], remove: [] });

function stageOf(node: Node, goal: { config: string; image?: string }): Stage {
  const { currentConfig, desiredConfig, currentImage, desiredImage } = daemonState(node);
  // A node leaves image mode by losing its desiredImage.
  const awaitsImage = goal.image
    ? desiredImage !== goal.image
    : desiredImage !== undefined && currentImage !== undefined;
  if (desiredConfig !== goal.config || awaitsImage) return 'Waiting';
  return currentConfig === desiredConfig && (currentImage ?? '') === (desiredImage ?? '') ? 'UpToDate' : 'Updating';
}

/** The controller selects a node by setting what is desired; the node's daemon reports what is current. */
export const daemonState = ({ metadata: { annotations } }: Node) => ({
  currentConfig: annotations?.[CURRENT_CONFIG],
  desiredConfig: annotations?.[DESIRED_CONFIG],
  currentImage: annotations?.[CURRENT_IMAGE],
  desiredImage: annotations?.[DESIRED_IMAGE],
  state: annotations?.[STATE],
});
