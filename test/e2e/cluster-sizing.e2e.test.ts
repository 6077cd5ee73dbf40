import { once } from 'node:events';
import { afterEach, expect, test } from 'vitest';
import { NAMES } from '../../shared/kube/install.js';
import { HOSTED_CLUSTER } from '../../functions/cluster-sizing/kinds.js';
import { findCondition } from '../../shared/kube/conditions.js';
import { DEPLOYMENT } from '../../shared/runtime/rival.js';
import { PARKED } from '../../shared/runtime/timers/ping-source.js';
import { CONFIGURATION, configureSizing, deleteHostedClusters, Guest, type Shape } from '../actors/hosted-clusters.js';
import { ref } from '../sandbox/cluster.js';
import { useSandbox } from '../sandbox/vitest.js';
import { throughout, until } from '../sandbox/wait.js';
import { LOOPBACK } from '../sandbox/workspace.js';

const sandbox = useSandbox({ components: ['cluster-sizing'], apis: ['hypershift'] });

const SMALL: Shape = { size: 'small', pools: [3] };

const guest = (name: string, shape: Shape) => Guest.create(sandbox.cluster, name, shape);
const sizes = async (guests: Guest[]) =>
  (await Promise.all(guests.map((each) => each.state()))).map(({ size }) => size);
const countOf = async (guests: Guest[], size: string) => (await sizes(guests)).filter((each) => each === size).length;
const verdict = async () => findCondition(await sandbox.cluster.get(CONFIGURATION), 'ClusterSizingConfigurationValid');

async function restartWith(replicas: number, source?: string): Promise<void> {
  sandbox.env.CLUSTER_SIZING_SOURCE = source;
  sandbox.service.scale = replicas;
  await sandbox.service.scaleToZero();
  await sandbox.service.replicas();
}

afterEach(() => sandbox.cluster && deleteHostedClusters(sandbox.cluster));

test('the configuration that is created has real durations, and they apply', async () => {
  const first = await guest('first', { pools: [3] });
  await first.becomes('small');
  const { spec } = await sandbox.cluster.get(CONFIGURATION);
  expect(spec.transitionDelay).toEqual({ increase: '30s', decrease: '10m' });
  expect(spec.concurrency).toEqual({ limit: 5, slidingWindow: '10m' });
  await until(async () => expect(await verdict()).toMatchObject({ status: 'True', observedGeneration: 1 }));

  await first.scale(50);
  const { waitingSince = NaN } = await first.waits('TransitionDelayNotElapsed');
  const [{ recheckAt = '' }] = await sandbox.send(first.objects.cluster);
  expect(Date.parse(recheckAt)).toBe(waitingSince + 30_000);
});

test('an invalid configuration is named in its condition, and moves no cluster', async () => {
  await configureSizing(sandbox.cluster, { sizes: [{ name: 'x-large', criteria: { from: 0 } }] });
  await until(async () => expect((await verdict())?.message).toContain('"x-large"'));
  const waiting = await guest('waiting', { ...SMALL, pools: [50] });
  expect(await sandbox.send(waiting.objects.cluster)).toMatchObject([{ reason: 'ConfigurationInvalid', writes: [] }]);
  await configureSizing(sandbox.cluster);
  await waiting.becomes('medium');
});

test('a delay outlives scale to zero, and the PingSource is parked after it', async () => {
  const { service, pings } = sandbox;
  await configureSizing(sandbox.cluster, { increase: '12s' });
  const sleeper = await guest('sleeper', SMALL);
  await sleeper.scale(50);
  const due = ((await sleeper.waits('TransitionDelayNotElapsed')).waitingSince ?? NaN) + 12_000;

  // The echo of the last write must have come, or it would be what wakes the Service.
  await throughout(1000, () => service.running === 1);
  await service.scaleToZero();
  const [wakes, fired] = [service.wakes, pings.fired.length];
  const woken = once(service, 'wake');
  expect(await sandbox.timerSchedule()).toMatch(new RegExp(`^${new Date(due).getUTCSeconds()} `));
  await throughout(due - 500 - Date.now(), () => service.running === 0);

  await woken;
  const wokenAt = Date.now();
  await service.replicas();
  const coldStartMs = Date.now() - wokenAt;
  const { sizedAt = NaN } = await sleeper.becomes('medium');
  expect(sizedAt).toBeGreaterThanOrEqual(due);
  // Within 2 s; only a machine so busy that starting the process takes over half of that gets more.
  expect(sizedAt - due).toBeLessThan(Math.max(2000, 2 * coldStartMs));
  expect(service.wakes).toBe(wakes + 1);
  expect(pings.fired.slice(fired)).toEqual([NAMES.timer]);
  await until(async () => expect(await sandbox.timerSchedule()).toBe(PARKED));
});

test('a delay outlives the loss of both Redis and the process', async () => {
  await configureSizing(sandbox.cluster, { increase: '8s' });
  const survivor = await guest('survivor', { ...SMALL, pools: [50] });
  const { waitingSince = NaN } = await survivor.waits('TransitionDelayNotElapsed');
  await sandbox.service.scaleToZero('SIGKILL');
  await sandbox.redis.kill();
  await sandbox.redis.start();
  await sandbox.resync();
  expect(await survivor.state()).toMatchObject({ size: 'small', waitingSince });
  expect((await survivor.becomes('medium')).sizedAt).toBeGreaterThanOrEqual(waitingSince + 8000);
});

