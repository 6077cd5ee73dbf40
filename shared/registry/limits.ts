// What one pod may ask of the inspector. Its author chooses all of it, and every tenant shares the process.
import type { ImageResult, Image } from './inspector.js';

export const MOST_IMAGES = 128;
export const MOST_SECRETS = 64;

/** The failure for a pod that is over a limit, or undefined. Call it with distinct names, before reading any secret. */
export function refuseExcess(images: Image[], secrets: string[], now: number): ImageResult[] | undefined {
  const error = excess(images.length, MOST_IMAGES, 'images') ?? excess(secrets.length, MOST_SECRETS, 'pull secrets');
  if (!error) return undefined;
  // Every image fails for the same reason, so report only the first.
  return images.slice(0, 1).map(({ name }) => ({ image: name, failure: { error, attempts: 1, at: now } }));
}

const excess = (count: number, limit: number, what: string): string | undefined =>
  count > limit ? `the pod names ${count} ${what}, and the limit is ${limit}` : undefined;
