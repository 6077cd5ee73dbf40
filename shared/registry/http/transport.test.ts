// The guards, met through whole inspections of registries that misbehave.
import http from 'node:http';
import net from 'node:net';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { inspecting } from '../inspector.fixtures.js';
import { listen, TestRegistry, TLS } from '../registry.fixtures.js';

const BOTH = 'amd64,arm64';
const LOGIN = 'robot:secret';
const GZIP = { 'content-encoding': 'gzip' };

const redirectTo = (origin: string) => (request: http.IncomingMessage, response: http.ServerResponse) =>
  response.writeHead(307, { location: origin + request.url }).end();
const flood = (status: number) => (response: http.ServerResponse) => {
  const more = () => response.destroyed || response.write(Buffer.alloc(2 ** 16), more);
  response.writeHead(status);
  more();
};

test.each<[string, (response: http.ServerResponse) => unknown, string]>([
  [
    'a 404',
    (r) => r.writeHead(404).end('{"errors":[{"code":"NAME_UNKNOWN","message":"private"}]}'),
    'final: HOST answered 404 NAME_UNKNOWN',
  ],
  ['text for a code', (r) => r.writeHead(403).end('{"errors":[{"code":"robot:secret"}]}'), 'final: HOST answered 403'],
  ['a 429', (r) => r.writeHead(429).end(), 'retry: HOST answered 429'],
  ['a 502', (r) => r.writeHead(502).end('<html>'), 'retry: HOST answered 502'],
  ['a hang-up', (r) => r.destroy(), 'retry: HOST cannot be reached: ECONNRESET'],
  ['an endless manifest', flood(200), 'final: HOST answered 200 with more than 4 MiB'],
  ['an endless error', flood(404), 'final: HOST answered 404 with more than 1 MiB'],
  [
    'a body that unpacks to too much',
    (r) => r.writeHead(200, GZIP).end(gzipSync(Buffer.alloc(5 * 2 ** 20))),
    'final: HOST sent a body that does not unpack to 4 MiB or less',
  ],
  ['a redirect to nowhere', (r) => r.writeHead(302).end(), 'final: HOST redirects to no valid URL'],
  [
    'an unknown challenge',
    (r) => r.writeHead(401, { 'www-authenticate': 'Negotiate' }).end(),
    'final: HOST answered 401',
  ],
])('%s', async (_name, answer, expected) => {
  const registry = await TestRegistry.start();
  registry.intercept = ({ method }, response) => [method === 'HEAD' ? response.end() : answer(response)];
  expect(await inspecting()(registry.image)).toBe(expected.replace('HOST', registry.host));
});

test.each([
  ['silence', () => true],
  [
    'a body that never ends',
    ({ method }: http.IncomingMessage, response: http.ServerResponse) => method === 'GET' && [response.write('{')],
  ],
])('%s times out', async (_name, intercept) => {
  const registry = Object.assign(await TestRegistry.start(), { intercept });
  expect(await inspecting({ requestMs: 200 })(registry.image)).toBe(`retry: ${registry.host} timed out`);
});

test('a blob that is stored compressed is unpacked', async () => {
  const registry = await TestRegistry.start();
  registry.intercept = ({ url = '' }, response) => {
    const blob = registry.content.get(url.split('/blobs/')[1] ?? '');
    return blob && response.writeHead(200, GZIP).end(gzipSync(blob));
  };
  expect(await inspecting()(registry.image)).toBe(BOTH);
});

test('a kept connection that the host has dropped costs no attempt', async () => {
  const registry = await TestRegistry.start();
  registry.intercept = (_, response) => registry.requests.length === 2 && response.destroy();
  expect(await inspecting()(registry.image)).toBe(BOTH);
});

describe('redirects', () => {
  test.each([undefined, 'bearer', 'basic'] as const)('to another host (challenge: %s) carry no login', async (auth) => {
    const front = await TestRegistry.start({ auth: 'basic', login: LOGIN });
    const store = await TestRegistry.start({ auth, login: auth === 'basic' ? LOGIN : undefined });
    front.intercept = (request, response) =>
      request.headers.authorization && redirectTo(`https://${store.host}`)(request, response);
    const result = await inspecting()(front.image, { logins: [{ [front.host]: LOGIN }] });
    expect(result).toBe(auth === 'basic' ? `final: ${store.host} answered 401` : BOTH);
    expect(store.requests.filter(({ authorization }) => authorization && !store.tokens.has(authorization))).toEqual([]);
    expect(store.tokens.size).toBe(auth === 'bearer' ? 1 : 0);
  });

  test('end after ten', async () => {
    const registry = Object.assign(await TestRegistry.start(), { intercept: redirectTo('') });
    expect(await inspecting()(registry.image)).toMatch(/^final: .* more than 10 times/);
    expect(registry.requests).toHaveLength(11);
  });

  test('never lead down to HTTP, or to a blocked host', async () => {
    const front = await TestRegistry.start();
    const plain = await TestRegistry.start({ plain: true });
    const blocked = await TestRegistry.start();
    front.intercept = redirectTo(`http://${plain.host}`);
    expect(await inspecting()(front.image)).toMatch(/^final: .* not HTTPS/);
    front.intercept = redirectTo(`https://${blocked.host}`);
    expect(await inspecting()(front.image, { rules: { blocked: [blocked.host] } })).toMatch(/^final: .* is blocked/);
    expect([plain.connections, blocked.connections]).toEqual([0, 0]);
  });
});

