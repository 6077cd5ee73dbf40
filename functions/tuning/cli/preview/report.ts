// A preview, for a terminal, a script or a pull request.
import type { Difference, PoolOutcome } from './comparison.js';
import { changedLines } from '../../../../shared/cli/output/changes.js';
import { code, table, text } from '../../../../shared/cli/output/markdown.js';
import { printChange } from '../../../../shared/cli/output/plans.js';
import { styled, type Terminal, type Text } from '../../../../shared/cli/output/terminal.js';
import { count } from '../../../../shared/cli/output/wording.js';
import { plansJson, printDecisions } from '../../../../shared/cli/plan/command.js';
import { diffBlocks, planBlocks, planVerdict } from '../../../../shared/cli/preview/plans.js';
import type { Invocation } from '../../../../shared/cli/session/invocation.js';
import type { FunctionPlan } from '../../../../shared/cli/session/survey.js';

const RANK = { yes: 0, maybe: 1, no: 2 };

export interface Preview {
  /** Undefined if no edit can concern a pool. */
  pools?: PoolOutcome[];
  /** The decisions that the edits change. Undefined if all edits concern pools alone. */
  plans?: FunctionPlan[];
}

const diffOf = ({ before, after }: Difference): string[] => changedLines(before, after);
const worstFirst = (pools: PoolOutcome[]) => pools.toSorted((a, b) => RANK[a.reboots] - RANK[b.reboots]);

export function printJson({ out, remarks }: Invocation, { pools = [], plans = [] }: Preview): void {
  const entry = (difference: Difference) => ({ object: difference.object, diff: diffOf(difference).join('\n') });
  out.json({
    pools: pools.map((pool) => ({ ...pool, because: pool.because.map(entry), atRunTime: pool.atRunTime.map(entry) })),
    ...plansJson(plans),
    ...remarks.toJSON(),
  });
}

function verdictOf({ reboots, atRunTime }: PoolOutcome, failed: boolean): Exclude<Text, string> {
  if (reboots === 'yes') return { style: 'red', text: 'REBOOTS' };
  if (reboots === 'maybe') return { style: 'yellow', text: 'MAY REBOOT' };
  // An invalid edit changes nothing, which must not read as its approval.
  if (failed) return { style: 'yellow', text: 'not judged' };
  return { style: 'green', text: atRunTime.length ? 'no reboot' : 'unchanged' };
}

function extentOf({ reboots, nodes, atATime, paused }: PoolOutcome): string {
  if (reboots === 'no') return '';
  return `${count(nodes, 'node')}${nodes ? `, ${atATime} at a time` : ''}${paused ? '; the pool is paused, so once it is resumed' : ''}`;
}

const MAYBE =
  'All that differs is what only the node can expand. If that comes to the same arguments, it does not reboot.';

export function printText({ out, remarks }: Invocation, { pools, plans }: Preview, full = false): void {
  const width = Math.max(0, ...(pools ?? []).map(({ name }) => name.length));
  for (const pool of worstFirst(pools ?? [])) {
    const { style, text } = verdictOf(pool, remarks.failed);
    const extent = extentOf(pool);
    out.flow(
      styled('bold', pool.name.padEnd(width)),
      styled(style, extent ? text.padEnd('unchanged'.length) : text),
      extent,
    );
    printDifferences(out, pool.because, '  ', full);
    if (pool.reboots === 'maybe') out.hanging(['  '], styled('dim', MAYBE));
    if (!pool.atRunTime.length) continue;
    out.line('  ', styled('dim', 'At run time, with no reboot:'));
    printDifferences(out, pool.atRunTime, '    ', full);
  }
  if (!plans) return;
  if (pools?.length) out.line();
  out.hanging([], styled('bold', planVerdict(plans)));
  printDecisions(out, plans, full);
}

function printDifferences(out: Terminal, differences: Difference[], indent: string, full: boolean): void {
  for (const each of differences) printChange(out, { write: each.object, diff: diffOf(each) }, indent, full);
}

export function printMarkdown({ out, remarks }: Invocation, { pools = [], plans }: Preview): void {
  const { notes, errors } = remarks.toJSON();
  const rows = worstFirst(pools).map((pool) => {
    const verdict = verdictOf(pool, remarks.failed).text;
    return [code(pool.name), pool.reboots === 'no' ? verdict : `**${verdict}**`, extentOf(pool)];
  });
  const blocks = [
    ...(errors.length ? [['**The change cannot be approved:**'], errors.map((error) => `- ${text(error)}`)] : []),
    ...(rows.length ? [table(['Pool', 'Verdict', 'Nodes'], rows)] : []),
    ...worstFirst(pools).flatMap(poolBlocks),
    ...(plans ? [[`**${planVerdict(plans)}**`], ...plans.flatMap(planBlocks)] : []),
    ...notes.map((note) => [`> ${text(note)}`]),
  ];
  for (const line of blocks.flatMap((block, index) => (index ? ['', ...block] : block))) out.line(line);
}

function poolBlocks({ name, reboots, because, atRunTime }: PoolOutcome): string[][] {
  if (!because.length && !atRunTime.length) return [];
  return [
    [`### ${code(name)}`],
    ...because.flatMap((each) => diffBlocks(code(each.object), diffOf(each))),
    ...(reboots === 'maybe' ? [[MAYBE]] : []),
    ...atRunTime.flatMap((each) => diffBlocks(`At run time, with no reboot: ${code(each.object)}`, diffOf(each))),
  ];
}
