// The Events that Sluice has recorded on an object. The command has no other way to learn that a write failed.
import { EVENT } from '../../kube/kinds.js';
import { compareText, type Kind, type KubeObject } from '../../kube/objects.js';
import type { Subject, World } from '../../sdk/contract.js';
import { unlessRefused } from '../session/world.js';

const COMPONENT_PREFIX = 'sluice-';

interface Event extends KubeObject {
  involvedObject?: { uid?: string };
  source?: { component?: string };
  type?: string;
  reason?: string;
  message?: string;
  lastTimestamp?: string | null;
}

export interface Recorded {
  fn: string;
  type: string;
  reason: string;
  message: string;
  time?: string;
}

/** Oldest first. Events with the same reason and message are listed once, with the latest time. */
export async function recordedOn({ kind, target }: Subject, world: World): Promise<Recorded[]> {
  const { name, namespace = 'default', uid } = target.metadata;
  const fields = `involvedObject.name=${name},involvedObject.kind=${kind.kind}`;
  const events: Kind<Event> = { ...EVENT, cluster: kind.cluster };
  const all = (await world.list(events, { namespace, fields }).catch(unlessRefused)) ?? [];
  const ours = all
    // Compare uids: Events outlive their object, and a StatefulSet's next pod has the same name.
    .filter(({ involvedObject }) => !uid || (involvedObject?.uid ?? uid) === uid)
    .flatMap(({ source: { component = '' } = {}, type = '', reason = '', message = '', lastTimestamp }) => {
      const fn = component.slice(COMPONENT_PREFIX.length);
      return component.startsWith(COMPONENT_PREFIX)
        ? { fn, type, reason, message, time: lastTimestamp ?? undefined }
        : [];
    })
    .sort((a, b) => compareText(a.time ?? '', b.time ?? ''));
  return [...new Map(ours.map((event) => [`${event.reason}\n${event.message}`, event])).values()];
}
