import { describe, expect, test, vi } from 'vitest';
import { condition, type Shape } from '../../test/actors/hosted-clusters.js';
import { describe as describeObserved } from './describe.js';
import { at, MemoryFleet, NOON } from './fleet.fixtures.js';
import { CONDITION, HOSTED_CLUSTER, HOSTED_CONTROL_PLANE, SIZING_CONFIGURATION } from './kinds.js';
import { observe } from './observe.js';
import { DEFAULT_SPEC } from './policy.js';
import type { Reason } from './reasons.js';

vi.useFakeTimers({ toFake: ['Date'] });

const KEY = 'clusters/a';
const REPORTS = 'io.openshift.hypershift.hosted-cluster-config-operator-reports-node-count=true';
const DELAYS = { increase: '30s', decrease: '10m' };
const split = (to: number, from: number) => [
  { name: 'small', criteria: { from: 0, to } },
  { name: 'large', criteria: { from } },
];

const recommends = (recommended?: string) => ({ resourceBased: 'true', recommended });

describe('the target, where counts are reported', () => {
  const large = { size: 'large', nodeCount: 2 };
  const labelled = (imageLabels: string) => ({
    nodeCount: 0,
    pools: [{ available: 150 }],
    annotations: { imageLabels },
  });

  test.each<[string, Shape, Reason, string]>([
    ['no pools are no nodes', {}, 'Sized', 'small'],
    ['an upper bound is inclusive', { pools: [4, 6] }, 'Sized', 'small'],
    ['a lower bound is inclusive', { pools: [5, 6] }, 'Sized', 'medium'],
    ['an autoscaled pool counts by its status', { pools: [60, { available: 41 }] }, 'Sized', 'large'],
    ["Karpenter's nodes add to the pools", { pools: [6], autoNodes: 5 }, 'Sized', 'medium'],
    ['but not to a reported count, which has them', { nodeCount: 6, autoNodes: 5 }, 'Sized', 'small'],
    ['a reported count beats the status of a pool', { nodeCount: 3, pools: [{ available: 150 }] }, 'Sized', 'small'],
    ['but not what a pool declares', { size: 'large', nodeCount: 0, pools: [150] }, 'Steady', 'large'],
    ['nor its minimum', { nodeCount: 3, pools: [{ available: 3, min: 120 }] }, 'Sized', 'large'],
    ['image labels without the reporter force the pools', labelled('a=b,c=d'), 'Sized', 'large'],
    ['image labels with the reporter do not', labelled(`a=b,${REPORTS}`), 'Sized', 'small'],
    ['nor do malformed ones', labelled('a=b,c'), 'Sized', 'small'],
    ['an outage keeps no cluster from its first size', { pools: [20], apiServer: 'False' }, 'Sized', 'medium'],
    ['an API server that is down holds', { ...large, apiServer: 'False' }, 'ApiServerUnavailable', 'large'],
    ['one in an unknown state holds', { ...large, apiServer: 'Unknown' }, 'ApiServerUnavailable', 'large'],
    ['one that has not reported holds', { ...large, apiServer: null }, 'ApiServerUnavailable', 'large'],
    ['it holds fixed pools too', { size: 'large', pools: [2], apiServer: 'False' }, 'ApiServerUnavailable', 'large'],
    [
      'and a recommendation',
      { ...large, apiServer: 'False', annotations: recommends('medium') },
      'ApiServerUnavailable',
      'large',
    ],
    ['but not an override', { ...large, apiServer: 'False', annotations: { override: 'medium' } }, 'Resized', 'medium'],
    ['an unknown override holds', { ...large, annotations: { override: 'huge' } }, 'UnknownOverride', 'large'],
    ['unless there is no size yet', { nodeCount: 50, annotations: { override: 'huge' } }, 'Sized', 'medium'],
    ['an empty override is none', { ...large, annotations: { override: '' } }, 'Resized', 'small'],
    ['a recommendation replaces the count', { ...large, annotations: recommends('medium') }, 'Resized', 'medium'],
    ['even a larger count', { nodeCount: 150, annotations: recommends('small') }, 'Sized', 'small'],
    ['an unknown one gives way to the count', { nodeCount: 150, annotations: recommends('huge') }, 'Sized', 'large'],
    ['as does a missing one', { nodeCount: 150, annotations: recommends() }, 'Sized', 'large'],
    ['it needs switching on', { nodeCount: 2, annotations: { recommended: 'large' } }, 'Sized', 'small'],
    ['on IBM Cloud no evidence is not zero nodes', { size: 'large', platform: 'IBMCloud' }, 'NoNodeCount', 'large'],
    ['but a pool is evidence', { size: 'large', platform: 'IBMCloud', pools: [0] }, 'Resized', 'small'],
    ['and a first size needs none', { platform: 'IBMCloud' }, 'Sized', 'small'],
    ['elsewhere it is zero nodes', { size: 'large' }, 'Resized', 'small'],
  ])('%s', async (_name, shape, reason, size) => {
    const fleet = new MemoryFleet({}, { a: shape, neighbour: { pools: [500] } }, 'auto');
    expect(await fleet.run(KEY, NOON)).toMatchObject([{ key: KEY, reason }]);
    expect(fleet.state('a')).toMatchObject({ size, label: size, obstacle: undefined });
  });

  test('without a control plane it waits, unless pools are forced', async () => {
    const fleet = new MemoryFleet({}, { a: { pools: [50] } }, 'auto');
    fleet.world.delete(HOSTED_CONTROL_PLANE, 'a');
    expect(await fleet.run(KEY, NOON)).toMatchObject([{ reason: 'NoControlPlane' }]);
    expect(fleet.writes).toEqual([]);
    fleet.source = 'node-pools';
    await fleet.run(KEY, NOON);
    expect(fleet.state('a').size).toBe('medium');
  });
});

