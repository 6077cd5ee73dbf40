import type { FunctionDefinition } from '../../shared/runtime/contract.js';

export const performanceProfile: FunctionDefinition = {
  name: 'performance-profile',
  group: 'tuning',
  create: () => ({ watches: [], access: [], observe: () => Promise.resolve(), decide: () => [] }),
};
