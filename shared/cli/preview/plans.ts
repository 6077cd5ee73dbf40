// What an edit of a rule or a config makes the functions do.
import { writesOf } from '../../sdk/plans.js';
import type { Subject } from '../../sdk/contract.js';
import { changesOf, withheldOf } from '../output/changes.js';
import { verdictJson } from '../output/json.js';
import { code, text } from '../output/markdown.js';
import { isWaiting, subjectOf } from '../output/plans.js';
import { count, objectName } from '../output/wording.js';
import { declarations } from '../session/functions.js';
import { Remarks, type Invocation } from '../session/invocation.js';
import { openSession, sluiceNamespace } from '../session/session.js';
import type { Source } from '../session/source.js';
import { everything, plansOf, survey, type FunctionPlan } from '../session/survey.js';
import { diffBlocks } from './comment.js';
import { isSettings, type Change } from './change.js';
import { isOneOf } from './revision.js';

/** Tells an invalid object from one that only needs attention, such as a rule that selects no node yet. */
const INVALID = /Invalid|Malformed/;

/** The decisions that differ from those without the edits, of the functions that read such objects, if any do. */
export async function changedPlans(
  { cli, options, before, after }: Change,
  edits: Subject[],
): Promise<FunctionPlan[] | undefined> {
  const readers = declarations(cli.product.functions, sluiceNamespace(cli, options))
    .filter(({ watches, access }) => {
      const kinds = [...watches, ...access].map(({ kind }) => kind);
      return edits.some((edit) => isOneOf(kinds, edit) || isSettings(edit));
    })
    .map(({ name }) => name);
  if (readers.length === 0) return undefined;
  const common = { ...options, namespace: undefined, at: options.at ?? Date.now() };
  const plansIn = async (source: Source, invocation: Invocation) => {
    const session = await openSession(invocation, common, { source, only: readers });
    return plansOf(session, await survey(invocation, session, everything(session)));
  };
  const describe = (verdict: FunctionPlan) => JSON.stringify(verdictJson(verdict));
  // What is wrong without the edits may be what they put right.
  const unchanged = new Set((await plansIn(before, { ...cli, remarks: new Remarks() })).map(describe));
  const plans = await plansIn(after, cli);

  const edited = new Set(edits.map(objectName));
  for (const { plan } of plans) {
    if (plan.warn && INVALID.test(plan.reason) && edited.has(subjectOf(plan)))
      cli.remarks.error(`${subjectOf(plan)}: ${plan.message}`);
  }
  return plans.filter(
    (verdict) => (Boolean(verdict.plan.steps?.length) || isWaiting(verdict.plan)) && !unchanged.has(describe(verdict)),
  );
}

export function planVerdict(plans: FunctionPlan[]): string {
  const writes = plans.flatMap(({ plan }) => [...writesOf(plan), ...(plan.withheld ?? [])]).length;
  return `The change leads to ${writes ? count(writes, 'write') : 'no writes'} now.`;
}

export const planBlocks = ({ fn, plan }: FunctionPlan): string[][] => [
  [`### ${code(subjectOf(plan))}`],
  [`${code(plan.reason)} from ${fn}: ${text(plan.message)}`],
  ...changesOf(plan).flatMap(({ write, diff }) => diffBlocks(code(write), diff)),
  ...withheldOf(plan).flatMap(({ write, diff }) => diffBlocks(`${code(write)} (waiting)`, diff)),
];
