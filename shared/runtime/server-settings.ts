import type { KubeConfig } from '@kubernetes/client-node';
import { ApiClient, type Clusters } from '../kube/client/api-client.js';
import { loadKubeconfig, ownAccount } from '../kube/client/kubeconfig.js';
import type { Declaration, FunctionDefinition, SluiceFunction } from '../sdk/contract.js';
import { selectFunctions } from './enabled.js';
import { SettingError, type Settings } from '../sdk/settings.js';

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;

export type ServerSettings = ReturnType<typeof serverSettings>;

/** Checks every setting before anything is started. Throws only for a setting of the process itself. */
export function serverSettings(definitions: FunctionDefinition[], settings: Settings) {
  const { running: functions, stopped, error } = selectFunctions(definitions, settings);
  if (error) throw error;
  return {
    functions,
    stopped: stopped.filter(({ harmless }) => !harmless),
    ...processSettings(settings),
    redisUrl: checkRedisUrl(settings.required('REDIS_URL')),
    clusters: clustersFor(functions, settings),
  };
}

/** The settings that need no Secret and no file, so that `sluice doctor` can check them too. */
export function processSettings(settings: Settings) {
  // The builders bake in LISTEN_ADDRESS=[::]:8080.
  const builtAddress = settings
    .optional('LISTEN_ADDRESS')
    ?.replace(/:\d*$/, '')
    .replace(/^\[|\]$/g, '');
  return {
    namespace: settings.namespace,
    port: settings.integer('PORT', 8080, { min: 0, max: 65_535 }),
    address: settings.optional('ADDRESS') ?? builtAddress ?? '127.0.0.1',
    logLevel: settings.choice('LOG_LEVEL', LOG_LEVELS, 'info'),
    dryRun: settings.flag('DRY_RUN'),
    sweepSeconds: settings.integer('SWEEP_SECONDS', 20, { min: 0, max: 3600 }),
    service: settings.optional('K_SERVICE'),
    revision: settings.optional('K_REVISION') ?? 'local',
  };
}

/** Returns it with each bare `%` escaped, as people paste generated passwords as they are. No error quotes it. */
export function checkRedisUrl(given: string): string {
  const url = given.replace(/%(?![\da-f]{2})/gi, '%25');
  const { protocol, hostname, pathname = '' } = URL.parse(url) ?? {};
  if (!(protocol === 'redis:' || protocol === 'rediss:') || !hostname || !/^\/?\d*$/.test(pathname)) {
    throw new SettingError('REDIS_URL', 'must have the form redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss://');
  }
  try {
    decodeURIComponent(url);
  } catch {
    throw new SettingError('REDIS_URL', 'has a % that starts no valid escape: write each % of the password as %25');
  }
  return url;
}

export const spansClusters = (functions: Declaration[]): boolean =>
  functions.some(({ access }) => access.some(({ kind }) => kind.cluster === 'management'));

function clustersFor(functions: SluiceFunction[], settings: Settings): Clusters {
  if (!spansClusters(functions)) {
    const client = connectOwn(settings);
    return { managed: client, management: client };
  }
  return {
    managed: connect(settings, 'KUBECONFIG', () => undefined),
    management: connect(settings, 'MANAGEMENT_KUBECONFIG', ownAccount),
  };
}

/** To the cluster that the process runs in, unless `KUBECONFIG` names another. */
export const connectOwn = (settings: Settings): ApiClient =>
  connect(settings, 'KUBECONFIG', () => ownAccount() ?? loadKubeconfig());

function connect(settings: Settings, name: string, otherwise: () => KubeConfig | undefined): ApiClient {
  const paths = settings.optional(name);
  try {
    const config = paths ? loadKubeconfig(paths) : otherwise();
    if (config) return new ApiClient(config);
  } catch (error) {
    throw new SettingError(name, `cannot be used: ${(error as Error).message}`);
  }
  throw new SettingError(name, 'is required when Sluice manages another cluster than the one it runs in');
}
