// What each cloud implements.
import { readFile } from 'node:fs/promises';
import type { Settings } from '../../sdk/settings.js';
import { RefusedError } from '../failure.js';
import type { Credentials } from '../auth/logins.js';
import type { Send } from './identity-client.js';

export interface Grant extends Credentials {
  expiresAt: number;
}

export interface CloudLogin {
  /** Names the identity and what its token is good for. Hosts with one id share a token. It holds no secret. */
  id: string;
  mint(): Promise<Grant>;
}

/** A provider does no I/O. A missing variable is reported by `mint`, because the cloud sets it only inside the pod. */
export type Provider = (registryHost: string, env: Settings, send: Send) => CloudLogin;

export function injected(env: Settings, name: string): string {
  const value = env.optional(name);
  if (value === undefined) throw new RefusedError(`${name} is not set`);
  return value;
}

export function parseUrl(text: string, variable: string): URL {
  if (!URL.canParse(text)) throw new RefusedError(`${variable} is not a valid address`);
  return new URL(text);
}

/** Read for each use: the kubelet replaces the token in it long before that expires. */
export async function readTokenFile(file: string): Promise<string> {
  try {
    return (await readFile(file, 'utf8')).trim();
  } catch (error) {
    throw unreadableFile(file, error as NodeJS.ErrnoException);
  }
}

export const unreadableFile = (file: string, { code = 'unknown error' }: NodeJS.ErrnoException): Error =>
  new RefusedError(`${file} cannot be read: ${code}`);
