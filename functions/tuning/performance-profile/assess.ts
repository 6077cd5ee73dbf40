// All that can be said of a profile before any write: whether it is sound, and which of its objects differ.
import { sameJson } from '../../../shared/data/merge-patch.js';
import type { Node } from '../../../shared/kube/kinds.js';
import type { Pool } from '../../../shared/kube/pools.js';
import type { Write } from '../../../shared/sdk/contract.js';
import type { TuningState, StoredProfile } from '../platform/platform.js';
import { isPaused, UNRELEASED, unreleasedPools } from '../tuneds/kinds.js';
import { patchMetadata, removal, withMetadata } from '../create-or-patch.js';
import { storedIn, type Outputs } from '../platform/outputs.js';
import { machineConfigLabels, type PerformanceProfile } from './profile.js';
import type { ClusterFeatures } from './render/features.js';
import { chooseRendering, render, RenderError, renderingRemarks, type Rendered } from './render/index.js';
import { KUBELET_ANNOTATION } from './render/kubelet-annotation.js';
import { RENDERED } from './render/rendering.js';
import { warnings } from './render/warnings.js';
import { validate } from './validate.js';

const TAKE_OVER = 'kube-sluice.dev/take-over';

export interface Facts {
  stored: StoredProfile;
  others: StoredProfile[];
  namespace: string;
  tuning: TuningState;
  outputs: Outputs;
  /** Those that the profile selects. */
  nodes: Node[];
  features: Omit<ClusterFeatures, 'rendering'>;
}

export interface Stop {
  reason:
    | 'ValidationFailed'
    | 'GettingMachineConfigPoolFailed'
    | 'BadMachineConfigLabels'
    | RenderError['reason']
    | 'KubeletConfigConflict'
    | 'TakeoverPending';
  message: string;
}

export interface Work {
  pool: Pool;
  rendered: Rendered;
  tunedWrites: Write[];
  /** What waits for the pool's signal, in order. */
  heldWrites: Write[];
  /** Whether the pool's fingerprint covers the Tuned as it has just been rendered. */
  tunedCounts: boolean;
  /** A paused profile has no writes. */
  paused: boolean;
  /** What the profile asks for and does not get. */
  remarks: string[];
}

export type Assessment = { stop: Stop; rendered?: Rendered } | ({ stop?: undefined } & Work);

export function assess(facts: Facts): Assessment {
  const { stored, tuning, outputs, namespace, features } = facts;
  const stop = (reason: Stop['reason'], message: string) => ({ stop: { reason, message } });

  const faults = faultsOf(facts);
  if (faults.length > 0) return stop('ValidationFailed', faults.join('; '));
  const profile = stored.profile as PerformanceProfile;

  const pools = tuning.poolsFor(stored);
  const [pool] = pools;
  if (!pool || pools.length > 1) {
    const found = pools.map(({ metadata }) => metadata.name).join(', ') || 'none';
    const message = `Exactly one MachineConfigPool must match spec.nodeSelector. Found: ${found}.`;
    return stop('GettingMachineConfigPoolFailed', message);
  }
  const mismatch = tuning.labelMismatch(pool, machineConfigLabels(profile));
  if (mismatch) return stop('BadMachineConfigLabels', `Pool ${pool.metadata.name} ${mismatch}.`);

  const existing = outputs.machineConfig.stored?.target.metadata;
  let rendered: Rendered;
  let remarks: string[];
  try {
    const poolLabels = pool.metadata.labels ?? machineConfigLabels(profile);
    const options = { ...features, namespace, poolLabels };
    const tunedSpec = outputs.tuned.content?.spec;
    const rendering = chooseRendering(profile, options, {
      machineConfig: existing,
      tunedSpec,
      carrier: stored.subject.target.metadata,
    });
    rendered = render(profile, { ...options, rendering });
    remarks = [
      ...warnings(profile, { ...options, rendering }),
      ...renderingRemarks(profile, { ...options, rendering }),
    ];
  } catch (error) {
    if (error instanceof RenderError) return stop(error.reason, error.message);
    throw error;
  }

  const consents = [profile, stored.subject.target].some(
    ({ metadata }) => metadata.annotations?.[TAKE_OVER] === 'true',
  );
  if (existing && existing.annotations?.[RENDERED] === undefined && !consents) {
    const cost = `Sluice did not render ${existing.name}, and rendering it anew reboots pool ${pool.metadata.name} once`;
    return { ...stop('TakeoverPending', `${cost}. To go ahead, annotate the profile ${TAKE_OVER}=true.`), rendered };
  }

  const rival = outputs.rivalKubeletConfig;
  if (rival?.effect === 'excludes') {
    const cause = `NodePool ${pool.metadata.name} has a KubeletConfig already, in ConfigMap ${rival.name}, and HyperShift allows only one`;
    return stop('KubeletConfigConflict', `${cause}. Move its settings to the annotation ${KUBELET_ANNOTATION}.`);
  }

  const annotations = { [UNRELEASED]: rebootedPools(facts, pool, profile).join() };
  const tunedWrites = outputs.tuned.createOrPatch(rendered.tuned).map((write) => withMetadata(write, { annotations }));
  const unreleased = storedIn(outputs.tuned).filter(({ target }) => unreleasedPools(target).length > 0);
  const heldWrites = [
    // The KubeletConfig must still become a MachineConfig, so it is early. What reboots nothing is last.
    ...outputs.kubeletConfig.createOrPatch(rendered.kubeletConfig),
    ...outputs.machineConfig.createOrPatch(rendered.machineConfig),
    ...outputs.runtimeClass.createOrPatch(rendered.runtimeClass),
    ...outputs.leftovers.flatMap(removal),
    ...unreleased.map((tuned) => patchMetadata(tuned, { annotations: { [UNRELEASED]: null } })),
  ];
  const tunedCounts = tuning
    .scope(pool.metadata.name)
    .tuneds.some(({ metadata, spec }) => metadata.name === outputs.names.tuned && sameJson(spec, rendered.tuned.spec));
  const work = { pool, rendered, tunedCounts, paused: isPaused(profile), remarks };
  if (!work.paused) return { ...work, tunedWrites, heldWrites };
  const differs = tunedWrites.length + heldWrites.length > 0;
  const remark = differs ? 'paused, with changes that are not written' : 'paused';
  return { ...work, tunedWrites: [], heldWrites: [], remarks: [remark, ...work.remarks] };
}

/** The profile's pool, and those that it leaves: they select its stored MachineConfig, and not the new one. */
function rebootedPools({ tuning, outputs }: Facts, pool: Pool, profile: PerformanceProfile): string[] {
  const stored = outputs.machineConfig.stored?.target.metadata.labels;
  const left = tuning.pools.filter((name) => {
    const other = tuning.poolNamed(name);
    return (
      other &&
      stored &&
      !tuning.labelMismatch(other, stored) &&
      tuning.labelMismatch(other, machineConfigLabels(profile))
    );
  });
  return [pool.metadata.name, ...left];
}

function faultsOf({ stored, others, tuning, nodes, outputs }: Facts): string[] {
  if (!stored.profile) return [stored.fault ?? 'there is no profile'];
  const rivals = others.filter((other) => tuning.shareScope(stored, other)).flatMap(({ profile }) => profile ?? []);
  return validate(stored.profile as PerformanceProfile, {
    others: rivals as PerformanceProfile[],
    nodes,
    tunedExists: outputs.tuned.stored !== undefined,
  });
}
