// What the nodes go through to get from one merged config to another.
import { listOf, recordOf } from '../../../../../shared/data/loose-json.js';
import { sameJson } from '../../../../../shared/data/merge-patch.js';
import { decodeContents } from '../../../../../shared/kube/ignition.js';
import { doubt, strongest, type Action, type Effect } from '../comparison.js';
import type { Parts } from './merge.js';
import { drainFor } from './registries.js';
import type { Rules } from './releases.js';

/** What decides the effects, beside the configs. */
export interface Cluster {
  rules: Rules;
  /** The spec of MachineConfiguration `cluster`. */
  settings: Record<string, unknown>;
  isSingleNode: boolean;
  overridesRegistryDrain: boolean;
  runsRhel10: boolean;
}

const ALWAYS_REBOOT = ['osImageURL', 'kernelType', 'kernelArguments', 'extensions'];
const FIXED = /^(fips|config\.kernelArguments|passwd\.groups|storage\.(disks|filesystems|raid|directories|links))$/;
const ACTION_OF = new Map<unknown, Action>([
  ['None', 'none'],
  ['Reload', 'reload'],
  ['DaemonReload', 'reload'],
  ['Restart', 'restart'],
  ['Drain', 'drain'],
]);

export const changedParts = (before: Parts, after: Parts): string[] =>
  [...new Set([...before.keys(), ...after.keys()])]
    .filter((part) => !sameJson(before.get(part), after.get(part)))
    .sort();

/** By part, for each that differs. */
export function effectsOf(before: Parts, after: Parts, cluster: Cluster): Map<string, Effect> {
  return new Map(changedParts(before, after).map((part) => [part, effectOf(part, before, after, cluster)]));
}

function effectOf(part: string, before: Parts, after: Parts, cluster: Cluster): Effect {
  const refusal = refusalOf(part, after, cluster);
  if (refusal) return { action: 'degraded', reason: refusal };
  if (FIXED.test(part)) return { action: 'none', reason: `${part} applies to new nodes alone` };
  if (ALWAYS_REBOOT.includes(part)) return { action: 'reboot', reason: `${part} changes, which always reboots` };
  if (!/^(file |unit |passwd\.users$)/.test(part)) {
    return doubt(`preview has no rule for ${part}`);
  }

  const types = policyFor(part, cluster);
  if (types.length === 0) return { action: 'reboot', reason: `no node disruption policy covers ${part}` };
  if (types.includes('Special')) return registriesEffect(before.get(part), after.get(part), cluster);
  const performed = types.filter((type) => type !== 'Drain' || !cluster.isSingleNode);
  const action = strongest(performed.map((type) => ACTION_OF.get(type) ?? 'reboot'));
  const what = part === 'passwd.users' ? 'SSH keys and passwords' : part;
  return { action, reason: `the node disruption policy for ${what} says ${types.join(', ')}` };
}

function refusalOf(part: string, after: Parts, { rules, settings, runsRhel10 }: Cluster): string | undefined {
  const value = after.get(part);
  if (FIXED.test(part)) {
    const overrides = listOf(rules.hasStorageOverrides && recordOf(settings.irreconcilableValidationOverrides).storage);
    const isAllowed = overrides.some((name) => `storage.${String(name).toLowerCase()}` === part);
    return isAllowed || (part === 'storage.links' && !value) ? undefined : `${part} cannot change on a running node`;
  }
  if (part === 'passwd.users') {
    const isSound = ({ name, sshAuthorizedKeys, passwordHash, ...rest }: Record<string, unknown>) =>
      name === 'core' && (sshAuthorizedKeys ?? passwordHash) !== undefined && Object.keys(rest).length === 0;
    if (!listOf(value).map(recordOf).every(isSound))
      return 'the only user can be core, with just SSH keys or a passwordHash';
  }
  const isRuntimeFile = rules.refusesRuncOnRhel10 && runsRhel10 && part.startsWith('file /etc/crio/crio.conf.d/');
  return isRuntimeFile && /^\s*default_?runtime\W+runc\b/im.test(textOf(value)) ? 'RHEL 10 has no runc' : undefined;
}

function textOf(file: unknown): string {
  try {
    return decodeContents(recordOf(recordOf(file).contents)).toString();
  } catch {
    return '';
  }
}

/** The types of the policy's actions; none if there is no policy. */
function policyFor(part: string, { rules, settings }: Cluster): unknown[] {
  const { files, units, sshkey } = recordOf(settings.nodeDisruptionPolicy);
  const typesOf = (policy: unknown) => listOf(recordOf(policy).actions).map((action) => recordOf(action).type);
  if (part === 'passwd.users') return typesOf(sshkey).length > 0 ? typesOf(sshkey) : ['None'];
  if (part.startsWith('unit '))
    return typesOf(listOf(units).find((each) => `unit ${String(recordOf(each).name)}` === part));

  const defaults = Object.entries(rules.defaultPolicies).flatMap(([type, paths]) =>
    paths.map((path) => ({ path, actions: [{ type }] })),
  );
  const covering = [...defaults, ...listOf(files).map(recordOf)]
    .map((policy) => ({ policy, prefix: `file ${String(policy.path)}`.replace(/\/*$/, '/') }))
    .filter(({ prefix }) => `${part}/`.startsWith(prefix));
  // The sort is stable, so the user's policy for a path comes after the default.
  return typesOf(covering.sort((a, b) => a.prefix.length - b.prefix.length).at(-1)?.policy);
}

function registriesEffect(before: unknown, after: unknown, cluster: Cluster): Effect {
  try {
    const cause = drainFor(before, after);
    if (!cause) return { action: 'reload', reason: 'registries.conf takes no source of images away' };
    if (!cluster.isSingleNode && !cluster.overridesRegistryDrain) return { action: 'drain', reason: cause };
    return { action: 'reload', reason: `${cause}, but this cluster skips the drain` };
  } catch {
    return doubt('registries.conf cannot be read as TOML');
  }
}
