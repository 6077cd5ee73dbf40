import { readFileSync } from 'node:fs';
import { oneOf } from '../data/one-of.js';
import { isDnsLabel } from '../kube/names.js';

const OWN_NAMESPACE_FILE = '/var/run/secrets/kubernetes.io/serviceaccount/namespace';
export const DEFAULT_NAMESPACE = 'sluice-system';

/** Its message is one line that starts with the setting's name. */
export class SettingError extends Error {
  constructor(name: string, problem: string) {
    super(`${name} ${problem.replace(/\s*\n[\s\S]*/, '')}`);
  }
}

export class MissingSetting extends SettingError {
  constructor(name: string) {
    super(name, 'is required');
  }
}

/** Where Sluice is installed. */
export interface Topology {
  /** The namespace that Sluice runs in. */
  namespace: string;
  /** Whether it runs in a HyperShift management cluster, for a hosted one. */
  hosted?: boolean;
  /** The namespace of the Tuneds and Profiles, if it is not the usual one. */
  watchNamespace?: string;
}

/** Checked access to the environment. An empty value counts as unset. */
export class Settings implements Topology {
  /** The namespace that Sluice runs in. */
  readonly namespace: string;

  constructor(private readonly env: Record<string, string | undefined>) {
    this.namespace = this.namespaceName('POD_NAMESPACE', ownNamespace());
  }

  get hosted(): boolean {
    return this.flag('HYPERSHIFT');
  }

  get watchNamespace(): string | undefined {
    const given = this.optional('WATCH_NAMESPACE');
    return given && this.namespaceName('WATCH_NAMESPACE', given);
  }

  names(): string[] {
    return Object.keys(this.env);
  }

  optional(name: string): string | undefined {
    return this.env[name]?.trim() || undefined;
  }

  required(name: string): string {
    const value = this.optional(name);
    if (value === undefined) throw new MissingSetting(name);
    return value;
  }

  list(name: string): string[] {
    return (this.optional(name) ?? '')
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean);
  }

  choice<const T extends string>(name: string, choices: readonly T[], fallback: T): T {
    const value = this.optional(name) ?? fallback;
    const chosen = oneOf(choices, value);
    return chosen ?? this.refuse(name, `one of ${choices.join(', ')}`);
  }

  flag(name: string): boolean {
    return this.choice(name, ['true', 'false'], 'false') === 'true';
  }

  integer(name: string, fallback: number, { min, max }: { min: number; max: number }): number {
    const text = this.optional(name) ?? String(fallback);
    const value = Number(text);
    const fits = /^\d+$/.test(text) && value >= min && value <= max;
    return fits ? value : this.refuse(name, `a whole number from ${min} to ${max}`);
  }

  namespaceName(name: string, fallback: string): string {
    const value = this.optional(name) ?? fallback;
    return isDnsLabel(value) ? value : this.refuse(name, 'a namespace name');
  }

  /** Quotes the value, so it is not for settings that may hold a password. */
  refuse(name: string, expected: string): never {
    throw new SettingError(name, `must be ${expected}, not ${JSON.stringify(this.optional(name))}`);
  }
}

function ownNamespace(): string {
  try {
    return readFileSync(OWN_NAMESPACE_FILE, 'utf8').trim();
  } catch {
    return DEFAULT_NAMESPACE;
  }
}
