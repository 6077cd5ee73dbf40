// What makes an edit invalid, and what else its author should know.
import * as v from 'valibot';
import { some } from '../../../../shared/cli/output/wording.js';
import { isChanged, type Edit } from '../../../../shared/cli/preview/overlay.js';
import { isOneOf, titleOf } from '../../../../shared/cli/preview/revision.js';
import { recordOf, valueAt } from '../../../../shared/data/loose-json.js';
import { sameJson } from '../../../../shared/data/merge-patch.js';
import { keyOf, sameKind, type Kind } from '../../../../shared/kube/objects.js';
import { MACHINE_CONFIG, membership, POOL, poolFinder } from '../../../../shared/kube/pools.js';
import { selectorFault } from '../../../../shared/kube/selectors.js';
import { kubeletFaults } from '../../performance-profile/render/kubelet-fields.js';
import { startupFaults } from '../../performance-profile/render/kubelet-values.js';
import { managementState } from '../../platform/platform.js';
import { PERFORMANCE_PROFILE, TUNED, type Tuned } from '../../tuneds/kinds.js';
import { KUBELET_CONFIG } from '../../tuneds/profile-objects.js';
import { parseIni, TunedTextError } from './ini.js';
import { OPERATOR_SETTINGS, RUNTIME_CONFIG } from './kinds.js';
import type { Rules } from './operator/releases.js';
import type { Outcome } from './outcome.js';
import type { States } from './pool.js';

const TUNED_SPEC = v.nullish(
  v.looseObject({
    profile: v.nullish(v.array(v.looseObject({ name: v.string(), data: v.string() }))),
    recommend: v.nullish(
      v.array(
        v.looseObject({
          profile: v.string(),
          priority: v.pipe(v.number(), v.integer()),
          machineConfigLabels: v.optional(v.record(v.string(), v.string())),
        }),
      ),
    ),
  }),
);

const ofKind = (edits: Edit[], kind: Kind) => edits.flatMap((edit) => (sameKind(edit.kind, kind) && edit.now) || []);

/** The edited Tuneds that the API server or TuneD would refuse. Nothing can be compared while there is one. */
export function unreadableTuneds(edits: Edit[]): string[] {
  return ofKind(edits, TUNED).flatMap(({ metadata, spec }: Tuned) => {
    const title = `Tuned ${metadata.name}`;
    const [issue] = v.safeParse(TUNED_SPEC, spec).issues ?? [];
    if (issue) {
      const problem = issue.input === undefined ? 'is missing' : `must be ${issue.expected ?? 'a whole number'}`;
      return `${title}: ${['spec', v.getDotPath(issue)].filter(Boolean).join('.')} ${problem}`;
    }
    return (spec?.profile ?? []).flatMap(({ name, data }) => {
      try {
        parseIni(data);
        return [];
      } catch (error) {
        if (!(error instanceof TunedTextError)) throw error;
        return `${title}: TuneD cannot read profile ${name}: ${error.message}`;
      }
    });
  });
}

/** A fault that the cluster has already counts only if its object is among the edits. */
export function faultsOf(before: Outcome, after: Outcome, edits: Edit[], rules: Rules): string[] {
  const edited = new Set(ofKind(edits, PERFORMANCE_PROFILE).map(({ metadata }) => metadata.name));
  const profiles = [...after.profiles].flatMap(([name, { fault }]) =>
    fault && (edited.has(name) || !before.profiles.get(name)?.fault) ? `PerformanceProfile ${name}: ${fault}` : [],
  );
  const pools = ofKind(edits, POOL).flatMap(({ metadata: { name } }) => {
    const { nodeSelector, machineConfigSelector } = after.tuning.poolNamed(name)?.spec ?? {};
    const fault = selectorFault(nodeSelector) ?? selectorFault(machineConfigSelector);
    return fault ? `MachineConfigPool ${name}: a selector is invalid: ${fault}` : [];
  });
  // The operator accepts these values, and the node reboots into a kubelet that does not start.
  const kubelets = ofKind(edits.filter(isChanged), KUBELET_CONFIG).flatMap((config) => {
    const settings = recordOf(valueAt(config, 'spec.kubeletConfig'));
    const isRefused = kubeletFaults(settings, rules.forbidsStaticPodPath).length > 0;
    const faults = isRefused ? [] : startupFaults(settings, rules.forbidsStaticPodPath);
    return faults.map((fault) => `KubeletConfig ${config.metadata.name}: ${fault}, or the kubelet does not start`);
  });
  const known = new Set(clashesIn(before));
  return [...profiles, ...pools, ...kubelets, ...clashesIn(after).filter((clash) => !known.has(clash))];
}

