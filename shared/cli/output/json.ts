// What `-o json` says of a decision. Scripts depend on these names.
import type { Subject } from '../../sdk/contract.js';
import type { FunctionPlan } from '../session/survey.js';
import { changesOf, withheldOf, type Change } from './changes.js';
import { eventsOf, statesOf } from './plans.js';

const isoTime = (time: number | undefined) => (time === undefined ? undefined : new Date(time).toJSON());

export const reference = ({ kind: { apiVersion, kind }, target: { metadata } }: Subject) => ({
  apiVersion,
  kind,
  namespace: metadata.namespace,
  name: metadata.name,
});

/** A plan without its steps. */
export const summaryJson = ({ fn, plan }: FunctionPlan) => ({
  function: fn,
  key: plan.key,
  object: plan.subject && reference(plan.subject),
  reason: plan.reason,
  message: plan.message,
  needsAttention: plan.warn ?? false,
  held: plan.hold !== undefined,
  holdEnds: plan.hold?.ends ?? false,
  heldSince: isoTime(plan.hold?.since),
  recheckAt: isoTime(plan.recheckAt),
  progress: plan.progress,
});

const changeJson = ({ write, diff }: Change) => ({ write, diff: diff.join('\n') });

export const verdictJson = (verdict: FunctionPlan) => ({
  ...summaryJson(verdict),
  changes: [
    ...changesOf(verdict.plan).map(changeJson),
    ...withheldOf(verdict.plan).map((change) => ({ ...changeJson(change), waiting: true })),
  ],
  redisUpdates: statesOf(verdict.plan),
  events: eventsOf(verdict.plan).map(({ type, reason, message }) => ({ type, reason, message })),
});
