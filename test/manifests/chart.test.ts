// The chart, against what kustomize renders of the files that it is generated from.
import { cpSync, readFileSync } from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import type { Json } from '../sandbox/cluster.js';
import { helm } from '../sandbox/helm.js';
import { eventing, NAMESPACE } from '../sandbox/sandbox.js';
import { needs } from '../sandbox/vitest.js';
import { Workspace } from '../sandbox/workspace.js';
import { kustomizations, ofKind, podsOf, render, settingsOf } from './rendered.js';

needs('helm', 'kubectl');
const workspace = new Workspace();
afterAll(() => workspace.destroy());
cpSync(eventing(), workspace.path('eventing'), { recursive: true });
// The chart leaves tuning to kustomize.
const openShift = parse(readFileSync(eventing('overlays/openshift/kustomization.yaml'), 'utf8'));
workspace.write('eventing/overlays/openshift/kustomization.yaml', {
  resources: openShift.resources,
  components: openShift.components.filter((folder: string) => !folder.includes('/tuning')),
});

const IMAGE = `registry.invalid/sluice@sha256:${'0'.repeat(64)}`;
const DEFAULTS = parse(readFileSync(eventing('chart/values.yaml'), 'utf8'));
const every = (on: boolean) => Object.fromEntries(Object.keys(DEFAULTS.functions).map((name) => [name, on]));

/** `values` is an object, or the text of a values file. */
const valuesFlags = (values: object | string) => [
  ...(typeof values === 'object' && 'image' in values ? [] : ['--set', `image=${IMAGE}`]),
  '-f',
  workspace.write('values.yaml', values),
];

async function template(values: object | string, namespace = NAMESPACE): Promise<Json[]> {
  const flags = ['-n', namespace, '--kube-version', 'v1.34.2-eks-1', ...valuesFlags(values)];
  const text = await helm(workspace, 'template', 'sluice', eventing('chart'), ...flags);
  return parseAllDocuments(text, { version: '1.1' }).flatMap((document) => document.toJS() ?? []);
}

function kustomize(resources: string[], components: string[]): Json[] {
  workspace.write('kustomization.yaml', {
    resources: resources.map((folder) => `eventing/${folder}`),
    components: ['components/service', ...components].map((folder) => `eventing/${folder}`),
    images: [{ name: 'kube-sluice', newName: IMAGE }],
  });
  return render(workspace.folder);
}

const isHook = ({ metadata }: Json) => metadata.annotations?.['helm.sh/hook'];
const byIdentity = (objects: Json[]) =>
  Object.fromEntries(objects.map((each) => [[each.kind, each.metadata.namespace, each.metadata.name].join('/'), each]));
const serviceOf = (objects: Json[]) => objects.find(({ apiVersion }) => apiVersion === 'serving.knative.dev/v1');

interface Case {
  values: { dryRun?: boolean; [name: string]: unknown };
  resources: string[];
  components?: string[];
}

const CASES: Record<string, Case> = {
  'the kubernetes overlay': { values: {}, resources: ['overlays/kubernetes', 'gates/node-safety-net'] },
  'the openshift overlay, with both webhooks': {
    values: { openshift: true, gates: { pods: 'webhook', nodes: 'webhook' } },
    resources: [
      'overlays/openshift',
      'gates/pods-webhook',
      'gates/nodes-webhook/configuration',
      'gates/node-safety-net',
    ],
    components: ['gates/webhook/openshift'],
  },
  'the webhook with a certificate from cert-manager': {
    values: { gates: { pods: 'webhook' }, webhook: { certManager: { enabled: true } } },
    resources: ['overlays/kubernetes', 'gates/pods-webhook', 'gates/node-safety-net'],
    components: ['gates/webhook/cert-manager'],
  },
  'the hypershift overlay': {
    values: { openshift: true, functions: { ...every(false), 'cluster-sizing': true } },
    resources: ['overlays/hypershift'],
  },
  'the policies and alerts': {
    values: { gates: { pods: 'policy', nodes: 'policy' }, alerts: true },
    resources: ['overlays/kubernetes', 'gates/pods', 'gates/nodes', 'alerts'],
  },
  'the beta pod policy and the node webhook': {
    values: { gates: { pods: 'policy-v1beta1', nodes: 'webhook' } },
    resources: ['overlays/kubernetes', 'gates/pods-v1beta1', 'gates/nodes-webhook'],
  },
  'the pod webhook and the beta node policy': {
    values: { gates: { pods: 'webhook', nodes: 'policy-v1beta1' } },
    resources: ['overlays/kubernetes', 'gates/pods-webhook', 'gates/nodes-v1beta1'],
  },
  'every component but tuning': {
    values: { functions: every(true), openshift: true, dryRun: true, redis: { existingSecret: 'sluice-redis' } },
    resources: ['base'],
    components: [
      ...kustomizations('components').filter((name) => !/^(tuning.*|service|own-redis|dry-run)$/.test(name)),
      'own-redis',
      'dry-run',
    ].map((name) => `components/${name}`),
  },
};

