import type { DoctorFacts } from '../../../shared/cli/doctor/facts.js';

export const doctor: DoctorFacts = {
  replaces: {
    deployment: 'cluster-node-tuning-operator',
    fix: 'Turn the Node Tuning Operator off, as docs/tuning.md describes, or set DRY_RUN=true.',
  },
};
