import { lookup } from 'node:dns/promises';
import { setImmediate as settle } from 'node:timers/promises';
import { beforeEach, expect, test, vi } from 'vitest';
import { Resolver } from './resolver.js';
import { Ticket } from './ticket.js';

vi.mock('node:dns/promises', () => ({ lookup: vi.fn() }));

const FOUND = [{ address: '192.0.2.1', family: 4 }];
const begun = () => vi.mocked(lookup).mock.calls.map(([name]) => name);
let resolver: Resolver;

beforeEach(() => {
  resolver = new Resolver();
  vi.mocked(lookup)
    .mockReset()
    .mockImplementation(async (name) => (name.startsWith('slow') ? new Promise(() => {}) : FOUND));
});

function ask(tenant: string, name: string) {
  const ticket = new Ticket();
  ticket.join(tenant);
  return { ticket, answer: resolver.resolve(name, (share) => ticket.firstTurn(share, new AbortController())) };
}

test('tenants with many slow names take one thread each, and delay no other', async () => {
  for (const tenant of ['a', 'b', 'c']) for (let index = 0; index < 40; index++) ask(tenant, `slow-${tenant}-${index}`);
  ask('a', 'quick');
  expect(await ask('d', 'quick').answer).toEqual(FOUND);
  expect(begun()).toEqual(['slow-a-0', 'slow-b-0', 'slow-c-0', 'quick']);
});

test("an inspection that another tenant joins gets that tenant's turn", async () => {
  ask('a', 'slow');
  const { ticket, answer } = ask('a', 'quick');
  await settle();
  expect(begun()).toEqual(['slow']);
  ticket.join('b');
  expect(await answer).toEqual(FOUND);
});

test('a burst of connections to one host resolves it once', async () => {
  await Promise.all(Array.from({ length: 16 }, () => ask('a', 'quick').answer));
  expect(begun()).toEqual(['quick']);
});
