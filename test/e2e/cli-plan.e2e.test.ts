// What `plan` says of a dump is what the function then does to the cluster.
import { beforeAll, expect, test } from 'vitest';
import { functions } from '../../functions/list.js';
import { declarations, distinctKinds } from '../../shared/cli/session/functions.js';
import { resourceName } from '../../shared/cli/output/wording.js';
import { NODE } from '../../shared/kube/kinds.js';
import { POOL } from '../../shared/kube/pools.js';
import { PERFORMANCE_PROFILE, PROFILE, TUNED } from '../../functions/tuning/tuneds/kinds.js';
import { configureSizing, Guest } from '../actors/hosted-clusters.js';
import { gatedUntil, mirrorPod, registerNode } from '../actors/kubelet.js';
import { gatedPod } from '../actors/placement.js';
import { daemonAnnotations } from '../actors/rollout.js';
import { bundled } from '../cli/sluice.fixtures.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { EVERYTHING, NAMESPACE } from '../sandbox/sandbox.js';
import { TUNING_NAMESPACE } from '../sandbox/stand-in-apis.js';
import { useSandbox } from '../sandbox/vitest.js';
import { throughout, until } from '../sandbox/wait.js';

const sandbox = useSandbox({ ...EVERYTHING, env: { BOOTCMDLINE_SETTLE_SECONDS: '0' } });

const TUNING = 'tuned-profile,bootcmdline,performance-profile';
const ROLE = { 'machineconfiguration.openshift.io/role': 'rt' };
const IN_POOL = { 'node-role.kubernetes.io/rt': '' };
const READ = distinctKinds(
  declarations(functions, NAMESPACE).flatMap(({ access }) =>
    access.filter(({ verbs }) => verbs.includes('get') || verbs.includes('list')),
  ),
);

beforeAll(() => {
  if (!sandbox.cluster) return;
  sandbox.sources.channel = () => Promise.resolve();
  sandbox.pings.muted.add('sluice-timer');
});

/** Spelled as the audit log spells it, to which an apply is a patch. */
function asAudited(write: string): string {
  const [verb, kind, ...rest] = write.split(' ');
  return [verb.replace('apply', 'patch'), READ.find((each) => each.kind === kind)?.plural, ...rest].join(' ');
}

const madeSince = (start: number) =>
  sandbox
    .writes()
    .slice(start)
    .filter(({ resource, code, dryRun }) => resource !== 'events' && code < 300 && !dryRun)
    .map(({ verb, resource, namespace, name, subresource }) =>
      [verb, resource, [namespace, name].filter(Boolean).join('/'), subresource].filter(Boolean).join(' '),
    )
    .sort();

/** Plans on a dump, wakes the function, and holds its writes to the plan. Gives the writes that `fn` planned. */
async function plannedAndMade(fn: string, enabled = fn): Promise<string[]> {
  sandbox.env.FUNCTIONS = enabled;
  const dump = await sandbox.cluster.kubectl('get', READ.map(resourceName).join(), '-A', '-o', 'yaml');
  const env = { ...(await sandbox.environment()), KUBECONFIG: undefined, MANAGEMENT_KUBECONFIG: undefined };
  const { code, json, err } = await bundled('plan -o json -f -', env, dump);
  expect(code, err).toBe(0);
  const writesOf = (plans: Json[]): string[] => plans.flatMap(({ changes }) => changes.map(({ write }: Json) => write));
  const planned = writesOf(json.plans).map(asAudited).sort();

  const start = sandbox.writes().length;
  await sandbox.resync();
  await until(() => expect(madeSince(start)).toEqual(planned));
  await throughout(500, () => expect(madeSince(start)).toEqual(planned));
  await sandbox.service.scaleToZero();
  return writesOf(json.plans.filter((plan: Json) => plan.function === fn));
}

/** Lets the tuning functions run until `done`, with no comparison. */
async function runUntil(done: () => Promise<unknown>): Promise<void> {
  await until(async () => Boolean(await sandbox.resync().then(done)), { everyMs: 500 });
  await sandbox.service.scaleToZero();
}

/** As the TuneD daemon reports, once it has applied the node's Profile. */
async function report(cmdline: string): Promise<void> {
  const { cluster } = sandbox;
  const profile = await cluster.get(ref(PROFILE, 'rt-0', TUNING_NAMESPACE));
  const annotations = { ...profile.metadata.annotations, 'tuned.openshift.io/bootcmdline': cmdline };
  await cluster.patch(ref(NODE, 'rt-0'), { metadata: { annotations } });
  const { tunedProfile } = profile.spec.config;
  await cluster.patchStatus(profile, { tunedProfile, conditions: [{ type: 'Applied', status: 'True' }] });
}

