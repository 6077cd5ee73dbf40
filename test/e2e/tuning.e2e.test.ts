// One render per tuning change, with only the shipped sources: no Node is watched.
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { NODE } from '../../shared/kube/kinds.js';
import { MACHINE_CONFIG, POOL } from '../../shared/kube/pools.js';
import { CMDLINE, DEPS, GENERATED, PERFORMANCE_PROFILE, PROFILE, TUNED } from '../../functions/tuning/tuneds/kinds.js';
import { KUBELET_CONFIG, RENDER_DELAY_MS, Renderer } from '../actors/renderer.js';
import { TunedDaemons } from '../actors/tuned-daemon.js';
import { addTunablePool, cpuSplit, nodeRole, performanceProfile, ROLE, stateOf } from '../actors/tuning-objects.js';
import { bundled } from '../cli/sluice.fixtures.js';
import { ref } from '../sandbox/cluster.js';
import { buildRelease, canTestUpgrade } from '../sandbox/released.js';
import { RELEASE_VERSION } from '../sandbox/sandbox.js';
import { TUNING_NAMESPACE } from '../sandbox/stand-in-apis.js';
import { useSandbox } from '../sandbox/vitest.js';
import { throughout, until } from '../sandbox/wait.js';
import { PROJECT } from '../sandbox/workspace.js';

/** Long enough that a write made too early would get a render of its own. */
const SLOW_MS = RENDER_DELAY_MS + 1000;

const sandbox = useSandbox({ components: ['tuning'], apis: ['openshift'], env: { BOOTCMDLINE_SETTLE_SECONDS: '12' } });
let daemons: TunedDaemons;
let renderer: Renderer;

beforeAll(async () => {
  if (!sandbox.cluster) return;
  daemons = await new TunedDaemons(sandbox.cluster).start();
  renderer = await new Renderer(sandbox.cluster).start();
});
afterEach(async () => {
  if (!sandbox.cluster) return;
  daemons.reloadMs = () => 200;
  for (const kind of [NODE, POOL]) await sandbox.cluster.deleteAll(kind);
});
afterAll(() => [daemons, renderer].forEach((actor) => actor?.stop()));

const profileRef = (pool: string) => ref(PERFORMANCE_PROFILE, pool);
const tunedRef = (pool: string) => ref(TUNED, `openshift-node-performance-${pool}`, TUNING_NAMESPACE);
const allThree = (pool: string) => [`50-nto-${pool}`, `50-performance-${pool}`, `performance-${pool}`];
const annotationsOf = async (node: string) => (await sandbox.cluster.get(ref(NODE, node))).metadata.annotations;

const reaches = (pool: string, state: string) =>
  until(async () => expect(stateOf((await sandbox.cluster.get(profileRef(pool))).status)).toBe(state));

const versions = async () =>
  (await Promise.all([MACHINE_CONFIG, KUBELET_CONFIG, TUNED].map((kind) => sandbox.cluster.list(kind))))
    .flat()
    .map(({ metadata }) => `${metadata.name} ${metadata.resourceVersion}`);

const stillUntouched = (pool: string, ms = 1000) =>
  throughout(ms, () => !renderer.isPending(pool) && renderer.renders(pool).length === 0);

const sluiceWait = (rest: string) =>
  bundled(`wait performanceprofile/${rest}`, { KUBECONFIG: sandbox.cluster.kubeconfig, RELEASE_VERSION });

/** In this order, as an event may start a replica at any moment. */
async function switchTo(project: string) {
  sandbox.service.project = project;
  await sandbox.service.scaleToZero();
}

async function addPool(pool: string, size = 2) {
  await addTunablePool(sandbox.cluster, pool, size);
  await until(async () => (await annotationsOf(`${pool}-${size - 1}`))[DEPS] !== undefined);
}