test("beside HyperShift's sizer nothing is written, unless counts are to be taken from it", async () => {
  const { cluster, service } = sandbox;
  await configureSizing(cluster);
  await cluster.createNamespace('hypershift');
  const labels = { name: 'operator' };
  const env = [{ name: 'ENABLE_SIZE_TAGGING', value: '1' }];
  const containers = [{ name: 'operator', image: `${LOOPBACK}:1/operator`, env }];
  const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } };
  const operator = await cluster.create({ ...ref(DEPLOYMENT, 'operator', 'hypershift'), spec });

  const disputed = await guest('disputed', { size: 'small', nodeCount: 150, pools: [50] });
  const decisions = await sandbox.send(disputed.objects.cluster);
  expect(decisions.flatMap(({ writes }) => writes)).toEqual([]);
  expect(service.log()).toContain('Deployment hypershift/operator sets ENABLE_SIZE_TAGGING');
  expect(await disputed.state()).toMatchObject({ size: 'small' });

  await restartWith(1, 'auto');
  await sandbox.resync();
  await disputed.becomes('large');
  await restartWith(1);
  await sandbox.resync();
  expect(await disputed.state()).toMatchObject({ size: 'large' });

  await cluster.patch(operator, { spec: { replicas: 0 } });
  await disputed.becomes('medium', 90_000);
});

test('a status write that fails after its claim moves nothing, and keeps its slot for the retry', async () => {
  const { cluster } = sandbox;
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const metadata = { name: 'refuse-status' };
  await configureSizing(cluster, { limit: 1, window: '1h' });
  const [refused, next] = [await guest('refused', SMALL), await guest('next', SMALL)];
  const rule = { apiGroups: ['*'], apiVersions: ['*'], operations: ['UPDATE'], resources: ['hostedclusters/status'] };
  await cluster.create({
    apiVersion,
    kind: 'ValidatingAdmissionPolicy',
    metadata,
    spec: {
      matchConstraints: { resourceRules: [rule] },
      validations: [{ expression: "object.metadata.name != 'refused'", message: 'not today' }],
    },
  });
  const spec = { policyName: metadata.name, validationActions: ['Deny'] };
  const binding = await cluster.create({ apiVersion, kind: 'ValidatingAdmissionPolicyBinding', metadata, spec });
  await until(() => expect(refused.setApiServer('True')).rejects.toThrow('not today'));

  await refused.scale(50);
  const failure = expect.objectContaining({ reason: 'Failed', message: expect.stringContaining('not today') });
  expect(await sandbox.send(refused.objects.cluster)).toContainEqual(failure);
  await next.scale(50);
  await next.waits('ConcurrencyLimitReached');
  expect(await refused.state()).toMatchObject({ size: 'small', label: 'small' });

  await cluster.delete(binding);
  await refused.becomes('medium');
  expect(await next.state()).toMatchObject({ size: 'small' });

  await cluster.delete(refused.objects.cluster);
  await next.becomes('medium');
});

test('the window holds across two replicas, and across a lost Redis', async () => {
  const { cluster, redis } = sandbox;
  await restartWith(2);
  await configureSizing(cluster, { limit: 3, window: '1h' });
  const guests = await Promise.all(Array.from({ length: 12 }, (_, index) => guest(`burst-${index}`, SMALL)));
  const refusals = async () =>
    (await Promise.all(guests.map((each) => each.state()))).filter(({ obstacle }) => obstacle).length;

  await Promise.all(guests.map((each) => each.scale(50)));
  await until(async () => expect([await countOf(guests, 'medium'), await refusals()]).toEqual([3, 9]));

  await redis.command('FLUSHALL');
  await Promise.all([sandbox.resync(), sandbox.resync()]);
  await throughout(4000, async () => expect(await countOf(guests, 'medium')).toBe(3));

  // There is room now, but nothing to claim it in.
  await redis.kill();
  await configureSizing(cluster, { limit: 6, window: '1h' });
  await (await guest('exempt', { pools: [3] })).becomes('small');
  await throughout(1500, async () => expect(await countOf(guests, 'medium')).toBe(3));

  await redis.start();
  await until(async () => expect([await countOf(guests, 'medium'), await refusals()]).toEqual([5, 7]));
  await throughout(1500, async () => expect(await countOf(guests, 'medium')).toBe(5));
});

test('waiters move as the window slides, and leave no timer behind', async () => {
  await configureSizing(sandbox.cluster, { limit: 2, window: '3s' });
  const shape = { ...SMALL, pools: [50] };
  const guests = await Promise.all(Array.from({ length: 6 }, (_, index) => guest(`queued-${index}`, shape)));
  const times = (await Promise.all(guests.map((each) => each.becomes('medium')))).map(({ sizedAt = NaN }) => sizedAt);
  times.sort((a, b) => a - b);
  for (let index = 2; index < times.length; index++)
    expect(times[index] - times[index - 2]).toBeGreaterThanOrEqual(3000);

  await sandbox.cluster.deleteAll(HOSTED_CLUSTER);
  await until(async () => {
    await sandbox.service.scaleToZero();
    expect(await sandbox.timerSchedule()).toBe(PARKED);
  });
});
