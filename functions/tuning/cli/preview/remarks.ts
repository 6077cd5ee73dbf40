// What makes an edit invalid, and what else its author should know.
import * as v from 'valibot';
import { keyOf, sameKind, type Kind } from '../../../../shared/kube/objects.js';
import { membership, POOL } from '../../../../shared/kube/pools.js';
import { selectorFault } from '../../../../shared/kube/selectors.js';
import type { Subject } from '../../../../shared/sdk/contract.js';
import { managementState } from '../../platform/platform.js';
import { PERFORMANCE_PROFILE, TUNED, type Tuned } from '../../tuneds/kinds.js';
import { parseIni, TunedTextError } from './ini.js';
import type { Outcome } from './outcome.js';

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

const ofKind = (edits: Subject[], kind: Kind) =>
  edits.filter((edit) => sameKind(edit.kind, kind)).map(({ target }) => target);

/** The edited Tuneds that the API server or TuneD would refuse. Nothing can be compared while there is one. */
export function unreadableTuneds(edits: Subject[]): string[] {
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
export function faultsOf(before: Outcome, after: Outcome, edits: Subject[]): string[] {
  const edited = new Set(ofKind(edits, PERFORMANCE_PROFILE).map(({ metadata }) => metadata.name));
  const profiles = [...after.profiles].flatMap(([name, { fault }]) =>
    fault && (edited.has(name) || !before.profiles.get(name)?.fault) ? `PerformanceProfile ${name}: ${fault}` : [],
  );
  const pools = ofKind(edits, POOL).flatMap(({ metadata: { name } }) => {
    const { nodeSelector, machineConfigSelector } = after.tuning.poolNamed(name)?.spec ?? {};
    const fault = selectorFault(nodeSelector) ?? selectorFault(machineConfigSelector);
    return fault ? `MachineConfigPool ${name}: a selector is invalid: ${fault}` : [];
  });
  const known = new Set(clashesIn(before));
  return [...profiles, ...pools, ...clashesIn(after).filter((clash) => !known.has(clash))];
}

function clashesIn({ tuning, nodes }: Outcome): string[] {
  const pools = tuning.pools.flatMap((name) => tuning.poolNamed(name) ?? []);
  const rivalries = nodes.flatMap(({ metadata }) => {
    const names = membership(metadata.labels, pools).rivals?.map((pool) => pool.metadata.name);
    return names ? `Pools ${names.join(' and ')} select the same nodes, which then follow neither` : [];
  });
  const duplicates = tuning
    .scope(undefined)
    .duplicates.map((name) => `TuneD profile ${name} is defined more than once, with different data`);
  return [...new Set(rivalries), ...duplicates];
}

export function* notesOn(before: Outcome, after: Outcome, edits: Subject[]): Iterable<string> {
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
