// Small checks of JSON values, which combine into a check of a whole KubeletConfiguration.
import { isRecord } from '../../../../shared/data/json.js';

/** The faults of the value at `path`. */
export type Check = (value: unknown, path: string) => string[];

export const is =
  (what: string, holds: (value: unknown) => boolean): Check =>
  (value, path) =>
    holds(value) ? [] : [`${path} must be ${what}`];

export const matching = (pattern: RegExp) => (value: unknown) => typeof value === 'string' && pattern.test(value);
export const between = (least: number, most: number) =>
  is(`a whole number from ${least} to ${most}`, (n) => Number.isInteger(n) && Number(n) >= least && Number(n) <= most);

export const listOf =
  (item: Check): Check =>
  (value, path) =>
    Array.isArray(value) ? value.flatMap((each, index) => item(each, `${path}[${index}]`)) : [`${path} must be a list`];

export const entries =
  (checkOf: (key: string) => Check | undefined): Check =>
  (value, path) =>
    isRecord(value)
      ? Object.entries(value).flatMap(([key, each]) => checkOf(key)?.(each, path ? `${path}.${key}` : key) ?? [])
      : [`${path} must be an object`];

export const mapOf = (item: Check): Check => entries(() => item);

/** Go matches the names of fields in any case. */
export function fields(checks: Record<string, Check>): Check {
  const byName = new Map(Object.entries(checks).map(([name, check]) => [name.toLowerCase(), check]));
  return entries((key) => byName.get(key.toLowerCase()));
}

export const all = (check: Check, names: string) => Object.fromEntries(names.split(/\s+/).map((name) => [name, check]));