/** The pool runs the split, and got there in one render that held each of the three objects once. */
async function expectOneRender(pool: string, reserved: number) {
  const { cluster } = sandbox;
  await until(
    async () => {
      const [nto, kubelet] = [ref(MACHINE_CONFIG, `50-nto-${pool}`), ref(KUBELET_CONFIG, `performance-${pool}`)];
      expect((await cluster.get(nto)).spec.kernelArguments).toContain(`nohz_full=${reserved}-7`);
      expect((await cluster.get(kubelet)).spec.kubeletConfig.reservedSystemCPUs).toBe(`0-${reserved - 1}`);
    },
    { timeoutMs: 90_000 },
  );
  await reaches(pool, 'Available');
  expect(await renderer.take(pool)).toMatchObject([{ changed: allThree(pool) }]);
}

async function expectOneRenderToDelete(pool: string) {
  await sandbox.cluster.delete(profileRef(pool));
  await until(async () => !(await sandbox.cluster.get(profileRef(pool))));
  expect(await renderer.take(pool)).toMatchObject([{ changed: allThree(pool) }]);
  expect(await sandbox.cluster.get(tunedRef(pool))).toBeUndefined();
}

test.runIf(canTestUpgrade())('an upgrade rewrites nothing, and the second rendering waits for consent', async () => {
  const { cluster, service } = sandbox;
  await switchTo(buildRelease('7a88f43'));
  await addPool('old');
  await cluster.create(performanceProfile('old', { cpu: { ...cpuSplit(2).cpu, offlined: '8' } }));
  await expectOneRender('old', 2);
  await service.scaleToZero();
  const before = await versions();

  await switchTo(PROJECT);
  await sandbox.resync();
  const message = async () => (await cluster.get(profileRef('old'))).status.conditions[0].message;
  await until(async () => expect(await message()).toContain('kube-sluice.dev/rendering=2'));
  // The release's signal is taken as it is: the pool does not settle again.
  const decisions = await sandbox.send(ref(MACHINE_CONFIG, '50-nto-old'));
  expect(decisions).toContainEqual(expect.objectContaining({ key: 'pool/old', reason: 'UpToDate' }));
  await stillUntouched('old');
  expect(await versions()).toEqual(before);

  await cluster.patch(profileRef('old'), { metadata: { annotations: { 'kube-sluice.dev/rendering': '2' } } });
  await until(() => renderer.isPending('old'));
  expect(await renderer.take('old')).toMatchObject([{ changed: ['50-nto-old'] }]);
  await until(async () => expect(await message()).toBeUndefined());
  const { metadata } = await cluster.get(ref(MACHINE_CONFIG, '50-performance-old'));
  expect(metadata.annotations['kube-sluice.dev/rendered']).toBe('2');
  await expectOneRenderToDelete('old');
});

test.runIf(canTestUpgrade())(
  'an upgrade from 1a912f1 writes nothing that reboots, whatever that release let through',
  async () => {
    const { cluster, service } = sandbox;
    await switchTo(buildRelease('1a912f1'));
    const pools = ['plain', 'unfit', 'labelled'];
    await Promise.all(pools.map((pool) => addPool(pool, 1)));
    const byLabel = {
      ...ref(TUNED, 'by-label', TUNING_NAMESPACE),
      spec: {
        recommend: [{ profile: 'openshift-node', priority: 1, match: [{ label: 'node-role.kubernetes.io/labelled' }] }],
      },
    };
    await cluster.create(byLabel);
    await cluster.create(performanceProfile('plain'));
    await cluster.create(performanceProfile('labelled'));
    await cluster.create({
      ...performanceProfile('unfit', { cpu: { reserved: '40', isolated: '2-7' } }),
      metadata: { name: 'unfit', annotations: { 'kubeletconfig.experimental': '{"maxPods":-5}' } },
    });
    await until(async () => (await cluster.list(KUBELET_CONFIG)).length === pools.length, { timeoutMs: 90_000 });
    for (const pool of pools) await reaches(pool, 'Available');
    await service.scaleToZero();
    const before = await versions();

    await switchTo(PROJECT);
    await sandbox.resync();
    await reaches('labelled', 'Progressing/SelectedByLabel');
    for (const pool of ['plain', 'unfit']) {
      expect(await sandbox.send(profileRef(pool))).toContainEqual(
        expect.objectContaining({ key: `profile/${pool}`, reason: 'UpToDate' }),
      );
    }
    expect(await versions()).toEqual(before);

    for (const object of [byLabel, ...pools.map(profileRef)]) await cluster.delete(object);
    await until(async () => (await cluster.list(PERFORMANCE_PROFILE)).length === 0);
  },
);

