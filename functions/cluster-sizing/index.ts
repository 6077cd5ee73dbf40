import type { FunctionDefinition } from '../../shared/runtime/contract.js';

export const clusterSizing: FunctionDefinition = {
  name: 'cluster-sizing',
  create: () => ({ watches: [], access: [], observe: () => Promise.resolve(), decide: () => [] }),
};
