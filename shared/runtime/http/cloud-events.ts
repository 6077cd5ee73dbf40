// CloudEvents over HTTP. The SDK lets invalid events through and refuses variants of a content type, so we parse here.
import { CloudEvent, HTTP, type Message } from 'cloudevents';
import type { IncomingHttpHeaders } from 'node:http';
import { isRecord } from '../../data/json.js';
import { InvalidJson, parseJson } from '../../data/bounded-json.js';
import { BadRequest } from './errors.js';

const STRUCTURED = 'application/cloudevents+json';
const REQUIRED = ['specversion', 'id', 'source', 'type'];

export interface Received {
  type: string;
  /** Parsed on demand: an event of a foreign type need not hold JSON. */
  data(): unknown;
}

export function receive(headers: IncomingHttpHeaders, body: string): Received {
  const mediaType = headers['content-type']?.replace(/;.*/, '').trim().toLowerCase();
  if (mediaType?.startsWith('application/cloudevents-batch')) throw new BadRequest('Batches are not accepted.');
  // Without ce- headers, read the body as an envelope whatever its content type: curl sends a form's by default.
  const binary = mediaType !== STRUCTURED && REQUIRED.some((name) => `ce-${name}` in headers);
  return binary ? receiveBinary(headers, body) : receiveStructured(body);
}

export const binaryMessage = (type: string, source: string, data: object): Message =>
  HTTP.binary(new CloudEvent({ type, source, datacontenttype: 'application/json', data }));

function receiveBinary(headers: IncomingHttpHeaders, body: string): Received {
  const type = typeOf(Object.fromEntries(REQUIRED.map((name) => [name, headers[`ce-${name}`]])));
  return { type, data: () => (body ? parseBody(body) : undefined) };
}

function receiveStructured(body: string): Received {
  const envelope = body ? parseBody(body) : undefined;
  if (!isRecord(envelope)) throw new BadRequest('Not a CloudEvent: it has neither ce- headers nor an envelope.');
  const { data, data_base64: encoded } = envelope;
  return {
    type: typeOf(envelope),
    data: () => (typeof encoded === 'string' ? parseBody(Buffer.from(encoded, 'base64').toString()) : data),
  };
}

function parseBody(text: string): unknown {
  try {
    return parseJson(text, 'body');
  } catch (error) {
    throw error instanceof InvalidJson ? new BadRequest(error.message, { cause: error }) : error;
  }
}

/** Validates the required attributes. The others are of no use to us: the body alone names the object. */
function typeOf(attributes: Record<string, unknown>): string {
  const absent = REQUIRED.find((name) => typeof attributes[name] !== 'string' || !attributes[name]);
  if (absent) throw new BadRequest(`Not a CloudEvent: it has no ${absent}.`);
  const { specversion, id, source, type } = attributes as Record<string, string>;
  if (specversion !== '1.0') throw new BadRequest('The CloudEvent has an unknown specversion: only 1.0 is read.');
  try {
    return new CloudEvent({ specversion, id, source, type }).type;
  } catch (error) {
    throw new BadRequest(`Not a valid CloudEvent: ${String(error).replace(/\s+/g, ' ').slice(0, 300)}`);
  }
}