test('creating, editing and deleting cost one render each, with one slow daemon and with the early echo', async () => {
  const { cluster } = sandbox;
  const pools = ['slow', 'echo'];
  const each = (step: (pool: string) => Promise<unknown>) => Promise.all(pools.map(step));
  await each((pool) => addPool(pool));
  daemons.reloadMs = (node) => (node === 'slow-0' ? 200 : SLOW_MS);

  await each((pool) => cluster.create(performanceProfile(pool)));
  await until(async () => {
    const { conditions } = (await cluster.get(profileRef('slow'))).status;
    expect(conditions[2].message.match(/slow-\d/g)).toEqual(['slow-1']);
  });
  await each((pool) => expectOneRender(pool, 2));

  const before = await annotationsOf('echo-0');
  await each((pool) => cluster.patch(profileRef(pool), { spec: cpuSplit(4) }));
  await until(async () => (await annotationsOf('echo-0'))[DEPS] !== before[DEPS]);
  expect((await annotationsOf('echo-0'))[CMDLINE]).toBe(before[CMDLINE]);
  await each((pool) => expectOneRender(pool, 4));

  const writes = sandbox.writes().length;
  await sandbox.resync();
  await throughout(1000, () => expect(sandbox.writes().slice(writes)).toEqual([]));

  await each(expectOneRenderToDelete);
});

test('a scale to zero in mid-wait neither splits nor strands a change', async () => {
  const { cluster, service } = sandbox;
  await addPool('zero');
  async function sleepThrough(change: () => Promise<unknown>) {
    const thaw = daemons.freeze('zero-1');
    await change();
    await reaches('zero', 'Progressing/WaitingForBootcmdline');
    await stillUntouched('zero');
    await service.scaleToZero();
    thaw();
  }

  await sleepThrough(() => cluster.create(performanceProfile('zero')));
  await expectOneRender('zero', 2);

  // This time the daemon writes only its Node, so nothing but the timer can wake the function.
  await sleepThrough(() => cluster.patch(profileRef('zero'), { spec: cpuSplit(4) }));
  const waited = sluiceWait('zero');
  await expectOneRender('zero', 4);
  expect(await waited).toMatchObject({ code: 0, out: 'zero is written.\n', err: '' });

  await service.scaleToZero();
  await expectOneRenderToDelete('zero');
});

test('sluice wait is not fooled by the Available of the edit before', async () => {
  const { cluster, sources, pings } = sandbox;
  await addPool('asleep', 1);
  await cluster.create(performanceProfile('asleep'));
  await reaches('asleep', 'Available');
  const { channel } = sources;
  sources.channel = () => Promise.resolve();
  const muted = ['sluice-timer', 'sluice-resync'].filter((name) => !pings.muted.has(name));
  for (const name of muted) pings.muted.add(name);
  await sandbox.service.scaleToZero();

  const annotate = (settings: string) =>
    cluster.patch(profileRef('asleep'), { metadata: { annotations: { 'kubeletconfig.experimental': settings } } });
  await annotate('{"maxPods":300}');
  expect(await sluiceWait('asleep --timeout 0')).toMatchObject({
    code: 1,
    err: expect.stringContaining('still not written'),
  });
  await annotate('{"maxPods":-5}');
  expect(await sluiceWait('asleep')).toMatchObject({ code: 1, err: expect.stringContaining('maxPods') });
  await reaches('asleep', 'Available');

  sources.channel = channel;
  for (const name of muted) pings.muted.delete(name);
  await cluster.delete(profileRef('asleep'));
  await until(async () => !(await cluster.get(profileRef('asleep'))));
});

