// The tuning functions for a hosted cluster: ConfigMaps on one API server, nodes and Tuneds on another.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { CONFIG_MAP, NODE } from '../../shared/kube/kinds.js';
import { DEPS, GENERATED, PROFILE, TUNED } from '../../functions/tuning/tuneds/kinds.js';
import { TunedDaemons } from '../actors/tuned-daemon.js';
import { cpuSplit, linuxNode, nodeRole, performanceProfile, stateOf } from '../actors/tuning-objects.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { buildRelease, canTestUpgrade } from '../sandbox/released.js';
import { NAMESPACE } from '../sandbox/sandbox.js';
import { TUNING_NAMESPACE } from '../sandbox/stand-in-apis.js';
import { useSandbox } from '../sandbox/vitest.js';
import { throughout, until } from '../sandbox/wait.js';
import { PROJECT } from '../sandbox/workspace.js';

const PREFIX = 'hypershift.openshift.io/';
const NODE_POOL = `${PREFIX}nodePool`;
const RUNTIME_CLASS = { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass' };
/** Two of FNV-1a's published test vectors serve as pool names. */
const HASHES: Record<string, string> = { a: 'e40c292c', foobar: 'bf9cf968' };

const sandbox = useSandbox({ components: ['tuning-hypershift'], hosted: true });
let daemons: TunedDaemons;
/** Each change to a ConfigMap that would make HyperShift roll a NodePool. */
let changes: string[] = [];

beforeAll(async () => {
  if (!sandbox.cluster) return;
  daemons = await new TunedDaemons(sandbox.hosted).start();
  const labels = `${PREFIX}nto-generated-machine-config=true`;
  await sandbox.cluster.watch(CONFIG_MAP, (_, { metadata }) => changes.push(metadata.name), { labels });
  for (const pool of Object.keys(HASHES)) {
    for (const index of [0, 1]) {
      await sandbox.hosted.create(linuxNode(`${pool}-${index}`, { [NODE_POOL]: pool, ...nodeRole('worker') }));
    }
  }
});
afterAll(() => daemons?.stop());

const configMap = (name: string) => sandbox.cluster.get(ref(CONFIG_MAP, name, NAMESPACE));
const embedded = async (name: string, key = 'config') => parse((await configMap(name)).data[key]);
const hostedTuneds = async () => (await sandbox.hosted.list(TUNED)).map(({ metadata }) => metadata.name);
const fingerprintOf = async (node: string) => (await sandbox.hosted.get(ref(NODE, node))).metadata.annotations[DEPS];
const allThree = (pool: string) => [`nto-mc-${pool}`, `kubeletconfig-in-${pool}`, `machineconfig-in-${pool}`];

const reaches = (pool: string, state: string) =>
  until(async () => expect(stateOf(await embedded(`status-in-${pool}`, 'status'))).toBe(state));

/** As HyperShift writes it. */
function declare(name: string, pool: string, label: string, tuning: string): Promise<Json> {
  const labels = { [PREFIX + label]: 'true', [NODE_POOL]: pool };
  const metadata = { name, namespace: NAMESPACE, labels, annotations: { [NODE_POOL]: `clusters/${pool}` } };
  return sandbox.cluster.apply({ ...ref(CONFIG_MAP, name), metadata, data: { tuning } }, 'hypershift');
}

/** Both pools use the same name and node selector, as they do when they refer to one ConfigMap. */
const declareProfile = (pool: string, spec: object) =>
  declare(`in-${pool}`, pool, 'performanceprofile-config', stringify(performanceProfile('worker', spec)));

async function expectChanges(expected: string[]) {
  await until(() => expect(changes).toEqual(expected));
  await throughout(1000, () => expect(changes).toEqual(expected));
  changes = [];
}

async function expectSplit(pool: string, reserved: number) {
  await expectChanges(allThree(pool));
  await reaches(pool, 'Available');
  expect((await embedded(`nto-mc-${pool}`)).spec.kernelArguments).toContain(`nohz_full=${reserved}-7`);
  expect((await embedded(`kubeletconfig-in-${pool}`)).spec.kubeletConfig.reservedSystemCPUs).toBe(`0-${reserved - 1}`);
}

test('creation: each NodePool gets its three ConfigMaps together, and one waits without holding up the other', async () => {
  const thaw = daemons.freeze('a-1');
  await declareProfile('a', cpuSplit(2));
  await declareProfile('foobar', cpuSplit(3));
  await expectSplit('foobar', 3);
  expect(await configMap('status-in-a')).toBeUndefined();

  thaw();
  await expectSplit('a', 2);

  const copy = `openshift-node-performance-worker-${HASHES.a}`;
  expect(await hostedTuneds()).toEqual(['default', `openshift-node-performance-worker-${HASHES.foobar}`, copy]);
  expect((await fingerprintOf('a-0')).split(',').slice(1, -1)).toEqual(['default:1', `${copy}:1`]);
  expect(await embedded('status-in-a', 'status')).toMatchObject({ tuned: `${TUNING_NAMESPACE}/${copy}` });
  expect(await sandbox.hosted.get(ref(RUNTIME_CLASS, 'performance-worker'))).toMatchObject({
    handler: 'high-performance',
  });

  const input = await configMap('in-a');
  expect(input.metadata.finalizers).toEqual([`${PREFIX}foreground-deletion`]);
  const marks = {
    tuned: ['tuned-config'],
    machineconfig: ['nto-generated-machine-config'],
    kubeletconfig: ['nto-generated-machine-config', 'kubeletconfig-config'],
    status: ['nto-generated-performance-profile-status'],
  };
  for (const [prefix, labels] of Object.entries(marks)) {
    const { metadata } = await configMap(`${prefix}-in-a`);
    expect(metadata.labels).toEqual({
      ...Object.fromEntries(labels.map((label) => [PREFIX + label, 'true'])),
      [NODE_POOL]: 'a',
      [`${PREFIX}performanceProfileName`]: 'worker',
    });
    expect(metadata.annotations[NODE_POOL]).toBe('clusters/a');
    expect(metadata.ownerReferences).toMatchObject([{ uid: input.metadata.uid, controller: true }]);
  }
  expect((await configMap('nto-mc-a')).metadata.annotations).toMatchObject({
    [NODE_POOL]: 'a',
    [GENERATED]: 'kube-sluice',
  });
  expect(await embedded('nto-mc-a')).toMatchObject({ kind: 'MachineConfig', metadata: { name: '50-nto-a' } });
  expect((await embedded('nto-mc-a')).metadata).not.toHaveProperty('labels');
});

test('edit: the early echo releases nothing, and the other NodePool does not even report again', async () => {
  const [own, other] = [await fingerprintOf('a-1'), await fingerprintOf('foobar-0')];
  daemons.reloadMs = () => 3000;
  await declareProfile('a', cpuSplit(4));
  await until(async () => (await fingerprintOf('a-1')) !== own);
  await throughout(1500, () => expect(changes).toEqual([]));
  await expectSplit('a', 4);
  expect(await fingerprintOf('foobar-0')).toBe(other);
  daemons.reloadMs = () => 200;
});

test('neither an unreadable profile nor a Tuned deleted in the hosted cluster rolls a NodePool', async () => {
  await declare('in-a', 'a', 'performanceprofile-config', 'kind: [');
  await reaches('a', 'Degraded/ValidationFailed');
  await declareProfile('a', cpuSplit(4));
  await reaches('a', 'Available');

  const before = await hostedTuneds();
  await sandbox.hosted.delete(ref(TUNED, before[2], TUNING_NAMESPACE));
  await sandbox.resync();
  await until(async () => expect(await hostedTuneds()).toEqual(before));
  await expectChanges([]);
});

test('a ConfigMap that is replaced by one of another name keeps its outputs until the new ones are ready', async () => {
  const thaw = daemons.freeze('a-1');
  const texts = () => Promise.all(allThree('a').map(async (name) => (await configMap(name)).data));
  const before = await texts();
  await sandbox.cluster.delete(ref(CONFIG_MAP, 'in-a', NAMESPACE));
  await declare('next', 'a', 'performanceprofile-config', stringify(performanceProfile('worker', cpuSplit(5))));
  await until(async () => !(await configMap('in-a')) && !(await configMap('tuned-in-a')));
  expect(await texts()).toEqual(before);

  // Going back is a replacement too, and finds its outputs as they were.
  await sandbox.cluster.delete(ref(CONFIG_MAP, 'next', NAMESPACE));
  await declareProfile('a', cpuSplit(5));
  await until(async () => !(await configMap('next')) && !(await configMap('tuned-next')));
  expect(await texts()).toEqual(before);
  thaw();
  await until(async () => expect((await embedded('nto-mc-a')).spec.kernelArguments).toContain('nohz_full=5-7'), {
    timeoutMs: 60_000,
  });
  await until(async () => expect(await embedded('machineconfig-in-a')).not.toEqual(parse(before[2].config)));
  await reaches('a', 'Available');
  expect(changes.filter((name) => name.endsWith('next'))).toEqual([]);
  changes = [];
});

test('deletion: all of a NodePool goes together, and the last profile of a name takes the RuntimeClass', async () => {
  for (const pool of ['a', 'foobar']) {
    expect(await sandbox.hosted.get(ref(RUNTIME_CLASS, 'performance-worker'))).toBeDefined();
    await sandbox.cluster.delete(ref(CONFIG_MAP, `in-${pool}`, NAMESPACE));
    await until(async () => !(await configMap(`in-${pool}`)));
    changes.sort();
    await expectChanges(allThree(pool).sort());
  }
  expect(await sandbox.hosted.list(RUNTIME_CLASS)).toEqual([]);
  expect(await sandbox.cluster.list(CONFIG_MAP, { labels: NODE_POOL })).toEqual([]);
  expect(await hostedTuneds()).toEqual(['default']);
});

test("a NodePool's own Tuned is mirrored, gives kernel arguments, and takes them along", async () => {
  const spec = {
    profile: [{ name: 'quiet', data: '[bootloader]\ncmdline_quiet=quiet\n' }],
    recommend: [{ profile: 'quiet', priority: 10 }],
  };
  await declare('tuned-a', 'a', 'tuned-config', stringify({ ...ref(TUNED, 'quiet'), spec }));
  await expectChanges(['nto-mc-a']);
  expect((await embedded('nto-mc-a')).spec.kernelArguments).toEqual(['quiet']);
  const selected = async (node: string) =>
    (await sandbox.hosted.get(ref(PROFILE, node, TUNING_NAMESPACE))).spec.config.tunedProfile;
  expect([await selected('a-0'), await selected('foobar-0')]).toEqual(['quiet', 'openshift-node']);

  await sandbox.cluster.delete(ref(CONFIG_MAP, 'tuned-a', NAMESPACE));
  await expectChanges(['nto-mc-a']);
  expect(await configMap('nto-mc-a')).toBeUndefined();
});

test.runIf(canTestUpgrade())('an upgrade rewrites none of the ConfigMaps that HyperShift hashes', async () => {
  const { service } = sandbox;
  service.project = buildRelease('7a88f43');
  await service.scaleToZero();
  await declareProfile('foobar', { cpu: { ...cpuSplit(2).cpu, offlined: '8' } });
  await expectSplit('foobar', 2);
  const tuned = await configMap('tuned-in-foobar');

  service.project = PROJECT;
  await service.scaleToZero();
  await sandbox.resync();
  await until(async () => {
    const [available] = (await embedded('status-in-foobar', 'status')).conditions;
    expect(available).toMatchObject({ status: 'True', message: expect.stringContaining('rendering=2') });
  });
  const decisions = await sandbox.send(ref(CONFIG_MAP, 'in-foobar', NAMESPACE));
  expect(decisions.flatMap(({ writes }) => writes)).toEqual([]);
  await expectChanges([]);
  expect(await configMap('tuned-in-foobar')).toEqual(tuned);
});