describe('the target, by default', () => {
  const large = { size: 'large', pools: [150] };

  test.each<[string, Shape, Reason, string]>([
    ['a frozen count does not keep a cluster small', { size: 'small', nodeCount: 8, pools: [300] }, 'Resized', 'large'],
    ['nor large', { size: 'large', nodeCount: 300, pools: [8] }, 'Resized', 'small'],
    ['an autoscaled pool counts at least its minimum', { pools: [{ available: 0, min: 120 }] }, 'Sized', 'large'],
    ['a recommendation raises the size', { pools: [3], annotations: recommends('medium') }, 'Sized', 'medium'],
    ['but does not lower it', { ...large, annotations: recommends('small') }, 'Steady', 'large'],
    ['nor does a missing one', { ...large, annotations: recommends() }, 'Steady', 'large'],
    ['IBM Cloud has no count', { size: 'large', nodeCount: 3, platform: 'IBMCloud' }, 'NoNodeCount', 'large'],
  ])('%s', async (_name, a, reason, size) => {
    const fleet = new MemoryFleet({}, { a });
    expect(await fleet.run(KEY, NOON)).toMatchObject([{ reason }]);
    expect(fleet.state('a').size).toBe(size);
  });

  test.each<[string, Shape, number | undefined, string]>([
    ['grows before its API server has a condition', {}, undefined, 'large'],
    ['and while that has not come up', {}, 90, 'large'],
    ['but does not shrink', { size: 'large', pools: [3] }, 90, 'large'],
    ['has an outage once a version is complete', { installing: false }, 90, 'small'],
    ['or, with no workers to complete one, when it is older', {}, 7200, 'small'],
  ])('a new cluster %s', async (_name, shape, downAt, size) => {
    const fleet = new MemoryFleet();
    fleet.add('a', { size: 'small', sizedAt: NOON, pools: [150], installing: true, apiServer: null, ...shape }, NOON);
    if (downAt) fleet.setConditions('a', condition(CONDITION.apiServer, 'False', 'Probed', at(downAt)));
    await fleet.run(KEY, at(7300));
    expect(fleet.state('a').size).toBe(size);
  });
});