test('pod-placement', async () => {
  const image = await sandbox.registry.push('web:1', 'amd64', 'arm64');
  for (const name of ['a', 'b']) await sandbox.cluster.create(gatedPod('default', image, { name }));
  expect(await plannedAndMade('pod-placement')).toEqual(['patch Pod default/a', 'patch Pod default/b']);
});

test('static-pod-gate', async () => {
  const { cluster } = sandbox;
  await mirrorPod(cluster, await registerNode(cluster, 'ready', gatedUntil('kube-system/dns')), 'kube-system/dns');
  await registerNode(cluster, 'early', gatedUntil('kube-system/dns'));
  const writes = ['patch Node early status', 'patch Node ready', 'patch Node ready status'];
  expect(await plannedAndMade('static-pod-gate')).toEqual(writes);
});

test('update-taint', async () => {
  const labels = { 'node-role.kubernetes.io/worker': '' };
  const spec = { nodeSelector: { matchLabels: labels }, configuration: { name: 'new' } };
  await sandbox.cluster.create({ ...ref(POOL, 'worker'), spec });
  for (const config of ['old', 'new']) {
    const annotations = daemonAnnotations({ currentConfig: config, desiredConfig: config });
    await registerNode(sandbox.cluster, config, { labels, annotations });
  }
  expect(await plannedAndMade('update-taint')).toEqual(['patch Node old']);
});

test('cluster-sizing', async () => {
  await configureSizing(sandbox.cluster, { window: '10m' });
  await Guest.create(sandbox.cluster, 'grown', { size: 'small', pools: [50] });
  await Guest.create(sandbox.cluster, 'steady', { size: 'small', pools: [5] });
  expect(await plannedAndMade('cluster-sizing')).toEqual([
    'apply ClusterSizingConfiguration cluster status',
    'apply HostedCluster clusters/grown status',
    expect.stringMatching(/HostedCluster clusters\/grown$/),
  ]);
});

test('tuned-profile, then bootcmdline, then performance-profile', async () => {
  const { cluster } = sandbox;
  for (const kind of [NODE, POOL]) await cluster.deleteAll(kind);
  sandbox.env.FUNCTIONS = TUNING;
  await runUntil(async () => (await cluster.get(ref(TUNED, 'default', TUNING_NAMESPACE)))?.status);

  const selectors = { nodeSelector: { matchLabels: IN_POOL }, machineConfigSelector: { matchLabels: ROLE } };
  await cluster.create({ ...ref(POOL, 'rt'), metadata: { name: 'rt', labels: ROLE }, spec: selectors });
  await registerNode(cluster, 'rt-0', { labels: { 'kubernetes.io/os': 'linux', ...IN_POOL } });
  const recommend = [{ profile: 'quiet', priority: 30, machineConfigLabels: ROLE }];
  const profile = [{ name: 'quiet', data: '[bootloader]\ncmdline=quiet' }];
  await cluster.create({ ...ref(TUNED, 'quiet', TUNING_NAMESPACE), spec: { profile, recommend } });
  expect(await plannedAndMade('tuned-profile', TUNING)).toContain(`create Profile ${TUNING_NAMESPACE}/rt-0`);

  await report('quiet');
  expect(await plannedAndMade('bootcmdline', TUNING)).toEqual(['create MachineConfig 50-nto-rt']);

  const spec = { nodeSelector: IN_POOL, cpu: { reserved: '0', isolated: '1-3' } };
  const performance = await cluster.create({ ...ref(PERFORMANCE_PROFILE, 'fast'), spec });
  const isAvailable = ({ type, status }: Json) => type === 'Available' && status === 'True';
  await runUntil(async () => {
    const { spec } = await cluster.get(ref(PROFILE, 'rt-0', TUNING_NAMESPACE));
    if (spec.config.tunedProfile.endsWith('fast')) await report('isolcpus=1-3');
    return (await cluster.get(performance)).status?.conditions.some(isAvailable);
  });
  await cluster.patch(performance, {
    spec: { numa: { topologyPolicy: 'restricted' }, realTimeKernel: { enabled: true } },
  });
  expect(await plannedAndMade('performance-profile', TUNING)).toEqual([
    'patch KubeletConfig performance-fast',
    'patch MachineConfig 50-performance-fast',
  ]);
});
