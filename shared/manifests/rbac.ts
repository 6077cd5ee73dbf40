import { NAMES } from '../kube/install.js';
import { apiGroup, type Kind } from '../kube/objects.js';
import type { Access } from '../sdk/contract.js';
import { DEFAULT_NAMESPACE } from '../sdk/settings.js';
import { groupsOf, type Manifest } from './manifest.js';

const RBAC = 'rbac.authorization.k8s.io';
const READ_VERBS = ['get', 'list', 'watch'];

export type Grant = Omit<Access, 'verbs'> & { verbs: string[] };

const sortedSet = (items: string[]): string[] => [...new Set(items)].sort();

export const resourceOf = ({ kind, subresource }: Grant) => [kind.plural, subresource].filter(Boolean).join('/');

function rulesFor(grants: Grant[]) {
  const perResource = groupsOf(grants, (grant) => [apiGroup(grant.kind), resourceOf(grant), grant.names]).map(
    (same) => ({ ...same[0], verbs: sortedSet(same.flatMap(({ verbs }) => verbs)) }),
  );
  return groupsOf(perResource, ({ kind, names, verbs }) => [apiGroup(kind), names, verbs]).map((same) => ({
    apiGroups: [apiGroup(same[0].kind)],
    resources: sortedSet(same.map(resourceOf)),
    resourceNames: same[0].names,
    verbs: same[0].verbs,
  }));
}

/** A role and its binding for each namespace that the grants name, and a cluster role for the rest. */
export function roles(name: string, account: string, grants: Grant[], labels?: Record<string, string>): Manifest[] {
  return groupsOf(grants, ({ namespace = '' }) => namespace).flatMap((same) => {
    const { namespace } = same[0];
    const kind = namespace ? 'Role' : 'ClusterRole';
    return [
      { apiVersion: `${RBAC}/v1`, kind, metadata: { name, namespace, labels }, rules: rulesFor(same) },
      {
        apiVersion: `${RBAC}/v1`,
        kind: `${kind}Binding`,
        metadata: { name, namespace },
        roleRef: { apiGroup: RBAC, kind, name },
        subjects: [{ kind: 'ServiceAccount', name: account, namespace: DEFAULT_NAMESPACE }],
      },
    ];
  });
}

/** Reading and writing are separate roles, so that the `dry-run` component can empty the second by its label. */
export function readAndWriteRoles(name: string, account: string, access: Access[]): Manifest[] {
  const only = (reads: boolean) =>
    access
      .map((grant) => ({ ...grant, verbs: grant.verbs.filter((verb) => READ_VERBS.includes(verb) === reads) }))
      .filter(({ verbs }) => verbs.length);
  return [
    ...roles(`${name}-read`, account, only(true)),
    ...roles(`${name}-write`, account, only(false), { 'kube-sluice.dev/access': 'write' }),
  ];
}

export const functionRoles = (name: string, access: Access[]): Manifest[] =>
  readAndWriteRoles(name, NAMES.account, access);

/** Kubernetes merges these into its own roles `admin`, `edit` and `view`. */
export function tenantRoles(name: string, kinds: Kind[]): Manifest[] {
  const role = (into: [string, ...string[]], verbs: string[]): Manifest => ({
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRole',
    metadata: {
      name: `${name}-${into[0]}`,
      labels: Object.fromEntries(into.map((each) => [`${RBAC}/aggregate-to-${each}`, 'true'])),
    },
    rules: rulesFor(kinds.map((kind) => ({ kind, verbs }))),
  });
  const edit = [...READ_VERBS, 'create', 'update', 'patch', 'delete', 'deletecollection'];
  return kinds.length ? [role(['edit', 'admin'], edit), role(['view'], READ_VERBS)] : [];
}
