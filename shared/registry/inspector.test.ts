import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as v from 'valibot';
import { UnreachableFromCli, type World } from '../sdk/contract.js';
import { inspecting } from './inspector.fixtures.js';
import { TestRegistry } from './registry.fixtures.js';

const BOTH = 'amd64,arm64';

describe('cost', () => {
  test('a burst shares one inspection on one connection, and Always then costs one request', async () => {
    const registry = await TestRegistry.start({ auth: 'bearer' });
    const inspect = inspecting();
    const burst = () => Promise.all(Array.from({ length: 50 }, () => inspect(registry.image, { fresh: true })));
    expect(new Set(await burst())).toEqual(new Set([BOTH]));
    expect(registry.requests).toHaveLength(6);
    await burst();
    expect([registry.requests.length, registry.connections]).toEqual([7, 1]);
  });

  test('a tag is cached per OS unless the pod says Always, and a digest even then', async () => {
    const registry = await TestRegistry.start();
    const inspect = inspecting();
    await inspect(registry.image);
    const digest = registry.tag({ manifests: [registry.entry('s390x'), registry.entry('amd64', { os: 'windows' })] });
    expect(await inspect(registry.image)).toBe(BOTH);
    expect(await inspect(registry.image, { fresh: true })).toBe('s390x');
    expect(await inspect(registry.image, { os: 'windows' })).toBe('amd64');
    await inspect(`${registry.image}@${digest}`, { fresh: true });
    registry.content.clear();
    expect(await inspect(`${registry.image}@${digest}`, { fresh: true })).toBe('s390x');
  });

  test('pods that ask during a pause add no attempt, and a late success stands', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const registry = await TestRegistry.start();
    const inspect = inspecting();
    registry.intercept = (_, response) => response.writeHead(503).end();
    await Promise.all([inspect(registry.image), inspect(registry.image)]);
    registry.intercept = undefined;
    expect([await inspect(registry.image), registry.requests.length]).toEqual([
      `retry: ${registry.host} answered 503`,
      1,
    ]);
    vi.advanceTimersByTime(500);
    expect(await inspect(registry.image)).toBe(BOTH);
  });

  test('in the command, a failure starts no schedule that the next pod would take for real', async () => {
    const registry = await TestRegistry.start();
    const inspect = inspecting();
    registry.intercept = (_, response) => response.writeHead(503).end();
    const cached = <T>(_key: string, _ttlMs: number, load: () => Promise<T>) =>
      load().catch((error) => Promise.reject(new UnreachableFromCli(error.message)));
    for (let pod = 0; pod < 2; pod++)
      expect(await inspect(registry.image, { cached })).toBe(`unreachable: ${registry.host} answered 503`);
  });
});

test('any failure moves on to the next mirror, and one that may pass keeps the image in play', async () => {
  const down = await TestRegistry.start();
  const source = await TestRegistry.start();
  down.intercept = (_, response) => response.writeHead(503).end();
  const rules = { tagMirrors: [{ source: source.host, mirrors: [down.host] }] };
  expect(await inspecting()(source.image, { rules })).toBe(BOTH);
  expect(await inspecting()(`${source.image}:absent`, { rules })).toBe(`retry: ${down.host} answered 503`);
});

test.each([[['wasm']], [{ architectures: ['x86_64'] }], [{ architectures: [] }], ['junk']])(
  'a cached %j is not taken for a result',
  async (stored) => {
    const registry = await TestRegistry.start();
    const cached: World['cached'] = (_key, _ttlMs, load, schema) =>
      !schema || v.is(schema, stored) ? Promise.resolve(stored as never) : load();
    expect(await inspecting()(registry.image, { cached })).toBe(BOTH);
  },
);
