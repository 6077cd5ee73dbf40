// What a preview compares, and what it finds for each pool.
import type { World } from '../../../../shared/sdk/contract.js';
import type { Settings } from '../../../../shared/sdk/settings.js';

/** The cluster without the edits, or with them. */
export interface Side {
  world: World;
  settings: Settings;
}

export interface Comparison {
  /** Every pool, by name. */
  pools: PoolOutcome[];
  /** What makes the edits invalid. */
  faults: string[];
  notes: string[];
}

/** From the weakest to the strongest. */
export const ACTIONS = ['none', 'reload', 'restart', 'drain', 'reboot', 'degraded'] as const;
export type Action = (typeof ACTIONS)[number];

export type Reboots = 'yes' | 'maybe' | 'no';

export interface PoolOutcome {
  name: string;
  /** The nodes that follow the pool; null if nothing tells. */
  nodes: number | null;
  /** How many of them are updated at once. */
  atATime: number | null;
  paused: boolean;
  /** Of a NodePool: whether its nodes reboot or are replaced. */
  upgradeType?: string;
  action: Action;
  reboots: Reboots;
  because: Cause[];
  /** What TuneD changes on the running nodes. */
  atRunTime: Difference[];
}

/** Each side is any JSON, or undefined where the object is absent. A list of strings is shown as those lines. */
export interface Difference {
  object: string;
  before?: unknown;
  after?: unknown;
}

export interface Effect {
  action: Action;
  /** The action is the worst that can happen, as what does happen cannot be told. */
  maybe?: boolean;
  reason: string;
}

export type Cause = Difference & Effect;

/** What cannot be judged counts as a reboot that may happen. */
export const doubt = (reason: string): Effect => ({ action: 'reboot', maybe: true, reason });

export const strongest = (actions: Action[]): Action => ACTIONS.findLast((each) => actions.includes(each)) ?? 'none';

export function worst(effects: Effect[]): Effect | undefined {
  const action = strongest(effects.map((effect) => effect.action));
  const found = effects.filter((effect) => effect.action === action);
  return found.find(({ maybe }) => !maybe) ?? found[0];
}

/** A degraded pool is never a plain `no`: what it has not rendered rolls out once the fault is mended. */
export function verdictOf(because: Cause[]): Pick<PoolOutcome, 'action' | 'reboots' | 'because'> {
  const { action = 'none', maybe = false } = worst(because) ?? {};
  const reboots = maybe || action === 'degraded' ? 'maybe' : action === 'reboot' ? 'yes' : 'no';
  return { action, reboots, because };
}

/** A percentage is rounded down, and one node at least is updated. */
export function atATime(most: number | string = 1, nodes: number | null): number | null {
  const text = String(most);
  if (!text.endsWith('%')) return Math.max(Math.min(Number(text) || 1, nodes ?? Infinity), 1);
  return nodes === null ? null : Math.max(Math.floor((parseInt(text) * nodes) / 100) || 1, 1);
}
