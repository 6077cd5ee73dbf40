import { KubeConfig } from '@kubernetes/client-node';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/**
 * Loads a `KUBECONFIG` value as kubectl does: missing files are skipped, and the first to define a name wins.
 * The client's own loader refuses a repeated name, and falls back on localhost when it finds nothing.
 */
export function loadKubeconfig(paths = path.join(homedir(), '.kube', 'config'), context?: string): KubeConfig {
  const parts = paths.split(path.delimiter).filter(existsSync).map(loadFile);
  if (!parts.length) throw new Error(`${paths} does not exist`);

  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: parts.flatMap((part) => part.clusters),
    users: parts.flatMap((part) => part.users),
    contexts: parts.flatMap((part) => part.contexts),
    currentContext: context ?? parts.find((part) => part.currentContext)?.currentContext ?? '',
  });
  const current = config.currentContext;
  if (!current) throw new Error(`${paths} sets no current context`);
  if (!config.getContextObject(current)) throw new Error(`${paths} has no context "${current}"`);
  if (!config.getCurrentCluster()) throw new Error(`${paths} has no cluster for context "${current}"`);
  return config;
}

/** The pod's own ServiceAccount; undefined outside a pod. */
export function ownAccount(): KubeConfig | undefined {
  if (!process.env.KUBERNETES_SERVICE_HOST) return undefined;
  const config = new KubeConfig();
  config.loadFromCluster();
  return config;
}

function loadFile(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
  } catch (error) {
    // A YAML error goes on to quote the file, credentials and all.
    throw new Error(`${file} is not a kubeconfig: ${(error as Error).message.replace(/\n[\s\S]*/, '')}`, {
      cause: error,
    });
  }
  return config;
}
