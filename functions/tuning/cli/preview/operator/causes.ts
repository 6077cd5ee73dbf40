// Which of the user's objects brings about each effect on a pool.
import { groupBy } from '../../../../../shared/data/group-by.js';
import { listOf } from '../../../../../shared/data/loose-json.js';
import { sameJson } from '../../../../../shared/data/merge-patch.js';
import { doubt, worst, type Cause, type Effect } from '../comparison.js';
import { changedParts, effectsOf, type Cluster } from './effects.js';
import { merge, type Config, type Parts } from './merge.js';

/** For a pool whose pause ends: the rendered config that its nodes run, and the one that has waited for them. */
export interface Pending {
  running: Config;
  waiting?: Config;
}

/** A config that is the same on both sides must be one object. */
export function causesOf(old: Config[], next: Config[], cluster: Cluster, pending?: Pending): Cause[] {
  const [inOld, inNext] = [new Set(old), new Set(next)];
  const changed = [...old.filter((config) => !inNext.has(config)), ...next.filter((config) => !inOld.has(config))];
  if (changed.length === 0 && !pending) return [];

  const { rules } = cluster;
  const [before, after] = [merge(old, rules), merge(next, rules)];
  const [was, now] = [contentsOf(old), contentsOf(next)];
  const cause = (object: string, effect: Effect) => ({
    ...effect,
    object,
    before: was.get(object),
    after: now.get(object),
  });

  const faults = faultsOf(next, after).map(([title, reason]) => cause(title, { action: 'degraded', reason }));
  if (faults.length > 0) return faults;

  const effects = pending
    ? effectsOf(merge([pending.running], rules), goalOf(pending, before, after, cluster), cluster)
    : effectsOf(before, after, cluster);
  const touched = [...groupBy(changed, ({ name }) => name).values()].flatMap(([config, twin]) => {
    const parts = config ? changedParts(config.parts, twin?.parts ?? new Map<string, unknown>()) : [];
    for (const part of parts.filter((each) => isContested(each, config, old))) {
      effects.set(part, doubt(`nothing tells which of the pool's configs is the newest, and so supplies ${part}`));
    }
    const titles = [config, twin].flatMap((each) => each?.origins ?? []).map(({ title }) => title);
    const edited = titles.filter((title) => !sameJson(was.get(title), now.get(title)));
    return edited.flatMap((title) => parts.map((part) => ({ title, part })));
  });

  const explained = [...groupBy(touched, ({ title }) => title)].flatMap(([title, each]) => {
    const effect = worst(each.flatMap(({ part }) => effects.get(part) ?? []));
    return effect ? cause(title, effect) : [];
  });
  // Only their names are shown, as a rendered config holds the cluster's secrets.
  for (const { part } of touched) effects.delete(part);
  const rest = worst([...effects.values()]);
  const object = pending ? 'What has waited for the pause to end' : "The order of the pool's MachineConfigs";
  return [
    ...explained,
    ...(rest ? [{ ...rest, object, after: [...effects.keys()] }] : []),
    ...faultsOf(old, before).map(([title, fault]) =>
      cause(title, doubt(`edits may have waited, as the pool rendered nothing while ${fault}`)),
    ),
  ];
}

const contentsOf = (configs: Config[]) =>
  new Map(configs.flatMap(({ origins }) => origins).map(({ title, content }) => [title, content]));

function faultsOf(configs: Config[], merged: Parts): [title: string, fault: string][] {
  return configs.flatMap(({ name, origins, parts, faults }) => {
    const needsDefaultKernel = listOf(parts.get('extensions')).includes('kernel-devel') && merged.has('kernelType');
    const all = [...faults, ...(needsDefaultKernel ? ['the extension kernel-devel needs the default kernel'] : [])];
    return all.length > 0 ? [[origins[0]?.title ?? name, all.join('; ')]] : [];
  });
}

/** The operator's own render has what ours only stands in for, so the edit is laid over that where it is known. */
function goalOf({ waiting }: Pending, before: Parts, after: Parts, { rules }: Cluster): Parts {
  if (!waiting) return after;
  const goal = merge([waiting], rules);
  for (const part of changedParts(before, after)) goal.set(part, after.get(part));
  return goal;
}

const isContested = (part: string, config: Config | undefined, all: Config[]): boolean =>
  Boolean(config?.generated?.isGuess) &&
  all.some(
    (other) =>
      other !== config &&
      other.generated?.isGuess &&
      other.parts.has(part) &&
      other.generated.pool === config?.generated?.pool,
  );
