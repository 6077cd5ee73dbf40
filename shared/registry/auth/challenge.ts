export interface BearerChallenge {
  scheme: 'bearer';
  realm: string;
  service?: string;
  scopes: string[];
}

export type Challenge = { scheme: 'basic' } | BearerChallenge;

/** A scheme, or `name=value` with the value bare or quoted. Every branch consumes what it scans. */
const ITEM = /([^\s,="]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"?|([^\s,]*)))?/g;

/** Of the challenges in a `WWW-Authenticate` header, the best that we can answer. */
export function parseChallenge(header: string): Challenge | undefined {
  const offered = new Map<string, Map<string, string>>();
  let parameters = new Map<string, string>();
  for (const [, word = '', quoted, bare] of header.matchAll(ITEM)) {
    const name = word.toLowerCase();
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value !== undefined) {
      parameters.set(name, value);
      continue;
    }
    parameters = new Map();
    if (!offered.has(name)) offered.set(name, parameters);
  }

  const bearer = offered.get('bearer');
  const realm = bearer?.get('realm');
  const scopes = bearer?.get('scope')?.match(/\S+/g) ?? [];
  if (realm) return { scheme: 'bearer', realm, service: bearer?.get('service'), scopes };
  return offered.has('basic') ? { scheme: 'basic' } : undefined;
}
