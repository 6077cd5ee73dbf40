import type { DoctorFacts } from '../../../shared/cli/doctor/facts.js';

export const doctor: DoctorFacts = {
  replaces: {
    deployment: 'operator',
    namespace: 'hypershift',
    env: { name: 'ENABLE_SIZE_TAGGING', value: '1' },
    fix: "Turn HyperShift's size tagging off, as docs/cluster-sizing.md describes, or set DRY_RUN=true.",
  },
};
