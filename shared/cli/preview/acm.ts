// The Policies of Advanced Cluster Management, which wrap the objects that they put on a cluster.
import { isRecord } from '../../data/json.js';
import { listOf, recordOf, valueAt } from '../../data/loose-json.js';
import { sameKind, type Kind } from '../../kube/objects.js';
import { BrokenFile } from '../snapshot/documents.js';
import type { FileObject } from '../snapshot/objects.js';

const apiVersion = 'policy.open-cluster-management.io/v1';
export const POLICY: Kind = { apiVersion, kind: 'Policy', plural: 'policies', namespaced: true };
const CONFIGURATION: Kind = {
  apiVersion,
  kind: 'ConfigurationPolicy',
  plural: 'configurationpolicies',
  namespaced: true,
};
export const POLICY_KINDS = [POLICY, CONFIGURATION];

const COMPLIANCE = { musthave: 'merge', mustonlyhave: 'replace', mustnothave: 'delete' } as const;

export interface Template {
  /** Such as `MachineConfig 50-sctp in Policy sctp`. */
  title: string;
  file: string;
  /** That of the Policy. */
  namespace?: string;
  how: (typeof COMPLIANCE)[keyof typeof COMPLIANCE];
  /** Whether the object goes when the template does. */
  prunes: boolean;
  /** Without its status. Text for `object-templates-raw`. */
  object: Record<string, unknown> | string;
}

/** One that only informs counts too, as a rollout enforces it later. Any other object has none. */
export function templatesOf({ kind, target, file }: FileObject): Template[] {
  if (!POLICY_KINDS.some((each) => sameKind(each, kind)) || valueAt(target, 'spec.disabled') === true) return [];
  const { name, namespace } = target.metadata;
  const broken = (problem: string) => new BrokenFile(file, `${kind.kind} ${name}: ${problem}`);
  const itemsOf = (policy: unknown, field: string) => {
    const items = valueAt(policy, `spec.${field}`);
    if (Array.isArray(items) && items.every((item) => isRecord(valueAt(item, 'objectDefinition'))))
      return items.map(recordOf);
    throw broken(`spec.${field} must be a list, each item with an objectDefinition`);
  };
  const template = (given: unknown, how: Template['how'], prunes: boolean): Template => {
    const { status, ...object } = recordOf(given);
    const isRaw = typeof given === 'string';
    const what = isRaw ? 'object-templates-raw' : [object.kind, valueAt(object, 'metadata.name')].join(' ').trim();
    return { title: `${what} in ${kind.kind} ${name}`, file, namespace, how, prunes, object: isRaw ? given : object };
  };

  const policies =
    kind.kind === POLICY.kind
      ? itemsOf(target, 'policy-templates').map((item) => item.objectDefinition)
      : [{ ...target, kind: kind.kind }];
  return policies.flatMap((policy) => {
    if (valueAt(policy, 'kind') !== CONFIGURATION.kind) return template(policy, 'merge', false);
    const prunes = /^Delete(All|IfCreated)$/.test(String(valueAt(policy, 'spec.pruneObjectBehavior')));
    const raw = valueAt(policy, 'spec.object-templates-raw');
    if (typeof raw === 'string' && raw) return template(raw, 'merge', prunes);
    return itemsOf(policy, 'object-templates').map(({ complianceType, objectDefinition }) => {
      const [, how] = Object.entries(COMPLIANCE).find(([type]) => type === String(complianceType).toLowerCase()) ?? [];
      if (!how) throw broken(`complianceType must be one of ${Object.keys(COMPLIANCE).join(', ')}`);
      return template(objectDefinition, how, prunes);
    });
  });
}

/** Whether only the hub or the cluster can tell which object it is, or what it holds. */
export const isOpaque = ({ object }: Template): boolean =>
  !valueAt(object, 'metadata.name') || JSON.stringify(object).includes('{{');

export function contains(stored: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted)) return wanted.every((item) => listOf(stored).some((each) => contains(each, item)));
  if (!isRecord(wanted)) return stored === wanted;
  return Object.entries(wanted).every(([name, value]) => contains(recordOf(stored)[name], value));
}

/** What `musthave` makes of a stored value. It never takes anything out. */
export function mustHave(stored: unknown, wanted: unknown): unknown {
  if (isRecord(stored) && isRecord(wanted)) {
    const fields = Object.entries(wanted).map(([name, value]) => [name, mustHave(stored[name], value)] as const);
    return { ...stored, ...Object.fromEntries(fields) };
  }
  if (!Array.isArray(stored) || !Array.isArray(wanted)) return wanted;
  const items = [...listOf(stored)];
  for (const item of wanted.filter((each) => !contains(stored, [each]))) {
    const name = valueAt(item, 'name');
    const at = name === undefined ? -1 : items.findIndex((each) => valueAt(each, 'name') === name);
    if (at < 0) items.push(item);
    else items[at] = mustHave(items[at], item);
  }
  return items;
}
