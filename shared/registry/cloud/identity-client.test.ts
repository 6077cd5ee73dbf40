import dns from 'node:dns';
import http from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { TransientError, RefusedError } from '../failure.js';
import { listen } from '../registry.fixtures.js';
import { send } from './identity-client.js';

const LOOPBACK = { address: '127.0.0.1', family: 4 };
const get = (url: string) => send({ method: 'GET', url: new URL(url), headers: {} });
const serving = async (handle: http.RequestListener) => `http://${await listen(http.createServer(handle))}`;

test('follows no redirect', async () => {
  const url = await serving(({ url }, response) =>
    response.writeHead(url === '/' ? 307 : 200, { location: '/next' }).end(),
  );
  expect(await get(url)).toMatchObject({ status: 307 });
});

test('sends HTTPS through the proxy, and plain HTTP never', async () => {
  const tunnels: unknown[] = [];
  const proxy = http.createServer((_, response) => response.end('from the proxy'));
  proxy.on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.end('HTTP/1.1 503 Unavailable\r\n\r\n');
  });
  const address = `http://${await listen(proxy)}`;
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [name, value] of Object.entries({ http_proxy: address, https_proxy: address, no_proxy: 'other.test' })) {
    vi.stubEnv(name, value);
  }
  // Loopback is never proxied, so the server gets a name, which resolves without asking anyone.
  const { port } = new URL(await serving((_, response) => response.end('direct')));
  const lookup = vi.spyOn(dns, 'lookup').mockImplementation((_name, _options, done) => done(null, [LOOPBACK]));
  onTestFinished(() => lookup.mockRestore());
  expect(String((await get(`http://identity.test:${port}`)).body)).toBe('direct');
  expect(await get(`https://identity.test:${port}`)).toMatchObject({ status: 503 });
  expect(tunnels).toEqual([`identity.test:${port}`]);
});

test.each<[string, http.RequestListener, typeof TransientError]>([
  ['no answer', (request) => request.socket.destroy(), TransientError],
  ['half an answer', (request, response) => response.write('half', () => request.socket.destroy()), TransientError],
  ['an answer of over 1 MiB', (_, response) => response.end(Buffer.alloc(2 ** 20 + 1)), RefusedError],
])('%s is an error', async (_name, handle, type) => {
  await expect(get(await serving(handle))).rejects.toBeInstanceOf(type);
});
