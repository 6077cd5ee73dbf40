// How Knative's adapters send an event: binary mode, with five quick retries of what may pass.
import { CloudEvent, HTTP } from 'cloudevents';
import http from 'node:http';
import type { Json } from '../cluster.js';
import { sleep } from '../wait.js';

const RETRIED = [404, 413, 425, 429, 502, 503, 504];
const PAUSES_MS = [100, 200, 400, 800, 1600];

export interface Event {
  type: string;
  source: string;
  data: unknown;
}

export function post(url: string, event: Event): Promise<{ status: number; body: string }> {
  const { headers, body } = HTTP.binary(new CloudEvent({ ...event, datacontenttype: 'application/json' }, false));
  return new Promise((resolve, reject) => {
    const request = http.request(url, { method: 'POST', headers }, (response) => {
      const read = async () => ({ status: response.statusCode ?? 0, body: (await response.toArray()).join('') });
      resolve(read());
    });
    request.on('error', reject).end(body);
  });
}

/** Whether the event was acknowledged. */
export async function deliver(url: string, event: Event): Promise<boolean> {
  for (const pause of [0, ...PAUSES_MS]) {
    if (pause) await sleep(pause);
    const { status } = await post(url, event).catch(() => ({ status: 502 }));
    if (!RETRIED.includes(status)) return status < 300;
  }
  return false;
}

export function sinkUrl(serviceUrl: string, { ref, uri = '' }: Json): string {
  if (ref?.kind !== 'Service' || ref.name !== 'sluice') throw new Error(`unknown sink ${JSON.stringify(ref)}`);
  return serviceUrl + uri;
}

export function objectEvent(object: Json, { mode = 'Reference', verb = 'update' } = {}): Event {
  const { apiVersion, kind, metadata } = object;
  const whole = mode === 'Resource';
  return {
    type: `dev.knative.apiserver.${whole ? 'resource' : 'ref'}.${verb}`,
    source: '/sandbox',
    data: whole ? object : { apiVersion, kind, namespace: metadata.namespace, name: metadata.name },
  };
}
