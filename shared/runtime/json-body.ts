// Any pod can post to us, so a body is measured before it is parsed.

const DEEPEST = 200;
const MOST_CONTAINERS = 200_000;

/** The request is at fault, and sending it again would not help. */
export class BadRequest extends Error {}

export function parseJson(text: string): unknown {
  measure(text);
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    throw new BadRequest(`The body is not JSON: ${(error as Error).message}`);
  }
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function measure(text: string): void {
  let [depth, containers, inString] = [0, 0, false];
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (inString) {
      if (character === '\\') index++;
      else inString = character !== '"';
    } else if (character === '"') {
      inString = true;
    } else if (character === '}' || character === ']') {
      depth--;
    } else if (character === '{' || character === '[') {
      if (++depth > DEEPEST) throw new BadRequest(`The JSON is nested over ${DEEPEST} deep.`);
      if (++containers > MOST_CONTAINERS) throw new BadRequest(`The JSON has over ${MOST_CONTAINERS} containers.`);
    }
  }
}
