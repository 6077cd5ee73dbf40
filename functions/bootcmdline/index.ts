import type { FunctionDefinition } from '../../shared/runtime/contract.js';

export const bootcmdline: FunctionDefinition = {
  name: 'bootcmdline',
  group: 'tuning',
  create: () => ({ watches: [], access: [], observe: () => Promise.resolve(), decide: () => [] }),
};
