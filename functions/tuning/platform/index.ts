// The one place that chooses between the platforms.
import type { Topology, Settings } from '../../../shared/sdk/settings.js';
import { hypershift } from './hypershift/index.js';
import { openshift } from './openshift/index.js';
import type { Platform, PlatformDefinition } from './platform.js';

const DEFAULT_NAMESPACE = 'openshift-cluster-node-tuning-operator';

export function platformOf(topology: Topology): PlatformDefinition {
  const namespace = topology.watchNamespace ?? DEFAULT_NAMESPACE;
  return topology.hosted ? hypershift(namespace, topology.namespace) : openshift(namespace);
}

/** Reads the settings that the three tuning functions share. */
export function createPlatform(settings: Settings): Platform {
  const release = settings.required('RELEASE_VERSION');
  if (/[\s,]/.test(release)) settings.refuse('RELEASE_VERSION', 'a version without commas or spaces');
  return platformOf(settings).create(release);
}
