import type { FunctionDefinition } from '../../shared/runtime/contract.js';

export const podPlacement: FunctionDefinition = {
  name: 'pod-placement',
  create: () => ({ watches: [], access: [], observe: () => Promise.resolve(), decide: () => [] }),
};
