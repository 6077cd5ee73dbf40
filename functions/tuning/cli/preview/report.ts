// A preview, for a terminal, a script or a pull request.
import { code, table, text } from '../../../../shared/cli/output/markdown.js';
import { printChange } from '../../../../shared/cli/output/plans.js';
import { styled, type Style } from '../../../../shared/cli/output/terminal.js';
import { count, some } from '../../../../shared/cli/output/wording.js';
import { plansJson, printDecisions } from '../../../../shared/cli/plan/command.js';
import { diffBlocks, fitsWell, printComment, shortened, type Block } from '../../../../shared/cli/preview/comment.js';
import { planBlocks, planVerdict } from '../../../../shared/cli/preview/plans.js';
import type { Invocation } from '../../../../shared/cli/session/invocation.js';
import type { FunctionPlan } from '../../../../shared/cli/session/survey.js';
import { groupBy } from '../../../../shared/data/group-by.js';
import { ACTIONS, type Cause, type PoolOutcome } from './comparison.js';
import { diffOf } from './diff.js';

const MOST_ERRORS = 10;
const LONGEST_REMARK = 1000;

export interface Preview {
  /** Undefined if no edit can concern a pool. */
  pools?: PoolOutcome[];
  /** The decisions that the edits change. Undefined if all edits concern pools alone. */
  plans?: FunctionPlan[];
}

const weightOf = ({ action, reboots }: PoolOutcome) => 2 * ACTIONS.indexOf(action) + Number(reboots === 'yes');
const worstFirst = (pools: PoolOutcome[]) => pools.toSorted((a, b) => weightOf(b) - weightOf(a));
const sentence = ({ reason }: Cause) => `Because ${reason}.`;

export function printJson({ out, remarks }: Invocation, { pools = [], plans = [] }: Preview): void {
  out.json({
    pools: pools.map((pool) => ({
      ...pool,
      because: pool.because.map((each) => ({
        object: each.object,
        action: each.action,
        reason: each.reason,
        diff: diffOf(each).join('\n'),
      })),
      atRunTime: pool.atRunTime.map((each) => ({ object: each.object, diff: diffOf(each).join('\n') })),
    })),
    ...plansJson(plans),
    ...remarks.toJSON(),
  });
}

function verdictOf(
  { action, reboots, upgradeType, because, atRunTime }: PoolOutcome,
  failed: boolean,
): [Style, string] {
  if (action === 'degraded') return ['red', 'DEGRADED'];
  if (reboots === 'yes') return ['red', upgradeType === 'Replace' ? 'REPLACED' : 'REBOOTS'];
  if (reboots === 'maybe') return ['yellow', upgradeType === 'Replace' ? 'MAY BE REPLACED' : 'MAY REBOOT'];
  // An invalid edit changes nothing, which must not read as its approval.
  if (failed) return ['yellow', 'not judged'];
  if (action !== 'none') return [action === 'drain' ? 'yellow' : 'green', `${action}s`];
  return ['green', because.length + atRunTime.length ? 'no reboot' : 'unchanged'];
}

function extentOf({ action, nodes, atATime, paused }: PoolOutcome): string {
  if (action === 'none') return '';
  if (action === 'degraded') return "nothing is rendered for it, for anyone's edit";
  const pace = nodes !== 0 && atATime ? `, ${atATime} at a time` : '';
  return `${nodes === null ? 'all its nodes' : count(nodes, 'node')}${pace}${paused ? '; the pool is paused, so once it is resumed' : ''}`;
}

