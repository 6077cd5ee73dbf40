// Markdown that fits in a comment on a pull request.
import { fenced } from '../output/markdown.js';
import { Terminal } from '../output/terminal.js';
import { count } from '../output/wording.js';

/** GitHub takes 65,536 characters. This counts bytes, which are never fewer, and leaves room for the last line. */
const ROOM = 65_000;
const DIFF_LINES = 60;
const LINE_LENGTH = 300;

/** Lines that stand or fall together. */
export type Block = string[];

export const shortened = (line: string, most = LINE_LENGTH): string =>
  line.length > most ? `${line.slice(0, most)}…` : line;

export function diffBlocks(title: string, diff: string[]): Block[] {
  const cut = diff.length - DIFF_LINES;
  const lines = [
    ...diff.slice(0, DIFF_LINES).map((line) => shortened(line)),
    ...(cut > 0 ? [`… ${count(cut, 'more line')}`] : []),
  ];
  return [lines.length > 0 ? [title, '', ...fenced(lines, 'diff')] : [title]];
}

/** As it is printed, where a control character takes six. */
function sizeOf(block: Block): number {
  let size = 1;
  const counter = new Terminal({ write: (text) => (size += Buffer.byteLength(text)) }, {});
  for (const line of block) counter.line(line);
  return size;
}

export const fitsWell = (block: Block): boolean => sizeOf(block) < ROOM * 0.75;

/** Prints the blocks as far as there is room, so put the most important first. */
export function printComment(out: Terminal, blocks: Block[]): void {
  let size = 0;
  const fitting = blocks.filter((block) => size <= ROOM && (size += sizeOf(block)) <= ROOM);
  if (fitting.length < blocks.length) fitting.push(['The rest does not fit here: `-o json` has all of it.']);
  for (const line of fitting.flatMap((block, index) => (index ? ['', ...block] : block))) out.line(line);
}
