// A write to the API server, as data.
import { keyOf, type Kind, type KubeObject } from './objects.js';

export interface Subject {
  kind: Kind;
  /** As it was read. */
  target: KubeObject;
}

/**
 * Every write but `create` is conditional on the version of `target`, or on the version that the plan's previous write
 * to that object returned. Bodies need no `apiVersion`, `kind`, name or version.
 */
export type Write =
  | { do: 'create'; kind: Kind; target: KubeObject }
  | (Subject & { do: 'patch'; subresource?: 'status'; /** A JSON merge patch. */ body: object })
  | (Subject & {
      do: 'apply';
      subresource?: 'status';
      /** A forced server-side apply. */ body: object;
      manager: string;
    })
  | (Subject & { do: 'delete' });

/** Just over the API server's own 34 s, so that a write outlasts admission webhooks that time out and fail open. */
export const WRITE_TIMEOUT_MS = 35_000;

/** The object has changed since it was read. The caller should observe and decide again. */
export class Conflict extends Error {}

export class WriteError extends Error {
  constructor(
    readonly write: Write,
    cause: Error,
  ) {
    super(`${describeWrite(write)}: ${cause.message}`, { cause });
  }
}

export function describeWrite(write: Write): string {
  const part = 'subresource' in write && write.subresource ? ` ${write.subresource}` : '';
  return `${write.do} ${write.kind.kind} ${keyOf(write.target.metadata)}${part}`;
}
