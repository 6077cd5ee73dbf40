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
export type ImageAnswer = { architectures: string[]; anyCpu?: true } | { error: string };

/** May throw a `SettingError`. The inspector itself never rejects. */
export function imageInspector(world: World, settings: Settings): (query: ImageQuery) => Promise<ImageAnswer> {
  const placement = readSettings(settings);
  const inspector = new Inspector(placement);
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
      moreLogins: ({ host }) => world.ownLogins?.(host) ?? [],
      rules: await (rules ??= readRules(new Reads(world), placement)),
      cached: world.cached.bind(world),
    };
    const finding = await inspector.inspect({ name: image, fresh: true, volume }, inquiry);
    if ('architectures' in finding) return { architectures: finding.architectures, anyCpu: finding.anyCpu };
    return { error: 'unreachable' in finding ? finding.unreachable : finding.failure.error };
  };
}
