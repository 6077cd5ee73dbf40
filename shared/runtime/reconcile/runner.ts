// One run of one key: observe, decide, apply; then its timer, its retry and the keys it wakes.
import type { Logger } from 'pino';
import { FairShare } from '../../data/fair-share.js';
import { groupBy } from '../../data/group-by.js';
import { Conflict } from '../../kube/writes.js';
import { ALL, type Plan, type SluiceFunction, type Wake, type World } from '../../sdk/contract.js';
import type { PlanResult } from '../apply-plan.js';
import type { Effects, RunWriter } from '../effects/effects.js';
import type { Metrics } from '../metrics.js';
import { tenantOf, type Job } from '../queue/queue.js';
import type { Decision } from '../queue/trace.js';
import { standAside } from '../rival.js';
import { NotRouted } from '../timers/traffic.js';
import { Backoff } from './backoff.js';

/** Plans that write at once. Just under the API client's connections, so that a namespace's reads still get through. */
const WRITE_SLOTS = 60;

export interface RunnerParts {
  effects: Effects;
  /** The names of the enabled functions. */
  enabled: string[];
  metrics: Metrics;
  log: Logger;
}

export class Runner {
  readonly #backoff = new Backoff();
  /** Per function, so that one's long rollout never delays another's writes. */
  readonly #writeSlots = new FairShare(WRITE_SLOTS);

  constructor(
    private readonly fn: SluiceFunction,
    private readonly parts: RunnerParts,
  ) {}

  /** Never rejects: whatever a function gets wrong fails its own key, and nothing else. */
  async run(job: Job, world: World, writer: RunWriter): Promise<void> {
    if (job.respectBackoff && this.#backoff.isWaiting(job.key)) return;
    const endTiming = this.parts.metrics.runSeconds.startTimer({ function: job.fn });
    const token = this.parts.effects.timers.begin(`${job.fn}/${job.key}`);
    try {
      const plans = await this.#decide(job.key, world);
      this.#schedule(job, token, await Promise.all(plans.map((plan) => this.#apply(job, plan, writer))));
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown));
      const result = { plan: { key: job.key, reason: 'Failed', message: '' }, writes: [], error };
      this.#report(job, result);
      this.#schedule(job, token, [result]);
    }
    endTiming();
  }

  /** Looks for the function's rival only in a sweep and before a write, so that an idle event costs no further read. */
  async #decide(key: string, world: World): Promise<Plan[]> {
    const observed = await this.fn.observe(key, world);
    const plans = this.fn.decide(observed, Date.now(), this.#backoff.failure(key));
    if (!this.fn.rival || (key !== ALL && !plans.some(({ steps }) => steps?.length))) return plans;
    const aside = await standAside(this.fn.rival, world, Date.now());
    return aside ? [aside] : plans;
  }

  /** Reports and wakes as soon as this plan ends: an urgent wake must not wait for the run's other plans. */
  async #apply(job: Job, plan: Plan, writer: RunWriter): Promise<PlanResult> {
    const apply = () => this.parts.effects.apply(plan, writer);
    const needsSlot = plan.steps?.length && !job.urgent;
    const result = await (needsSlot ? this.#writeSlots.run(tenantOf(plan.key), apply) : apply());
    this.#report(job, result);
    if (!result.error) for (const wake of result.plan.wake ?? []) this.#wake(job, wake);
    return result;
  }

  #wake(job: Job, wake: Wake): void {
    const { effects, enabled, log } = this.parts;
    const { fn = job.fn, key, at, urgent } = wake;
    const respectBackoff = wake.respectBackoff || job.respectBackoff;
    if (!enabled.includes(fn)) log.error({ function: job.fn, key: job.key, wakes: fn }, 'wake of an unknown function');
    else if (at === undefined) effects.wake({ fn, key, urgent, respectBackoff, traces: job.traces });
    else effects.timers.set(`${fn}/${key}`, at);
  }

  #schedule(job: Job, token: string | undefined, results: PlanResult[]): void {
    const { timers } = this.parts.effects;
    const byKey = groupBy(results, ({ plan }) => plan.key);
    // Even if no plan names the key, its timer is finished and its back-off is reset.
    if (!byKey.has(job.key)) byKey.set(job.key, []);
    for (const [key, ofKey] of byKey) {
      const id = `${job.fn}/${key}`;
      if (ofKey.some(({ error }) => error instanceof NotRouted)) timers.handOver(id);
      else timers.finish(id, key === job.key ? token : undefined, this.#nextTime(job, key, ofKey));
    }
  }

  /** When the key is to run again, if not at once. */
  #nextTime(job: Job, key: string, results: PlanResult[]): number | undefined {
    const times = results.flatMap(({ plan }) => plan.recheckAt ?? []);
    const errors = results.flatMap(({ error }) => error ?? []);
    const error = errors.find((each) => !(each instanceof Conflict)) ?? errors[0];
    // While other plans of the run get through, conflicts only mean that work remains: do not back off.
    const advanced = error instanceof Conflict && results.some((each) => !each.error && each.writes.length);
    if (!error || advanced) this.#backoff.clear(key);
    if (error) {
      const delay = this.#backoff.add(key, error);
      if (delay) times.push(Date.now() + delay);
      else this.parts.effects.enqueue({ ...job, key, respectBackoff: false });
    }
    return times.length ? times.reduce((a, b) => Math.min(a, b)) : undefined;
  }

  #report(job: Job, { plan, writes, error }: PlanResult): void {
    const { effects, metrics, log } = this.parts;
    const decision: Decision = {
      function: job.fn,
      key: plan.key,
      reason: error ? reasonOf(error) : plan.reason,
      message: error?.message ?? plan.message,
      writes,
      recheckAt: plan.recheckAt === undefined ? undefined : new Date(plan.recheckAt).toJSON(),
    };

    metrics.decisions.inc({ function: job.fn, reason: decision.reason });
    // A conflict that wrote nothing is left out of the reply; its retry reports the result.
    if (!(error instanceof Conflict) || writes.length)
      for (const trace of job.traces) trace.record(decision, plan.subject);

    if (error instanceof TypeError || error instanceof RangeError)
      log.error({ ...decision, stack: error.stack }, 'decision');
    else if (decision.reason === 'Failed' || plan.warn) log.warn(decision, 'decision');
    else log[writes.length || error instanceof NotRouted ? 'info' : effects.idleLogLevel](decision, 'decision');
  }
}

function reasonOf(error: Error): string {
  if (error instanceof Conflict) return 'Conflict';
  return error instanceof NotRouted ? 'NotRouted' : 'Failed';
}
