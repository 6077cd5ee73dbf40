// Where the chart differs from the kustomize files: the values that are not switches, and what Helm cannot own.
import { NAMES } from '../../kube/install.js';
import type { Manifest } from '../manifest.js';
import { readKustomization } from './kustomization.js';
import { DRY_RUN } from './parts.js';
import { select, update, type ChartObject } from './patch.js';
import { or, Value, When } from './template.js';
import { bindWorkload, data, ifSet, type Container } from './workloads.js';

const POD = '/spec/template/spec';
const CONTAINER = `${POD}/containers/0`;
const CA_FOLDER = '/etc/sluice/ca';

export function bindValues(objects: ChartObject[]): void {
  const one = (kind: string, name: string) => {
    const [found] = select(objects, { kind, name });
    if (!found) throw new Error(`the chart has no ${kind} ${name}`);
    return found;
  };

  for (const { manifest } of objects) bindWorkload(manifest);
  bindService(one('Service', NAMES.service).manifest);
  bindWebhook(one('Deployment', NAMES.webhook).manifest);

  const account = one('ServiceAccount', NAMES.account).manifest;
  update(account, '/metadata/annotations', () => ifSet('.Values.serviceAccount.annotations'));
  update(one('ConfigMap', NAMES.settings).manifest, '/data', () => new Value('include "sluice.settings" .'));

  const redisData = 'include "sluice.redisData" .';
  update(one('Secret', NAMES.redisSecret).manifest, '/data', () => new When(`(${redisData})`, new Value(redisData)));

  const issuer = '((.Values.webhook).certManager).issuerRef';
  update(one('Certificate', NAMES.webhook).manifest, '/spec/issuerRef', (own) => ifSet(issuer, own));
  one('Issuer', NAMES.webhook).unless.push(issuer);

  // Sluice owns the schedule, so Helm 4 would fail with a conflict on parking the timer for a dry run.
  one('PingSource', NAMES.timer).unless.push(DRY_RUN);
}

function bindService(service: Manifest): void {
  update(service, '/spec/template/metadata/annotations', (bound) => {
    const scale = '"autoscaling.knative.dev/min-scale" (toString .Values.minScale)';
    // A changed ConfigMap alone makes no new revision.
    const checksum = '"kube-sluice.dev/settings-checksum" (include "sluice.settings" . | sha256sum)';
    const ours = `(dict ${scale} ${checksum}) ${data((bound as When).ifFalse)}`;
    return new Value(`merge ${ours} (.Values.podAnnotations | default dict) | toJson`);
  });

  // Knative refuses these two fields by default. Where it takes them, the function gets those of the Redis pod.
  const redis = readKustomization('base/redis').objects.find(({ kind }) => kind === 'Deployment');
  const { spec } = (redis?.spec as { template: { spec: Record<string, unknown> } }).template;
  const merges = { nodeSelector: ['mergeOverwrite', 'dict'], tolerations: ['concat', 'list'] };
  for (const [field, [how, empty]] of Object.entries(merges)) {
    const isAllowed = or(`.Values.${field}`, `(eq (include "sluice.knativeFlag" "${field}") "on")`);
    const all = `${how} ${data(spec[field])} (.Values.${field} | default ${empty}) | toJson`;
    update(service, `${POD}/${field}`, () => new When(isAllowed, new Value(all)));
  }

  // Node adds the file to its authorities, for Redis and registries alike.
  const ca = '(.Values.extraCACerts)';
  const hasCa = or(`${ca}.configMap`, `${ca}.secret`);
  const items = [{ key: new Value(`${ca}.key | default "ca.crt" | quote`), path: 'ca.crt' }];
  const volume = {
    name: 'ca',
    configMap: new When(`${ca}.configMap`, { name: new Value(`quote ${ca}.configMap`), items }),
    secret: new When(`${ca}.secret`, { secretName: new Value(`quote ${ca}.secret`), items }),
  };
  update(service, `${POD}/volumes`, () => new When(hasCa, [volume]));
  update(
    service,
    `${CONTAINER}/volumeMounts`,
    () => new When(hasCa, [{ name: 'ca', mountPath: CA_FOLDER, readOnly: true }]),
  );

  update(service, `${CONTAINER}/env`, (env) => {
    for (const { valueFrom: { secretKeyRef } = {} } of env as NonNullable<Container['env']>) {
      if (secretKeyRef?.name !== NAMES.redisSecret) continue;
      secretKeyRef.name = new Value(`.Values.redis.existingSecret | default "${NAMES.redisSecret}" | quote`);
    }
    return [...(env as object[]), new When(hasCa, { name: 'NODE_EXTRA_CA_CERTS', value: `${CA_FOLDER}/ca.crt` })];
  });
}

function bindWebhook(deployment: Manifest): void {
  const port = 'include "sluice.webhookPort" .';
  update(deployment, `${CONTAINER}/ports/0/containerPort`, () => new Value(port));
  update(deployment, `${CONTAINER}/env`, (env) =>
    (env as NonNullable<Container['env']>).map((each) =>
      each.name === 'PORT' ? { ...each, value: new Value(`${port} | quote`) } : each,
    ),
  );

  const onHost = (value: unknown) => () => new When('(.Values.webhook).hostNetwork', value);
  update(deployment, `${POD}/hostNetwork`, onHost(true));
  update(deployment, `${POD}/dnsPolicy`, onHost('ClusterFirstWithHostNet'));
  // A new pod needs the old one's port, so on two nodes a surge would never start.
  update(deployment, '/spec/strategy', onHost({ rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }));
}
