import type { Command } from 'commander';
import { POD, type Pod } from '../../kube/kinds.js';
import { sameKind } from '../../kube/objects.js';
import type { Plan, Subject } from '../../sdk/contract.js';
import { accountsOf, type Account } from './accounts.js';
import { obstaclesOf, type Obstacle } from './obstacles.js';
import { styled, type Style, type Terminal, type Text } from '../output/terminal.js';
import { reference, summaryJson, verdictJson } from '../output/json.js';
import { isHeld, printSteps, progressOf, reasonOf, subjectOf } from '../output/plans.js';
import { duration, fromNow, inNamespace, objectName, some } from '../output/wording.js';
import { gateOf } from '../product.js';
import { clusterFlags, examples, FULL_FLAG, snapshotFlags } from '../session/flags.js';
import { declarations, distinctKinds } from '../session/functions.js';
import type { Invocation, Options } from '../session/invocation.js';
import { isOverdue, SEE_DOCTOR } from '../session/overdue.js';
import { openSession, sluiceNamespace } from '../session/session.js';
import type { FunctionPlan } from '../session/survey.js';
import { parseTarget, watchedKinds } from '../session/target.js';

const RELATED_SHOWN = 5;
const WARNINGS_SHOWN = 5;

interface Explanation {
  subject: Subject;
  accounts: Account[];
  /** The plans whose subject is the object. */
  own: FunctionPlan[];
  obstacles: Obstacle[];
  overdue: boolean;
}

export function addExplain(program: Command, cli: Invocation): void {
  const command = program
    .command('explain')
    .summary('say why one object waits')
    .description('For one object: what each function sees, what it decides and why, and what it would write.')
    .argument('<kind/name...>', 'the object');
  clusterFlags(snapshotFlags(command).option(...FULL_FLAG), "the object's namespace")
    .addHelpText(
      'after',
      examples(
        ['sluice explain pod/web-0 -n shop', 'Why is this pod still gated?'],
        ['sluice explain mcp/worker', 'What does this pool wait for?'],
        ['sluice explain node/worker-1 -f dump.yaml', 'The same for a saved node'],
      ),
    )
    .action((words: string[], options: Options) => explain(cli, words, options));
}

async function explain(cli: Invocation, words: string[], options: Options): Promise<void> {
  const watches = declarations(cli.product.functions, sluiceNamespace(cli, options)).flatMap(({ watches }) => watches);
  const kinds = distinctKinds([...watches, ...cli.product.reviews]);
  const { name, ...given } = parseTarget(words, kinds, options.namespace);
  const session = await openSession(
    cli,
    { ...options, namespace: given.namespace ?? options.namespace },
    { within: given.kind.namespaced ? given.kind : undefined },
  );
  // Look the kind up again with the install's settings: on HyperShift they say which cluster serves it.
  const kind = watchedKinds(session.running).find((each) => sameKind(each, given.kind)) ?? given.kind;
  const namespace = kind.namespaced ? (given.namespace ?? session.defaultNamespace) : undefined;
  const target = await session.world.get(kind, name, { namespace });
  if (!target) throw new Error(`there is no ${kind.kind} ${name}${inNamespace(namespace)}`);

  const subject = { kind, target };
  const accounts = await accountsOf(cli, session, subject);
  const ownGate = gateOf(cli.product, 'pods').schedulingGate;
  const obstacles = sameKind(kind, POD) ? await obstaclesOf(target as Pod, ownGate, session) : [];
  await session.finish();

  const own = accounts.flatMap(({ own }) => own).filter(({ plan }) => subjectOf(plan) === objectName(subject));
  const overdue = own.some(({ plan }) => isOverdue(plan, session));
  if (overdue) cli.flagFinding();
  const explanation = { subject, accounts, own, obstacles, overdue };
  if (options.output === 'json') printJson(cli, explanation);
  else printText(cli, explanation, session.now, options.full);
}

const LATE = `It should have been let through over a minute ago: ${SEE_DOCTOR}`;

function printJson({ out, remarks }: Invocation, explanation: Explanation): void {
  const { subject, accounts, obstacles, overdue } = explanation;
  const functions = accounts.map(({ fn, sees, own, related, warnings }) => ({
    function: fn,
    sees,
    plans: own.map(verdictJson),
    related: related.map(summaryJson),
    warnings: warnings.map(({ reason, message, time }) => ({ reason, message, time })),
  }));
  if (overdue) remarks.note(LATE);
  const [, verdict] = headline(explanation, remarks.incomplete);
  out.json({ object: reference(subject), verdict, overdue, functions, obstacles, ...remarks.toJSON() });
}

