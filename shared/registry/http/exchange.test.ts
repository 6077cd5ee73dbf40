import http from 'node:http';
import { expect, test, vi } from 'vitest';
import { exchange, MIB, type Bounds } from './exchange.js';
import { listen } from '../registry.fixtures.js';

async function ask(answer: (response: http.ServerResponse) => unknown, reserve: Bounds['reserve']) {
  const url = new URL(`http://${await listen(http.createServer((_, response) => void answer(response)))}`);
  const request = { method: 'GET', url, accept: '*/*', maxBytes: 4 * MIB } as const;
  return exchange({ host: url.hostname, port: url.port }, request, { timeoutMs: 30_000, reserve });
}

test.each<[string, (response: http.ServerResponse) => unknown, number[]]>([
  ['a small body reserves nothing', (r) => r.end(Buffer.alloc(1000)), []],
  ['a large one reserves its length', (r) => r.end(Buffer.alloc(MIB)), [MIB]],
  ['one of unknown length reserves the limit', (r) => r.write(Buffer.alloc(MIB), () => r.end()), [4 * MIB]],
  ['one that is cut off gives its memory back too', (r) => r.write(Buffer.alloc(MIB), () => r.destroy()), [4 * MIB]],
])('%s', async (_name, answer, expected) => {
  const givenBack: number[] = [];
  await ask(answer, (bytes) => Promise.resolve(() => void givenBack.push(bytes))).catch(() => undefined);
  expect(givenBack).toEqual(expected);
});

test('a large body is left unread until there is memory for it', async () => {
  let grant: ((giveBack: () => void) => void) | undefined;
  const whole = (response: http.ServerResponse) => response.end(Buffer.alloc(MIB));
  const settled = vi.fn();
  const waiting = ask(whole, () => new Promise((resolve) => (grant = resolve))).finally(settled);
  await vi.waitUntil(() => grant, 20_000);
  // In the time that this one takes, the first would have been read too.
  await ask(whole, () => Promise.resolve(() => undefined));
  expect(settled).not.toHaveBeenCalled();
  grant?.(() => undefined);
  expect((await waiting).body.length).toBe(MIB);
});
