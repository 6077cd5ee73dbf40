// Docker Hub counts each GET of a manifest as a pull, against a quota that the nodes share.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { base64 } from './logins.fixtures.js';
import { inspecting } from './inspector.fixtures.js';
import { TestRegistry } from './registry.fixtures.js';

const BOTH = 'amd64,arm64';
const ALWAYS = { fresh: true };

test('only a digest that is unknown costs a pull', async () => {
  const registry = await TestRegistry.start();
  const inspect = inspecting();
  const digest = registry.tag(registry.manifest('s390x'));
  registry.content.set('other', registry.content.get(digest) ?? '');
  for (const version of [':latest', ':latest', ':other', `@${digest}`]) {
    expect([await inspect(registry.image + version, ALWAYS), registry.pulls]).toEqual(['s390x', 1]);
  }
  registry.tag(registry.manifest('arm64'));
  expect([await inspect(registry.image, ALWAYS), registry.pulls]).toEqual(['arm64', 2]);
});

test.each<[number, Record<string, string>?]>([
  [200],
  [200, { 'docker-content-digest': '../../other' }],
  [400],
  [403],
  [404],
  [405],
  [501],
])('after a HEAD that answers %s %j, the tag is fetched', async (status, headers) => {
  const registry = await TestRegistry.start({ noDigests: true });
  registry.intercept = ({ method }, response) => method === 'HEAD' && response.writeHead(status, headers).end();
  expect(await inspecting()(registry.image)).toBe(BOTH);
  expect(registry.requests[1]).toMatchObject({ method: 'GET', url: '/v2/app/manifests/latest' });
});

describe('Retry-After', () => {
  const HOUR = 3_600_000;

  function freezeDate(): void {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
  }

  test.each([
    [429, () => '3600'],
    [503, () => new Date(Date.now() + HOUR).toUTCString()],
  ])('on a %s keeps us away until then, and holds no pod so long', async (status, retryAfter) => {
    freezeDate();
    const registry = await TestRegistry.start();
    const inspect = inspecting();
    registry.intercept = (_, response) => response.writeHead(status, { 'retry-after': retryAfter() }).end();
    const refused = `final: ${registry.host} answered ${status}`;
    expect(await inspect(registry.image)).toBe(refused);
    registry.intercept = undefined;
    expect([await inspect(`${registry.image}-other`), registry.requests.length]).toEqual([refused, 1]);
    vi.advanceTimersByTime(HOUR);
    expect(await inspect(registry.image)).toBe(BOTH);
  });

  test.each(['soon', '-1', '0', 'Thu, 01 Jan 1970 00:00:00 GMT'])('of "%s" asks for no wait', async (value) => {
    const registry = await TestRegistry.start();
    const inspect = inspecting();
    registry.intercept = (_, response) => response.writeHead(429, { 'retry-after': value }).end();
    expect(await inspect(registry.image)).toBe(`retry: ${registry.host} answered 429`);
    registry.intercept = undefined;
    expect(await inspect(`${registry.image}-other`)).toBe(BOTH);
  });

  test('for GET stops neither HEAD, nor the token that a HEAD needs', async () => {
    const registry = await TestRegistry.start({ auth: 'bearer' });
    const inspect = inspecting();
    await inspect(registry.image, ALWAYS);
    registry.intercept = ({ method, url }, response) =>
      method === 'GET' && url?.includes('/manifests/') && response.writeHead(429, { 'retry-after': '3600' }).end();
    expect(await inspect(`${registry.image}-new`)).toMatch(/429/);
    registry.tokens.clear();
    expect(await inspect(registry.image, ALWAYS)).toBe(BOTH);
  });

  test('for one login stops no other, of another tenant or of the same pod', async () => {
    const registry = await TestRegistry.start({ auth: 'basic', login: 'paid:1' });
    const inspect = inspecting();
    const spent = { [registry.host]: 'spent:1' };
    const paid = { [registry.host]: 'paid:1' };
    registry.intercept = ({ headers }, response) =>
      headers.authorization === `Basic ${base64('spent:1')}` &&
      response.writeHead(429, { 'retry-after': '3600' }).end();
    expect(await inspect(registry.image, { logins: [spent] })).toMatch(/429/);
    expect(await inspect(registry.image, { logins: [paid] })).toBe(BOTH);
    expect(await inspect(registry.image, { logins: [spent, paid] })).toBe(BOTH);
  });
});
