// Registries, image builders and pull secrets need only satisfy Go's JSON decoder, so we read them as it does.
import * as v from 'valibot';
import { parseJson } from '../data/bounded-json.js';
import { isRecord } from '../data/json.js';

/** An object whose field names may be in any case, and where `null` means absent. Give the names in lower case. */
export function goStruct<Fields extends v.ObjectEntries>(fields: Fields) {
  const knownFields = (input: unknown): unknown => {
    if (!isRecord(input)) return input;
    const known: Record<string, unknown> = {};
    for (const [spelling, value] of Object.entries(input)) {
      const name = spelling.toLowerCase();
      if (value !== null && Object.hasOwn(fields, name)) known[name] = value;
    }
    return known;
  };
  return v.pipe(v.unknown(), v.transform(knownFields), v.object(fields));
}

/** Undefined if the body does not fit. The error is dropped, as it would quote the body. */
export function parseBody<Schema extends v.GenericSchema>(
  schema: Schema,
  body: Buffer,
): v.InferOutput<Schema> | undefined {
  try {
    return v.parse(schema, parseJson(body.toString()), { abortEarly: true });
  } catch {
    return undefined;
  }
}
