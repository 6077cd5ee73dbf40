import type { Sandbox } from '../sandbox/sandbox.js';

export interface Stage {
  /** Has every function, the pod gate (which needs a ClusterPodPlacementConfig to act) and the scheduler. */
  sandbox: Sandbox;
  /** One line of the story. */
  say(line: string): void;
  /** An aligned table, whose first row is its header. */
  show(rows: (string | number)[][]): void;
}

/** The default export of each file in scenes/. Pods, nodes and pools are cleared away after it. */
export interface Scene {
  title: string;
  /** Throws if the cluster does not do as the story says. */
  play(stage: Stage): Promise<void>;
}
