// Observes and decides as the runtime does, and carries nothing out.
import pLimit from 'p-limit';
import { describeWrite } from '../../kube/writes.js';
import { isWrite } from '../../sdk/plans.js';
import { ALL, type Plan } from '../../sdk/contract.js';
import type { Route } from '../../runtime/http/routing.js';
import { compareText } from '../../kube/objects.js';
import { subjectOf } from '../output/plans.js';
import { messageOf } from '../output/wording.js';
import type { Invocation } from './invocation.js';
import type { Session } from './session.js';
import { causeOf, MissingPermission } from './world.js';

const KEYS_AT_ONCE = 64;

export interface FunctionPlan {
  fn: string;
  plan: Plan;
}

export interface Run extends Route {
  /** Undefined if the function could not observe or decide. */
  plans?: Plan[];
  describe(): Record<string, string>;
}

export const everything = ({ running }: Session): Route[] => running.map(({ name }) => ({ fn: name, key: ALL }));

/** Runs `routes`, and then, once each, the keys that their plans wake without delay. */
export async function survey(cli: Invocation, session: Session, routes: Route[]): Promise<Run[]> {
  const limit = pLimit(KEYS_AT_ONCE);
  const asked = new Set<string>();
  const runs: Run[] = [];
  let done = 0;

  const isNew = ({ fn, key }: Route) => !asked.has(`${fn}/${key}`) && asked.add(`${fn}/${key}`);
  const counted = async (route: Route) => {
    const run = await runKey(cli, session, route);
    cli.progress.show('Deciding', ++done, asked.size);
    return run;
  };
  for (let wave = routes.filter(isNew); wave.length;) {
    const ran = (await limit.map(wave, counted)).filter((run) => run !== undefined);
    for (const run of ran) runs.push(run);
    wave = ran.flatMap(wakesOf).filter(isNew);
  }
  return runs;
}

const wakesOf = (run: Run): Route[] =>
  (run.plans ?? [])
    .flatMap((plan) => plan.wake ?? [])
    .flatMap(({ fn = run.fn, key, at }) => (at === undefined ? { fn, key } : []));

async function runKey(cli: Invocation, { running, world, now }: Session, route: Route): Promise<Run | undefined> {
  const fn = running.find(({ name }) => name === route.fn);
  if (!fn) return undefined;
  try {
    const observed = await fn.observe(route.key, world);
    return { ...route, plans: fn.decide(observed, now), describe: () => fn.describe?.(observed) ?? {} };
  } catch (error) {
    cli.remarks.undecided(`${fn.name} could not decide: ${causeOf(error)}`, error instanceof MissingPermission);
    return { ...route, describe: () => ({}) };
  }
}

/** By function, then by object. A sweep and a key that it wakes may plan the same, which counts once. */
export function plansOf({ declared }: Session, runs: Run[]): FunctionPlan[] {
  const distinct = new Map<string, FunctionPlan>();
  for (const { fn, plans = [] } of runs) {
    for (const plan of plans) {
      const writes = (plan.steps ?? []).filter(isWrite).map(describeWrite);
      distinct.set([fn, subjectOf(plan), plan.reason, plan.message, ...writes].join('\n'), { fn, plan });
    }
  }
  const rank = ({ fn }: FunctionPlan) => declared.findIndex(({ name }) => name === fn);
  return [...distinct.values()].sort((a, b) => rank(a) - rank(b) || compareText(subjectOf(a.plan), subjectOf(b.plan)));
}

export const isWithin = (namespace: string | undefined, { subject }: Plan): boolean =>
  namespace === undefined || subject?.target.metadata.namespace === namespace;

/**
 * What is held by functions that are off, or that could not decide. Their `release` finds it, with few permissions
 * and no settings.
 */
export async function unattended(cli: Invocation, session: Session, runs: Run[]): Promise<FunctionPlan[]> {
  const { declared, running, world, now } = session;
  const shown = new Set(plansOf(session, runs).map(({ fn, plan }) => `${fn} ${subjectOf(plan)}`));
  const failed = new Set(runs.filter(({ plans }) => !plans).map(({ fn }) => fn));

  const found = declared.map(async ({ name: fn, release }): Promise<FunctionPlan[]> => {
    const isOff = !running.some(({ name }) => name === fn);
    if (!release || release.holds === 'deletions' || !(isOff || failed.has(fn))) return [];
    const why = isOff
      ? { reason: 'NotEnabled', message: `${fn} is off and will not free it; sluice release --function ${fn} does.` }
      : { reason: 'Unknown', message: `It is held, but ${fn} could not be asked why.` };
    try {
      return release
        .decide(await release.observe(ALL, world), now)
        .filter((plan) => plan.subject && plan.steps?.some(isWrite) && !shown.has(`${fn} ${subjectOf(plan)}`))
        .map(({ key, subject, hold, dueAt }) => ({
          fn,
          plan: { key, subject, hold: { since: hold?.since }, dueAt, ...why },
        }));
    } catch (error) {
      if (!(error instanceof MissingPermission)) cli.remarks.error(`${fn} could not decide: ${messageOf(error)}`);
      return [];
    }
  });
  return (await Promise.all(found)).flat();
}
