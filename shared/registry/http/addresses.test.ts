import { lookup } from 'node:dns/promises';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { addressFault, guardedLookup } from './addresses.js';

const kindOf = (fault: string | undefined) => fault?.split(' ')[1];

test.each([
  ['0.0.0.0', 'unspecified', 'unspecified'],
  ['::', 'unspecified', 'unspecified'],
  ['::ffff:0.0.0.0', 'unspecified', 'unspecified'],
  ['169.254.1.1', 'link-local', 'link-local'],
  ['::ffff:a9fe:101', 'link-local', 'link-local'],
  ['64:ff9b::a9fe:101', 'link-local', 'link-local'],
  ['febf::1%eth0', 'link-local', 'link-local'],
  ['fd00:ec2::254', 'metadata', 'metadata'],
  ['FD00:0EC2:ffff::23', 'metadata', 'metadata'],
  ['fd00:ec3::254', undefined, undefined],
  ['127.8.9.1', 'loopback', undefined],
  ['::1', 'loopback', undefined],
  ['::ffff:127.0.0.1', 'loopback', undefined],
  ['10.0.0.1', undefined, undefined],
  ['169.255.0.1', undefined, undefined],
  ['fd00::1', undefined, undefined],
  ['203.0.113.1', undefined, undefined],
])('%s: %s, and with loopback allowed: %s', (address, strict, lenient) => {
  expect([kindOf(addressFault(address, false)), kindOf(addressFault(address, true))]).toEqual([strict, lenient]);
});

test('a name is judged by the addresses that it resolves to', async () => {
  const resolve = (allowLoopback: boolean) =>
    promisify(guardedLookup(allowLoopback, (name) => lookup(name, { all: true })))('localhost', { all: true });
  await expect(resolve(false)).rejects.toThrow('localhost is a loopback address');
  expect(await resolve(true)).toContainEqual({ address: '127.0.0.1', family: 4 });
});
