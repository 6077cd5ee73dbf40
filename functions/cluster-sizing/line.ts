// The line for the window's slots: who goes first, and when each of the others will.
import type { Member } from './count.js';
import { nextMove, type Move } from './evaluate.js';
import type { Policy } from './policy.js';
import { Window, type Fleet } from './window.js';

/** A decrease yields to the increases that come up within this many windows after its delay, and to no later one. */
const PATIENCE_WINDOWS = 6;

export interface Line {
  window: Window;
  /** The moves that have a slot now. */
  granted: Move[];
  /** The others, in the order in which they will be made if nothing changes. Some are still in their delay or pause. */
  waiting: { move: Move; at: number }[];
}

export function lineUp(members: Member[], fleet: Fleet, policy: Policy, now: number): Line {
  const window = new Window(fleet, policy, now);
  // No rank depends on the present time, so the order of two waiters never changes while they wait.
  const handicap = policy.delayMs.decrease + PATIENCE_WINDOWS * policy.windowMs;
  const rank = ({ kind, to }: Move) => to.since + (kind === 'decrease' ? handicap : 0);
  const inTurn = (a: Move, b: Move) =>
    window.lastFailed(a.key) - window.lastFailed(b.key) ||
    Number(b.kind === 'override') - Number(a.kind === 'override') ||
    rank(a) - rank(b);

  const granted: Move[] = [];
  const others: Move[] = [];
  for (const move of members.flatMap((member) => nextMove(member, policy, now) ?? []).sort(inTurn)) {
    (move.readyAt <= now && window.take(move.key) ? granted : others).push(move);
  }
  return { window, granted, waiting: forecast(others, window, now) };
}

/** Plays the line forward: each slot that frees goes to the first move that is ready by then. */
function forecast(inTurn: Move[], window: Window, now: number): Line['waiting'] {
  const future = window.future();
  const left = [...inTurn];
  const waiting: Line['waiting'] = [];
  let at = now;
  while (left.length) {
    at = Math.max(at, future.opensAt());
    const next = left.findIndex(({ readyAt }) => readyAt <= at);
    const [move] = next < 0 ? [] : left.splice(next, 1);
    if (move) {
      future.enter(move.key, at);
      waiting.push({ move, at });
    } else {
      at = Math.min(...left.map(({ readyAt }) => readyAt));
    }
  }
  return waiting;
}
