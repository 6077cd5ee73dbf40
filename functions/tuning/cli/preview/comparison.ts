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

export type Reboots = 'yes' | 'maybe' | 'no';

export interface PoolOutcome {
  name: string;
  /** The nodes that follow the pool. */
  nodes: number;
  /** How many of them the machine-config operator updates at once. */
  atATime: number;
  paused: boolean;
  reboots: Reboots;
  because: Difference[];
  /** What TuneD changes on the running nodes. */
  atRunTime: Difference[];
}

/** Each side is any JSON, or undefined where the object is absent. A list of strings is shown as those lines. */
export interface Difference {
  object: string;
  before?: unknown;
  after?: unknown;
}