function clashesIn({ tuning, pools, members }: Outcome): string[] {
  const selecting = poolFinder(pools, 'nodeSelector');
  const rivalries = (members.get(undefined) ?? []).flatMap(({ metadata }) => {
    const names = membership(metadata.labels, selecting(metadata.labels)).rivals?.map((pool) => pool.metadata.name);
    return names ? `Pools ${names.join(' and ')} select the same nodes, which then follow neither` : [];
  });
  const duplicates = tuning
    .scope(undefined)
    .duplicates.map((name) => `TuneD profile ${name} is defined more than once, with different data`);
  return [...new Set(rivalries), ...duplicates];
}

export function* notesOn(before: Outcome, after: Outcome, edits: Edit[]): Iterable<string> {
  for (const { metadata } of ofKind(edits, PERFORMANCE_PROFILE)) {
    const title = `PerformanceProfile ${metadata.name}`;
    const was = before.profiles.get(metadata.name);
    const { paused = false, remarks = [], fault } = after.profiles.get(metadata.name) ?? {};
    if (paused) yield `${title} is paused, so nothing is written for it until its pause-reconcile annotation is gone.`;
    else if (was?.paused) yield `${title} was paused. Edits made meanwhile take effect too, and are not shown here.`;
    if (was?.fault && !fault)
      yield `${title} is invalid as it stands in the cluster, so it is compared with no profile.`;
    for (const remark of remarks) yield `${title}: ${remark}`;
  }
  for (const { metadata } of ofKind(edits, TUNED)) {
    if (metadata.namespace !== after.namespace) {
      yield `Tuned ${keyOf(metadata)} has no effect, as only those in ${after.namespace} count. If it is applied there, add -n ${after.namespace}`;
    }
    const owner = [...after.profiles].find(([, { rendered }]) => rendered?.tuned.metadata.name === metadata.name);
    if (owner)
      yield `Tuned ${metadata.name} is rendered from PerformanceProfile ${owner[0]}, which would undo this edit.`;
  }
  const state = managementState(after.tuning);
  if (state !== 'Managed') yield `The Tuned default is ${state}, so no kernel arguments are written.`;
}

/** The edits that are meant for some pool, and reach none. */
export function strays({ before, after }: States, edits: Edit[]): Edit[] {
  const taken = [before, after].map(({ configs }) => new Set([...configs.byPool.values()].flat()));
  const [old, next] = taken.map((configs) => new Set([...configs].map(({ origins }) => origins[0]?.title)));
  const unmatched = [before, after].flatMap(({ outcome: { tuning } }) =>
    tuning
      .scope(undefined)
      .rules.filter((rule) => rule.machineConfigLabels && tuning.reach(rule, '').pools.length === 0),
  );
  return edits.filter((edit) => {
    const { name } = edit.target.metadata;
    if (isOneOf([TUNED], edit)) return unmatched.some(({ tuned }) => tuned.metadata.name === name);
    if (isOneOf([PERFORMANCE_PROFILE], edit)) return !edit.now && Boolean(before.outcome.profiles.get(name)?.fault);
    const reaching = edit.now ? next : old;
    return isOneOf([MACHINE_CONFIG, KUBELET_CONFIG, RUNTIME_CONFIG], edit) && !reaching?.has(titleOf(edit));
  });
}

export function* notesOnOperator({ before, after, cluster }: States, edits: Edit[]): Iterable<string> {
  for (const { kind, was, now } of edits.filter(isChanged)) {
    if (sameKind(kind, OPERATOR_SETTINGS))
      yield 'Pools are judged by the new node disruption policy, so apply that before the rest.';
    const isRelabelled =
      sameKind(kind, MACHINE_CONFIG) && was && now && sameJson(valueAt(was, 'spec'), valueAt(now, 'spec'));
    if (isRelabelled && cluster.rules.rendersNewLabelsLate) {
      yield `Only the labels of MachineConfig ${now.metadata.name} change, which the operator renders at a pool's next event.`;
    }
  }
  for (const { name, origins, faults } of after.configs.byName.values()) {
    const isOld = faults.length > 0 && before.configs.byName.get(name)?.faults.length;
    if (isOld) yield `The operator already refuses ${origins[0]?.title ?? name}: ${faults.join('; ')}.`;
  }
  for (const [pool, { rule }] of after.sources) {
    const { pools } = after.outcome.tuning.reach(rule, pool);
    if (pools.length < 2) continue;
    yield `Pools ${some(pools)} all select the machineConfigLabels of Tuned ${rule.tuned.metadata.name}. Its kernel arguments wait until only one does.`;
  }
}
