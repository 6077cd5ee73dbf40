// Reads JSON whose shape nothing has checked: what is not of the expected type counts as absent.
import { isRecord } from './json.js';

export const recordOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The value at a path such as `spec.release.image`. */
export const valueAt = (value: unknown, path: string): unknown =>
  path.split('.').reduce((parent, name) => recordOf(parent)[name], value);

/** Without the fields that are null, or an empty list or map, at any depth. Undefined if nothing is left. */
export const withoutEmpties = (value: unknown): unknown => pruned(value, [null]);

/** Nor those that are `false` or `''`, which a client written in Go stores where a file in git has nothing. */
export const withoutZeroes = (value: unknown): unknown => pruned(value, [null, false, '']);

function pruned(value: unknown, zeroes: unknown[]): unknown {
  if (Array.isArray(value))
    return value.length > 0 ? listOf(value).map((item) => pruned(item, zeroes) ?? item) : undefined;
  if (!isRecord(value)) return zeroes.includes(value) ? undefined : value;
  const fields = Object.entries(value).map(([name, item]) => [name, pruned(item, zeroes)] as const);
  const kept = fields.filter(([, item]) => item !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
