import { KubeConfig } from '@kubernetes/client-node';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { Context, type ContextParts } from './context.js';
import { anonymousUser, findEntry, readKubeconfigFile } from './kubeconfig-file.js';

/** The files are missing or choose no context. In a pod, kubectl then takes the pod's own account. */
export class NoContext extends Error {}

/**
 * Loads a `KUBECONFIG` value as kubectl does: missing files are skipped, and the first to define a name wins.
 * The client's own loader refuses repeated and half-made entries, drops fields, and falls back on localhost.
 */
export function loadKubeconfig(
  paths = path.join(homedir(), '.kube', 'config'),
  { context: chosen, proxyFor }: { context?: string } & Pick<ContextParts, 'proxyFor'> = {},
): KubeConfig {
  // A file that is named after an EKS cluster has colons in its name.
  const files = (existsSync(paths) ? [paths] : paths.split(path.delimiter).filter(existsSync)).map(readKubeconfigFile);
  if (!files.length) throw new NoContext(`${paths} does not exist`);

  const name = chosen || files.map((file) => file['current-context']).find(Boolean);
  if (!name) throw new NoContext(`${paths} sets no current context`);
  const context = findEntry(files, 'context', name);
  if (!context) throw new Error(`${paths} has no context "${name}"`);
  const cluster = findEntry(files, 'cluster', context.cluster);
  if (!cluster) throw new Error(`${paths} has no cluster for context "${name}"`);
  if (!cluster.server) throw new Error(`${paths} has no server for cluster "${context.cluster}"`);
  const user = findEntry(files, 'user', context.user) ?? anonymousUser();
  return new Context({ name, namespace: context.namespace, cluster, user, proxyFor });
}

/** The pod's own ServiceAccount; undefined outside a pod. */
export function ownAccount(): KubeConfig | undefined {
  if (!process.env.KUBERNETES_SERVICE_HOST) return undefined;
  const config = new KubeConfig();
  config.loadFromCluster();
  return config;
}
