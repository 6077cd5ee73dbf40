import type { Secret } from '../kube/kinds.js';
import type { RegistryRules } from './routes.js';

export const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** Maps each key to `user:password`, or to a whole entry. */
export function secretWith(logins: Record<string, unknown>): Secret {
  const entries = Object.entries(logins).map(([key, login]) => [
    key,
    typeof login === 'string' ? { auth: base64(login) } : login,
  ]);
  const data = { '.dockerconfigjson': base64(JSON.stringify({ auths: Object.fromEntries(entries) })) };
  return { metadata: { name: 'login' }, type: 'kubernetes.io/dockerconfigjson', data };
}

export const rulesWith = (rules: Partial<RegistryRules> = {}): RegistryRules => ({
  digestMirrors: [],
  tagMirrors: [],
  blocked: [],
  allowed: [],
  insecure: [],
  search: [],
  authorities: new Map(),
  ...rules,
});
