import type { Sandbox } from '../sandbox/sandbox.js';
import type { Dice } from './dice.js';
import type { Stalls } from './stalls.js';

/** What the users of one function, and the controllers around it, do during a chaos run. */
export interface Workload {
  /** One change. It is called over and over, with a pause between. */
  step(): Promise<void>;
  /** Finishes what others began, such as a rollout, so that nothing has a reason to be held. */
  finish?(): Promise<void>;
  /** Throws until all is as it should end up. Returns what was done, for the report. */
  verify(): Promise<string>;
  stop?(): void;
}

export interface Setting {
  sandbox: Sandbox;
  dice: Dice;
  /** When each `kill -9` so far was sent. */
  kills: number[];
  stalls: Stalls;
  /** Something happened that no later repair makes good. */
  violated(what: string): void;
}
