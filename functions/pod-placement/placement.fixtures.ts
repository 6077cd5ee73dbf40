import type { Pod, Secret } from '../../shared/kube/kinds.js';
import type { Metadata } from '../../shared/kube/objects.js';
import type { RegistryRules } from './image/routes.js';
import { GATE } from './names.js';

export const CREATED = Date.parse('2030-05-01T12:00:00Z');

export const podWith = (spec: object = {}, metadata: Partial<Metadata> = {}): Pod => ({
  metadata: { name: 'web', namespace: 'shop', creationTimestamp: new Date(CREATED).toJSON(), ...metadata },
  spec: { schedulingGates: [{ name: GATE }], containers: [{ name: 'main', image: 'web' }], ...spec },
});

export const affinityOf = (required?: object[], preferred?: object[]) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: required && { nodeSelectorTerms: required },
      preferredDuringSchedulingIgnoredDuringExecution: preferred,
    },
  },
});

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
  authorities: new Map(),
  ...rules,
});
