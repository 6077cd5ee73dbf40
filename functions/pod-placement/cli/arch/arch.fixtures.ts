import type { Json } from '../../../../test/sandbox/cluster.js';

export const container = (image: string, cpu?: string | number, more?: object): Json => ({
  name: image.replace(/.*\/|:.*/g, ''),
  image,
  resources: { requests: { cpu } },
  ...more,
});

/** `cpus` maps each container's image to its request. */
export const podSpec = (cpus: Record<string, string | number | undefined>, more?: object): Json => ({
  containers: Object.entries(cpus).map(([image, cpu]) => container(image, cpu)),
  ...more,
});

/** For an object's metadata. */
export const ownedBy = (kind: string, name: string): Json => ({
  ownerReferences: [{ apiVersion: 'apps/v1', kind, name, uid: name, controller: true }],
});

export const pod = (name: string, spec: object, metadata?: object, status?: object): Json => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace: 'shop', ...metadata },
  spec,
  status,
});

const API_VERSIONS = { Job: 'batch/v1', CronJob: 'batch/v1', Rollout: 'example.test/v1' };

export function workload(kind: string, name: string, spec: Json, fields?: object, metadata?: object): Json {
  const labels = { app: name };
  const isJob = kind.endsWith('Job');
  const template = { metadata: { labels }, spec: isJob ? { restartPolicy: 'Never', ...spec } : spec };
  const own = { ...(isJob ? {} : { selector: { matchLabels: labels } }), template, ...fields };
  return {
    apiVersion: API_VERSIONS[kind] ?? 'apps/v1',
    kind,
    metadata: { name, namespace: 'shop', ...metadata },
    spec: kind === 'CronJob' ? { schedule: '0 6 * * *', jobTemplate: { spec: own } } : own,
  };
}

export const requiring = (...terms: object[][]): Json => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: terms.map((matchExpressions) => ({ matchExpressions })),
      },
    },
  },
});
