// The effects of a server that writes.
import { within } from '../../data/deadline.js';
import { Writer } from '../../kube/client/writer.js';
import { Conflict } from '../../kube/writes.js';
import type { Plan } from '../../sdk/contract.js';
import { writesOf } from '../../sdk/plans.js';
import { applyPlan, type PlanResult } from '../apply-plan.js';
import type { Request } from '../queue/queue.js';
import { Scheduler } from '../timers/scheduler.js';
import type { Effects, EffectsParts, RunWriter } from './effects.js';
import { EventRecorder } from './event-recorder.js';

/** After SIGTERM, queued keys still start for a while; then writes that belong together get time to finish. */
const STOP = { startMs: 3000, finishMs: 2000, handOverMs: 4000 };

export function liveEffects({ settings, queue, redis, states, metrics, log, sweeps }: EffectsParts): Effects {
  const { namespace, service, revision, clusters } = settings;
  const enabled = settings.functions.map(({ name }) => name);
  const scheduler = new Scheduler({ namespace, service, revision, enabled, redis, clusters, queue, sweeps, log });
  const recorder = new EventRecorder(clusters, () => queue.quietMs, log);
  const routedOnly = settings.functions.filter((fn) => fn.routedRevisionOnly).map(({ name }) => name);
  /** The plans under way whose writes must land together. */
  const inseparable = new Set<Promise<PlanResult>>();

  function apply(plan: Plan, run: RunWriter): Promise<PlanResult> {
    const result = takeSteps(plan, run);
    if (plan.dryRunFirst) {
      inseparable.add(result);
      void result.then(() => inseparable.delete(result));
    }
    return result;
  }

  async function takeSteps(first: Plan, run: RunWriter): Promise<PlanResult> {
    const writer = new Writer(run.clusters, first.expiresAt);
    const result = await applyPlan(first, {
      async prepare(plan) {
        if (plan.steps?.length && routedOnly.includes(run.fn)) await scheduler.traffic.require(run.clusters);
        if (plan.dryRunFirst) await writer.dryRun(writesOf(plan));
      },
      async take(step, plan) {
        if (step.do === 'event') {
          recorder.record(run.fn, step);
        } else if (step.do === 'compareAndSet') {
          if (!(await states.replace(step.was, step.value))) throw new Conflict(`${step.was.name} changed in Redis`);
        } else {
          // Writes that must land together are sent again here. A new decision might wait, with only some of them made.
          await (plan.dryRunFirst ? writer.writeOrResend(step) : writer.write(step));
          run.wrote(step);
        }
      },
    });
    const { hold } = result.plan;
    if (!result.error && hold?.ends && hold.since !== undefined) {
      metrics.heldSeconds.observe({ function: run.fn }, Math.max(Date.now() - hold.since, 0) / 1000);
    }
    return result;
  }

  async function stop(): Promise<void> {
    const finished = () => queue.empty().then(() => recorder.drained());
    scheduler.windDown();
    await within(STOP.startMs, finished());
    queue.windDown();
    recorder.hurry();
    await within(STOP.finishMs, finished());
    await within(STOP.handOverMs, scheduler.handOver());
    // Each write has a timeout, so this ends. A plan that starts meanwhile is waited for too.
    for (const result of inseparable) await result;
  }

  const enqueue = (request: Request) => queue.add(request);
  return {
    cacheStore: redis,
    timers: scheduler.timers,
    idleLogLevel: 'debug',
    start: () => scheduler.start(),
    enqueue,
    wake: enqueue,
    persist: () => scheduler.lease.hold(),
    ping: (withResync) => scheduler.ping(withResync),
    apply,
    stop,
  };
}
