import type { Labels, Metadata } from '../../../shared/kube/objects.js';
import type { PerformanceProfile } from '../profile.js';
import { RenderError } from './error.js';

export { RenderError };

export interface RenderOptions {
  /** Where the Tuned goes. */
  namespace: string;
  /** The labels of the profile's pool. */
  poolLabels: Labels;
  /** Whether the cluster pins its management workloads to the reserved CPUs. */
  pinned: boolean;
  /** Whether the `MIXED_CPUS` setting is on. */
  mixedCpus: boolean;
}

interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}

export interface Rendered {
  tuned: Manifest & {
    spec: {
      profile: { name: string; data: string }[];
      recommend: { profile: string; priority: number; machineConfigLabels: Labels }[];
    };
  };
  machineConfig: Manifest & { spec: { kernelType: string; config: object } };
  kubeletConfig: Manifest & {
    spec: { machineConfigPoolSelector: { matchLabels: Labels }; kubeletConfig: Record<string, unknown> };
  };
  runtimeClass: Manifest & { handler: string; scheduling: { nodeSelector: Labels } };
}

export function render(profile: PerformanceProfile, _options: RenderOptions): Rendered {
  throw new RenderError('ComponentCreationFailed', `${profile.metadata.name} has no renderer`);
}
