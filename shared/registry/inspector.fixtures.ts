import { randomUUID } from 'node:crypto';
import { MemoryWorld } from '../testing/memory-world.js';
import { rulesWith, secretWith } from './logins.fixtures.js';
import { Inspector, type ImageResult, type Inquiry } from './inspector.js';
import { keyringOf } from './auth/logins.js';
import { TLS } from './registry.fixtures.js';
import type { RegistryRules } from './routes.js';
import type { TransportSettings } from './http/transport.js';

interface Asker extends Partial<Omit<Inquiry, 'rules'>> {
  fresh?: boolean;
  volume?: boolean;
  /** One secret each. */
  logins?: Record<string, string>[];
  rules?: Partial<RegistryRules>;
}

/** One process's inspector. */
export function finding(settings: Partial<TransportSettings> = {}) {
  const inspector = new Inspector({ allowLoopback: true, proxyFor: () => undefined, requestMs: 30_000, ...settings });
  const world = new MemoryWorld();
  return (name: string, { fresh = false, volume, logins = [], rules, ...inquiry }: Asker = {}): Promise<ImageResult> =>
    inspector.inspect(
      { name, fresh, volume },
      {
        pod: randomUUID(),
        tenant: 'shop',
        os: 'linux',
        keyring: keyringOf(logins.map(secretWith)),
        rules: rulesWith({ authorities: new Map([['*', TLS.cert]]), ...rules }),
        cached: world.cached.bind(world),
        ...inquiry,
      },
    );
}

/** The same, in words: the architectures, `any`, or the error after `final:`, `retry:` or `unreachable:`. */
export function inspecting(settings: Partial<TransportSettings> = {}) {
  const find = finding(settings);
  return async (name: string, asker?: Asker): Promise<string> => {
    const found = await find(name, asker);
    if ('architectures' in found) return found.anyCpu ? 'any' : found.architectures.toSorted().join();
    if ('unreachable' in found) return `unreachable: ${found.unreachable}`;
    return `${found.failure.retryAt ? 'retry' : 'final'}: ${found.failure.error}`;
  };
}