function printText({ out, remarks }: Invocation, explanation: Explanation, now: number, full?: boolean): void {
  const { subject, accounts, obstacles, overdue } = explanation;
  out.flow(styled('bold', objectName(subject)), styled(...headline(explanation, remarks.incomplete)));
  for (const account of accounts) printAccount(out, account, now, full);
  if (obstacles.length) {
    out.line();
    out.line(styled('bold', 'What else keeps it from a node'));
    for (const { message } of obstacles) out.hanging(['  '], message);
  }
  if (!overdue) return;
  out.line();
  out.hanging([], styled('red', LATE));
}

/** Says "not held" only once every way in which Sluice could be the cause is ruled out. */
function headline({ accounts, own, obstacles, overdue, subject }: Explanation, incomplete: boolean): [Style, string] {
  const holds = own.filter(({ plan }) => plan.hold);
  const holders = [...new Set(holds.map(({ fn }) => fn))].join(', ');
  const hasWarned = accounts.some(({ fn, warnings }) => warnings.length && holds.some((hold) => hold.fn === fn));
  if (overdue) return ['red', `held by ${holders}, and overdue`];
  if (holds.some(({ plan }) => isHeld(plan))) return ['yellow', `held by ${holders}`];
  if (hasWarned) return ['red', `held by ${holders}, which has recorded a warning`];
  if (holders) return ['yellow', `held until ${holders} next runs`];

  const troubled = own.find(({ plan }) => plan.warn);
  if (troubled && sameKind(subject.kind, POD)) return ['red', `made unschedulable by ${troubled.fn}`];
  if (troubled) return ['red', `needs attention: ${troubled.plan.reason}`];
  const closed = obstacles.find((obstacle) => obstacle.function);
  if (closed) return ['yellow', `kept off ${closed.blocks ? 'its' : 'some'} nodes by ${closed.function ?? ''}`];
  if (incomplete) return ['red', 'not all could be decided'];
  const other = obstacles.find(({ blocks }) => blocks);
  if (other) return ['yellow', other.reason === 'OtherGate' ? 'held by another gate' : 'no node takes it'];
  if (obstacles.some(({ reason }) => reason === 'NodesUnseen')) return ['yellow', 'not held, unless by a node'];
  return ['green', accounts.length ? 'not held' : 'not held: no enabled function has anything to do with it'];
}

function printAccount(out: Terminal, { fn, sees, own, related, warnings }: Account, now: number, full?: boolean): void {
  const about = [...new Set(related.flatMap(({ plan }) => (plan.subject ? subjectOf(plan) : [])))];
  out.line();
  out.flow(styled('bold', fn), styled('dim', about.length ? `about ${some(about, 2)}, not this object` : ''));
  const facts = Object.entries(sees).flatMap(([label, value]) =>
    value.split('\n').map((line, index) => [styled('dim', index ? '' : label), line]),
  );
  out.table(facts, '  ');

  const decision = (plan: Plan, lead = '') => out.hanging([`  ${lead}=> `, reasonOf(plan), '  '], plan.message);
  for (const { plan } of own) {
    decision(plan);
    out.table(timing(plan, now), '     ');
    printSteps(out, plan, '     ', full);
  }
  for (const { plan } of related.slice(0, RELATED_SHOWN)) decision(plan, about.length > 1 ? `${subjectOf(plan)} ` : '');
  const more = related.length - RELATED_SHOWN;
  if (more > 0) out.line(styled('dim', `  … and ${more} more: see sluice status and sluice plan`));
  if (!own.length && !related.length) out.line(styled('dim', '  Nothing to do for it.'));
  for (const { reason, message, time } of warnings.slice(-WARNINGS_SHOWN)) {
    const age = time ? `, ${duration(now - Date.parse(time))} ago` : '';
    out.hanging(['  ', styled('red', `Warning ${reason}${age}`), '  '], message);
  }
}

function timing(plan: Plan, now: number): Text[][] {
  const { hold, recheckAt } = plan;
  const rows: [string, Text | undefined][] = [
    ['progress', progressOf(plan)],
    ['held for', hold?.since === undefined ? undefined : duration(now - hold.since)],
    ['looks again', recheckAt === undefined ? undefined : fromNow(recheckAt, now)],
  ];
  return rows.flatMap(([label, value]) => (value ? [[styled('dim', label), value]] : []));
}