test.for(Object.entries(CASES))(
  'renders the same objects as kustomize for %s',
  async ([, { values, resources, components = [] }]) => {
    const expected = byIdentity(kustomize(resources, components));
    const objects = (await template(values)).filter((object) => !isHook(object));

    // All that may differ.
    delete expected[`Namespace//${NAMESPACE}`];
    const timer = `PingSource/${NAMESPACE}/sluice-timer`;
    if (values.dryRun) delete expected[timer];
    delete serviceOf(objects).spec.template.metadata.annotations['kube-sluice.dev/settings-checksum'];

    expect(byIdentity(objects)).toEqual(expected);
    expect(objects).toHaveLength(Object.keys(expected).length);
  },
);

test.for(Object.entries(CASES))('passes helm lint for %s', async ([, { values }]) => {
  const report = await helm(workspace, 'lint', '--strict', eventing('chart'), ...valuesFlags(values));
  expect(report).toContain('0 chart(s) failed');
});

test("has the package's version", () => {
  const { version } = manifest;
  expect(parse(readFileSync(eventing('chart/Chart.yaml'), 'utf8'))).toMatchObject({ version, appVersion: version });
});

describe('the values', () => {
  test('put everything in the namespace of the release, even one that looks like a number', async () => {
    for (const gate of ['policy', 'webhook']) {
      const values = { gates: { pods: gate, nodes: gate }, alerts: true };
      const expected = JSON.stringify(await template(values)).replaceAll(NAMESPACE, '2048');
      expect(await template(values, '2048')).toEqual(JSON.parse(expected));
    }
  });

  test('keep a setting as text, and make a new revision when one changes', async () => {
    const odd = 'a: "b" {{ c }}\n# é';
    const objects = await template({ settings: { LOG_LEVEL: 'debug', ODD: odd, FLAG: false, COUNT: 20_000_000 } });
    expect(settingsOf(objects)).toMatchObject({ LOG_LEVEL: 'debug', ODD: odd, FLAG: 'false', COUNT: '20000000' });
    expect(serviceOf(objects).spec.template).not.toEqual(serviceOf(await template({})).spec.template);
  });

  test("reach the function's pod and account, and every pod gets the pull secrets", async () => {
    const imagePullSecrets = [{ name: 'pull' }];
    const objects = await template({
      minScale: 1,
      gates: { pods: 'webhook' },
      serviceAccount: { annotations: { role: 'a' } },
      podLabels: { identity: 'true' },
      resources: { limits: { memory: '2Gi' } },
      redis: { existingSecret: 'mine' },
      imagePullSecrets,
    });
    expect(serviceOf(objects).spec.template).toMatchObject({
      metadata: { labels: { identity: 'true' }, annotations: { 'autoscaling.knative.dev/min-scale': '1' } },
      spec: {
        containers: [
          {
            env: expect.arrayContaining([
              { name: 'REDIS_URL', valueFrom: { secretKeyRef: { name: 'mine', key: 'url' } } },
            ]),
            resources: { requests: { memory: '128Mi' }, limits: { memory: '2Gi' } },
          },
        ],
      },
    });
    expect(byIdentity(objects)[`ServiceAccount/${NAMESPACE}/sluice`].metadata.annotations).toEqual({ role: 'a' });
    const pods = objects.flatMap(({ spec }) => (spec?.jobTemplate?.spec ?? spec)?.template?.spec ?? []);
    expect(pods.map((pod) => [pod.containers[0].image, pod.imagePullSecrets])).toEqual(
      Array(6).fill([IMAGE, imagePullSecrets]),
    );
  });

  test('name an image by its parts, each with a registry', async () => {
    const digest = `sha256:${'a'.repeat(64)}`;
    const imagesOf = async (values: object) => {
      const pods = podsOf(await template(values)).map(({ spec }) => spec);
      return [
        ...new Set(pods.flatMap((pod) => [...pod.containers, ...(pod.initContainers ?? [])]).map(({ image }) => image)),
      ].sort();
    };
    const redis = { image: { digest }, initImage: { repository: 'localhost:5000/node', tag: 20270101 } };
    expect(await imagesOf({ image: { repository: 'localhost/sluice', tag: 'a', digest }, redis })).toEqual([
      `docker.io/library/redis@${digest}`,
      `localhost/sluice:a@${digest}`,
      'localhost:5000/node:20270101',
    ]);
    const global = { imageRegistry: 'mirror.invalid' };
    expect(await imagesOf({ image: { repository: 'platform/sluice' }, global })).toEqual([
      'mirror.invalid/library/node:24-alpine',
      'mirror.invalid/library/redis:8-alpine',
      `mirror.invalid/platform/sluice:${manifest.version}`,
    ]);
  });

  test('tie every pod to Linux where they may, and give each hook one event', async () => {
    const objects = await template({ gates: { pods: 'webhook' }, nodeSelector: { pool: 'infra' } });
    expect(podsOf(objects).map(({ spec }) => spec.nodeSelector['kubernetes.io/os'])).toEqual(Array(7).fill('linux'));
    expect(new Set(objects.map(isHook).filter(Boolean))).toEqual(new Set(['pre-delete', 'post-delete']));
  });

  test('come from a chart that has this one as a dependency', async () => {
    const dependencies = [{ name: 'sluice', version: '*', condition: 'sluice.enabled' }];
    cpSync(eventing('chart'), workspace.path('platform/charts/sluice'), { recursive: true });
    workspace.write('platform/Chart.yaml', { apiVersion: 'v2', name: 'platform', version: '1.0.0', dependencies });
    const global = { imagePullSecrets: ['shared'], others: true };
    workspace.write('platform/values.yaml', { global, sluice: { enabled: true, image: IMAGE } });
    const text = await helm(workspace, 'template', workspace.path('platform'));
    const service = serviceOf(parseAllDocuments(text).flatMap((document) => document.toJS() ?? []));
    expect(service.spec.template.spec.imagePullSecrets).toEqual([{ name: 'shared' }]);
    expect(await template({ enabled: false, image: '' })).toEqual([]);
  });

  test('may lack the maps that 0.1.0 did not have, as after --reuse-values', async () => {
    const values = { gates: { pods: 'webhook' } };
    const absent = { webhook: null, safetyNet: null, extraCACerts: null, enabled: null, tolerations: null };
    const redis = { image: null, initImage: null };
    expect(await template({ ...values, ...absent, redis })).toEqual(await template(values));
  });

  test('take a bare off, in a file with a byte order mark and Windows line ends', async () => {
    expect(await template('\uFEFFgates:\r\n  pods: off\r\n  nodes: off\r\n')).toEqual(await template({}));
  });

  test("never have an uninstall free another operator's pods", async () => {
    const argsOf = async (values: object) =>
      ofKind(await template(values), 'Job').map(({ spec }) => spec.template.spec.containers[0].args.join(' '));
    expect(await argsOf({})).toEqual(['release', 'release']);
    expect(await argsOf({ functions: { 'pod-placement': false } })).toEqual(['release --nodes', 'release --nodes']);
    expect(await argsOf({ dryRun: true })).toEqual([]);
    expect(await argsOf({ functions: { ...every(false), 'cluster-sizing': true } })).toEqual([]);
  });

  test.for<[object, string]>([
    [{ gate: { pods: 'policy' } }, 'gate'],
    [{ functions: { tuning: true } }, 'tuning'],
    [{ gates: { pods: true } }, 'pods'],
    [{ minScale: 3 }, 'minScale'],
    [{ toleration: [] }, 'toleration'],
    [{ redis: { nodeSelectors: {} } }, 'nodeSelectors'],
    [{ safetyNet: { tolerations: [{ efect: 'NoSchedule' }] } }, 'efect'],
    [{ webhook: { certManager: { enable: true } } }, 'enable'],
    [{ webhook: { affinity: { nodeAfinity: {} } } }, 'nodeAfinity'],
    [{ image: { repository: 'localhost/sluice', tags: '1' } }, 'tags'],
    [{ image: { repository: 'localhost/sluice:1' } }, 'repository'],
    [{ extraCACerts: { configmap: 'a' } }, 'configmap'],
    [{ extraCACerts: { configMap: 'a', secret: 'b' } }, 'not both'],
    [{ gates: { pods: 'webhook' }, webhook: { hostNetwork: true, port: 10250 } }, 'the kubelet has that port'],
    [{ gates: { pods: 'policy' }, functions: { 'pod-placement': false } }, 'gates.pods needs functions.pod-placement'],
    [{ gates: { nodes: 'webhook' }, dryRun: true }, 'gates.nodes must be off with dryRun'],
    [{ settings: { DRY_RUN: true } }, 'settings.DRY_RUN cannot be set'],
  ])('%j are refused', async ([values, cause]) => {
    await expect(template(values)).rejects.toMatchObject({ stderr: expect.stringContaining(cause) });
  });

  test('must name the image', async () => {
    const rendering = helm(workspace, 'template', eventing('chart'), '--kube-version', '1.34.0');
    await expect(rendering).rejects.toThrow('image is required');
  });
});
