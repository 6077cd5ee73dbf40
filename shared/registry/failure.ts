/** Why an image could not be read. The message ends up on the pod, so it never quotes a body, a login or a token. */
export class ImageError extends Error {}

/** Asking again may help: the network, a timeout, a 429 or a 5xx. */
export class TransientError extends ImageError {
  constructor(
    message: string,
    /** The time before which not to ask again. */
    readonly notBefore = 0,
  ) {
    super(message);
  }
}

/** A 429, or an answer with `Retry-After`. Another login may have a quota of its own. */
export class ThrottledError extends TransientError {}

/** The host has a bad certificate, or does not speak TLS. */
export class TlsError extends ImageError {}

/** A 4xx, which another login might not get. */
export class RefusedError extends ImageError {}

export class NotFoundError extends RefusedError {}

export const notBefore = (error: unknown): number => (error instanceof TransientError ? error.notBefore : 0);

/** Picks the error to report for several routes: the one that can be retried soonest, or else the last. */
export function mostHopeful(errors: unknown[]): unknown {
  const transient = errors.filter((error) => error instanceof TransientError);
  return transient.sort((a, b) => notBefore(b) - notBefore(a)).at(-1) ?? errors.at(-1);
}
