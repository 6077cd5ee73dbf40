import type { FunctionDefinition } from '../../shared/runtime/contract.js';

export const updateTaint: FunctionDefinition = {
  name: 'update-taint',
  create: () => ({ watches: [], access: [], observe: () => Promise.resolve(), decide: () => [] }),
};
