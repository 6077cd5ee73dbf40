// How a gate is lifted, on nodes whose owner may refuse a part of that or undo it.
import { timeOf, timestamp } from '../../shared/kube/conditions.js';
import { NODE, type Node } from '../../shared/kube/kinds.js';
import { editTaints, type TaintEdit } from '../../shared/kube/taints.js';
import type { EventStep, Plan, Write } from '../../shared/sdk/contract.js';
import { GATE_LABEL, GATE_TAINTS, HOLD_ANNOTATIONS, LIFTED_AT, report } from './gate.js';

/** After its first lift, a node's gate is lifted at most this often. */
const REPEATS = { times: 2, withinMs: 5 * 60_000 };

export interface Opening {
  reason: 'Registered' | 'Released';
  message: string;
  since?: number;
  events?: EventStep[];
  /** The gate may have been lifted before, so this lift counts against `REPEATS`. */
  isRepeat?: boolean;
}

const repeatsOf = ({ metadata }: Node): string[] => metadata.annotations?.[LIFTED_AT]?.split(',') ?? [];

/** If the gate has been lifted too often of late: when it may be lifted again. */
export function pausedUntil(node: Node, now: number): number | undefined {
  const until = (timeOf(repeatsOf(node).at(-REPEATS.times)) ?? 0) + REPEATS.withinMs;
  return Math.abs(until - now) <= REPEATS.withinMs && now < until ? until : undefined;
}

/** The condition comes last: while it is `False` the node counts as gated, so a run that is cut short is repeated. */
export function opening(node: Node, now: number, how: Opening): Plan<Opening['reason']> {
  const { reason, message, since, events = [], isRepeat } = how;
  const condition = report(node, { status: reason === 'Registered' ? 'True' : 'Unknown', reason, message }, now);
  const liftedAt = [...repeatsOf(node), timestamp(now)].slice(-REPEATS.times).join();
  const lift = (more: TaintEdit): Write[] => editTaints(node, { remove: GATE_TAINTS, ...more });
  const annotations = {
    removeAnnotations: HOLD_ANNOTATIONS,
    annotate: isRepeat ? { [LIFTED_AT]: liftedAt } : undefined,
  };
  const removeLabels = pausedUntil(node, now) ? [] : [GATE_LABEL];

  const subject = { kind: NODE, target: node };
  const plan = { key: node.metadata.name, reason, message, subject, hold: { since, ends: true } };
  // AKS refuses to remove a node pool's label, and a policy may guard annotations. The taint must go all the same.
  // Here the Events come last: if it was the condition that was refused, they have been sent already.
  const less = (edit: TaintEdit) => ({ ...plan, steps: [...lift(edit), ...condition, ...events] });
  return {
    ...plan,
    steps: [...lift({ ...annotations, removeLabels }), ...events, ...condition],
    ifRefused: () => ({ ...less(annotations), ifRefused: () => less({}) }),
  };
}

/** Leaves the node as its owner wants it, and says so once. */
export function putBack(node: Node): Plan<'GatePutBack'> {
  const reason = 'GatePutBack';
  const message =
    "Something puts the gate's taint or label back on the node, or forbids its removal. " +
    'Take them out of the machine or pool, and let the admission gate add them at registration.';
  const subject = { kind: NODE, target: node };
  const steps: EventStep[] = [{ do: 'event', ...subject, type: 'Warning', reason, message, once: true }];
  return { key: node.metadata.name, reason, message, subject, steps };
}
