import { createHash } from 'node:crypto';
import type { Repository } from '../reference.js';

export interface Credentials {
  username: string;
  password: string;
}

export interface Login {
  /** Logins with the same id share cached results. The id must stay the same when a token is renewed. */
  id: string;
  /**
   * Called only once the registry has answered 401. Undefined means to go on anonymously. A `TransientError` is tried
   * again later, and a `RefusedError` moves on to the next login.
   */
  obtain(): Promise<Credentials | undefined>;
  /** Called when the registry has refused it. True if it is worth one more try, as its token may have been replaced. */
  renew?(): boolean;
  /** In a pull secret `<token>` is a user like any other. In Docker's files, it marks an OAuth refresh token. */
  inPullSecret?: true;
}

/** Logins from elsewhere than a Secret, for a repository that is about to be asked. It must do no I/O. */
export type LoginSource = (repository: Repository) => Login[];

export const fixedLogin = (credentials: Credentials): Login => ({
  id: createHash('sha256').update(`${credentials.username}:${credentials.password}`).digest('hex'),
  obtain: () => Promise.resolve(credentials),
});
