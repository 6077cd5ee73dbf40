import type { FunctionDefinition } from '../../shared/runtime/contract.js';

export const tunedProfile: FunctionDefinition = {
  name: 'tuned-profile',
  group: 'tuning',
  create: () => ({ watches: [], access: [], observe: () => Promise.resolve(), decide: () => [] }),
};
