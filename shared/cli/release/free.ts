// Carries out one function's release.
import { setTimeout as sleep } from 'node:timers/promises';
import { FairShare } from '../../data/fair-share.js';
import { Writer } from '../../kube/client/writer.js';
import { Conflict } from '../../kube/writes.js';
import { applyPlan } from '../../runtime/apply-plan.js';
import { ALL, type Plan, type Release, type Subject } from '../../sdk/contract.js';
import { isWrite, writesOf } from '../../sdk/plans.js';
import { subjectOf } from '../output/plans.js';
import { messageOf } from '../output/wording.js';
import type { Connection } from '../session/connection.js';
import type { Invocation, Options } from '../session/invocation.js';
import { narrowed } from '../session/tenant.js';
import { causeOf, CommandWorld } from '../session/world.js';

/** One namespace alone gets half of them. */
const WRITES_AT_ONCE = 32;
const TRIES = 8;
/** Conflicts that come within this time share one list. */
const GATHER_MS = 100;

export type ReleaseOptions = Options & {
  pods?: boolean;
  nodes?: boolean;
  function?: string[];
  olderThan?: number;
  pastDeadline?: boolean;
  dryRun?: boolean;
  yes?: boolean;
};

export interface Job {
  cli: Invocation;
  connection: Connection;
  options: ReleaseOptions;
  /** Only pods of this namespace. */
  namespace?: string;
  /** Only these objects, as `objectName` spells them. */
  names?: Set<string>;
}

export interface Freed {
  fn: string;
  subject: Subject;
  since?: number;
}

type Due = Plan & { subject: Subject };

/**
 * Each object goes its own way, and namespaces take turns: one whose webhook hangs delays neither the writes of another
 * nor their retries.
 */
export async function free(job: Job, fn: string, release: Release): Promise<Freed[]> {
  const { cli, options } = job;
  const share = new FairShare(WRITES_AT_ONCE);
  const lookAgain = gathered(() => look(job, fn, release));
  const due = await look(job, fn, release);
  let done = 0;

  async function carryOut(plan: Due, tries: number): Promise<Freed[]> {
    const { subject, hold } = plan;
    try {
      if (!options.dryRun) await share.run(subject.target.metadata.namespace ?? '', () => write(job, plan));
      if (plan.warn) cli.remarks.note(plan.message);
      cli.progress.show('Releasing', ++done, due.size);
      if (!isOnlyStart(plan)) return [{ fn, subject, since: hold?.since }];
      cli.remarks.note(`Nothing shows since when ${subjectOf(plan)} is held, so its deadline starts now.`);
      return [];
    } catch (error) {
      if (error instanceof Conflict && tries < TRIES) {
        const next = (await lookAgain()).get(subjectOf(plan));
        return next ? carryOut(next, tries + 1) : [];
      }
      const changed = `it changed ${TRIES} times while being freed`;
      const cause = error instanceof Conflict ? changed : messageOf((error as Error).cause ?? error);
      cli.remarks.error(`${subjectOf(plan)} is still held: ${cause}`);
      return [];
    }
  }
  return (await Promise.all([...due.values()].map((plan) => carryOut(plan, 1)))).flat();
}

/** What a release adds, such as an affinity, may be refused by a policy. That must not keep the object held. */
async function write({ cli, connection }: Job, plan: Due): Promise<void> {
  const writer = new Writer(connection.clusters);
  const { refusal, error } = await applyPlan(plan, {
    take: (step) => (isWrite(step) ? writer.write(step) : undefined),
  });
  if (error) throw error;
  if (refusal)
    cli.remarks.note(
      `${subjectOf(plan)} was freed with less than was planned, as the API server refused the rest: ${refusal}`,
    );
}

/** Callers share a `read` that begins after they called, and only one is under way at a time. */
function gathered<T>(read: () => Promise<T>): () => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  const begin = () => {
    next = undefined;
    return read();
  };
  return () => {
    next ??= last.then(() => sleep(GATHER_MS)).then(begin);
    last = next;
    return next;
  };
}

/** The plans that are due now, by object. Never rejects. */
async function look(job: Job, fn: string, release: Release): Promise<Map<string, Due>> {
  const { remarks } = job.cli;
  const { reader } = job.connection;
  const scoped = job.namespace && release.holds === 'pods' ? narrowed(reader, job.namespace) : reader;
  const world = new CommandWorld(scoped, () => Promise.resolve(undefined), remarks);
  try {
    const all = release.decide(await release.observe(ALL, world), Date.now());
    const plans = job.options.pastDeadline ? all.flatMap(atDeadline) : all;
    return new Map(plans.filter((plan) => isDue(job, fn, plan)).map((plan) => [subjectOf(plan), plan]));
  } catch (error) {
    remarks.error(`${fn} may have left something held: ${causeOf(error)}`);
    return new Map();
  }
}

/** What `--past-deadline` makes of a plan. A hold whose start cannot be recorded would never be due, so it ends. */
function atDeadline(plan: Plan): Plan[] {
  if (plan.startsDeadline) return [{ ...plan, steps: plan.startsDeadline, ifRefused: () => plan }];
  return (plan.dueAt ?? Infinity) <= Date.now() ? [plan] : [];
}

const isOnlyStart = ({ steps, startsDeadline }: Plan): boolean => steps === startsDeadline;

function isDue({ cli, names, options: { olderThan } }: Job, fn: string, plan: Plan): plan is Due {
  if (!plan.subject || !writesOf(plan).length || names?.has(subjectOf(plan)) === false) return false;
  if (!olderThan) return true;
  const since = plan.hold?.since;
  if (since === undefined)
    cli.remarks.note(`${fn} does not record since when it holds, so --older-than leaves that held.`);
  return since !== undefined && Date.now() - since >= olderThan;
}
