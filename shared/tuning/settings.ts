import type { Settings } from '../runtime/settings.js';
import type { Flavour } from './flavour.js';
import { machineConfigPools } from './machine-config-pools.js';
import { nodePools } from './node-pools.js';

/** Reads the settings that the three tuning functions share. */
export function flavourOf(settings: Settings): Flavour {
  const release = settings.required('RELEASE_VERSION');
  if (/[\s,]/.test(release)) settings.refuse('RELEASE_VERSION', 'a version without commas or spaces');
  const namespace = settings.namespaceName('WATCH_NAMESPACE', 'openshift-cluster-node-tuning-operator');
  return settings.flag('HYPERSHIFT')
    ? nodePools(release, namespace, settings.namespace)
    : machineConfigPools(release, namespace);
}
