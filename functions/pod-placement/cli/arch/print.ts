import { groupBy } from '../../../../shared/data/group-by.js';
import { compareText } from '../../../../shared/kube/objects.js';
import * as markdown from '../../../../shared/cli/output/markdown.js';
import { bar } from '../../../../shared/cli/output/progress.js';
import { styled, type Style, type Terminal, type Text } from '../../../../shared/cli/output/terminal.js';
import { tally, type WorkloadRow } from './report.js';
import { cpus, percent, type Phrase, type Story } from './story.js';

/** On a terminal, so that the verdict does not scroll away. */
const MOST_ROWS = 15;
const VERDICT_STYLES = new Map<string, Style>([
  ['Blocked', 'red'],
  ['Unknown', 'yellow'],
  ['Pinned', 'cyan'],
]);

export function printForPeople(out: Terminal, story: Story, workloads: WorkloadRow[], full = false): void {
  const onTerminal = Number.isFinite(out.width);
  const brief = onTerminal && !full;
  const words = (phrase: Phrase): string => {
    const text = phrase.map((part) => (typeof part === 'string' ? part : part.name)).join(' ');
    // A whole digest is wider than what is left of a line.
    return brief ? text.replace(/(@sha256:[\da-f]{12})[\da-f]{52}/g, '$1…') : text;
  };
  const table = (header: string[], rows: Text[][]) => {
    const shown = brief ? rows.slice(0, MOST_ROWS) : rows;
    out.line();
    out.table([header.map((title) => styled('dim', title.toUpperCase())), ...shown]);
    if (shown.length < rows.length) out.line(styled('dim', `and ${rows.length - shown.length} more; --full shows all`));
  };
  const cell = (phrase: Phrase): Text => {
    const style = VERDICT_STYLES.get(words(phrase));
    return style ? styled(style, words(phrase)) : words(phrase);
  };

  const headline = story.headline.join(' ');
  for (const line of headline.length > out.width ? story.headline : [headline]) out.hanging([], styled('bold', line));
  for (const alarm of story.alarms) out.hanging([], styled('red', alarm));
  for (const { header, rows } of story.tables)
    table(
      header,
      rows.map((row) => row.map(cell)),
    );
  const bars = onTerminal ? namespaceBars(workloads) : [];
  if (bars.length) table(['Namespace', 'CPU that can move', '', ''], bars);

  if (!story.steps.length) return;
  out.line();
  out.line(styled('bold', 'Next'));
  for (const { advice, example = [] } of story.steps) {
    out.hanging(['- '], words(advice));
    for (const line of example) out.line('    ', line);
  }
}

/** The largest first. */
function namespaceBars(workloads: WorkloadRow[]): Text[][] {
  return [...groupBy(workloads, ({ namespace }) => namespace)]
    .map(([namespace, rows]) => ({
      namespace,
      all: tally(rows).cpuMillis,
      ready: tally(rows.filter(({ verdict }) => verdict === 'Ready')).cpuMillis,
    }))
    .filter(({ all }) => all > 0)
    .sort((a, b) => b.all - a.all || compareText(a.namespace, b.namespace))
    .map(({ namespace, all, ready }) => [
      namespace,
      styled('green', bar(ready, all)),
      percent(ready, all).padStart(4),
      `${cpus(ready)} of ${cpus(all)}`,
    ]);
}

/** The notes are part of it, as standard error does not reach a pull request. */
export function printMarkdown(out: Terminal, { headline, alarms, tables, steps }: Story, notes: string[]): void {
  const words = (phrase: Phrase): string =>
    phrase.map((part) => (typeof part === 'string' ? markdown.text(part) : markdown.code(part.name))).join(' ');
  const blocks = [
    [`**${markdown.text(headline.join(' '))}**`],
    ...alarms.map((alarm) => [markdown.text(alarm)]),
    ...tables.map(({ header, rows }) =>
      markdown.table(
        header,
        rows.map((row) => row.map(words)),
      ),
    ),
    ...steps.map(({ advice, example }) => [
      words(advice),
      ...(example ? ['', ...markdown.fenced(example, 'yaml')] : []),
    ]),
    ...notes.map((note) => [`> ${markdown.text(note)}`]),
  ];
  for (const line of blocks.flatMap((block, index) => (index ? ['', ...block] : block))) out.line(line);
}
