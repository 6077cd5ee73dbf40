import { NAMES } from '../../kube/install.js';
import { KNATIVE_SERVICE } from '../../kube/knative.js';
import { SECRET } from '../../kube/kinds.js';
import { selectFunctions } from '../../runtime/enabled.js';
import { checkRedisUrl, processSettings, spansClusters } from '../../runtime/server-settings.js';
import { SettingError } from '../../sdk/settings.js';
import { SETTINGS_KIND, SETTINGS_NAME } from '../session/functions.js';
import { containersOf, type Check, type Finding, type Install } from './install.js';
import { checkDeployment } from './pods.js';

export const checkSettings: Check = async (install) => {
  const { world, namespace, settings } = install;
  if (!(await world.get(SETTINGS_KIND, SETTINGS_NAME, { namespace }))) {
    const message = `There is no ConfigMap ${SETTINGS_NAME} in namespace ${namespace}, so Sluice is not installed there.`;
    const fix = 'Install it with kubectl apply -k eventing/overlays/NAME, or name its namespace with -n.';
    return [{ reason: 'NotInstalled', message, fix }];
  }
  const fix = `Change it in the overlay that makes ConfigMap ${SETTINGS_NAME}, apply that, and deploy again.`;
  try {
    processSettings(settings);
    const { chosen, running, stopped, error } = selectFunctions(install.product.functions, settings);
    if (error) throw error;
    if (!chosen) {
      const add = 'Add a folder of eventing/components to your overlay.';
      return [{ reason: 'NoFunction', message: 'No function is enabled.', fix: add }];
    }
    if (spansClusters(running)) settings.required('KUBECONFIG');
    const dryRun = 'DRY_RUN is set: the functions write nothing, and lift no gate.';
    return [
      ...stopped.map(({ names, cause }) => ({
        reason: 'BadSetting',
        message: `${names.join(', ')} cannot run: ${cause}.`,
        fix,
      })),
      ...(settings.flag('DRY_RUN') ? [{ reason: 'DryRun', message: dryRun, fix, advice: true }] : []),
    ];
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    return [{ reason: 'BadSetting', message: `The Service cannot start: ${error.message}.`, fix }];
  }
};

/** Where the Service takes its `REDIS_URL` from. */
async function redisSecretKey({ world, namespace }: Install): Promise<{ name: string; key: string }> {
  const [container] = containersOf((await world.get(KNATIVE_SERVICE, NAMES.service, { namespace }))?.spec);
  const ref = container?.env?.find(({ name }) => name === 'REDIS_URL')?.valueFrom?.secretKeyRef;
  return { name: ref?.name ?? NAMES.redisSecret, key: ref?.key ?? 'url' };
}

export async function redisUrl(install: Install): Promise<string | undefined> {
  const { world, namespace, settings } = install;
  const plain = settings.optional('REDIS_URL');
  if (plain) return plain;
  const { name, key } = await redisSecretKey(install);
  const encoded = (await world.get({ ...SECRET, cluster: 'management' }, name, { namespace }))?.data?.[key];
  return encoded && Buffer.from(encoded, 'base64').toString().trim();
}

/** Redis itself is out of the user's reach, so only its address is checked, and the shipped one's pod. */
export const checkRedis: Check = async (install) =>
  (await Promise.all([checkRedisAddress(install), checkDeployment(install, NAMES.redis)])).flat();

async function checkRedisAddress(install: Install): Promise<Finding[]> {
  const url = await redisUrl(install);
  const { name, key } = await redisSecretKey(install);
  const where = `key ${key} of Secret ${install.namespace}/${name}`;
  if (!url) {
    const fix = `The bundled Redis writes it as it starts: kubectl describe -n ${install.namespace} deployment/sluice-redis. For a Redis of your own, set it.`;
    return [{ reason: 'NoRedisUrl', message: `There is no ${where}.`, fix }];
  }
  try {
    checkRedisUrl(url);
    return [];
  } catch (error) {
    return [{ reason: 'BadRedisUrl', message: `${(error as Error).message}.`, fix: `Correct ${where}.` }];
  }
}
