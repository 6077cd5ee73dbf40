import { expect, test } from 'vitest';
import { proxyFromEnvironment } from './proxy.js';

const proxyFor = (server: string, env: Record<string, string>) => proxyFromEnvironment(new URL(server), env);

test.each([
  ['api.lab.test:6443', '', true],
  ['api.lab.test:6443', '*', false],
  ['api.lab.test:6443', 'other.test, LAB.test', false],
  ['api.lab.test:6443', 'ab.test', true],
  ['api.lab.test:6443', '*.lab.test', false],
  ['lab.test', '.lab.test', true],
  ['api.lab.test:6443', 'lab.test:6443', false],
  ['api.lab.test', 'lab.test:6443', true],
  ['192.0.2.7:6443', '192.0.2.0/24', false],
  ['192.0.2.7:6443', '192.0.2.8,192.0.2.0/99,2.7', true],
  ['[2001:db8::7]:6443', '2001:db8::/32', false],
  ['[2001:db8::7]:6443', '[2001:db8::7]:6443', false],
  ['127.0.0.2:6443', '', false],
  ['[::1]:6443', '', false],
  ['localhost', '', false],
])('%s with NO_PROXY=%s goes through the proxy: %s', (host, NO_PROXY, proxied) => {
  expect(proxyFor(`https://${host}`, { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY })).toBe(
    proxied ? 'http://proxy.test:3128' : undefined,
  );
});

test('each scheme has its own variable, in either case', () => {
  expect(proxyFor('http://lab.test', { HTTPS_PROXY: 'http://a.test' })).toBeUndefined();
  expect(proxyFor('https://lab.test', { https_proxy: 'socks5://a.test' })).toBe('socks5://a.test');
});
