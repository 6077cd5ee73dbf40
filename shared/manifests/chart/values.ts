// Where the chart differs from the kustomize files: the values that are not switches, and what Helm cannot own.
import { NAMES } from '../../kube/install.js';
import { DRY_RUN } from './parts.js';
import { select, update, type ChartObject } from './patch.js';
import { Value, When } from './template.js';

const POD_SPECS: Record<string, string> = {
  'serving.knative.dev/v1 Service': '/spec/template/spec',
  'apps/v1 Deployment': '/spec/template/spec',
  'batch/v1 Job': '/spec/template/spec',
  'batch/v1 CronJob': '/spec/jobTemplate/spec/template/spec',
};

interface Container {
  image: unknown;
  env?: { valueFrom?: { secretKeyRef?: { name: unknown } } }[];
}

const ifSet = (name: string) => () => new When(`.Values.${name}`, new Value(`toJson .Values.${name}`));

function withImage(container: Container): Container {
  return container.image === NAMES.imagePlaceholder
    ? { ...container, image: new Value('.Values.image | quote') }
    : container;
}

export function bindValues(objects: ChartObject[]): void {
  const one = (kind: string, name: string) => {
    const [found] = select(objects, { kind, name });
    if (!found) throw new Error(`the chart has no ${kind} ${name}`);
    return found;
  };

  for (const { manifest } of objects) {
    const podSpec = POD_SPECS[`${manifest.apiVersion} ${manifest.kind}`];
    if (!podSpec) continue;
    update(manifest, `${podSpec}/containers`, (containers) => (containers as Container[]).map(withImage));
    update(manifest, `${podSpec}/imagePullSecrets`, ifSet('imagePullSecrets'));
  }
  update(one('ServiceAccount', NAMES.account).manifest, '/metadata/annotations', ifSet('serviceAccount.annotations'));
  update(one('ConfigMap', NAMES.settings).manifest, '/data', () => new Value('include "sluice.settings" .'));
  bindService(one('Service', NAMES.service));

  // Sluice owns the schedule, so Helm 4 would fail with a conflict on parking the timer for a dry run.
  one('PingSource', NAMES.timer).unless.push(DRY_RUN);
}

function bindService({ manifest }: ChartObject): void {
  const container = '/spec/template/spec/containers/0';
  update(manifest, '/spec/template/metadata/labels', ifSet('podLabels'));
  update(manifest, '/spec/template/metadata/annotations', (annotations) => ({
    ...(annotations as object),
    'autoscaling.knative.dev/min-scale': new Value('.Values.minScale | quote'),
    // A changed ConfigMap alone makes no new revision.
    'kube-sluice.dev/settings-checksum': new Value('include "sluice.settings" . | sha256sum | quote'),
  }));
  update(manifest, `${container}/resources`, (defaults) => {
    const merged = `mergeOverwrite (fromJson \`${JSON.stringify(defaults)}\`) .Values.resources`;
    return new Value(`${merged} | toJson`);
  });
  update(manifest, `${container}/env`, (env) => {
    for (const { valueFrom: { secretKeyRef } = {} } of env as NonNullable<Container['env']>) {
      if (secretKeyRef?.name !== NAMES.redisSecret) continue;
      secretKeyRef.name = new Value('.Values.redis.existingSecret | default "sluice-redis" | quote');
    }
    return env;
  });
}
