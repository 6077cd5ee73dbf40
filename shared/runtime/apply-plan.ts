// How a plan is applied: the same for the server, `sluice release` and the tests' MemoryWorld.
import { ApiError } from '../kube/api-error.js';
import { describeWrite, WriteError } from '../kube/writes.js';
import type { Plan, Step } from '../sdk/contract.js';
import { isWrite } from '../sdk/plans.js';

/** An expired login, a timeout and throttling say nothing about the write itself. */
const NOT_REFUSALS = [401, 408, 429];

/** Takes the steps of one plan. Either method throws to stop the plan. */
export interface PlanWriter {
  /** Runs before the first step. */
  prepare?(plan: Plan): Promise<void>;
  take(step: Step, plan: Plan): Promise<void> | void;
}

export interface PlanResult {
  /** The last plan that was tried: the one given, or what `ifRefused` put in its place. */
  plan: Plan;
  /** The writes that were made. */
  writes: string[];
  /** The API server's last refusal, if another plan was tried because of it. */
  refusal?: string;
  /** What stopped the plan. */
  error?: Error;
}

/** Takes the steps in order, up to the first that fails. If the API server refuses one, goes on with `ifRefused`. */
export async function applyPlan(first: Plan, writer: PlanWriter): Promise<PlanResult> {
  const result: PlanResult = { plan: first, writes: [] };
  for (;;) {
    const { plan } = result;
    try {
      await writer.prepare?.(plan);
      for (const step of plan.steps ?? []) {
        await writer.take(step, plan);
        if (isWrite(step)) result.writes.push(describeWrite(step));
      }
      return result;
    } catch (error) {
      const refusal = refusalIn(error);
      if (refusal === undefined || !plan.ifRefused) return { ...result, error: error as Error };
      result.plan = plan.ifRefused(refusal);
      result.refusal = refusal;
    }
  }
}

/** The API server's words, if it would refuse the same write again. */
function refusalIn(error: unknown): string | undefined {
  const cause = error instanceof WriteError && error.cause;
  return cause instanceof ApiError && cause.status < 500 && !NOT_REFUSALS.includes(cause.status)
    ? cause.message
    : undefined;
}
