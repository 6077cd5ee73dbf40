import { groupBy } from '../../data/group-by.js';
import { findRunning, howToStop, RIVAL_RUNS } from '../../runtime/rival.js';
import { factsOf } from '../product.js';
import type { Check, Finding } from './install.js';

export const checkStockControllers: Check = async ({ settings, product, running, world }) => {
  // A dry run beside the stock controller is how a takeover is rehearsed.
  if (settings.flag('DRY_RUN')) return [];
  const replaced = new Map(factsOf(product, 'replaces').map(({ fn, fact }) => [fn, fact]));
  const findings = [...groupBy(running, ({ name, rival }) => rival?.name ?? name).values()].map(
    async (functions): Promise<Finding[]> => {
      const [first] = functions;
      const rival = first && (first.rival ?? replaced.get(first.name));
      const found = rival && (await findRunning(rival, world));
      if (!found) return [];
      const names = functions.map(({ name }) => name).join(', ');
      const message = `${found.sign}: ${rival.name} writes the same fields as ${names}.`;
      return [{ reason: RIVAL_RUNS, message, fix: howToStop(rival) }];
    },
  );
  return (await Promise.all(findings)).flat();
};
