import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bar, Progress } from './progress.js';
import { styled, Terminal, type Environment, type Stream } from './terminal.js';
import { duration, fromNow } from './wording.js';

function printed(print: (out: Terminal) => void, stream: Partial<Stream> = {}, env: Environment = {}): string {
  let text = '';
  print(new Terminal({ ...stream, write: (more) => (text += more) }, env));
  return text;
}

test.each<[string, Partial<Stream>, Environment, string]>([
  ['colours on a terminal', { isTTY: true }, {}, '\u001b[31mheld\u001b[39m\n'],
  ['is plain when piped, even in CI', {}, { CI: 'true' }, 'held\n'],
  ['is plain with NO_COLOR', { isTTY: true }, { NO_COLOR: '1' }, 'held\n'],
  ['is plain on a dumb terminal', { isTTY: true }, { TERM: 'dumb' }, 'held\n'],
])('%s', (_name, stream, env, expected) => {
  expect(printed((out) => out.line(styled('red', 'held')), stream, env)).toBe(expected);
});

test('no text brings a control character or a line of its own to the terminal, and JSON keeps its meaning', () => {
  const nasty = fc.constantFrom('\u001b[2J', '\u009b', '\r', '\n', '\u202e', '\u0007', '\u007f', 'a', ' ');
  const text = fc.oneof(fc.string({ unit: nasty }), fc.string({ unit: 'binary' }));
  const property = fc.property(text, (given) => {
    expect(printed((out) => out.table([[given, styled('red', given)]]))).toMatch(/^[^\p{Cc}\u202e]*\n$/u);
    const json = printed((out) => out.json(given));
    expect(json).toMatch(/^[^\p{Cc}\u202e]*\n$/u);
    expect(JSON.parse(json)).toBe(given);
  });
  fc.assert(property, { seed: 6 });
});

const ROWS = [
  ['node/a', 'Waiting', 'the first of two static pods has yet to be seen by the scheduler'],
  ['node/long', 'Done', 'seen'],
];

test.each([
  [
    'keeps a row on one line when piped',
    {},
    [
      'node/a     Waiting  the first of two static pods has yet to be seen by the scheduler',
      'node/long  Done     seen',
    ],
  ],
  [
    'wraps the last column under itself',
    { isTTY: true, columns: 60 },
    [
      'node/a     Waiting  the first of two static pods has yet to',
      '                    be seen by the scheduler',
      'node/long  Done     seen',
    ],
  ],
  [
    'moves it below where there is no room',
    { isTTY: true, columns: 44 },
    [
      'node/a     Waiting',
      '  the first of two static pods has yet to be',
      '  seen by the scheduler',
      'node/long  Done     seen',
    ],
  ],
])('a table %s', (_name, stream, lines) => {
  expect(printed((out) => out.table(ROWS), stream)).toBe(`${lines.join('\n')}\n`);
});

test.each([
  [-5, '0s'],
  [59, '59s'],
  [60, '1m'],
  [100, '1m40s'],
  [11_525, '3h12m'],
  [180_000, '2d2h'],
])('%d seconds read as %s', (seconds, text) => {
  expect(duration(seconds * 1000)).toBe(text);
});

test('a time that has come is now', () => {
  expect([fromNow(5000, 0), fromNow(0, 5000)]).toEqual(['in 5s', 'now']);
});

test('a bar is full only when all is done', () => {
  expect([bar(0, 4), bar(999, 1000), bar(4, 4)].map((each) => each.replaceAll('░', '').length)).toEqual([0, 19, 20]);
});

test('progress shows only for long work on a terminal, and gives way to output', () => {
  const watch = (isTTY: boolean) => {
    const writes: string[] = [];
    const stream = { isTTY, write: (text: string) => writes.push(text) };
    let now = 0;
    const progress = new Progress(stream, () => now);
    progress.show('Reading nodes', 500, 2000);
    now = 1000;
    progress.show('Reading nodes', 1000, 2000);
    progress.yieldingTo(stream).write('result');
    return writes;
  };
  expect(watch(true)).toEqual([`\r\u001b[K${bar(1, 2)} Reading nodes 1000/2000`, '\r\u001b[K', 'result']);
  expect(watch(false)).toEqual(['result']);
});
