// A pod's author chooses the hosts that we dial, so some addresses are out of bounds.
import type { LookupAddress } from 'node:dns';
import { BlockList, type LookupFunction } from 'node:net';
import { ImageError } from '../failure.js';

const familyOf = (address: string) => (address.includes(':') ? 'ipv6' : 'ipv4');

function ranges(prefixLengths: Record<string, number>): BlockList {
  const list = new BlockList();
  for (const [base, length] of Object.entries(prefixLengths)) list.addSubnet(base, length, familyOf(base));
  return list;
}

// An IPv4 range also covers its addresses mapped into IPv6; through NAT64 they need a range of their own.
const UNSPECIFIED = ranges({ '0.0.0.0': 8, '::': 128 });
const LINK_LOCAL = ranges({ '169.254.0.0': 16, 'fe80::': 10, '64:ff9b::a9fe:0': 112 });
/** AWS serves credentials here. The range is private rather than link-local. */
const AWS_METADATA = ranges({ 'fd00:ec2::': 32 });
const LOOPBACK = ranges({ '127.0.0.0': 8, '::1': 128 });

/** Why this IP address may not be dialled, if it may not. */
export function addressFault(address: string, allowLoopback: boolean): string | undefined {
  const isIn = (list: BlockList) => list.check(address.replace(/%.*/, ''), familyOf(address));
  if (isIn(UNSPECIFIED)) return 'an unspecified address';
  if (isIn(LINK_LOCAL)) return 'a link-local address';
  if (isIn(AWS_METADATA)) return 'a metadata address';
  if (isIn(LOOPBACK) && !allowLoopback) return 'a loopback address, and REGISTRY_ALLOW_LOOPBACK is not set';
  return undefined;
}

/** The socket gets the very addresses that were checked, so a name cannot change its answer in between. */
export function guardedLookup(
  allowLoopback: boolean,
  resolve: (hostname: string) => Promise<LookupAddress[]>,
): LookupFunction {
  return (hostname, { all }, done) => {
    resolve(hostname).then(
      (addresses) => {
        const [fault] = addresses.flatMap(({ address }) => addressFault(address, allowLoopback) ?? []);
        if (fault) done(new ImageError(`${hostname} is ${fault}`), []);
        else done(null, all ? addresses : (addresses[0]?.address ?? ''), addresses[0]?.family);
      },
      (error: unknown) => done(error as Error, []),
    );
  };
}
