import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { HostQueue, type Turn } from './host-queue.js';
import { Ticket } from './ticket.js';
import { finding, inspecting } from '../inspector.fixtures.js';
import { TestRegistry } from '../registry.fixtures.js';

const BOTH = 'amd64,arm64';
const times = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, i) => make(i));

function latch(): { opened: Promise<void>; open: () => void } {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

describe('waiting for a host', () => {
  /** Fills a tenant's share with `work`, and puts one more inspection in line behind it. */
  function behind(work: (turn: Turn) => Promise<unknown>) {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'setTimeout', 'performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const admission = new HostQueue(15_000);
    const run = (inspect: typeof work, ticket = new Ticket()) => {
      ticket.join('busy');
      return admission.run('a.io', ticket, inspect).catch((error: unknown) => (error as Error).message);
    };
    void Promise.all(times(16, () => run(work)));
    const ticket = new Ticket();
    return { ticket, outcome: run(() => Promise.resolve('admitted'), ticket) };
  }
  const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
  const answering = async (turn: Turn) => {
    for (let answers = 0; answers < 6; answers++) {
      await sleep(10_000);
      turn.answered();
    }
  };

  test.each<[string, (turn: Turn) => Promise<unknown>, string, number]>([
    ['that answers is no failure, and is off the clock', answering, 'admitted', 60_000],
    ['whose answers wait for memory is the same', (turn) => turn.offTheClock(sleep(60_000)), 'admitted', 60_000],
    ['that is dead ends with a shared timeout, on the clock', () => sleep(60_000), 'a.io timed out', 0],
    [
      'that dies counts its silence alone',
      (turn) => answering(turn).then(() => sleep(30_000)),
      'a.io timed out',
      60_000,
    ],
  ])('%s', async (_name, work, expected, queuedMs) => {
    const { ticket, outcome } = behind(work);
    await vi.advanceTimersByTimeAsync(100_000);
    expect([await outcome, ticket.queuedMs(), vi.getTimerCount()]).toEqual([expected, queuedMs, 0]);
  });
});

test('a busy tenant gets 16 inspections at a time, and holds up neither another host nor another tenant', async () => {
  const stalled = await TestRegistry.start();
  const healthy = await TestRegistry.start();
  const inspect = inspecting();
  const { opened, open } = latch();
  stalled.intercept = ({ url }) => !url?.includes('/app-39/') && opened;
  const busy = times(40, (i) => inspect(`${stalled.image}-${i}`));
  await vi.waitUntil(() => stalled.requests.length >= 16, 20_000);
  expect([await inspect(healthy.image), stalled.requests.length]).toEqual([BOTH, 16]);

  // The quiet tenant wants the very image that is last in the busy one's queue, and they share one inspection.
  expect(await inspect(`${stalled.image}-39`, { tenant: 'quiet' })).toBe(BOTH);
  expect([await busy[39], stalled.requests.length]).toEqual([BOTH, 20]);
  open();
  expect(new Set(await Promise.all(busy))).toEqual(new Set([BOTH]));
});

test('the images that wait for a dead host share its timeout, and go on to the next route', async () => {
  const dead = Object.assign(await TestRegistry.start(), { intercept: () => true });
  const inspect = inspecting({ requestMs: 300 });
  const rules = { tagMirrors: [{ source: 'a.invalid', mirrors: [dead.host] }], blocked: ['a.invalid'] };
  const results = await Promise.all(times(100, (i) => inspect(`a.invalid/app-${i}`, { rules })));
  expect(new Set(results)).toEqual(new Set([`retry: ${dead.host} timed out`]));
  expect(dead.connections).toBeLessThanOrEqual(16);
});

test("a failure tells how long its pod has queued, also for the pod's other images", async () => {
  const registry = await TestRegistry.start();
  const find = finding();
  const { opened, open } = latch();
  registry.intercept = ({ url }, response) => (url?.includes('/down/') ? response.writeHead(503).end() : opened);
  const ahead = times(16, (i) => find(`${registry.image}-${i}`));
  const own = find(registry.image, { pod: 'web' });
  await vi.waitUntil(() => registry.requests.length >= 16, 20_000);
  open();
  await Promise.all([...ahead, own]);
  const failed = await find(`${registry.host}/down`, { pod: 'web' });
  expect('failure' in failed && failed.failure.queuedMs).toBeGreaterThan(0);
});

test("one tenant's unfinished large bodies leave memory for another's", async () => {
  const registry = await TestRegistry.start({ noDigests: true });
  const inspect = inspecting();
  const { opened, open } = latch();
  const large = JSON.stringify({ ...registry.index('arm64'), padding: 'x'.repeat(200_000) });
  let begun = 0;
  registry.intercept = async ({ method, url = '' }, response) => {
    if (method !== 'GET' || !url.endsWith('/latest')) return false;
    // With no length given, each may be 4 MiB. The busy tenant's 32 would be more than the whole budget.
    response.write(large, () => begun++);
    if (url.includes('/app-')) await opened;
    return response.end();
  };
  const second = Object.assign(await TestRegistry.start({ noDigests: true }), { intercept: registry.intercept });
  second.index('arm64');
  const busy = [registry, second].flatMap(({ image }) => times(16, (i) => inspect(`${image}-${i}`)));
  await vi.waitUntil(() => begun === 32, 20_000);
  expect(await inspect(registry.image, { tenant: 'quiet' })).toBe('arm64');
  open();
  expect(new Set(await Promise.all(busy))).toEqual(new Set(['arm64']));
});
