// The part of a change whose content preview cannot see: templates, and kinds that it does not know.
import { groupBy } from '../../data/group-by.js';
import { valueAt } from '../../data/loose-json.js';
import { CONFIG_MAP, NODE } from '../../kube/kinds.js';
import { sameKind, type Kind } from '../../kube/objects.js';
import type { Reader } from '../../kube/reads.js';
import type { Invocation } from '../session/invocation.js';
import { unlessRefused } from '../session/world.js';
import { isOpaque, POLICY, templatesOf, type Template } from './acm.js';
import { isChanged, worldOf, type Edit } from './overlay.js';
import { embeds } from './refusals.js';
import { isOneOf, type Knowledge, type Other } from './revision.js';

/** Something that has changed and can reboot. */
export interface Unread {
  title: string;
  reason: string;
  /** As it is written, templates included. */
  object?: unknown;
}

/** Gives what may reboot, and names the rest in notes. */
export async function unjudged(
  cli: Invocation,
  after: Reader,
  { kinds }: Knowledge,
  edits: Edit[],
  others: Other[],
): Promise<Unread[]> {
  for (const [kind, each] of groupBy(others, (other) => other.kind)) {
    cli.remarks.note(
      `Not judged, as preview does not know the kind: ${kind} ${each.map(({ name }) => name).join(', ')}.`,
    );
  }
  const wrappers = others
    .filter(({ item }) => embeds(item, [...kinds, POLICY]))
    .map(({ kind, name, file }) => ({
      title: `${kind} ${name}`,
      reason: `it wraps what can reboot, in a way that preview does not know (${file})`,
    }));

  const templates = (await changedTemplates(cli, after, edits)).flatMap((template) => {
    const { title, file, object } = template;
    if (canReboot(template, [...kinds, NODE]))
      return { title, object, reason: `only the hub or the cluster can fill in this template (${file})` };
    cli.remarks.note(`Not judged, as it is a template: ${title}.`);
    return [];
  });
  return [...wrappers, ...templates];
}

async function changedTemplates(cli: Invocation, after: Reader, edits: Edit[]): Promise<Template[]> {
  const on = (side: 'was' | 'now') =>
    edits
      .flatMap(({ kind, file, [side]: target }) => (target ? templatesOf({ kind, file, target }) : []))
      .filter(isOpaque);
  const idOf = ({ namespace, how, object }: Template) => JSON.stringify([namespace, how, object]);
  const lacking = (templates: Template[], others: Template[]) => {
    const ids = new Set(others.map(idOf));
    return templates.filter((template) => !ids.has(idOf(template)));
  };
  const [old, next] = [on('was'), on('now')];
  const added = lacking(next, old);
  const removed = lacking(old, next).filter(
    ({ prunes, title }) => prunes || added.some((each) => each.title === title),
  );

  // Templates look values up in the ConfigMaps beside their Policy.
  const values = edits.filter((edit) => isOneOf([CONFIG_MAP], edit) && isChanged(edit));
  const world = worldOf(cli, after);
  const refilled = [...groupBy(values, ({ target }) => target.metadata.namespace)].map(async ([namespace, [edit]]) => {
    const policies = (await world.list(POLICY, { namespace, optional: true }).catch(unlessRefused)) ?? [];
    const stored = policies.flatMap((target) => templatesOf({ kind: POLICY, target, file: edit?.file ?? '' }));
    return [...stored.filter(isOpaque), ...next.filter((template) => template.namespace === namespace)];
  });
  const all = [...(await Promise.all(refilled)).flat(), ...removed, ...added];
  return [...new Map(all.map((template) => [idOf(template), template])).values()];
}

function canReboot({ object }: Template, kinds: Kind[]): boolean {
  if (typeof object === 'string') {
    const named = [...object.matchAll(/\bkind["']?\s*:\s*["']?(\w+|\{\{)/g)].map(([, kind]) => kind);
    return named.length === 0 || named.some((name) => name === '{{' || kinds.some(({ kind }) => kind === name));
  }
  const type = { apiVersion: String(valueAt(object, 'apiVersion')), kind: String(valueAt(object, 'kind')) };
  return JSON.stringify(type).includes('{{') || kinds.some((kind) => sameKind(kind, type));
}
