// A plan, as people read it.
import type { EventStep, Plan } from '../../sdk/contract.js';
import { changesOf, withheldOf, type Change } from './changes.js';
import { bar } from './progress.js';
import { styled, type Style, type Terminal, type Text } from './terminal.js';
import { count, objectName } from './wording.js';

const FOLDED_LINES = 24;
const DIFF_STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' };

export const isHeld = ({ hold }: Plan): boolean => hold !== undefined && !hold.ends;

/** Whether the object is held, needs a person, or cannot be decided without Redis. */
export const isWaiting = (plan: Plan): boolean =>
  isHeld(plan) || Boolean(plan.warn) || plan.reason === 'RedisUnavailable';

export const subjectOf = ({ subject, key }: Plan): string => (subject ? objectName(subject) : key);

export const reasonOf = (plan: Plan): Text =>
  styled(plan.warn ? 'red' : isWaiting(plan) ? 'yellow' : 'green', plan.reason);

export function progressOf({ progress }: Plan): Text | undefined {
  if (!progress) return undefined;
  const { done, total, of } = progress;
  return styled(done < total ? 'cyan' : 'green', `${bar(done, total)} ${done}/${total} ${of}`);
}

export const eventsOf = (plan: Plan): EventStep[] => (plan.steps ?? []).filter((step) => step.do === 'event');

export const statesOf = (plan: Plan): string[] =>
  (plan.steps ?? []).flatMap((step) => (step.do === 'compareAndSet' ? [step.was.name] : []));

export function printSteps(out: Terminal, plan: Plan, indent: string, full = false): void {
  for (const change of changesOf(plan)) printChange(out, change, indent, full);
  for (const { write, diff } of withheldOf(plan)) printChange(out, { write: `${write} (waiting)`, diff }, indent, full);
  for (const name of statesOf(plan)) out.line(indent, styled('dim', `update ${name} in Redis`));
  for (const { type, reason, message } of eventsOf(plan)) {
    out.hanging([indent], styled('dim', `record ${type} Event ${reason}: ${message}`));
  }
}

export function printChange(out: Terminal, { write, diff }: Change, indent: string, full: boolean): void {
  const width = full ? Infinity : out.width - indent.length;
  const shown = width === Infinity || diff.length <= FOLDED_LINES * 1.5 ? diff : diff.slice(0, FOLDED_LINES);
  out.hanging([indent], styled('bold', write));
  for (const line of shown) {
    const text = line.length > width ? `${line.slice(0, width - 1)}…` : line;
    out.line(indent, styled(DIFF_STYLES[line.charAt(0)] ?? 'dim', text));
  }
  const folded = diff.length - shown.length;
  if (folded) out.line(indent, styled('dim', `… ${count(folded, 'more line')}; --full shows all`));
}
