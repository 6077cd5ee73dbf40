// Connects to the cluster with the user's own credentials.
import type { KubeConfig } from '@kubernetes/client-node';
import { homedir } from 'node:os';
import path from 'node:path';
import { proxyFromEnvironment } from '../../data/proxy.js';
import { ApiClient, type Clusters } from '../../kube/client/api-client.js';
import { loadKubeconfig, NoContext, ownAccount } from '../../kube/client/kubeconfig.js';
import { ClusterReader } from '../../kube/client/reader.js';
import type { Invocation, Options } from './invocation.js';

export interface Connection {
  clusters: Clusters;
  reader: ClusterReader;
  /** The namespace of the kubeconfig's context. */
  namespace: string;
  /** The name of that context. */
  context: string;
}

export const managementKubeconfig = ({ env }: Invocation, options: Options): string | undefined =>
  options.managementKubeconfig ?? env.MANAGEMENT_KUBECONFIG;

export function connect(cli: Invocation, options: Options): Connection {
  const config = userConfig(cli, options);
  const management = managementKubeconfig(cli, options);
  const managed = new ApiClient(config);
  const clusters = { managed, management: management ? new ApiClient(load(cli, management)) : managed };
  cli.defer(() => Object.values(clusters).forEach((client) => client.close()));

  const reader = new ClusterReader(clusters, ({ plural }, read, remaining) => {
    if (remaining !== 0) cli.progress.show(`Reading ${plural}`, read, remaining && read + remaining);
  });
  const context = config.currentContext;
  return { clusters, reader, context, namespace: config.getContextObject(context)?.namespace ?? 'default' };
}

const load = ({ env }: Invocation, paths: string, context?: string): KubeConfig =>
  loadKubeconfig(paths, { context, proxyFor: (server) => proxyFromEnvironment(server, env) });

/** In kubectl's order: the flag, `KUBECONFIG`, `~/.kube/config`, the pod's own account. */
function userConfig(cli: Invocation, { kubeconfig, context }: Options): KubeConfig {
  const { KUBECONFIG, HOME = homedir(), KUBERNETES_SERVICE_HOST } = cli.env;
  try {
    return load(cli, kubeconfig || KUBECONFIG || path.join(HOME, '.kube', 'config'), context);
  } catch (error) {
    if (!(error instanceof NoContext) || kubeconfig || context) throw error;
    const own = KUBERNETES_SERVICE_HOST ? ownAccount() : undefined;
    if (own) return own;
    if (KUBECONFIG) throw error;
    throw new Error(`there is no cluster to ask: ${error.message}, and KUBECONFIG is not set`, { cause: error });
  }
}
