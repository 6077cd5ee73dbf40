import type { Command } from 'commander';
import { groupBy } from '../../data/group-by.js';
import { POD } from '../../kube/kinds.js';
import { styled, type Terminal, type Text } from '../output/terminal.js';
import { summaryJson } from '../output/json.js';
import { progressOf, reasonOf, subjectOf } from '../output/plans.js';
import { count, duration, fromNow, inNamespace } from '../output/wording.js';
import { clusterFlags, examples, snapshotFlags } from '../session/flags.js';
import type { Invocation, Options } from '../session/invocation.js';
import { isOverdue, SEE_DOCTOR } from '../session/overdue.js';
import { besideRivals } from '../session/rivals.js';
import { openSession, type Session } from '../session/session.js';
import { everything, isWithin, survey, unattended, plansOf, type FunctionPlan } from '../session/survey.js';
import { causeOf, MissingPermission } from '../session/world.js';
import { tablesOf, type Table } from './listing.js';

/** If more objects than this have the same reason and message, they share one row. */
const REPEATS_SHOWN = 3;

interface Findings {
  held: FunctionPlan[];
  overdue: Set<FunctionPlan>;
  rollouts: FunctionPlan[];
  attention: FunctionPlan[];
  tables: Table[];
}

export function addStatus(program: Command, cli: Invocation): void {
  const command = program
    .command('status')
    .summary('list what is held now, and why')
    .description('List all that is held now, since when and why, and how far each rollout has come.');
  clusterFlags(snapshotFlags(command), 'only objects in this namespace', ['json', 'wide'])
    .addHelpText(
      'after',
      examples(
        ['sluice status', 'Everything that waits'],
        ["sluice status -o json | jq -r '.held[].object.name'", 'The names, for a script'],
      ),
    )
    .action((options: Options) => status(cli, options));
}

async function status(cli: Invocation, options: Options): Promise<void> {
  const session = await openSession(cli, options, { within: options.namespace ? POD : undefined });
  const verdicts = (await gather(cli, session, options)).filter(({ plan }) => isWithin(options.namespace, plan));
  const tables = await tablesOf(cli, session, verdicts, options);
  await session.finish();

  // An object that a plan would release still counts as held, because this command carries no plan out.
  const held = verdicts.filter(({ plan }) => plan.hold);
  const overdue = new Set(held.filter(({ plan }) => isOverdue(plan, session)));
  const rollouts = verdicts.filter(({ plan }) => plan.progress);
  const attention = verdicts.filter(({ plan }) => plan.warn && !plan.hold);
  if (overdue.size || verdicts.some(({ plan }) => plan.warn)) cli.flagFinding();

  if (session.isUninstalled) {
    const absent = `Sluice is not installed in namespace ${session.settings.namespace}. If it is elsewhere, give --sluice-namespace.`;
    if (options.output === 'json') cli.remarks.note(absent);
    else cli.out.hanging([], styled('yellow', absent));
  }
  const findings = { held, overdue, rollouts, attention, tables };
  if (options.output === 'json') printJson(cli, findings);
  else printText(cli, findings, session.now, options);
}

async function gather(cli: Invocation, session: Session, { namespace }: Options): Promise<FunctionPlan[]> {
  const runs = await besideRivals(cli, session, await survey(cli, session, everything(session)));
  const stranded = await unattended(cli, session, runs);
  const reviewed = await reviews(cli, session, namespace);
  // If an object has several plans, show "the function is off" first, then a review's finding, then the run's own.
  const id = ({ fn, plan }: FunctionPlan) => `${fn} ${subjectOf(plan)}`;
  const without = (verdicts: FunctionPlan[], better: FunctionPlan[]) => {
    const ids = new Set(better.map(id));
    return verdicts.filter((verdict) => !ids.has(id(verdict)));
  };
  return [...without(plansOf(session, runs), reviewed), ...without(reviewed, stranded), ...stranded];
}

async function reviews({ product, remarks }: Invocation, { world }: Session, namespace?: string) {
  const found = product.reviews.map(async (review): Promise<FunctionPlan[]> => {
    try {
      const { plans, notes } = await review.survey(world, namespace);
      for (const note of notes) remarks.note(note);
      return plans.map((plan) => ({ fn: review.fn, plan }));
    } catch (error) {
      if (!(error instanceof MissingPermission)) remarks.error(`${review.fn} could not decide: ${causeOf(error)}`);
      return [];
    }
  });
  return (await Promise.all(found)).flat();
}

