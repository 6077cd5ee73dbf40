// The Knative Service that `kn func deploy` would make of func.yaml, for those who install by applying manifests.
import * as v from 'valibot';
import { NAMES } from '../kube/install.js';
import { readDocuments } from './files.js';
import type { Manifest } from './manifest.js';

const Strings = v.record(v.string(), v.string());
const Variable = v.strictObject({ name: v.optional(v.string()), value: v.string() });

// Strict, so that a new field of func.yaml cannot be left out of the manifest unnoticed.
const FuncYaml = v.object({
  name: v.string(),
  namespace: v.string(),
  run: v.strictObject({ envs: v.array(Variable) }),
  deploy: v.strictObject({
    serviceAccountName: v.string(),
    labels: v.array(v.strictObject({ key: v.string(), value: v.string() })),
    annotations: Strings,
    options: v.strictObject({
      scale: v.strictObject({ min: v.number(), max: v.number() }),
      resources: v.strictObject({ requests: Strings, limits: Strings }),
    }),
  }),
});

/** func writes a reference as `{{ configMap:NAME }}` for all keys, or as `{{ secret:NAME:KEY }}` for one. */
function environment(variables: v.InferOutput<typeof Variable>[]) {
  const envFrom: object[] = [];
  const env: object[] = [{ name: 'ADDRESS', value: '0.0.0.0' }];
  for (const { name, value } of variables) {
    const [, kind, source, key] = /^\{\{ *(configMap|secret):([^:\s]+)(?::(\S+))? *\}\}$/.exec(value) ?? [];
    if (!kind) env.push({ name, value });
    else if (key) env.push({ name, valueFrom: { [`${kind}KeyRef`]: { name: source, key } } });
    else envFrom.push({ [`${kind}Ref`]: { name: source } });
  }
  return { envFrom, env };
}

function service(): Manifest {
  const { name, namespace, run, deploy } = v.parse(FuncYaml, readDocuments('../func.yaml')[0]);
  const { scale, resources } = deploy.options;
  const container = {
    image: NAMES.imagePlaceholder,
    ...environment(run.envs),
    readinessProbe: { httpGet: { path: '/health/readiness' } },
    livenessProbe: { httpGet: { path: '/health/liveness' } },
    resources,
    // Written out: Knative's secure defaults are off, and the namespace enforces the `restricted` standard.
    securityContext: {
      runAsNonRoot: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
    },
  };
  const annotations = {
    ...deploy.annotations,
    'autoscaling.knative.dev/min-scale': String(scale.min),
    'autoscaling.knative.dev/max-scale': String(scale.max),
  };
  return {
    apiVersion: 'serving.knative.dev/v1',
    kind: 'Service',
    metadata: { name, namespace, labels: Object.fromEntries(deploy.labels.map(({ key, value }) => [key, value])) },
    spec: {
      template: {
        metadata: { annotations },
        spec: { serviceAccountName: deploy.serviceAccountName, containers: [container] },
      },
    },
  };
}

/** Each file's path under eventing/, and its objects. */
export function serviceFiles(): [string, object[]][] {
  const kustomization = {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    resources: ['service.yaml'],
  };
  return [
    ['components/service/kustomization.yaml', [kustomization]],
    ['components/service/service.yaml', [service()]],
  ];
}
