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

/** `data` is a reference or a whole object. Throws `BadRequest` unless it names an object that could exist. */
export function route(functions: DeclaredFunction[], data: unknown): Route[] {
  if (!isRecord(data)) throw new BadRequest('The event names no object: its data is not a JSON object.');
  const whole = isRecord(data.metadata) ? data.metadata : undefined;
  const kind = { kind: text(data, 'kind'), apiVersion: text(data, 'apiVersion') };
  const name = text(whole ?? data, 'name');

  return functions.flatMap((fn) => {
    const keys = fn.watches
      .filter((watch) => sameKind(watch.kind, kind))
      .flatMap((watch) => {
        const ref: EventRef = { name, body: whole && data };
        if (!isDnsSubdomain(name)) throw new BadRequest(`Kubernetes would refuse the name ${quote(name)}.`);
        if (watch.kind.namespaced) ref.namespace = namespaceOf(whole ?? data);
        const only = watch.source?.namespace;
        return only === undefined || only === ref.namespace ? watch.keys(ref) : [];
      });
    return [...new Set(keys)].map((key) => ({ fn: fn.name, key }));
  });
}

/** Whether the event is about the pod of one of our sources' adapters. */
export function namesAdapter(data: unknown, ownNamespace: string): boolean {
  if (!isRecord(data) || data.kind !== POD.kind || data.apiVersion !== POD.apiVersion) return false;
  const { name, namespace } = isRecord(data.metadata) ? data.metadata : data;
  return typeof name === 'string' && typeof namespace === 'string' && isAdapter({ name, namespace }, ownNamespace);
}

function text(fields: Record<string, unknown>, field: string): string {
  const value = fields[field];
  if (typeof value !== 'string' || !value) throw new BadRequest(`The event names no object: it has no ${field}.`);
  return value;
}

function namespaceOf(fields: Record<string, unknown>): string {
  const namespace = text(fields, 'namespace');
  if (!isDnsLabel(namespace)) throw new BadRequest(`Kubernetes would refuse the namespace ${quote(namespace)}.`);
  return namespace;
}
