// Runs every block of docs/install.md and install-options.md, while pods keep arriving in a gated namespace.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { isGated } from '../../functions/pod-placement/pod.js';
import { CONFIG_MAP, POD, SECRET } from '../../shared/kube/kinds.js';
import { gatedUntil, registerNode, taintKeys } from '../actors/kubelet.js';
import { clusterConfig, namespaceConfig, released, requiredOf, scoring } from '../actors/placement.js';
import { ref } from '../sandbox/cluster.js';
import { API_SERVER_SOURCE } from '../sandbox/knative/sources.js';
import { eventing, NAMESPACE } from '../sandbox/sandbox.js';
import { useSandbox } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';
import { PROJECT } from '../sandbox/workspace.js';
import { Arrivals, IMAGE, Reader } from './install.fixtures.js';

const OVERLAY = 'eventing/overlays/kubernetes/kustomization.yaml';
const INSTALLED_KINDS = [
  'apiserversources,pingsources,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings,configmaps,secrets',
  'deployments,services,networkpolicies,cronjobs,mutatingadmissionpolicies,mutatingadmissionpolicybindings',
  'validatingadmissionpolicies,validatingadmissionpolicybindings,priorityclasses',
].join();

const sandbox = useSandbox();
let reader: Reader;
let arrivals: Arrivals;

const gatedPods = async () => (await sandbox.cluster.list(POD)).filter(isGated).map(({ metadata }) => metadata.name);

async function expectPlacement() {
  expect(requiredOf(await released(sandbox.cluster, await arrivals.next({ gated: true })))).toEqual(['arm64']);
}

const installed = async () =>
  (await sandbox.cluster.kubectl('get', INSTALLED_KINDS, '-A', '-o', 'name')).match(/.*sluice.*/g) ?? [];

function editOverlay(edit: (text: string) => string) {
  writeFileSync(reader.clone.path(OVERLAY), edit(readFileSync(path.join(PROJECT, OVERLAY), 'utf8')));
}

beforeAll(async () => {
  if (!sandbox.cluster) return;
  reader = new Reader(sandbox, PROJECT);
  arrivals = new Arrivals(sandbox, await sandbox.registry.push('web:1', 'arm64'));
  return () => arrivals.stop();
});

test('installing holds nothing until a namespace opts in, and leaves the clone clean', async () => {
  await reader.follow('Build the image', 'Say what to install', 'Deploy');
  await arrivals.next({ gated: false });
  expect(arrivals.pods.filter(isGated)).toEqual([]);
  expect(await sandbox.cluster.kubectl('get', 'cronjobs', '-n', NAMESPACE, '-o', 'wide')).toContain(IMAGE);
  expect(readFileSync(reader.clone.path('func.yaml'))).toEqual(readFileSync(path.join(PROJECT, 'func.yaml')));

  await reader.follow('Opt in');
  await expectPlacement();
});

test('turning a function off frees its pods and takes its source and rights, and the others carry on', async () => {
  const [takeGateOff, cleanUp] = reader.blocks('sh', 'Turn a function off');
  // With the events lost, pods are still gated when the steps begin.
  await sandbox.sources.silenced(async () => {
    await arrivals.next({ gated: true });
    await reader.run(takeGateOff);
    editOverlay((text) => text.replace(/.*\/(pod-placement|update-taint)\n/g, ''));
    await reader.follow('Deploy');
    await reader.run(cleanUp);
  });
  await arrivals.next({ gated: false });
  expect(await gatedPods()).toEqual([]);
  expect((await installed()).filter((name) => name.includes('pod-placement'))).toEqual([]);
  const specs = (await sandbox.cluster.list(API_SERVER_SOURCE)).map(({ spec }) => spec);
  expect(JSON.stringify(specs)).not.toContain('update-taint');

  const node = await registerNode(sandbox.cluster, 'joining', gatedUntil());
  await until(async () => expect(taintKeys(await sandbox.cluster.get(node))).toEqual([]));
});

