// How the operator reads MachineConfigs, and merges a pool's into one.
import { isRecord } from '../../../../../shared/data/json.js';
import { listOf, recordOf, withoutEmpties } from '../../../../../shared/data/loose-json.js';
import { compareText, type Labels } from '../../../../../shared/kube/objects.js';
import type { Rules } from './releases.js';

export const ROLE = 'machineconfiguration.openshift.io/role';

/** A config as the pieces that are compared one by one: `file /etc/motd`, `unit a.service`, `storage.disks`, `fips`. */
export type Parts = Map<string, unknown>;

/** An object that a user writes, such as `KubeletConfig max-pods`. */
export interface Origin {
  title: string;
  content: unknown;
}

/** A MachineConfig, stored or generated. */
export interface Config {
  name: string;
  labels: Labels;
  parts: Parts;
  /** What it is made from. The first is the one that `faults` are of. */
  origins: Origin[];
  /** Why the operator renders nothing for a pool that takes it. */
  faults: string[];
  /** For one that a KubeletConfig or a ContainerRuntimeConfig owns. `isGuess` if nothing tells its number. */
  generated?: { owner: string; pool: string; isGuess?: boolean };
}

export function readSpec(spec: unknown, rules: Rules): Pick<Config, 'parts' | 'faults'> {
  const { config, kernelType, ...host } = recordOf(withoutEmpties(spec));
  const { ignition, storage, systemd, passwd, ...others } = recordOf(config);
  const { version, ...options } = recordOf(ignition);
  const { files, ...volumes } = recordOf(storage);
  const { units, ...misplaced } = recordOf(systemd);
  const sections = { config: others, ignition: options, storage: volumes, systemd: misplaced, passwd };
  const parts: Parts = new Map([
    ...Object.entries({ ...host, kernelType: kernelType !== 'default' && kernelType }).filter(([, value]) => value),
    ...Object.entries(sections).flatMap(([section, fields]) =>
      Object.entries(recordOf(fields)).map(([name, value]) => [`${section}.${name}`, value] as const),
    ),
  ]);
  const faults: string[] = [];
  const add = (part: string, value: unknown) => {
    // The conversion from version 2 keeps the last of two.
    if (parts.has(part) && version !== '2.2.0') faults.push(`it has ${part} twice`);
    parts.set(part, value);
  };

  for (const { path, filesystem, append, mode, contents, ...rest } of listOf(files).map(recordOf)) {
    const part = `file ${String(path)}`;
    const kept = typeof mode === 'number' && String(version) < '3.4' ? mode & 0o777 : mode;
    if (!part.startsWith('file /')) faults.push(`the path of ${part} is relative`);
    if (append) faults.push(`${part} has append`);
    if (kept !== undefined && (typeof kept !== 'number' || kept > 0o777))
      faults.push(`the mode of ${part} is not a number up to 511 (0777)`);
    // Unlike any other field, the compression is never inherited.
    add(part, { ...rest, mode: kept, contents: { compression: '', ...recordOf(contents) } });
  }
  for (const { name, enable, ...rest } of listOf(units).map(recordOf)) {
    add(`unit ${String(name)}`, { enabled: enable, ...rest });
  }

  const unknown = (what: string, values: unknown[], known: unknown[]) =>
    values
      .filter((value) => !known.includes(value))
      .map((value) => `${what} ${JSON.stringify(value)} is not supported`);
  faults.push(
    ...unknown('the Ignition version', config ? [version ?? ''] : [], rules.ignitionVersions),
    ...unknown('kernelType', [kernelType || 'default'], ['default', 'realtime', '64k-pages']),
    ...unknown('the extension', listOf(host.extensions), rules.extensions),
  );
  return { parts, faults };
}

export function merge(configs: Config[], rules: Rules): Parts {
  const rank = ({ labels }: Config) => Number(rules.mergesWorkersFirst && labels[ROLE] !== 'worker');
  const merged: Parts = new Map();
  for (const { parts } of configs.toSorted((a, b) => rank(a) - rank(b) || compareText(a.name, b.name))) {
    for (const [part, value] of parts) {
      const earlier = merged.get(part) ?? (part.startsWith('file ') ? { overwrite: true } : undefined);
      const addsUp = part === 'kernelArguments' || part === 'extensions';
      merged.set(part, addsUp ? [...listOf(earlier), ...listOf(value)] : override(earlier, value));
    }
  }
  return merged;
}

/** Field by field. Items of lists are matched by what names them, so users and drop-ins merge, and SSH keys add up. */
function override(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) {
    const items = new Map<unknown, unknown>();
    for (const item of [...listOf(earlier), ...listOf(later)]) {
      const key = isRecord(item) ? (item.name ?? item.device ?? item.path ?? item) : item;
      items.set(key, override(items.get(key), item));
    }
    return [...items.values()];
  }
  if (!isRecord(earlier) || !isRecord(later)) return later ?? earlier;
  const fields = Object.entries(later).map(([name, value]) => [name, override(earlier[name], value)] as const);
  return { ...earlier, ...Object.fromEntries(fields) };
}
