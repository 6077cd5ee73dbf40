// The inspector as `sluice arch` and `sluice doctor` use it: for an image, with no pod that waits.
import { SECRET } from '../../../shared/kube/kinds.js';
import type { World } from '../../../shared/sdk/contract.js';
import type { Settings } from '../../../shared/sdk/settings.js';
import { Inspector, type Inquiry } from '../../../shared/registry/inspector.js';
import { keyringOf } from '../../../shared/registry/auth/logins.js';
import type { RegistryRules } from '../../../shared/registry/routes.js';
import { Reads } from '../reads.js';
import { readRules } from '../registry-rules.js';
import { readSettings } from '../settings.js';

export interface ImageQuery {
  image: string;
  os: string;
  /** It is only mounted, as an image volume. */
  volume?: boolean;
  pullSecrets: { namespace: string; name: string }[];
}

/** With `anyCpu` the image holds no machine code, and runs on any architecture, listed or not. */
export type ImageAnswer = { architectures: string[]; anyCpu?: true } | { error: string; transient?: true };

/** May throw a `SettingError`. The inspector never rejects, and asks a host about `atOnce` images at a time. */
export function imageInspector(
  world: World,
  settings: Settings,
  atOnce = 16,
): (query: ImageQuery) => Promise<ImageAnswer> {
  const placement = readSettings(settings);
  // The command is a single tenant, which gets half of a host's turns.
  const inspector = new Inspector({ ...placement, inspectionsPerHost: 2 * atOnce });
  let rules: Promise<RegistryRules> | undefined;

  return async ({ image, os, volume, pullSecrets }) => {
    const reads = new Reads(world);
    const [globalSecret, ...secrets] = await Promise.all(
      [placement.globalSecret, ...pullSecrets].map(({ name, namespace }) => reads.get(SECRET, name, { namespace })),
    );
    const inquiry: Inquiry = {
      pod: 'command',
      tenant: settings.namespace,
      os,
      keyring: keyringOf(secrets, globalSecret),
      moreLogins: ({ host, path }) => world.ownLogins?.(host, path) ?? [],
      rules: await (rules ??= readRules(new Reads(world), placement)),
      cached: world.cached.bind(world),
    };
    const finding = await inspector.inspect({ name: image, fresh: true, volume }, inquiry);
    if ('architectures' in finding) return { architectures: finding.architectures, anyCpu: finding.anyCpu };
    const { error, transient } = 'failure' in finding ? finding.failure : { ...finding, error: finding.unreachable };
    return { error, transient: transient || undefined };
  };
}