describe('the delay', () => {
  /** Each second maps to the count from then on, or to the API server's status. */
  type History = Record<number, number | 'True' | 'False'>;
  const waits = (target: string, since: number) => ({ size: 'medium', target, waitingSince: at(since) });
  const moved = (size: string, when: number) => ({ size, label: size, sizedAt: at(when), target: undefined });
  const sizes = [
    { name: 'tiny', criteria: { from: 0, to: 2 } },
    { name: 'small', criteria: { from: 3, to: 10 } },
    { name: 'medium', criteria: { from: 11, to: 100 } },
    { name: 'large', criteria: { from: 101, to: 200 } },
    { name: 'huge', criteria: { from: 201 } },
  ];

  test.each<[string, History, object]>([
    ['runs from when the need is first seen', { 0: 150, 29: 150 }, waits('large', 0)],
    ['ends the instant that it is over', { 0: 150, 30: 150 }, moved('large', 30)],
    ['is longer for a decrease', { 0: 5, 599: 5 }, waits('small', 0)],
    ['ends for a decrease too', { 0: 5, 600: 5 }, moved('small', 600)],
    ['starts anew after a return', { 0: 150, 10: 50, 20: 150, 49: 150 }, waits('large', 20)],
    ['starts anew after an outage', { 0: 5, 10: 'False', 900: 'True' }, waits('small', 900)],
    ['starts anew when the direction reverses', { 0: 5, 500: 150 }, waits('large', 500)],
    ['goes on for a larger increase', { 0: 150, 20: 300, 30: 300 }, moved('huge', 30)],
    ['goes on for a smaller increase', { 0: 300, 20: 150, 30: 150 }, moved('large', 30)],
    ['keeps the largest target of a decrease', { 0: 1, 100: 5, 200: 1 }, waits('small', 0)],
    ['moves to it, and then waits anew', { 0: 5, 9: 1, 600: 1, 601: 1 }, { size: 'small', waitingSince: at(601) }],
  ])('%s', async (_name, history, state) => {
    const fleet = new MemoryFleet({ ...DELAYS, sizes }, { a: { size: 'medium', pools: [50] } });
    for (const [second, change] of Object.entries(history)) {
      if (typeof change === 'number') fleet.scale('a', change);
      else fleet.setConditions('a', condition(CONDITION.apiServer, change, 'Probed', NOON));
      await fleet.run(KEY, at(Number(second)));
    }
    expect(fleet.state('a')).toMatchObject(state);
  });

  test('sets its timer by the whole second that it records, and follows an edit from the same start', async () => {
    const fleet = new MemoryFleet(DELAYS, { a: { size: 'small', pools: [50] } });
    expect(await fleet.run(KEY, at(0.7))).toMatchObject([{ recheckAt: at(30), hold: { since: NOON } }]);
    fleet.configure({ increase: '2m' });
    expect(await fleet.run(KEY, at(60))).toMatchObject([{ recheckAt: at(120) }]);
    expect(await fleet.run(KEY, at(120))).toMatchObject([{ reason: 'Resized', hold: { since: NOON, ends: true } }]);
    expect(fleet.writes).toEqual(['status', 'status', 'label']);
  });

  test.each<[string, Shape, Partial<{ reason: Reason; recheckAt: number }>]>([
    ['a first size skips it', { pools: [150] }, { reason: 'Sized' }],
    ['an override skips it', { size: 'large', annotations: { override: 'small' } }, { reason: 'Resized' }],
    ['a class that is no more counts as starting at 0', { size: 'old', pools: [50] }, { recheckAt: at(30) }],
    ['so the smallest class is a decrease from it', { size: 'old', pools: [1] }, { recheckAt: at(600) }],
  ])('%s', async (_name, a, plan) => {
    expect(await new MemoryFleet(DELAYS, { a }).run(KEY, NOON)).toMatchObject([plan]);
  });

  test('keeps running through a pause', async () => {
    const fleet = new MemoryFleet(DELAYS, { a: { size: 'small', pools: [50] } });
    await fleet.run(KEY, NOON);
    fleet.world.patch(HOSTED_CLUSTER, 'a', { spec: { pausedUntil: '2030-05-01T12:01:00Z' } });
    expect(await fleet.run(KEY, at(40))).toMatchObject([{ reason: 'Paused', recheckAt: at(60) }]);
    expect(await fleet.run(KEY, at(60))).toMatchObject([{ reason: 'Resized' }]);
  });
});

