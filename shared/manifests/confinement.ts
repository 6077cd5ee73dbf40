// Turns the `fields` that functions declare into the parts of the policy in confinement.yaml.
import { apiGroup, sameKind } from '../kube/objects.js';
import type { Access } from '../sdk/contract.js';
import { groupsOf } from './manifest.js';
import { resourceOf } from './rbac.js';

const changes = ({ verbs }: Access): boolean => verbs.includes('patch') || verbs.includes('update');

/** The policy covers each resource for which some fields are declared. */
export const resourceRules = (access: Access[]) =>
  groupsOf(
    access.filter(({ fields }) => fields),
    ({ kind }) => [apiGroup(kind), kind.plural],
  ).map((same) => ({
    apiGroups: [apiGroup(same[0].kind)],
    apiVersions: ['*'],
    resources: [...new Set(same.map(resourceOf))],
    operations: ['UPDATE'],
  }));

/** A CEL map from each resource to its fields. A right that names no fields allows them all. */
export function fieldsByResource(access: Access[]): string {
  const entries = groupsOf(access.filter(changes), ({ kind }) => kind.plural).map((same) => {
    const fields = same.flatMap(({ fields, subresource }) => fields ?? (subresource === 'status' ? 'status.*' : '*'));
    return [same[0].kind.plural, [...new Set(fields)]] as const;
  });
  return JSON.stringify(Object.fromEntries(entries), null, 2);
}

/** Those of `access` whose kind the policy covers on account of `declaring`. */
export const coveredBy = (declaring: Access[], access: Access[]): Access[] =>
  access.filter(({ kind }) => declaring.some((other) => other.fields && sameKind(other.kind, kind)));

/**
 * The JSON patch that lets one outside function through the policy. It lists the fields of all outside functions, as
 * each such patch replaces the last. It also lists the built-in functions' on a kind that only this patch covers.
 */
export function policyPatch(own: Access[], outside: Access[], builtIn: Access[]): object[] {
  if (!own.some(changes)) return [];
  const newlyCovered = coveredBy(outside, builtIn).filter(({ fields }) => !fields);
  return [
    { op: 'replace', path: '/spec/variables/0/expression', value: fieldsByResource([...outside, ...newlyCovered]) },
    ...resourceRules(own).map((value) => ({ op: 'add', path: '/spec/matchConstraints/resourceRules/-', value })),
  ];
}
