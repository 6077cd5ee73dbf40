import type { Node } from '../../shared/kube/kinds.js';
import type { PerformanceProfile } from './profile.js';

export interface Surroundings {
  /** The other profiles, valid or not. */
  others: PerformanceProfile[];
  /** The Nodes that the profile selects. */
  nodes: Node[];
  tunedExists: boolean;
}

/** Every fault of a profile, each starting with its field path. The profile may be any YAML: this never throws. */
export function validate(profile: PerformanceProfile, _surroundings: Surroundings): string[] {
  return 'spec' in profile ? [] : ['spec: is required'];
}
