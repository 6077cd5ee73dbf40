// Runs the commands of docs/install.md, section by section, while pods keep arriving in a gated namespace.
import { execFile } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { isGated } from '../../functions/pod-placement/pod.js';
import { CONFIG_MAP, POD } from '../../shared/kube/kinds.js';
import { gatedUntil, registerNode, taintKeys } from '../actors/kubelet.js';
import { clusterConfig, namespaceConfig, plainPod, released, requiredOf, scoring } from '../actors/placement.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { eventing, NAMESPACE } from '../sandbox/sandbox.js';
import { findTool } from '../sandbox/tools.js';
import { useSandbox } from '../sandbox/vitest.js';
import { sleep, until } from '../sandbox/wait.js';
import { PROJECT } from '../sandbox/workspace.js';

const SHOP = 'shop';
const IMAGE = 'localhost/sluice:1';
const OVERLAY = 'eventing/overlays/kubernetes/kustomization.yaml';
const INSTALLED_KINDS = [
  'apiserversources,pingsources,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings,configmaps,secrets',
  'deployments,services,networkpolicies,cronjobs,mutatingadmissionpolicies,mutatingadmissionpolicybindings',
  'validatingadmissionpolicies,validatingadmissionpolicybindings',
].join();

const sandbox = useSandbox();
const arrivals = { on: true, pods: [] as Json[], done: Promise.resolve() };
let image: string;

/** The first shell block under a heading. */
function documented(heading: string): string[] {
  const page = readFileSync(path.join(PROJECT, 'docs/install.md'), 'utf8');
  const block = new RegExp(`^#+ ${heading}\n[^]*?^\`\`\`sh\n([^]*?)\n\`\`\``, 'm').exec(page)?.[1];
  if (!block) throw new Error(`docs/install.md has no commands under "${heading}"`);
  return block.replaceAll('\\\n', '').split('\n');
}

/** A new revision starts at once. Like the real command, this outlasts the second that admission lags by. */
async function deploy() {
  await sandbox.sources.sync();
  await sandbox.service.scaleToZero();
  await Promise.all([sandbox.service.replicas(), sleep(2000)]);
}

async function run(line: string) {
  if (line.startsWith('kn func deploy')) return deploy();
  if (line.startsWith('kn func delete')) {
    sandbox.service.close();
    return sandbox.service.scaleToZero();
  }
  const programs = 'kubectl() { "$KUBECTL" "$@"; }; sluice() { "$NODE" "$CLI" "$@"; }';
  const { workspace, cluster } = sandbox;
  const [KUBECTL, NODE, CLI] = [findTool('kubectl'), process.execPath, path.join(PROJECT, 'dist/cli.cjs')];
  const env = { KUBECTL, NODE, CLI, IMAGE, HOME: workspace.folder, KUBECONFIG: cluster.kubeconfig };
  const forThisVersion = line.replace(/gates\/(pods|nodes)\b/, '$&-v1beta1');
  await promisify(execFile)('/bin/sh', ['-c', `${programs}; ${forThisVersion}`], { cwd: workspace.folder, env });
}

async function follow(heading: string) {
  for (const line of documented(heading)) await run(line);
}

async function keepCreatingPods() {
  for (; arrivals.on; await sleep(200)) arrivals.pods.push(await sandbox.cluster.create(plainPod(SHOP, image)));
}

/** The next pod to arrive that admission gated, or did not. */
function nextPod({ gated }: { gated: boolean }): Promise<Json> {
  const from = arrivals.pods.length;
  return until(() => arrivals.pods.slice(from).find((pod) => isGated(pod) === gated) ?? false, { timeoutMs: 60_000 });
}

const gatedPods = async () => (await sandbox.cluster.list(POD)).filter(isGated).map(({ metadata }) => metadata.name);

async function expectPlacement() {
  expect(requiredOf(await released(sandbox.cluster, await nextPod({ gated: true })))).toEqual(['arm64']);
}

const installed = async () =>
  (await sandbox.cluster.kubectl('get', INSTALLED_KINDS, '-A', '-o', 'name')).match(/.*sluice.*/g) ?? [];

beforeAll(async () => {
  if (!sandbox.cluster) return;
  cpSync(eventing(), sandbox.workspace.path('eventing'), { recursive: true });
  image = await sandbox.registry.push('web:1', 'arm64');
  await sandbox.cluster.createNamespace(SHOP);
  arrivals.done = keepCreatingPods();
});

afterAll(() => {
  arrivals.on = false;
  return arrivals.done;
});

test('installing holds nothing, until a namespace opts in', async () => {
  await follow('Install');
  await nextPod({ gated: false });
  expect(arrivals.pods.filter(isGated)).toEqual([]);
  expect(await sandbox.cluster.kubectl('get', 'cronjobs', '-n', NAMESPACE, '-o', 'wide')).toContain(IMAGE);

  await follow('Opt in');
  await expectPlacement();
});

test('an upgrade loses no pod', async () => {
  await follow('Upgrade');
  await expectPlacement();
  await Promise.all(arrivals.pods.filter(isGated).map((pod) => released(sandbox.cluster, pod)));
});

test('turning a function off frees its pods and takes its rights, and the others carry on', async () => {
  // With the events lost, pods are still gated when the steps begin.
  await sandbox.sources.silenced(async () => {
    await nextPod({ gated: true });
    const overlay = sandbox.workspace.path(OVERLAY);
    writeFileSync(overlay, readFileSync(overlay, 'utf8').replace(/.*\/pod-placement\n/, ''));
    await follow('Turn a function off');
  });
  await nextPod({ gated: false });
  expect(await gatedPods()).toEqual([]);
  expect((await installed()).filter((name) => name.includes('pod-placement'))).toEqual([]);

  const node = await registerNode(sandbox.cluster, 'joining', gatedUntil());
  await until(async () => expect(taintKeys(await sandbox.cluster.get(node))).toEqual([]));
});

test('turning it on again places pods by the config that was kept', async () => {
  cpSync(path.join(PROJECT, OVERLAY), sandbox.workspace.path(OVERLAY));
  await follow('Turn a function on');
  await expectPlacement();
});

test("uninstalling leaves nothing held and nothing of Sluice, and keeps the user's configs", async () => {
  const { cluster } = sandbox;
  await cluster.create(namespaceConfig(SHOP, 'cheap', scoring(['arm64', 50])));
  await cluster.kubectl('apply', '-f', eventing('examples/update-taint-rule.yaml'));
  const configs = () =>
    Promise.all(
      [clusterConfig(), namespaceConfig(SHOP, 'cheap', {}), ref(CONFIG_MAP, 'worker-upgrade', NAMESPACE)].map(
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
    await nextPod({ gated: true });
    await follow('Uninstall');
  });
  await nextPod({ gated: false });
  expect(await gatedPods()).toEqual([]);
  expect(await taints()).toEqual([[], []]);
  expect(await installed()).toEqual([]);
  expect(await configs()).toEqual(before);
  expect((await cluster.get({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } })).status).toEqual({
    phase: 'Active',
  });
});
