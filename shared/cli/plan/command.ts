import type { Command } from 'commander';
import { writesOf } from '../../sdk/plans.js';
import { styled, type Terminal } from '../output/terminal.js';
import { summaryJson, verdictJson } from '../output/json.js';
import { isWaiting, printSteps, reasonOf, subjectOf } from '../output/plans.js';
import { count, inNamespace } from '../output/wording.js';
import { clusterFlags, examples, FULL_FLAG, snapshotFlags } from '../session/flags.js';
import type { Invocation, Options } from '../session/invocation.js';
import { besideRivals } from '../session/rivals.js';
import { openSession } from '../session/session.js';
import { everything, isWithin, survey, plansOf, type FunctionPlan } from '../session/survey.js';

export function addPlan(program: Command, cli: Invocation): void {
  const command = program
    .command('plan')
    .summary('show every pending change as a diff')
    .description('Show what the functions would write now, as a diff. Writes nothing.');
  clusterFlags(snapshotFlags(command).option(...FULL_FLAG), 'only objects in this namespace')
    .addHelpText(
      'after',
      examples(
        ['sluice plan', 'What is about to change in this cluster'],
        ['sluice plan -f must-gather.local.123', 'The same for a must-gather folder, with no cluster'],
        ['kubectl get nodes,mcp -o yaml | FUNCTIONS=update-taint sluice plan -f -', 'One function, on a dump'],
      ),
    )
    .action((options: Options) => plan(cli, options));
}

async function plan(cli: Invocation, options: Options): Promise<void> {
  const session = await openSession(cli, options);
  const runs = await survey(cli, session, everything(session));
  const verdicts = plansOf(session, runs).filter((verdict) => isWithin(options.namespace, verdict.plan));
  // Only for its note: a takeover is rehearsed by planning beside the stock controller.
  await besideRivals(cli, session, runs);
  await session.finish();

  if (options.output === 'json') cli.out.json({ ...plansJson(verdicts), ...cli.remarks.toJSON() });
  else printPlans(cli, verdicts, options);
}

const acts = ({ plan }: FunctionPlan): boolean => Boolean(plan.steps?.length) || Boolean(plan.withheld?.length);
const waits = ({ plan }: FunctionPlan): boolean => !plan.steps?.length && isWaiting(plan);

export const plansJson = (verdicts: FunctionPlan[]) => ({
  plans: verdicts.filter(acts).map(verdictJson),
  waiting: verdicts.filter(waits).map(summaryJson),
});

function printPlans({ out, remarks }: Invocation, verdicts: FunctionPlan[], { namespace, full }: Options): void {
  const writes = verdicts.flatMap(({ plan }) => writesOf(plan)).length;
  const withheld = verdicts.flatMap(({ plan }) => plan.withheld ?? []).length;
  const verdict = [
    `${writes ? count(writes, 'write') : 'No writes'} pending${inNamespace(namespace)}`,
    withheld ? `, and ${withheld} waiting for what only Redis can tell` : '',
    remarks.failed ? ', of what could be decided' : '',
  ];
  out.hanging([], styled('bold', `${verdict.join('')}.`));
  printDecisions(out, verdicts, full);
}

/** Prints the plans that write, each with its diffs, and then the plans that only wait. */
export function printDecisions(out: Terminal, verdicts: FunctionPlan[], full?: boolean): void {
  for (const { fn, plan } of verdicts.filter(acts)) {
    out.line();
    out.flow(styled('bold', subjectOf(plan)), reasonOf(plan), styled('dim', fn));
    out.hanging(['  '], plan.message);
    printSteps(out, plan, '  ', full);
  }
  const waiting = verdicts.filter((verdict) => waits(verdict) && !acts(verdict));
  if (!waiting.length) return;
  out.line();
  out.line(styled('bold', 'Waiting, or not decided here'));
  out.table(
    waiting.map(({ fn, plan }) => [styled('dim', fn), subjectOf(plan), reasonOf(plan), plan.message]),
    '  ',
  );
}
