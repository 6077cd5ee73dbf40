import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createHash } from 'node:crypto';
import * as v from 'valibot';
import { UnreachableFromCli, type World } from '../sdk/contract.js';
import { MemoryWorld } from '../testing/memory-world.js';
import { inspecting } from './inspector.fixtures.js';
import { TestRegistry } from './registry.fixtures.js';

const BOTH = 'amd64,arm64';

function freezeDate(): void {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
}

describe('cost', () => {
  test('1,000 pods of one tag within a minute cost two HEADs, and no manifest twice', async () => {
    freezeDate();
    const registry = await TestRegistry.start();
    const inspect = inspecting();
    for (let batch = 0; batch < 100; batch++) {
      expect(new Set(await Promise.all(Array.from({ length: 10 }, () => inspect(registry.image))))).toEqual(
        new Set([BOTH]),
      );
      vi.advanceTimersByTime(600);
    }
    const asked = (wanted: string) => registry.requests.filter(({ method }) => method === wanted).map(({ url }) => url);
    expect([asked('HEAD').length, asked('GET').length, new Set(asked('GET')).size]).toEqual([2, 3, 3]);
  });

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
    expect(await inspect(registry.image)).toBe('s390x');
    expect(await inspect(registry.image, { os: 'windows' })).toBe('amd64');
    await inspect(`${registry.image}@${digest}`, { fresh: true });
    registry.content.clear();
    expect(await inspect(`${registry.image}@${digest}`, { fresh: true })).toBe('s390x');
  });

  test('pods that ask during a pause add no attempt, and a late success stands', async () => {
    freezeDate();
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

describe('what can change', () => {
  async function known() {
    freezeDate();
    const registry = await TestRegistry.start();
    const inspect = inspecting();
    expect(await inspect(registry.image)).toBe(BOTH);
    vi.advanceTimersByTime(30_000);
    return { registry, inspect };
  }

  test('a tag is resolved again after 30 s, and a digest is not', async () => {
    const { registry, inspect } = await known();
    const pinned = `${registry.image}@${registry.tag(registry.index('amd64'))}`;
    expect([await inspect(registry.image), await inspect(pinned)]).toEqual(['amd64', 'amd64']);
    vi.advanceTimersByTime(3_600_000);
    registry.requests.length = 0;
    expect([await inspect(pinned), registry.requests]).toEqual(['amd64', []]);
  });

  test.each(['tag', 'digest'])('an entry that was missing is asked for again after 30 s, by %s', async (by) => {
    freezeDate();
    const registry = await TestRegistry.start();
    const inspect = inspecting();
    const image = by === 'tag' ? registry.image : `${registry.image}@${registry.tag(registry.index('amd64', 'arm64'))}`;
    registry.content.delete(registry.entry('amd64').digest);
    expect(await inspect(image)).toBe('arm64');
    registry.entry('amd64');
    vi.advanceTimersByTime(29_999);
    expect(await inspect(image)).toBe('arm64');
    vi.advanceTimersByTime(1);
    expect(await inspect(image)).toBe(BOTH);
  });

  test.each<[string, TestRegistry['intercept']]>([
    ['fails', (_, response) => response.writeHead(503).end()],
    ['throttles', (_, response) => response.writeHead(429, { 'retry-after': '3600' }).end()],
    ['hangs up', (request) => request.socket.destroy()],
    ['is silent', () => true],
  ])('while the registry %s, the last answer stands', async (_name, intercept) => {
    const { registry, inspect } = await known();
    registry.intercept = intercept;
    for (const fresh of [false, true, false]) expect(await inspect(registry.image, { fresh })).toBe(BOTH);
  });

  test('the last answer does not stand for a tag that is gone, or known to have moved', async () => {
    const { registry, inspect } = await known();
    registry.content.delete('latest');
    expect(await inspect(registry.image)).toMatch(/^final: .* 404/);
    registry.tag(registry.index('amd64'));
    registry.intercept = ({ method }, response) => method === 'GET' && response.writeHead(503).end();
    expect(await inspect(registry.image)).toMatch(/^retry: .* 503/);
  });

  test('a registry that was given up on holds no later pod, and is believed as soon as it answers', async () => {
    freezeDate();
    const registry = await TestRegistry.start();
    const inspect = inspecting();
    registry.intercept = (_, response) => response.writeHead(503).end();
    while ((await inspect(registry.image)).startsWith('retry')) vi.advanceTimersByTime(4000);
    expect(await inspect(`${registry.image}-2`)).toBe(`final: ${registry.host} answered 503`);
    registry.intercept = () => true;
    expect(await inspect(`${registry.image}-3`)).toBe(`final: ${registry.host} still does not answer`);
    registry.intercept = undefined;
    expect(await inspect(registry.image)).toBe(BOTH);
  });
});

test('a mirror on another host is told which registry it stands for', async () => {
  const mirror = await TestRegistry.start({ plain: true });
  const tagMirrors = [{ source: 'a.invalid', mirrors: [mirror.host], mirrorSourcePolicy: 'NeverContactSource' }];
  expect(await inspecting()('a.invalid/app', { rules: { tagMirrors, insecure: [mirror.host] } })).toBe(BOTH);
  expect(new Set(mirror.requests.map(({ url }) => url.split('?')[1]))).toEqual(new Set(['ns=a.invalid']));
});

test('a short name is looked for in each search registry, and a full one only in its own', async () => {
  const [lacking, having] = await Promise.all([TestRegistry.start(), TestRegistry.start()]);
  lacking.content.clear();
  const rules = { search: [lacking.host, having.host], blocked: ['docker.io'] };
  expect(await inspecting()('app', { rules })).toBe(BOTH);
  expect([lacking, having].map(({ requests }) => requests[0].url)).toEqual(Array(2).fill('/v2/app/manifests/latest'));
  expect(await inspecting()('docker.io/app', { rules })).toBe(
    'final: docker.io/library/app is blocked by blockedRegistries',
  );
});

test('what release 0.1.0 cached is passed over', async () => {
  const registry = await TestRegistry.start();
  const { host } = registry;
  const digest = registry.tag(registry.index('amd64', 'arm'));
  const world = new MemoryWorld();
  const byTag = [[{ host, path: 'app', insecure: false, logins: [] }], 'latest', 'linux', 6 * 3_600_000];
  for (const parts of [byTag, [host, 'app', undefined, digest, 'linux']]) {
    const key = `image:${createHash('sha256')
      .update(JSON.stringify([2, parts]))
      .digest('hex')}`;
    await world.cached(key, 60_000, async () => ({ architectures: ['amd64', 'arm', 'arm64'] }));
  }
  expect(await inspecting()(registry.image, { cached: world.cached.bind(world) })).toBe('amd64,arm');
});

test('any failure moves on to the next mirror, and one that may pass keeps the image in play', async () => {
  const down = await TestRegistry.start();
  const source = await TestRegistry.start();
  down.intercept = (_, response) => response.writeHead(503).end();
  const rules = { tagMirrors: [{ source: source.host, mirrors: [down.host] }] };
  expect(await inspecting()(source.image, { rules })).toBe(BOTH);
  expect(await inspecting()(`${source.image}:absent`, { rules })).toBe(`retry: ${down.host} answered 503`);
});

test.each([[['wasm']], [{ architectures: ['amd64'] }], [{ support: { architectures: [] }, digest: '' }], ['junk']])(
  'a cached %j is not taken for a result',
  async (stored) => {
    const registry = await TestRegistry.start();
    const cached: World['cached'] = (_key, _ttlMs, load, schema) =>
      !schema || v.is(schema, stored) ? Promise.resolve(stored as never) : load();
    expect(await inspecting()(registry.image, { cached })).toBe(BOTH);
  },
);
