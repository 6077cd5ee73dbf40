// From the object that an event names to the keys that it wakes.
import { isRecord } from '../../data/json.js';
import { quote } from '../../data/quote.js';
import { isAdapter } from '../../kube/adapters.js';
import { POD } from '../../kube/kinds.js';
import { isDnsLabel, isDnsSubdomain } from '../../kube/names.js';
import { sameKind } from '../../kube/objects.js';
import type { DeclaredFunction, EventRef } from '../../sdk/contract.js';
import { BadRequest } from './errors.js';

export interface Route {
  fn: string;
  key: string;
}

/** The object that an event names. Only its kind and name are known to be there. */
export interface Named extends EventRef {
  apiVersion: string;
  kind: string;
}

/** `data` is a reference or a whole object. Throws `BadRequest` unless it has a kind and a name. */
export function namedBy(data: unknown): Named {
  if (!isRecord(data)) throw new BadRequest('The event names no object: its data is not a JSON object.');
  const whole = isRecord(data.metadata) ? data.metadata : undefined;
  const { namespace } = whole ?? data;
  return {
    kind: text(data, 'kind'),
    apiVersion: text(data, 'apiVersion'),
    name: text(whole ?? data, 'name'),
    namespace: typeof namespace === 'string' ? namespace : undefined,
    body: whole && data,
  };
}

/** Throws `BadRequest` if a function watches the kind, and no object of it could have that name. */
export function route(functions: DeclaredFunction[], named: Named): Route[] {
  const { name, body } = named;
  return functions.flatMap((fn) => {
    const keys = fn.watches
      .filter((watch) => sameKind(watch.kind, named))
      .flatMap((watch) => {
        const ref: EventRef = { name, body };
        if (!isDnsSubdomain(name)) throw new BadRequest(`Kubernetes would refuse the name ${quote(name)}.`);
        if (watch.kind.namespaced) ref.namespace = namespaceOf(named);
        const only = watch.source?.namespace;
        return only === undefined || only === ref.namespace ? watch.keys(ref) : [];
      });
    return [...new Set(keys)].map((key) => ({ fn: fn.name, key }));
  });
}

/** Whether it is the pod of one of our sources' adapters. */
export const namesAdapter = (named: Named, ownNamespace: string): boolean =>
  sameKind(named, POD) && isAdapter(named, ownNamespace);

function text(fields: Record<string, unknown>, field: string): string {
  const value = fields[field];
  if (typeof value !== 'string' || !value) throw new BadRequest(`The event names no object: it has no ${field}.`);
  return value;
}

function namespaceOf({ namespace }: Named): string {
  if (!namespace) throw new BadRequest('The event names no object: it has no namespace.');
  if (!isDnsLabel(namespace)) throw new BadRequest(`Kubernetes would refuse the namespace ${quote(namespace)}.`);
  return namespace;
}
