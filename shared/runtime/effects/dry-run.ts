// Reports what would be written. It sets no timer, and leaves nothing in the cluster or in Redis.
import { within } from '../../data/deadline.js';
import { describeWrite } from '../../kube/writes.js';
import { writesOf } from '../../sdk/plans.js';
import { Trace } from '../queue/trace.js';
import type { Effects, EffectsParts } from './effects.js';

const STOP_MS = 5000;

const nothing = (): undefined => undefined;

export const dryRunEffects = ({ queue, sweeps }: EffectsParts): Effects => ({
  timers: { begin: nothing, finish: nothing, set: nothing, handOver: nothing },
  idleLogLevel: 'info',
  start: nothing,
  // Nothing changes, so keys that wake each other would never stop. A trace lets each of them run only once.
  enqueue: (request) => queue.add({ ...request, traces: request.traces ?? [new Trace()] }),
  wake(request) {
    const traces = [...(request.traces ?? [])].filter((trace) => !trace.hasVisited(request));
    if (traces.length) queue.add({ ...request, traces });
  },
  persist: () => Promise.resolve(),
  ping(withResync) {
    if (withResync) sweeps.resync();
    return Promise.resolve();
  },
  apply: (plan) => Promise.resolve({ plan, writes: writesOf(plan).map(describeWrite) }),
  stop: () => within(STOP_MS, queue.empty()),
});
