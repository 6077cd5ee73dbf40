// The one place where plans take effect.
import { within } from '../../data/deadline.js';
import { Writer } from '../../kube/client/writer.js';
import { Conflict, describeWrite } from '../../kube/writes.js';
import type { Plan } from '../../sdk/contract.js';
import { writesOf } from '../../sdk/plans.js';
import type { Request } from '../queue/queue.js';
import { Scheduler } from '../timers/scheduler.js';
import type { Effects, EffectsParts, PlanResult, RunWriter } from './effects.js';
import { EventRecorder } from './event-recorder.js';

/** After SIGTERM, queued keys still start for a while; then writes that belong together get time to finish. */
const STOP = { startMs: 3000, finishMs: 2000, handOverMs: 4000 };

export function liveEffects({ settings, queue, redis, states, metrics, log, resync }: EffectsParts): Effects {
  const { namespace, service, revision, clusters } = settings;
  const enabled = settings.functions.map(({ name }) => name);
  const scheduler = new Scheduler({ namespace, service, revision, enabled, redis, clusters, queue, resync, log });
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

  async function takeSteps(plan: Plan, run: RunWriter): Promise<PlanResult> {
    const writer = new Writer(run.clusters, plan.expiresAt);
    const writes: string[] = [];
    try {
      if (plan.steps?.length && routedOnly.includes(run.fn)) await scheduler.traffic.require(run.clusters);
      if (plan.dryRunFirst) await writer.dryRun(writesOf(plan));
      for (const step of plan.steps ?? []) {
        if (step.do === 'event') {
          recorder.record(run.fn, step);
        } else if (step.do === 'compareAndSet') {
          if (!(await states.replace(step.was, step.value))) throw new Conflict(`${step.was.name} changed in Redis`);
        } else {
          // A new decision could find new cause to wait, with only some of the writes made.
          await (plan.dryRunFirst ? writer.writeOrResend(step) : writer.write(step));
          run.wrote(step);
          writes.push(describeWrite(step));
        }
      }
    } catch (error) {
      return { plan, writes, error: error as Error };
    }
    if (plan.hold?.ends && plan.hold.since !== undefined) {
      metrics.heldSeconds.observe({ function: run.fn }, Math.max(Date.now() - plan.hold.since, 0) / 1000);
    }
    return { plan, writes };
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