describe('what is written', () => {
  test.each<[string, Shape, Reason, string[]]>([
    ['nothing, when all is right', { size: 'small' }, 'Steady', []],
    ['a missing label', { size: 'small', label: null }, 'LabelCorrected', ['label']],
    ['an edited label', { size: 'small', label: 'large' }, 'LabelCorrected', ['label']],
    ['a label in an outage', { size: 'small', label: null, apiServer: 'False' }, 'ApiServerUnavailable', ['label']],
    ['the status, for a restored label', { label: 'small' }, 'Steady', ['status']],
    ['both, over a label that names no class', { label: 'huge' }, 'Sized', ['status', 'label']],
    ['nothing in a pause', { size: 'large', label: null, pausedUntil: 'True' }, 'Paused', []],
    ['nothing in an unreadable pause', { pausedUntil: '2020-01-01T00:00:00' }, 'Paused', []],
    ['both, after a pause', { pausedUntil: '2020-01-01T00:00:00Z' }, 'Sized', ['status', 'label']],
  ])('%s', async (_name, a, reason, writes) => {
    const fleet = new MemoryFleet(DELAYS, { a });
    expect(await fleet.run(KEY, NOON)).toMatchObject([{ reason }]);
    await fleet.run(KEY, at(5));
    expect(fleet.writes).toEqual(writes);
  });

  test('a paused cluster is held only if it needs another size', async () => {
    const paused = { size: 'small', pausedUntil: 'true' };
    const fleet = new MemoryFleet(DELAYS, { a: { ...paused, pools: [150] }, b: { ...paused, pools: [3] } });
    const [, a, b] = await fleet.plan('*', NOON);
    expect(a.message).toBe('clusters/a is paused, and so does not move from small to large (150 nodes in its pools).');
    expect([a, b].map(({ hold }) => Boolean(hold))).toEqual([true, false]);
  });

  test('nothing on a terminating cluster', async () => {
    const fleet = new MemoryFleet({}, { a: {} });
    fleet.world.patch(HOSTED_CLUSTER, 'a', { metadata: { finalizers: ['theirs'] } }).delete(HOSTED_CLUSTER, 'a');
    expect(await fleet.run(KEY, NOON)).toMatchObject([{ reason: 'Terminating' }]);
    expect(fleet.writes).toEqual([]);
  });

  test('a restored label is adopted as of the creation, and the delay protects it', async () => {
    const fleet = new MemoryFleet(DELAYS, { a: { label: 'large' } });
    await fleet.run(KEY, NOON);
    const sizedAt = Date.parse(fleet.cluster('a').metadata.creationTimestamp);
    expect(fleet.state('a')).toMatchObject({ size: 'large', sizedAt, target: 'small', waitingSince: NOON });
  });
});

