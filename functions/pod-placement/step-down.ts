// Admission may refuse any part of our write. Its words are for people, so we do not read them: we try less and less.
import type { Plan } from '../../shared/sdk/contract.js';

/** `labels` includes the annotations. */
export type Part = 'toleration' | 'affinity' | 'labels';

/**
 * What to leave out, in turn, down to the gate alone. The toleration never stays without the affinity. When the labels
 * go, the rest gets another chance, since the labels may have been the only cause.
 */
const STEPS: Part[][] = [
  ['toleration'],
  ['toleration', 'affinity'],
  ['labels'],
  ['toleration', 'labels'],
  ['toleration', 'affinity', 'labels'],
];

/** `parts` are those that the whole write has. `planFor` is told what to leave out, and the refusals, latest first. */
export function steppingDown<Reason extends string>(
  parts: Part[],
  planFor: (without: Part[], refusals: string[]) => Plan<Reason>,
): Plan<Reason> {
  const planAt = (without: Part[], tried: string[], refusals: string[]): Plan<Reason> => {
    const plan = planFor(without, refusals);
    if (without.length === parts.length) return plan;
    plan.ifRefused = (refusal) => {
      const steps = STEPS.map((step) => step.filter((part) => parts.includes(part)));
      const next = steps.find((step) => !tried.includes(step.join())) ?? parts;
      return planAt(next, [...tried, next.join()], [...new Set([refusal, ...refusals])]);
    };
    return plan;
  };
  return planAt([], [''], []);
}

export const refusalText = (without: Part[], refusals: string[]): string =>
  `Left out the ${without.join(' and the ')}, as the API server refused more: ${refusals.join('; ')}`;
