// The settings as the install's Service gets them. Every command takes them from here, so that none contradicts another.
import type { ConfigMap } from '../../kube/kinds.js';
import { KNATIVE_SERVICE } from '../../kube/knative.js';
import type { World } from '../../sdk/contract.js';
import type { Environment } from '../output/terminal.js';
import { SETTINGS_KIND, SETTINGS_NAME } from './functions.js';
import { unlessRefused } from './world.js';

export interface Installed {
  /** Undefined if Sluice is not installed in the namespace, or the user may not read it. */
  configMap?: ConfigMap;
  /** Those of the ConfigMap, under the Service's own. A value that comes from a Secret is not read. */
  values: Environment;
  /** Neither the ConfigMap nor the Service exists. False if the user may not read the ConfigMap. */
  isAbsent: boolean;
}

/** Goes on without what the user may not read, which the World reports. Few may read the Service, so it has its own. */
export async function readInstalled(world: World, namespace: string, ofService = world): Promise<Installed> {
  const read = (name = '') => world.get(SETTINGS_KIND, name, { namespace }).catch(unlessRefused);
  const [configMap, service] = await Promise.all([
    read(SETTINGS_NAME),
    ofService.get(KNATIVE_SERVICE, SETTINGS_NAME, { namespace }).catch(unlessRefused),
  ]);
  const { envFrom = [], env = [] } = service?.spec?.template?.spec?.containers?.[0] ?? {};

  // In the kubelet's order: each source overrides the ones before it, and `env` overrides them all.
  const values: Environment = { ...configMap?.data };
  for (const { configMapRef, prefix = '' } of envFrom) {
    const source = configMapRef && (await read(configMapRef.name));
    for (const [name, value] of Object.entries(source?.data ?? {})) values[prefix + name] = value;
  }
  for (const { name, value, valueFrom } of env) {
    const ref = valueFrom?.configMapKeyRef;
    values[name] = ref ? (await read(ref.name))?.data?.[ref.key] : value;
  }
  const isMissing = () =>
    world.get(SETTINGS_KIND, SETTINGS_NAME, { namespace }).then(
      (found) => !found,
      () => false,
    );
  return { configMap, values, isAbsent: !service && (await isMissing()) };
}
