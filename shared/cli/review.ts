// What `sluice status` and `explain` must know of objects that a function's own runs pass over, such as a pod that it
// has placed. Only the command loads a review, so it costs the server's start nothing.
import type { Kind, KubeObject } from '../kube/objects.js';
import type { Plan, World } from '../sdk/contract.js';
import type { Settings } from '../sdk/settings.js';

export interface Review {
  /** The function that it speaks for. */
  fn: string;
  kind: Kind;
  /** For `status`: the plans that need a person or name the cause of a hold, and notes on the rest. None has steps. */
  survey(world: World, namespace?: string): Promise<{ plans: Plan[]; notes: string[] }>;
  /** For `explain`. A plan with `warn` and no `hold` says that the function has left the object unable to run. */
  explain(target: KubeObject, inquiry: Inquiry): Promise<{ sees: Record<string, string>; plans: Plan[] }>;
}

export interface Inquiry {
  world: World;
  settings: Settings;
  /** The Events that the function has recorded on the object, oldest first. */
  events: { reason: string; message: string }[];
}

/** For `status`: a table of all of a function's objects, held or not. */
export interface Listing {
  /** The function that it speaks for. */
  fn: string;
  /** Its field in `-o json`. */
  field: string;
  columns: string[];
  /** The columns that `-o wide` adds. */
  wideColumns: string[];
  /** `plans` are the function's own. Each row has a cell for every column, the wide ones included. */
  rows(
    view: { world: World; settings: Settings; now: number },
    plans: Plan[],
    namespace?: string,
  ): Promise<{ cells: string[]; json: object }[]>;
}
