// What reboots, or may, by another way than a MachineConfig that preview can build.
import type { Edit } from '../../../../shared/cli/preview/overlay.js';
import { isOneOf, titleOf } from '../../../../shared/cli/preview/revision.js';
import type { Unread } from '../../../../shared/cli/preview/unread.js';
import { listOf, recordOf, valueAt, withoutZeroes } from '../../../../shared/data/loose-json.js';
import { sameJson } from '../../../../shared/data/merge-patch.js';
import type { Labels } from '../../../../shared/kube/objects.js';
import { poolSelects, type Pool } from '../../../../shared/kube/pools.js';
import { matches } from '../../../../shared/kube/selectors.js';
import { doubt, type Cause, type Effect } from './comparison.js';
import { CLUSTER_VERSION, NETWORK, OS_CONFIG, SRIOV_POLICY, TEMPLATE_INPUTS } from './kinds.js';
import { ROLE } from './operator/merge.js';
import { membersOf, type Outcome } from './outcome.js';

/** A cause, and the pools that it applies to. */
export type Reach = Cause & { pools: Pool[] };

export function otherCauses(edit: Edit, after: Outcome, release: string | undefined): Reach[] {
  const path = isOneOf([NETWORK], edit) ? 'spec.migration' : 'spec';
  const [old, next] = [edit.was, edit.now].map((object) => {
    const { workerLatencyProfile, ...spec } = recordOf(valueAt(object, path));
    return withoutZeroes(spec);
  });
  const cause = (effect: Effect | undefined, reaches: (pool: Pool, spec: unknown) => boolean = () => true) => {
    const pools = after.pools.filter((pool) => [old, next].some((spec) => reaches(pool, spec)));
    return effect ? [{ ...effect, object: titleOf(edit), before: old, after: next, pools }] : [];
  };

  if (isOneOf([CLUSTER_VERSION], edit)) return cause(upgradeOf(edit, release));
  if (sameJson(old, next)) return [];
  if (isOneOf([...TEMPLATE_INPUTS, NETWORK], edit))
    return cause(doubt("the operator's own templates decide what this does"));
  if (isOneOf([OS_CONFIG], edit)) {
    const isOwn = ({ metadata }: Pool, spec: unknown) => valueAt(spec, 'machineConfigPool.name') === metadata.name;
    return cause(doubt('it may build a new image for the nodes'), isOwn);
  }
  if (!isOneOf([SRIOV_POLICY], edit)) return [];
  // Read from the whole objects, as a role's label has an empty value.
  const selectors = [edit.was, edit.now].flatMap((object) =>
    object ? { matchLabels: valueAt(object, 'spec.nodeSelector') as Labels } : [],
  );
  const hasNode = ({ metadata }: Pool) =>
    membersOf(after, metadata.name).some((node) =>
      selectors.some((selector) => matches(selector, node.metadata.labels)),
    );
  return cause(
    doubt('the network card decides whether this needs a reboot'),
    (pool) => !after.hasNodes || hasNode(pool),
  );
}

function upgradeOf({ was, now }: Edit, release: string | undefined): Effect | undefined {
  const wanted = recordOf(valueAt(now, 'spec.desiredUpdate'));
  const known = [valueAt(was, 'status.desired'), valueAt(was, 'spec.desiredUpdate'), { version: release }];
  const running = recordOf(known.find(withoutZeroes));
  const named = ['version', 'image'].filter((field) => wanted[field]);
  const comparable = named.filter((field) => running[field]);
  if (comparable.some((field) => wanted[field] !== running[field]))
    return { action: 'reboot', reason: 'it names another release' };
  const isNew = !sameJson(valueAt(was, 'spec.desiredUpdate'), wanted);
  return isNew && named.length > 0 && comparable.length === 0
    ? doubt('nothing tells which release runs now')
    : undefined;
}

/** For the pools that the object selects; all, if it does not say so in plain words. */
export function unreadCause({ title, reason, object }: Unread, { pools }: Outcome): Reach {
  const [kind, at] = [valueAt(object, 'kind'), (path: string) => valueAt(object, path)];
  const taking = (...all: unknown[]) =>
    all.length > 0 && all.every((labels) => labels && isPlain(labels))
      ? pools.filter(({ spec }) => all.some((labels) => poolSelects(spec?.machineConfigSelector, labels as Labels)))
      : pools;
  const selecting = (selector: unknown) =>
    selector && isPlain(selector) && pools.filter(({ metadata }) => poolSelects(selector, metadata.labels));
  const holding = (labels: unknown) =>
    labels && isPlain(labels) && pools.filter(({ spec }) => poolSelects(spec?.nodeSelector, labels as Labels));
  const rolesOf = (selected: unknown) => listOf(selected).map((pool) => ({ [ROLE]: valueAt(pool, 'metadata.name') }));

  const labelsByKind = new Map<unknown, () => unknown[]>([
    ['MachineConfig', () => [at('metadata.labels')]],
    ['Tuned', () => listOf(at('spec.recommend')).map((rule) => valueAt(rule, 'machineConfigLabels'))],
    ['KubeletConfig', () => rolesOf(selecting(at('spec.machineConfigPoolSelector')))],
    ['ContainerRuntimeConfig', () => rolesOf(selecting(at('spec.machineConfigPoolSelector')))],
    ['PerformanceProfile', () => rolesOf(holding(at('spec.nodeSelector')))],
  ]);
  const own = kind === 'MachineConfigPool' && pools.filter(({ metadata }) => metadata.name === at('metadata.name'));
  return {
    ...doubt(reason),
    object: title,
    pools: own && own.length > 0 ? own : taking(...(labelsByKind.get(kind)?.() ?? [])),
  };
}

const isPlain = (value: unknown): boolean => !JSON.stringify(value).includes('{{');