export function printText({ out, remarks }: Invocation, { pools, plans }: Preview, full = false): void {
  const width = Math.max(0, ...(pools ?? []).map(({ name }) => name.length));
  for (const pool of worstFirst(pools ?? [])) {
    const [style, verdict] = verdictOf(pool, remarks.failed);
    const extent = extentOf(pool);
    out.flow(
      styled('bold', pool.name.padEnd(width)),
      styled(style, extent ? verdict.padEnd('unchanged'.length) : verdict),
      extent,
    );
    for (const each of pool.because) {
      printChange(out, { write: each.object, diff: diffOf(each) }, '  ', full);
      out.hanging(['  '], styled('dim', sentence(each)));
    }
    if (pool.atRunTime.length) out.line('  ', styled('dim', 'At run time, with no reboot:'));
    for (const each of pool.atRunTime) printChange(out, { write: each.object, diff: diffOf(each) }, '    ', full);
  }
  if (!plans) return;
  if (pools?.length) out.line();
  out.hanging([], styled('bold', planVerdict(plans)));
  printDecisions(out, plans, full);
}

export function printMarkdown({ out, remarks }: Invocation, { pools = [], plans }: Preview): void {
  const { notes, errors } = remarks.toJSON();
  const sorted = worstFirst(pools);
  const remark = (lead: string) => (each: string) => `${lead} ${shortened(text(each), LONGEST_REMARK)}`;
  // Pools with the same causes share a section.
  const sections = groupBy(sorted, (pool) => JSON.stringify(causeBlocks(pool)));
  printComment(out, [
    [headlineOf(sorted, errors.length)],
    ...(errors.length ? [errors.slice(0, MOST_ERRORS).map(remark('-'))] : []),
    ...(pools.length ? verdictBlocks(sorted, remarks.failed) : []),
    ...(plans ? [[`**${planVerdict(plans)}**`]] : []),
    ...notes.slice(0, MOST_ERRORS).map((note) => [remark('>')(note)]),
    ...[...sections.values()].flatMap((same) => {
      const blocks = same.slice(0, 1).flatMap(causeBlocks);
      return blocks.length ? [[`### ${some(same.map(({ name }) => code(name)))}`], ...blocks] : [];
    }),
    ...(plans ?? []).flatMap(planBlocks),
    ...errors.slice(MOST_ERRORS).map((error) => [remark('- Error:')(error)]),
    ...notes.slice(MOST_ERRORS).map((note) => [remark('>')(note)]),
  ]);
}

function headlineOf(pools: PoolOutcome[], errors: number): string {
  if (errors) return `**The change cannot be approved: it has ${count(errors, 'error')}.**`;
  const phrases = pools.flatMap(({ action, reboots, upgradeType }) => {
    const verb = action === 'degraded' ? 'degrade' : upgradeType === 'Replace' ? 'replace the nodes of' : 'reboot';
    if (reboots === 'no') return action === 'drain' ? 'drains' : [];
    return reboots === 'maybe' && action !== 'degraded' ? `may ${verb}` : verb.replace(/^\w+/, '$&s');
  });
  const parts = [...groupBy(phrases, (phrase) => phrase)].map(
    ([phrase, each]) => `${phrase} ${count(each.length, 'pool')}`,
  );
  return `**The change ${parts.join(', and ') || 'reboots no pool'}.**`;
}

/** A table, or for a fleet that would not fit in one, the names under each verdict. */
function verdictBlocks(pools: PoolOutcome[], failed: boolean): Block[] {
  const cell = (pool: PoolOutcome) =>
    pool.reboots === 'no' ? verdictOf(pool, failed)[1] : `**${verdictOf(pool, failed)[1]}**`;
  const rows = table(
    ['Pool', 'Verdict', 'Nodes'],
    pools.map((pool) => [code(pool.name), cell(pool), extentOf(pool)]),
  );
  if (fitsWell(rows)) return [rows];
  return [...groupBy(pools, cell)].map(([verdict, same]) => [
    `${verdict}: ${same.map(({ name }) => code(name)).join(' ')}`,
  ]);
}

const causeBlocks = ({ because, atRunTime }: PoolOutcome): Block[] => [
  ...because.flatMap((each) => diffBlocks(`${code(each.object)}: ${shortened(text(each.reason))}.`, diffOf(each))),
  ...atRunTime.flatMap((each) => diffBlocks(`At run time, with no reboot: ${code(each.object)}`, diffOf(each))),
];