test('nothing is released while Redis is down, and deletion does not need it', async () => {
  const { cluster, redis } = sandbox;
  await addPool('outage');
  async function reportDuring(outage: () => Promise<unknown>, change: () => Promise<unknown>, cmdline: string) {
    const thaw = daemons.freeze('outage-1');
    await change();
    await reaches('outage', 'Progressing/WaitingForBootcmdline');
    await stillUntouched('outage');
    await outage();
    thaw();
    await until(async () => expect((await annotationsOf('outage-1'))[CMDLINE]).toContain(cmdline));
    await sandbox.send(ref(NODE, 'outage-1'));
    await stillUntouched('outage');
  }

  const create = () => cluster.create(performanceProfile('outage'));
  await reportDuring(() => redis.kill(), create, 'nohz_full=2-7');
  await redis.start();
  await expectOneRender('outage', 2);

  const edit = () => cluster.patch(profileRef('outage'), { spec: cpuSplit(4) });
  await reportDuring(() => redis.kill(), edit, 'nohz_full=4-7');
  await redis.start();
  await expectOneRender('outage', 4);

  await redis.kill();
  await expectOneRenderToDelete('outage');
  await redis.start();
});

test('with two replicas, what the stock operator rendered is untouched until it is annotated', async () => {
  const { cluster, service } = sandbox;
  await service.scaleToZero();
  await addPool('stock');
  const labels = { [ROLE]: 'stock' };
  const name = tunedRef('stock').metadata.name;
  const stock = [
    {
      ...tunedRef('stock'),
      spec: {
        profile: [{ name, data: '[bootloader]\ncmdline_stock=+nohz_full=2-7\n' }],
        recommend: [{ profile: name, priority: 20, machineConfigLabels: labels }],
      },
    },
    {
      ...ref(MACHINE_CONFIG, '50-nto-stock'),
      metadata: { name: '50-nto-stock', labels, annotations: { [GENERATED]: 'v4.22.0' } },
      spec: { kernelArguments: ['nohz_full=2-7'], fips: false, kernelType: '' },
    },
    { ...ref(MACHINE_CONFIG, ''), metadata: { name: '50-performance-stock', labels }, spec: { fips: false } },
    { ...ref(KUBELET_CONFIG, 'performance-stock'), spec: { machineConfigPoolSelector: { matchLabels: labels } } },
  ];
  const thaw = daemons.freeze('stock-1');
  for (const object of stock) await cluster.create(object);
  const versions = () =>
    Promise.all(stock.slice(1).map(async (each) => (await cluster.get(each)).metadata.resourceVersion));
  const before = await versions();
  await service.scaleToZero();
  service.scale = 2;
  thaw();

  await cluster.create(performanceProfile('stock'));
  await reaches('stock', 'Progressing/TakeoverPending');
  await until(async () => (await annotationsOf('stock-1'))[CMDLINE] === 'nohz_full=2-7');
  await sandbox.resync();
  await renderer.take('stock');
  expect(await versions()).toEqual(before);
  expect((await cluster.get(tunedRef('stock'))).metadata.generation).toBe(1);

  await cluster.patch(profileRef('stock'), { metadata: { annotations: { 'kube-sluice.dev/take-over': 'true' } } });
  await expectOneRender('stock', 2);
  expect((await cluster.get(ref(MACHINE_CONFIG, '50-performance-stock'))).spec).not.toHaveProperty('fips');

  // A move costs the old pool one render too: its kernel arguments leave with the rest, not when the Tuned changes.
  await addPool('next');
  const thawNext = daemons.freeze('next-1');
  const nodeSelector = { ...nodeRole('next'), 'node-role.kubernetes.io/stock': null };
  await cluster.patch(profileRef('stock'), { spec: { nodeSelector } });
  await until(
    async () => (await cluster.get(ref(PROFILE, 'next-0', TUNING_NAMESPACE))).spec.config.tunedProfile === name,
  );
  await stillUntouched('stock');
  thawNext();
  await until(() => renderer.isPending('stock'));
  expect(await renderer.take('stock')).toMatchObject([{ changed: allThree('stock') }]);
  expect(await renderer.take('next')).toMatchObject([{ changed: ['50-nto-next', ...allThree('stock').slice(1)] }]);
});
