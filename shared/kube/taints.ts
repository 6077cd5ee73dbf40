// `spec.taints` is an atomic list that many controllers share. Any patch replaces all of it, so an edit is only safe as
// a whole new list, made from the node as it was read and written on the condition that the node has not changed since.
import type { Write } from './writes.js';
import { NODE, type Node, type Taint } from './kinds.js';

/** Without an effect, it stands for the key under any effect. A taint's value never matters. */
export interface TaintPattern {
  key: string;
  effect?: string;
}

export interface TaintEdit {
  /** Appended, unless the node has them. */
  add?: readonly Taint[];
  remove?: readonly TaintPattern[];
  /** Labels and annotations that go in the same write. */
  removeLabels?: readonly string[];
  removeAnnotations?: readonly string[];
  /** Annotations to set in that write. They cause none by themselves. */
  annotate?: Record<string, string>;
}

const fits = (taint: Taint, { key, effect = taint.effect }: TaintPattern): boolean =>
  taint.key === key && taint.effect === effect;

export const hasTaint = (node: Node, pattern: TaintPattern): boolean =>
  node.spec?.taints?.some((taint) => fits(taint, pattern)) ?? false;

/** As `kubectl taint` spells it. */
export const formatTaint = ({ key, effect }: Taint): string => `${key}:${effect}`;

/** The one write that makes the edit, or none if nothing would change. Other taints keep their order and fields. */
export function editTaints(node: Node, edit: TaintEdit): Write[] {
  const { add = [], remove = [] } = edit;
  const before = node.spec?.taints ?? [];
  const kept = before.filter((taint) => !remove.some((pattern) => fits(taint, pattern)));
  const added = add.filter((taint) => !kept.some((each) => fits(each, taint)));
  const labels = removal(node.metadata.labels, edit.removeLabels);
  const annotations = removal(node.metadata.annotations, edit.removeAnnotations);

  const body: { spec?: object; metadata?: object } = {};
  if (added.length || kept.length < before.length) body.spec = { taints: [...kept, ...added] };
  if (labels ?? annotations) body.metadata = { ...(labels && { labels }), ...(annotations && { annotations }) };
  if (!body.spec && !body.metadata) return [];
  if (edit.annotate) body.metadata = { ...body.metadata, annotations: { ...annotations, ...edit.annotate } };
  return [{ do: 'patch', kind: NODE, target: node, body }];
}

/** The merge patch that removes those of `keys` that are there, if any is. */
function removal(present: Record<string, string> = {}, keys: readonly string[] = []): object | undefined {
  const found = keys.filter((key) => present[key] !== undefined);
  return found.length ? Object.fromEntries(found.map((key) => [key, null])) : undefined;
}
