// Whether a command line that all nodes report is the final one. The daemon reports a new fingerprint first, with the
// line that it has, and only then reloads TuneD. Acting on that early report would reboot the pool twice.
import { sameJson } from '../../../shared/data/merge-patch.js';
import type { MachineConfig } from '../../../shared/kube/pools.js';
import type { Slot } from '../create-or-patch.js';
import { argumentsIn, splitKernelArguments, writtenFor } from '../protocol/kernel-arguments.js';
import type { LastReady, Signal } from '../protocol/signal.js';
import { editsBetween } from '../tuneds/scope.js';

/** From the stored signal, whatever its fingerprint, or else from `50-nto-*`. Undefined if neither tells. */
export function lastReadyOf(
  signal: Signal | undefined,
  slot: Slot<MachineConfig>,
  fingerprint: string,
): LastReady | undefined {
  const known = signal?.ready ? { edits: 0, cmdline: signal.agreed?.cmdline ?? signal.cmdline } : signal?.lastReady;
  if (signal && known) return { ...known, edits: known.edits + editsBetween(signal.fingerprint, fingerprint) };
  const written = writtenFor(slot);
  return written === undefined ? undefined : { edits: editsBetween(written, fingerprint) };
}

export const DOUBTS = {
  unchanged: 'an unchanged command line',
  empty: 'an empty command line',
  severalEdits: 'a new command line after several edits',
};

/** Why the line must first stand for the settle time; undefined if it counts at once. */
export function doubtAbout(
  cmdline: string | undefined,
  lastReady: LastReady | undefined,
  slot: Slot<MachineConfig>,
): keyof typeof DOUBTS | undefined {
  const before = lastReady?.cmdline === undefined ? argumentsIn(slot) : splitKernelArguments(lastReady.cmdline);
  const after = cmdline === undefined ? before : splitKernelArguments(cmdline);
  if (sameJson(before, after)) return lastReady?.edits === 0 ? undefined : 'unchanged';
  // A reload that fails empties the line before the Profile says that it failed.
  if (after.length === 0) return 'empty';
  // The early report of the second edit carries the line of the first.
  return lastReady && lastReady.edits > 1 ? 'severalEdits' : undefined;
}
