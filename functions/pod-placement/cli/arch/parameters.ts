// The parameters of an OpenShift Template, filled in with their defaults as `oc process` does. Pure.
import { isRecord } from '../../../../shared/data/json.js';

export type Parameters = Map<unknown, string>;

/** No name, image or quantity is longer, and a long value in many places could fill the memory. */
const LONGEST = 512;

export function parametersOf({ parameters }: Record<string, unknown>): Parameters {
  const given = Array.isArray(parameters) ? parameters.filter(isRecord) : [];
  return new Map(
    given.flatMap(({ name, value }) => (typeof value === 'string' && value.length <= LONGEST ? [[name, value]] : [])),
  );
}

/** A parameter with no default is left as it stands. */
export function withParameters<T>(value: T, parameters?: Parameters): T {
  if (!parameters?.size || value === undefined) return value;
  const fill = (text: string) =>
    text.replace(/\$\{\{?(\w+)\}\}?/g, (reference, name: string) => parameters.get(name) ?? reference);
  return JSON.parse(JSON.stringify(value), (_key, each: unknown) =>
    typeof each === 'string' && each.length <= LONGEST ? fill(each) : each,
  ) as T;
}