const objectsIn = (verdicts: Iterable<FunctionPlan>): number =>
  new Set([...verdicts].map(({ plan }) => subjectOf(plan))).size;

const lateness = (overdue: Findings['overdue']): string =>
  `${count(objectsIn(overdue), 'object')} should have been let through over a minute ago: ${SEE_DOCTOR}`;

function printJson({ out, remarks }: Invocation, { held, overdue, rollouts, attention, tables }: Findings): void {
  if (overdue.size) remarks.note(lateness(overdue));
  out.json({
    held: held.map((verdict) => ({ ...summaryJson(verdict), overdue: overdue.has(verdict) })),
    rollouts: rollouts.map(summaryJson),
    attention: attention.map(summaryJson),
    ...Object.fromEntries(tables.map(({ field, json }) => [field, json])),
    ...remarks.toJSON(),
  });
}

function printText({ out, remarks }: Invocation, findings: Findings, now: number, { namespace }: Options): void {
  const { held, overdue, rollouts, attention } = findings;
  const troubled = objectsIn([...held, ...attention].filter(({ plan }) => plan.warn));
  const verdict = [
    `${held.length ? count(objectsIn(held), 'object') : 'Nothing is'} held${inNamespace(namespace)}`,
    remarks.incomplete ? ', of what could be seen' : '',
    overdue.size ? `; ${objectsIn(overdue)} overdue` : '',
    troubled ? `; ${troubled} ${troubled === 1 ? 'needs' : 'need'} attention` : '',
  ];
  out.hanging([], styled('bold', `${verdict.join('')}.`));

  const attentionRows = grouped(attention, overdue).map(({ name, fn, plan }) => [
    name,
    fn,
    reasonOf(plan),
    plan.message,
  ]);
  printTable(out, ['NEEDS ATTENTION', 'FUNCTION', 'REASON', ''], attentionRows);
  const heldRows = grouped(held, overdue).map((row) => heldRow(row, now));
  printTable(out, ['HELD', 'FUNCTION', 'FOR', 'NEXT', 'REASON', ''], heldRows);
  const rolloutRows = rollouts.map(({ fn, plan }) => [subjectOf(plan), fn, progressOf(plan) ?? '']);
  printTable(out, ['ROLLOUT', 'FUNCTION', 'PROGRESS'], rolloutRows);
  for (const { headings, rows } of findings.tables) printTable(out, headings, rows);

  if (!overdue.size) return;
  out.line();
  out.hanging([], styled('red', lateness(overdue)));
}

type Row = FunctionPlan & { name: string; isLate: boolean };

/** Folds repeated rows into one, named after the object that has been held the longest. */
function grouped(verdicts: FunctionPlan[], overdue: Findings['overdue']): Row[] {
  const rows = verdicts.map((verdict) => ({ ...verdict, name: subjectOf(verdict.plan), isLate: overdue.has(verdict) }));
  const sameness = ({ fn, plan, isLate }: Row) => [fn, plan.reason, plan.message, isLate].join('\n');
  const since = ({ plan }: Row) => plan.hold?.since ?? Number.MAX_SAFE_INTEGER;
  return [...groupBy(rows, sameness).values()].flatMap((alike) => {
    if (alike.length <= REPEATS_SHOWN) return alike;
    const oldest = alike.reduce((a, b) => (since(b) < since(a) ? b : a));
    return { ...oldest, name: `${oldest.name} and ${alike.length - 1} more` };
  });
}

function heldRow({ name, fn, plan, isLate }: Row, now: number): Text[] {
  const { since, ends } = plan.hold ?? {};
  const planned = ends ? 'now' : plan.recheckAt === undefined ? '-' : fromNow(plan.recheckAt, now);
  const next = isLate ? styled('red', 'overdue') : planned;
  // Leave an overdue object's reason uncoloured: it names a release that has not happened, so green would mislead.
  const reason = isLate ? plan.reason : reasonOf(plan);
  return [name, fn, since === undefined ? '-' : duration(now - since), next, reason, plan.message];
}

function printTable(out: Terminal, headings: string[], rows: Text[][]): void {
  if (!rows.length) return;
  out.line();
  out.table([headings.map((heading) => styled('bold', heading)), ...rows]);
}
