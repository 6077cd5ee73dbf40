// Everything that the command prints passes through here, so that no text from a cluster can steer the terminal.
import picocolors from 'picocolors';
import wrap from 'word-wrap';
import { escapeUnsafe, printable } from '../../data/quote.js';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
export type Text = string | { text: string; style: Style };

export interface Stream {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
}

export type Environment = Record<string, string | undefined>;

const GAP = '  ';
/** With less room than this, a long text starts on a line of its own. */
const NARROWEST_COLUMN = 32;

export const styled = (style: Style, text: string): Text => ({ text, style });

const plain = (part: Text): string => printable(typeof part === 'string' ? part : part.text);
const restyled = (part: Text, text: string): Text => (typeof part === 'string' ? text : { ...part, text });

export class Terminal {
  readonly #colours;

  constructor(
    private readonly stream: Stream,
    env: Environment,
  ) {
    this.#colours = picocolors.createColors(Boolean(stream.isTTY) && !env.NO_COLOR && env.TERM !== 'dumb');
  }

  /** Unlimited when piped, so that a row stays one line for grep. */
  get width(): number {
    return this.stream.isTTY ? this.stream.columns || 80 : Infinity;
  }

  line(...parts: Text[]): void {
    const paint = (part: Text) =>
      typeof part === 'string' || !part.text ? plain(part) : this.#colours[part.style](plain(part));
    this.stream.write(`${parts.map(paint).join('').trimEnd()}\n`);
  }

  /** Wraps `body` under its own first character. */
  hanging(lead: Text[], body: Text): void {
    const leadWidth = lead.map(plain).join('').length;
    const room = this.width - leadWidth;
    const longestWord = plain(body)
      .split(' ')
      .reduce((longest, word) => Math.max(longest, word.length), 0);
    const isCramped = room < Math.max(NARROWEST_COLUMN, longestWord) && plain(body).length > room;
    if (isCramped && lead.some((part) => plain(part).trim())) {
      this.line(...lead);
      this.hanging([' '.repeat(lead.map(plain).join('').search(/\S/) + GAP.length)], body);
      return;
    }
    // Lines break only between words, so that names and commands can be copied.
    const width = Math.max(1, Math.min(room, plain(body).length));
    wrap(plain(body), { width, indent: '', trim: true })
      .split('\n')
      .forEach((text, index) => {
        this.line(...(index ? [' '.repeat(leadWidth)] : lead), restyled(body, text));
      });
  }

  /** Cells side by side. Those that do not fit go to the next line. */
  flow(...cells: Text[]): void {
    this.table([cells]);
  }

  /** Aligns the columns, and wraps the last. If the others are too wide, each row's first cell gets a line of its own. */
  table(rows: Text[][], indent = ''): void {
    const widths: number[] = [];
    for (const row of rows) {
      row.slice(0, -1).forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, plain(cell).length)));
    }
    for (const row of rows) this.#row(row, widths, indent);
  }

  #row(row: Text[], widths: number[], indent: string): void {
    if (row.length > 1 && indent.length + widths.reduce((sum, width) => sum + width + GAP.length, 0) > this.width) {
      this.hanging([indent], row[0] ?? '');
      this.#row(row.slice(1), widths.slice(1), indent + GAP);
      return;
    }
    const padding = (cell: Text, column: number) => ' '.repeat((widths[column] ?? 0) - plain(cell).length) + GAP;
    const lead = [indent, ...row.slice(0, -1).flatMap((cell, column) => [cell, padding(cell, column)])];
    this.hanging(lead, row.at(-1) ?? '');
  }

  json(value: unknown): void {
    const text = JSON.stringify(value, undefined, 2).replace(/[^\n]+/g, escapeUnsafe);
    this.stream.write(`${text}\n`);
  }
}