test('turning it on again, with a narrowed source, places pods by the config that was kept', async () => {
  editOverlay((text) => text + reader.blocks('yaml', 'Many namespaces').join(''));
  await reader.follow('Say what to install', 'Deploy');
  const { spec } = await sandbox.cluster.get(ref(API_SERVER_SOURCE, 'sluice-pod-placement-pods', NAMESPACE));
  expect(spec.namespaceSelector).toEqual({ matchLabels: { 'kube-sluice.dev/placement': 'on' } });
  expect(JSON.stringify(spec.resources)).toMatch(/^(?!.*sourceName).*scheduling-gate/);
  await expectPlacement();
});

test("uninstalling leaves nothing held and nothing of Sluice, and keeps the user's configs", async () => {
  const { cluster } = sandbox;
  await cluster.create(namespaceConfig('default', 'cheap', scoring(['arm64', 50])));
  await cluster.kubectl('apply', '-f', eventing('examples/update-taint-rule.yaml'));
  const configs = () =>
    Promise.all(
      [clusterConfig(), namespaceConfig('default', 'cheap', {}), ref(CONFIG_MAP, 'worker-upgrade', NAMESPACE)].map(
        async (config) => (await cluster.get(config)).metadata,
      ),
    );
  const before = await configs();
  const nodes = [
    await registerNode(cluster, 'outdated', { kubeletVersion: 'v1.33.0' }),
    await registerNode(cluster, 'held', gatedUntil('kube-system/never')),
  ];
  const taints = () => Promise.all(nodes.map(async (node) => taintKeys(await cluster.get(node))));
  await sandbox.resync();
  await until(async () => (await taints()).every((keys) => keys.length === 1));

  await sandbox.sources.silenced(async () => {
    await arrivals.next({ gated: true });
    await reader.follow('Uninstall');
  });
  await arrivals.next({ gated: false });
  expect(await gatedPods()).toEqual([]);
  expect(await taints()).toEqual([[], []]);
  expect(await installed()).toEqual([]);
  expect(await configs()).toEqual(before);
  expect((await cluster.get({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } })).status).toEqual({
    phase: 'Active',
  });
});

test("the configs that a takeover saves come back without the operator's finalizers", async () => {
  const { cluster } = sandbox;
  const configs = [clusterConfig(), namespaceConfig('default', 'cheap', {})];
  const setFinalizers = (finalizers: string[]) =>
    Promise.all(configs.map((config) => cluster.patch(config, { metadata: { finalizers } })));
  const kept = async () =>
    (await Promise.all(configs.map((config) => cluster.get(config)))).map(({ metadata, spec }) => [
      metadata.finalizers,
      spec,
    ]);
  const before = await kept();

  await setFinalizers(['finalizers.multiarch.openshift.io/pod-placement']);
  const takeover = new Reader(sandbox, PROJECT, ['takeover.md']);
  await takeover.follow('The Multiarch Tuning Operator');
  await setFinalizers([]);
  for (const config of configs) await cluster.delete(config);
  await cluster.kubectl('apply', '-f', takeover.clone.path('placement.json'));
  expect(await kept()).toEqual(before);
});

test('the remaining blocks run too', async () => {
  const { cluster } = sandbox;
  await arrivals.stop();
  sandbox.sources.channel = () => Promise.resolve();
  editOverlay(() => reader.blocks('yaml', 'Choose functions').join(''));
  await reader.follow('Redis', 'Dry run');
  expect((await cluster.get(ref(SECRET, 'sluice-redis', NAMESPACE))).data).toHaveProperty('url');
  await cluster.kubectl('apply', '-k', path.dirname(reader.clone.path(OVERLAY)));

  await cluster.createNamespace('clusters-blue');
  await reader.follow('Tuning for a hosted control plane', 'Deploy');
  // Its deploy prunes nothing of the other install.
  const sources = (await cluster.list(API_SERVER_SOURCE)).map(({ metadata }) => metadata.namespace);
  expect(sources).toEqual(['clusters-blue', NAMESPACE, NAMESPACE]);
  expect(reader.notRun()).toEqual([]);
});
