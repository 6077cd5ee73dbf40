import { isDnsLabel, isDnsSubdomain } from '../../shared/kube/names.js';
import { splitKey } from '../../shared/kube/objects.js';
import type { Settings } from '../../shared/sdk/settings.js';
import { cloudLogins } from '../../shared/registry/cloud/logins.js';
import type { NetworkSettings } from '../../shared/registry/http/connections.js';
import type { LoginSource } from '../../shared/registry/auth/logins.js';
import { cut } from '../../shared/registry/reference.js';
import { isScope, type Mirroring } from '../../shared/registry/routes.js';
import { ARCHITECTURES } from '../../shared/kube/architectures.js';

export const OPENSHIFT_CONFIG = 'openshift-config';

export interface PlacementSettings extends NetworkSettings {
  namespace: string;
  globalSecret: { namespace: string; name: string };
  insecure: string[];
  mirrors: Mirroring[];
  caConfigMap?: string;
  /** The architectures whose taint a pod may be given a toleration for. */
  tolerable: string[];
  cloudLogins: LoginSource;
}

export function readSettings(settings: Settings): PlacementSettings {
  const secret = settings.optional('GLOBAL_PULL_SECRET') ?? `${OPENSHIFT_CONFIG}/pull-secret`;
  const { namespace = settings.namespace, name } = splitKey(secret);
  if (!isDnsLabel(namespace) || !isDnsSubdomain(name)) settings.refuse('GLOBAL_PULL_SECRET', '[namespace/]name');

  const insecure = settings.list('REGISTRY_INSECURE');
  if (!insecure.every(isScope)) settings.refuse('REGISTRY_INSECURE', 'a list of host[:port], with no scheme');

  const mirrors = settings.list('REGISTRY_MIRRORS').map((pair) => {
    const [source = '', mirror = ''] = cut(pair, '=').map((side) => side?.trim());
    const valid = isScope(source) && isScope(mirror) && !mirror.startsWith('*');
    if (!valid) settings.refuse('REGISTRY_MIRRORS', 'a list of source=mirror, each a host[:port][/path]');
    return { source, mirrors: [mirror] };
  });

  const caConfigMap = settings.optional('REGISTRY_CA_CONFIGMAP');
  if (caConfigMap && !isDnsSubdomain(caConfigMap)) settings.refuse('REGISTRY_CA_CONFIGMAP', "a ConfigMap's name");

  const tolerable = [...new Set(settings.list('TOLERATE_ARCHITECTURES').map((name) => name.toLowerCase()))];
  if (!tolerable.every((name) => ARCHITECTURES.some((known) => known === name))) {
    settings.refuse('TOLERATE_ARCHITECTURES', `a list of ${ARCHITECTURES.join(', ')}`);
  }

  return {
    namespace: settings.namespace,
    globalSecret: { namespace, name },
    insecure,
    mirrors,
    caConfigMap,
    tolerable,
    cloudLogins: cloudLogins(settings),
    allowLoopback: settings.flag('REGISTRY_ALLOW_LOOPBACK'),
  };
}
