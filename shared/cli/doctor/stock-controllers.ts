import type { StockController } from './facts.js';
import { factsOf } from '../product.js';
import { containersOf, DEPLOYMENT, type Check, type Finding, type Install, type Workload } from './install.js';

export const checkStockControllers: Check = async (install) => {
  // A dry run beside the stock controller is how a takeover is rehearsed.
  if (install.settings.flag('DRY_RUN')) return [];
  const rivals = factsOf(install.product, 'replaces').filter(({ fn }) =>
    install.running.some(({ name }) => name === fn),
  );
  return (await Promise.all(rivals.map(({ fn, fact }) => findRunning(install, fn, fact)))).flat();
};

async function findRunning({ world }: Install, fn: string, { deployment, namespace, env, fix }: StockController) {
  const switchedOn = (workload?: Workload) =>
    containersOf(workload)
      .flatMap((container) => container.env ?? [])
      .some(({ name, value }) => name === env?.name && value === env.value);
  const found = await world.list(DEPLOYMENT, { namespace, fields: `metadata.name=${deployment}` });
  return found
    .filter(({ spec }) => spec?.replicas !== 0 && (!env || switchedOn(spec)))
    .map(({ metadata }): Finding => ({
      reason: 'StockControllerRuns',
      message: `Deployment ${metadata.namespace ?? ''}/${deployment} writes the same fields as ${fn}.`,
      fix,
    }));
}