describe('realms', () => {
  test('speak HTTP only for an insecure registry', async () => {
    const realm = await TestRegistry.start({ plain: true });
    realm.intercept = (_, response) => response.end('{"token":"fixed"}');
    const registry = await TestRegistry.start({ auth: 'bearer', realm: `http://${realm.host}/token` });
    registry.tokens.add('Bearer fixed');
    expect([await inspecting()(registry.image), realm.connections]).toEqual([
      expect.stringMatching(/^final: .* not an HTTPS URL/),
      0,
    ]);
    expect(await inspecting()(registry.image, { rules: { insecure: [registry.host] } })).toBe(BOTH);
  });

  test.each(['{}', 'private words', '{"token":"a\\r\\nx: y"}'])('that answer %s have sent no token', async (body) => {
    const registry = await TestRegistry.start({ auth: 'bearer' });
    registry.intercept = ({ url }, response) => url?.startsWith('/token') && response.end(body);
    expect(await inspecting()(registry.image)).toBe(`final: ${registry.host} sent no token`);
  });
});

describe('trust', () => {
  const trusting = (host: string, pem = TLS.cert) => ({ rules: { authorities: new Map([[host, pem]]) } });

  test('an authority counts for its own host alone', async () => {
    const { host, image } = await TestRegistry.start();
    expect(await inspecting()(image, trusting(host))).toBe(BOTH);
    expect(await inspecting()(image, trusting('other.invalid'))).toMatch(/^final: .* no trusted TLS certificate/);
    expect(await inspecting()(image, trusting(host, 'not PEM'))).toMatch(/^final: .* no trusted TLS certificate/);
  });

  test.each([false, true])('an untrusted host (plain: %s) is read only if it is listed as insecure', async (plain) => {
    const { host, image } = await TestRegistry.start({ plain });
    const inspect = inspecting();
    expect(await inspect(image, { rules: { authorities: new Map(), insecure: [host] } })).toBe(BOTH);
    expect(await inspect(image, { rules: { authorities: new Map() } })).toMatch(
      /^final: .* no trusted TLS certificate/,
    );
  });

  test('an insecure host that breaks a guard gets no second chance over HTTP', async () => {
    const registry = Object.assign(await TestRegistry.start(), { intercept: redirectTo('') });
    expect(await inspecting()(registry.image, { rules: { insecure: [registry.host] } })).toMatch(/^final: .* 10 times/);
  });

  test('loopback is not dialled unless it is allowed', async () => {
    const registry = await TestRegistry.start();
    expect(await inspecting({ allowLoopback: false })(registry.image)).toMatch(/^final: .*REGISTRY_ALLOW_LOOPBACK/);
    expect(registry.connections).toBe(0);
  });

  test('a host is found by its name', async () => {
    const host = (await TestRegistry.start({ plain: true })).host.replace('127.0.0.1', 'localhost');
    expect(await inspecting()(`${host}/app`, { rules: { insecure: [host] } })).toBe(BOTH);
  });
});

test('a proxy gets one kept tunnel, with the certificate still checked, and none for loopback from HTTPS_PROXY', async () => {
  const registry = await TestRegistry.start();
  const tunnels: unknown[] = [];
  const proxy = http.createServer().on('connect', ({ url }, client: net.Socket) => {
    tunnels.push(url);
    const upstream = net.connect(Number(registry.host.split(':')[1]), '127.0.0.1');
    for (const socket of [client, upstream]) socket.on('error', () => undefined);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(upstream).pipe(client);
  });
  const address = `http://${await listen(proxy)}`;
  const inspect = (rules = {}) => inspecting({ proxyFor: () => address })(registry.image, { rules });

  expect([await inspect(), tunnels]).toEqual([BOTH, [registry.host]]);
  expect(await inspect({ authorities: new Map() })).toMatch(/^final: .* no trusted TLS certificate/);
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('HTTPS_PROXY', address).stubEnv('NO_PROXY', 'other.invalid');
  expect([await inspecting({ proxyFor: undefined })(registry.image), tunnels.length]).toEqual([BOTH, 2]);
});
