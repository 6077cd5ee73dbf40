import type { Pod } from '../../shared/kube/kinds.js';
import type { Metadata } from '../../shared/kube/objects.js';
import { GATE } from './names.js';

export const CREATED = Date.parse('2030-05-01T12:00:00Z');

export const podWith = (spec: object = {}, metadata: Partial<Metadata> = {}): Pod => ({
  metadata: { name: 'web', namespace: 'shop', creationTimestamp: new Date(CREATED).toJSON(), ...metadata },
  spec: { schedulingGates: [{ name: GATE }], containers: [{ name: 'main', image: 'web' }], ...spec },
});

export const affinityOf = (required?: object[], preferred?: object[]) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: required && { nodeSelectorTerms: required },
      preferredDuringSchedulingIgnoredDuringExecution: preferred,
    },
  },
});
