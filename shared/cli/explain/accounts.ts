// What each function has to say of one object.
import { sameKind } from '../../kube/objects.js';
import { namedBy, route } from '../../runtime/http/routing.js';
import type { Plan, Subject } from '../../sdk/contract.js';
import { isWrite, writesOf } from '../../sdk/plans.js';
import { isWaiting } from '../output/plans.js';
import { objectName } from '../output/wording.js';
import type { Invocation } from '../session/invocation.js';
import { besideRivals } from '../session/rivals.js';
import type { Session } from '../session/session.js';
import { plansOf, survey, unattended, type FunctionPlan, type Run } from '../session/survey.js';
import { causeOf, MissingPermission } from '../session/world.js';
import { recordedOn, type Recorded } from './events.js';

export interface Account {
  fn: string;
  sees: Record<string, string>;
  /** The plans that are about the object, or that write to it. */
  own: FunctionPlan[];
  /** Filled only if `own` is empty: other plans that the object's event leads to, such as one for the node's pool. */
  related: FunctionPlan[];
  /** The Warning Events that the function has recorded on the object. */
  warnings: Recorded[];
}

export async function accountsOf(cli: Invocation, session: Session, subject: Subject): Promise<Account[]> {
  const { apiVersion, kind } = subject.kind;
  const routes = route(session.running, namedBy({ ...subject.target, apiVersion, kind }));
  const runs = await besideRivals(cli, session, await survey(cli, session, routes));
  const watchers = session.declared.filter(({ watches }) =>
    watches.some((watch) => sameKind(watch.kind, subject.kind)),
  );
  const stranded = await unattended(cli, { ...session, declared: watchers }, runs);
  const all = [...plansOf(session, runs), ...stranded.filter(({ plan }) => concerns(plan, subject))];
  const recorded = await recordedOn(subject, session.incidental);

  const accounts = session.declared.map(async ({ name: fn }): Promise<Account> => {
    const events = recorded.filter((event) => event.fn === fn);
    const reviewed = await review(cli, session, fn, subject, events);
    const theirs = [...reviewed.plans.map((plan) => ({ fn, plan })), ...all.filter((verdict) => verdict.fn === fn)];
    const own = theirs.filter(({ plan }) => concerns(plan, subject));
    // Show a function's only plan even if it does nothing. Of several, show those that wait or write.
    const related = own.length ? [] : theirs.filter(({ plan }) => theirs.length === 1 || matters(plan));
    const sees = { ...(related.length > 1 ? {} : factsBehind([...own, ...related], runs)), ...reviewed.sees };
    return { fn, sees, own, related, warnings: events.filter(({ type }) => type === 'Warning') };
  });
  const woken = new Set(all.map(({ fn }) => fn));
  return (await Promise.all(accounts)).filter(
    ({ fn, sees, own, warnings }) => woken.has(fn) || Object.keys(sees).length + own.length + warnings.length > 0,
  );
}

async function review(cli: Invocation, session: Session, fn: string, { kind, target }: Subject, events: Recorded[]) {
  const nothing = { sees: {}, plans: [] };
  const found = cli.product.reviews.find((each) => each.fn === fn && sameKind(each.kind, kind));
  if (!found) return nothing;
  return found
    .explain(target, { world: session.incidental, settings: session.settings, events })
    .catch((error: unknown) => {
      cli.remarks.undecided(
        `${fn} could not tell what it decided: ${causeOf(error)}`,
        error instanceof MissingPermission,
      );
      return nothing;
    });
}

const matters = (plan: Plan): boolean => isWaiting(plan) || Boolean(plan.steps?.some(isWrite));

const concerns = (plan: Plan, subject: Subject): boolean =>
  [plan.subject, ...writesOf(plan)].some((each) => each && objectName(each) === objectName(subject));

/** What the function observed for the first of these plans. Plans of a review or a release have no run, and are skipped. */
function factsBehind(verdicts: FunctionPlan[], runs: Run[]): Record<string, string> {
  const [run] = verdicts.flatMap(({ plan }) => runs.find(({ plans }) => plans?.includes(plan)) ?? []);
  return run?.describe() ?? {};
}