describe('the configuration', () => {
  const verdict = (fleet: MemoryFleet) => fleet.configuration.status.conditions[0];

  test('is created when missing, and no cluster moves before it exists', async () => {
    const fleet = new MemoryFleet({}, { a: { pools: [50] } });
    fleet.world.delete(SIZING_CONFIGURATION, 'cluster');
    const plans = await fleet.run(KEY, NOON);
    expect(fleet.configuration.spec).toEqual(DEFAULT_SPEC);
    expect(fleet.writes).toEqual(['create']);
    expect(plans[1].wake).toEqual([{ key: '*' }]);
    expect(plans[2].message).toContain('starts as medium');
  });

  test('gets its verdict once for each generation', async () => {
    const fleet = new MemoryFleet();
    for (const second of [0, 1]) await fleet.run('*', at(second));
    fleet.configure(DELAYS);
    for (const second of [2, 3]) await fleet.run('*', at(second));
    expect(fleet.writes).toEqual(['status', 'status']);
    const lastTransitionTime = '2030-05-01T12:00:00Z';
    expect(verdict(fleet)).toMatchObject({ status: 'True', observedGeneration: 2, lastTransitionTime });
  });

  test('stops every move as soon as it is invalid, whatever its condition says', async () => {
    const fleet = new MemoryFleet();
    await fleet.run('*', NOON);
    fleet.configure({ sizes: split(5, 7), window: '1m' });
    fleet.add('a', { pools: [50], scheduled: true });
    for (const key of [KEY, 'window', '*']) {
      expect(await fleet.run(key, NOON)).toMatchObject([{ reason: 'ConfigurationInvalid' }]);
    }
    expect(fleet.state('a').size).toBeUndefined();
    expect(verdict(fleet)).toMatchObject({ status: 'False', reason: 'SizeConfigurationInvalid' });
    expect(verdict(fleet).message).toContain('no class covers 6 nodes');
  });

  test.each(['HostedCluster', 'ClusterSizingConfiguration'])('needs %s to be served', async (kind) => {
    const fleet = new MemoryFleet();
    fleet.world.delete(SIZING_CONFIGURATION, 'cluster');
    fleet.world.unserved.add(kind);
    const message = expect.stringContaining(kind);
    expect(await fleet.run('*', NOON)).toEqual([{ key: '*', reason: 'NotInstalled', message }]);
  });
});

describe('what is read', () => {
  const CONFIGURATION = 'get ClusterSizingConfiguration';

  test('no control plane, by default', async () => {
    const fleet = new MemoryFleet({}, { a: { nodeCount: 3, pools: [3] } });
    await fleet.plan(KEY, NOON);
    expect(fleet.world.reads).toEqual([CONFIGURATION, 'get HostedCluster', 'list NodePool']);
  });

  test('each kind once for the whole fleet, with pools kept to their namespace', async () => {
    const fleet = new MemoryFleet({}, { a: { pools: [3] }, b: { pools: [50] } }, 'auto');
    fleet.add('a', { namespace: 'other', pools: [150] });
    const plans = await fleet.plan('*', NOON);
    expect(fleet.world.reads).toEqual([
      CONFIGURATION,
      'list HostedCluster',
      'list HostedControlPlane',
      'list NodePool',
    ]);
    expect(plans.slice(1).map(({ message }) => message)).toEqual([
      'clusters/a starts as small (3 nodes in its pools).',
      'clusters/b starts as medium (50 nodes in its pools).',
      'other/a starts as large (150 nodes in its pools).',
    ]);
  });

  test('a namespace wakes its own clusters', async () => {
    const fleet = new MemoryFleet({}, { a: {}, b: { namespace: 'other' } });
    expect(await fleet.plan('clusters/*', NOON)).toMatchObject([{ wake: [{ key: KEY }] }]);
  });

  test('is described for `sluice explain`', async () => {
    const fleet = new MemoryFleet(DELAYS, { a: { size: 'small', pools: [50] } });
    await fleet.run(KEY, NOON);
    expect(describeObserved(await observe(KEY, fleet.world, fleet.source))).toMatchObject({
      Target: 'medium (50 nodes in its pools)',
      'Waiting for': 'medium, since 2030-05-01T12:00:00Z',
      Classes: 'small 0-10, medium 11-100, large 101+',
      Delays: '30s to grow, 10m to shrink',
    });
  });
});
