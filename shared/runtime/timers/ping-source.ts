// While no instance lives, a PingSource stands in for its timers: we set its schedule to the earliest of them.
import { NAMES } from '../../kube/install.js';
import type { Clusters } from '../../kube/client/api-client.js';
import { KNATIVE_SERVICE } from '../../kube/knative.js';
import type { Kind, KubeObject } from '../../kube/objects.js';
import { ClusterReader } from '../../kube/client/reader.js';
import { Writer } from '../../kube/client/writer.js';
import { Conflict } from '../../kube/writes.js';
import type { Access, Declaration } from '../../sdk/contract.js';

/** The 30th of February: a PingSource cannot be suspended. */
export const PARKED = '0 0 0 30 2 *';

/** The ping adapter has to load the schedule in time, as it never catches up on a missed instant. */
const LEAD_MS = 2000;
const UNREADABLE_RETRY_MS = 60_000;
const ATTEMPTS = 3;

interface PingSource extends KubeObject {
  spec: { schedule?: string; data?: string };
}

export const PING_SOURCE: Kind<PingSource> = {
  apiVersion: 'sources.knative.dev/v1',
  kind: 'PingSource',
  plural: 'pingsources',
  namespaced: true,
  cluster: 'management',
};

/** What the runtime itself may touch. */
export function runtimeAccess(namespace: string, functions: Declaration[]): Access[] {
  // Knative's webhook notes the last modifier in an annotation.
  const fields = ['spec.schedule', 'spec.data', 'metadata.annotations.sources.knative.dev/lastModifier'];
  const timer: Access = { kind: PING_SOURCE, verbs: ['get', 'patch'], names: [NAMES.timer], namespace, fields };
  const traffic: Access = { kind: KNATIVE_SERVICE, verbs: ['get'], names: [NAMES.service], namespace };
  return functions.some((fn) => fn.routedRevisionOnly) ? [timer, traffic] : [timer];
}

/** Fires at `due` and in each of the next four minutes, in case that one is missed; then hourly. */
export function scheduleFor(due: number, now: number): string {
  if (due === Infinity) return PARKED;
  const time = new Date(Math.ceil(Math.max(due, now + LEAD_MS) / 1000) * 1000);
  const minutes = [0, 1, 2, 3, 4].map((later) => (time.getUTCMinutes() + later) % 60);
  return `${time.getUTCSeconds()} ${minutes.join(',')} * * * *`;
}

export interface Outlook {
  /** The earliest timer in Redis; undefined if Redis does not answer. */
  stored: number | undefined;
  /** The earliest that this instance knows of. */
  own: number;
  /** When this instance last began a resync. */
  resyncedAt: number;
}

/**
 * Timers that were set while Redis was away die with this instance, so the ping then asks for a resync. That request
 * stands until some instance has begun a later one.
 */
export function nextPing({ data = '' }: PingSource['spec'], { stored, own, resyncedAt }: Outlook, now: number) {
  if (stored === undefined) {
    const schedule = scheduleFor(Math.min(own, now + UNREADABLE_RETRY_MS), now);
    return { schedule, data: JSON.stringify({ resync: true, askedAt: now }) };
  }
  const askedAt = Number(/"askedAt":(\d+)/.exec(data)?.[1] ?? -Infinity);
  return askedAt > resyncedAt
    ? { schedule: scheduleFor(now, now), data }
    : { schedule: scheduleFor(stored, now), data: '{}' };
}

/** Reads the PingSource before the timers: a replica with an outdated view of the timers then loses on a conflict. */
export async function arm(clusters: Clusters, namespace: string, look: () => Promise<Outlook>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const target = await new ClusterReader(clusters).get(PING_SOURCE, NAMES.timer, namespace);
    if (!target) return;
    const spec = nextPing(target.spec, await look(), Date.now());
    if (spec.schedule === target.spec.schedule && spec.data === target.spec.data) return;
    try {
      await new Writer(clusters).write({ do: 'patch', kind: PING_SOURCE, target, body: { spec } });
      return;
    } catch (error) {
      if (!(error instanceof Conflict) || attempt === ATTEMPTS) throw error;
    }
  }
}
