import type { Command } from 'commander';
import { isWrite } from '../runtime/apply.js';
import type { Plan, Subject } from '../runtime/contract.js';
import { route } from '../runtime/routing.js';
import { styled, type Terminal, type Text } from './output/terminal.js';
import { printSteps, progressOf, reasonOf, reference, subjectOf, verdictJson } from './output/verdicts.js';
import { count, duration, fromNow, inNamespace, objectName } from './output/wording.js';
import { clusterFlags, examples, FULL_FLAG, snapshotFlags } from './session/flags.js';
import { declarations } from './session/functions.js';
import type { Invocation, Options } from './session/invocation.js';
import { openSession, sluiceNamespace, type Session } from './session/session.js';
import { survey, unattended, verdictsOf, type Run, type Verdict } from './session/survey.js';
import { parseTarget, watchedKinds } from './session/target.js';

/** How many decisions about other objects a function shows, when it has none about the object itself. */
const RELATED_SHOWN = 5;

interface Account {
  fn: string;
  sees: Record<string, string>;
  verdicts: Verdict[];
  /** Pending changes to other objects that the same event would bring, and that are not shown. */
  omitted: number;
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
  const kinds = watchedKinds(declarations(cli.product.functions, sluiceNamespace(cli, options)));
  const { kind, name, ...given } = parseTarget(words, kinds, options.namespace);
  const session = await openSession(cli, options);
  const namespace = kind.namespaced ? (given.namespace ?? session.defaultNamespace) : undefined;
  const target = await session.world.get(kind, name, { namespace });
  if (!target) throw new Error(`there is no ${kind.kind} ${name}${inNamespace(namespace)}`);

  const subject = { kind, target };
  const accounts = await accountsOf(cli, session, subject);
  session.finish();

  const { out, remarks } = cli;
  if (options.output === 'json') {
    const functions = accounts.map(({ fn, sees, verdicts, omitted }) => ({
      function: fn,
      sees,
      plans: verdicts.map(verdictJson),
      otherChanges: omitted,
    }));
    out.json({ object: reference(subject), functions, ...remarks.toJSON() });
    return;
  }
  out.line(styled('bold', objectName(subject)), '  ', headline(subject, accounts, remarks.failed));
  for (const account of accounts) printAccount(out, account, subject, session.now, options.full);
}

async function accountsOf(cli: Invocation, session: Session, subject: Subject): Promise<Account[]> {
  const { apiVersion, kind } = subject.kind;
  const runs = await survey(cli, session, route(session.running, { ...subject.target, apiVersion, kind }));
  const watchers = session.declared.filter(({ watches }) => watches.some((watch) => watch.kind.kind === kind));
  const stranded = await unattended(cli, { ...session, declared: watchers }, runs);
  const all = [...verdictsOf(session, runs), ...stranded.filter(({ plan }) => concerns(plan, subject))];

  return session.declared.flatMap(({ name: fn }) => {
    const theirs = all.filter((verdict) => verdict.fn === fn);
    const own = theirs.filter(({ plan }) => concerns(plan, subject));
    const notable = theirs.filter(({ plan }) => plan.hold ?? plan.warn ?? plan.progress ?? plan.steps?.length);
    const verdicts = own.length ? own : (notable.length ? notable : theirs).slice(0, RELATED_SHOWN);
    const omitted = theirs.filter((verdict) => !verdicts.includes(verdict) && verdict.plan.steps?.some(isWrite)).length;
    return verdicts.length ? { fn, sees: factsBehind(verdicts, runs), verdicts, omitted } : [];
  });
}

const concerns = (plan: Plan, subject: Subject): boolean =>
  [plan.subject, ...(plan.steps ?? []).filter(isWrite)].some(
    (each) => each && objectName(each) === objectName(subject),
  );

const factsBehind = ([first]: Verdict[], runs: Run[]): Record<string, string> =>
  runs.find(({ plans }) => first && plans?.includes(first.plan))?.describe() ?? {};

function headline(subject: Subject, accounts: Account[], failed: boolean): Text {
  const holds = ({ plan }: Verdict) => plan.hold && subjectOf(plan) === objectName(subject);
  const holders = accounts.filter(({ verdicts }) => verdicts.some(holds)).map(({ fn }) => fn);
  if (holders.length) return styled('yellow', `held by ${holders.join(', ')}`);
  if (failed) return styled('red', 'not all could be decided');
  return styled('green', accounts.length ? 'not held' : 'not held: no enabled function has anything to do with it');
}

function printAccount(out: Terminal, account: Account, subject: Subject, now: number, full?: boolean): void {
  const { fn, sees, verdicts, omitted } = account;
  out.line();
  out.line(styled('bold', fn));
  const facts = Object.entries(sees).map(([label, value]) => [styled('dim', label), value]);
  out.table(facts, '    ');
  for (const { plan } of verdicts) {
    const about = plan.subject && subjectOf(plan) !== objectName(subject) ? ` (${subjectOf(plan)})` : '';
    out.hanging(['  ', reasonOf(plan), `${about}: `], plan.message);
    out.table(timing(plan, now), '    ');
    printSteps(out, plan, '    ', full);
  }
  if (omitted) out.line(styled('dim', `  … and ${count(omitted, 'change')} to other objects: see sluice plan`));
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
