import { text } from 'node:stream/consumers';
import { describe, expect, test, vi } from 'vitest';
import { UnreachableFromCli } from '../../sdk/contract.js';
import { base64 } from '../logins.fixtures.js';
import { TransientError, RefusedError } from '../failure.js';
import { inspecting } from '../inspector.fixtures.js';
import { fixedLogin, type Login } from './login.js';
import { TestRegistry } from '../registry.fixtures.js';

const BOTH = 'amd64,arm64';
const LOGIN = 'robot:secret';
const CREDENTIALS = { username: 'robot', password: 'secret' };

const grantsOf = ({ requests }: TestRegistry) => requests.filter(({ url }) => url.startsWith('/token'));

test.each(['basic', 'bearer'] as const)('by %s, each login is tried, and none is lent to a stranger', async (auth) => {
  const registry = await TestRegistry.start({ auth, login: LOGIN });
  const inspect = inspecting();
  const logins = [{ [registry.host]: 'robot:expired' }, { [registry.host]: LOGIN }];
  expect(await inspect(registry.image, { logins })).toBe(BOTH);
  expect(await inspect(registry.image)).toBe(`final: ${registry.host} answered 401`);
  expect(await inspect(registry.image, { logins: logins.slice(0, 1) })).toBe(`final: ${registry.host} answered 401`);
});

test('a stale login does not hide a public image', async () => {
  const registry = await TestRegistry.start({ auth: 'bearer' });
  registry.intercept = ({ url, method, headers }, response) =>
    url?.startsWith('/token') && (headers.authorization ?? method === 'POST') && response.writeHead(401).end();
  expect(await inspecting()(registry.image, { logins: [{ [registry.host]: 'robot:expired' }] })).toBe(BOTH);
});

test('in the command too, a refusal of the manifest moves on to the next login', async () => {
  const registry = await TestRegistry.start({ auth: 'basic', login: LOGIN });
  const image = `${registry.image}@${registry.tag(registry.manifest('arm64'))}`;
  const cached = <T>(_key: string, _ttlMs: number, load: () => Promise<T>) =>
    load().catch((cause: unknown) => Promise.reject(new UnreachableFromCli('failed', { cause })));
  const logins = [{ [registry.host]: 'robot:expired' }, { [registry.host]: LOGIN }];
  expect(await inspecting()(image, { logins, cached })).toBe('arm64');
});

describe('the realm', () => {
  test('is asked for a pull token, and again only once the token is refused', async () => {
    const registry = await TestRegistry.start({ auth: 'bearer', login: LOGIN });
    const inspect = inspecting();
    const ask = () => inspect(registry.image, { fresh: true, logins: [{ [registry.host]: LOGIN }] });
    expect([await ask(), await ask()]).toEqual([BOTH, BOTH]);
    expect(grantsOf(registry)).toEqual([
      {
        method: 'GET',
        url: '/token?service=test&scope=repository%3Aapp%3Apull',
        authorization: `Basic ${base64(LOGIN)}`,
      },
    ]);
    registry.tokens.clear();
    expect([await ask(), grantsOf(registry).length]).toEqual([BOTH, 2]);
  });

  test("is asked for the challenge's scopes and ours, each once and in a parameter of its own", async () => {
    const registry = await TestRegistry.start({ auth: 'bearer' });
    const challenge = `Bearer realm="https://${registry.host}/token?account=a",scope="aws repository:app:pull x:y:z"`;
    registry.intercept = ({ url, headers }, response) =>
      url?.startsWith('/v2') &&
      !headers.authorization &&
      response.writeHead(401, { 'www-authenticate': challenge }).end();
    expect(await inspecting()(registry.image)).toBe(BOTH);
    expect(grantsOf(registry).map(({ url }) => decodeURIComponent(url))).toEqual([
      '/token?account=a&scope=repository:app:pull&scope=aws&scope=x:y:z',
    ]);
  });

  test.each([
    [CREDENTIALS, { grant_type: 'password', ...CREDENTIALS }],
    [
      { username: '<token>', password: 'long' },
      { grant_type: 'refresh_token', refresh_token: 'long' },
    ],
  ])('may take %j by POST alone', async (credentials, grant) => {
    const registry = await TestRegistry.start({ auth: 'bearer' });
    const forms: object[] = [];
    registry.tokens.add('Bearer posted');
    registry.intercept = async (request, response) => {
      if (!request.url?.startsWith('/token')) return false;
      if (request.method !== 'POST') return response.writeHead(405).end();
      forms.push(Object.fromEntries(new URLSearchParams(await text(request))));
      return response.end('{"Access_Token":"posted"}');
    };
    expect(await inspecting()(registry.image, { moreLogins: () => [fixedLogin(credentials)] })).toBe(BOTH);
    expect(forms).toEqual([{ ...grant, client_id: 'sluice', service: 'test', scope: 'repository:app:pull' }]);
  });

  test('cannot pass a posted password on to another host', async () => {
    const registry = await TestRegistry.start({ auth: 'bearer' });
    const other = await TestRegistry.start();
    registry.intercept = ({ url, method }, response) =>
      url?.startsWith('/token') &&
      response.writeHead(method === 'POST' ? 307 : 405, { location: `https://${other.host}/token` }).end();
    const result = await inspecting()(registry.image, { logins: [{ [registry.host]: LOGIN }] });
    expect([result, other.connections]).toEqual([`final: ${registry.host} answered 307`, 0]);
  });
});

describe('added logins', () => {
  const added = () => ({ id: 'cloud', obtain: vi.fn(() => Promise.resolve(CREDENTIALS)) });
  const failing = (error: Error): Login => ({ id: 'failing', obtain: () => Promise.reject(error) });

  test('are obtained only after a challenge, and not for a cached image', async () => {
    const open = await TestRegistry.start();
    const locked = await TestRegistry.start({ auth: 'basic', login: LOGIN });
    const inspect = inspecting();
    const obtained: number[] = [];
    for (const { image } of [open, locked, locked]) {
      const login = added();
      expect(await inspect(image, { moreLogins: () => [login] })).toBe(BOTH);
      obtained.push(login.obtain.mock.calls.length);
    }
    expect(obtained).toEqual([0, 1, 0]);
  });

  test('come after the secrets, and never go to an insecure registry', async () => {
    const { image, host } = await TestRegistry.start({ auth: 'basic', login: LOGIN });
    const login = added();
    const moreLogins = () => [login];
    expect(await inspecting()(image, { moreLogins, logins: [{ [host]: LOGIN }] })).toBe(BOTH);
    expect(await inspecting()(image, { moreLogins, rules: { insecure: [host] } })).toBe(`final: ${host} answered 401`);
    expect(login.obtain).not.toHaveBeenCalled();
  });

  test.each([
    ['a refusal moves on', [failing(new RefusedError('no role')), added()], BOTH],
    ['a last refusal is the one reported', [failing(new RefusedError('no role'))], 'final: no role'],
    ['a passing failure is retried', [failing(new TransientError('timed out')), added()], 'retry: timed out'],
  ])('%s', async (_name, logins, expected) => {
    const { image } = await TestRegistry.start({ auth: 'bearer', login: LOGIN });
    expect(await inspecting()(image, { moreLogins: () => logins })).toBe(expected);
  });
});

test('in a pull secret, <token> is a user like any other', async () => {
  const registry = await TestRegistry.start({ auth: 'bearer', login: '<token>:secret' });
  expect(await inspecting()(registry.image, { logins: [{ [registry.host]: '<token>:secret' }] })).toBe(BOTH);
});
