import type { FunctionDefinition } from '../../shared/runtime/contract.js';

export const staticPodGate: FunctionDefinition = {
  name: 'static-pod-gate',
  create: () => ({ watches: [], access: [], observe: () => Promise.resolve(), decide: () => [] }),
};
