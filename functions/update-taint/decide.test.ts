import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { ConfigMap, Node, Taint } from '../../shared/kube/kinds.js';
import { ALL } from '../../shared/sdk/contract.js';
import { mco, node, pool, rule, runs, taintsAfter, type NodeOptions } from './cluster.fixtures.js';
import { decide, type Reason, type Observed } from './decide.js';
import { describe as facts } from './describe.js';
import type { OsBuild, OsConfig } from './images.js';
import { OUR_TAINTS, OUTDATED, UPDATING, WAITING } from './marks.js';
import { release } from './release.js';
import { newestAmong, parseRules } from './rules.js';

const NOW = Date.parse('2030-05-01T12:00:00Z');

type Cluster = Partial<Observed> & { configMaps?: ConfigMap[] };

function seeing(nodes: Node[], { configMaps = [], ...rest }: Cluster): Observed {
  const rules = parseRules(configMaps);
  const newest = newestAmong(rules.valid, nodes);
  return { key: ALL, nodes, pools: [], osConfigs: [], osBuilds: [], rules, newest, ...rest };
}

const plans = (nodes: Node[], cluster: Cluster) => decide(seeing(nodes, cluster), NOW);

function outcome(options: NodeOptions, cluster: Cluster) {
  const [plan] = plans([node(options)], cluster);
  return [plan.reason, taintsAfter(plan)];
}

const selected = { currentConfig: 'v1', desiredConfig: 'v2' };
const worker = { pools: [pool('worker', 'v2')] };
const paused = { pools: [pool('worker', 'v2', { paused: true })] };
const invalid = pool('typo', 'v1', { nodeSelector: { matchExpressions: [{ key: 'a', operator: 'Near' }] } });

describe('a node of a pool', () => {
  const three = { pools: [pool('worker', 'v2'), pool('infra', 'v1'), pool('master', 'v3'), pool('gpu', 'v4')] };
  const roles = (...names: string[]) => Object.fromEntries(names.map((name) => [name, '']));
  const until = (value: string) => ({
    pools: [pool('worker', 'v2', {}, { annotations: { 'kube-sluice.dev/taint-until': value } })],
  });
  const deleted = { pools: [pool('worker', 'v2', {}, { deletionTimestamp: '2030-05-01T11:00:00Z' })] };
  const onImage = { ...runs('v2'), currentImage: 'os@1' };

  test.each<[string, NodeOptions, Cluster, Reason, Taint[]]>([
    ['waits', {}, worker, 'Waiting', [WAITING]],
    ['waits before its daemon reports', { state: {} }, worker, 'Waiting', [WAITING]],
    ['swaps taints when selected', { state: selected, taints: [WAITING] }, worker, 'Updating', [UPDATING]],
    [
      'is not updating once it has failed',
      { state: { ...selected, state: 'Degraded' } },
      worker,
      'Degraded',
      [UPDATING],
    ],
    [
      'is not updating if it cannot',
      { state: { ...selected, state: 'Unreconcilable' } },
      worker,
      'Degraded',
      [UPDATING],
    ],
    ['is freed when done', { state: runs('v2'), taints: [UPDATING] }, worker, 'UpToDate', []],
    ['is freed at selection on request', { state: selected, taints: [UPDATING] }, until('selected'), 'Updating', []],
    ['is not freed by another value', { state: selected }, until('Selected'), 'Updating', [UPDATING]],
    [
      'waits again after a rollback',
      { state: selected, taints: [UPDATING] },
      { pools: [pool('worker', 'v1')] },
      'Waiting',
      [WAITING],
    ],
    ['waits to leave image mode', { state: { ...onImage, desiredImage: '' } }, worker, 'Waiting', [WAITING]],
    ['is updating while it leaves image mode', { state: onImage }, worker, 'Updating', [UPDATING]],
    ['takes an empty image for none', { state: { ...runs('v2'), currentImage: '' } }, worker, 'UpToDate', []],
    ['gains nothing while paused', {}, paused, 'Waiting', []],
    ['keeps what is due while paused', { taints: [WAITING] }, paused, 'Waiting', [WAITING]],
    ['loses what is not due while paused', { state: selected, taints: [WAITING] }, paused, 'Updating', []],
    ['gains nothing from a pool that is being deleted', {}, deleted, 'Waiting', []],
    ['is left alone without a target', { taints: [UPDATING] }, { pools: [pool('worker')] }, 'NoTarget', [UPDATING]],
    ['follows a custom pool before worker', { labels: roles('worker', 'infra') }, three, 'UpToDate', []],
    ['follows master before a custom pool', { labels: roles('master', 'infra') }, three, 'Waiting', [WAITING]],
    ['is left alone by two custom pools', { labels: roles('master', 'infra', 'gpu') }, three, 'RivalPools', []],
    ['is freed when no pool is left', { labels: {}, taints: [WAITING, UPDATING] }, three, 'NoPool', []],
    [
      'is left alone if it runs Windows',
      { labels: { 'kubernetes.io/os': 'windows' }, taints: [WAITING] },
      worker,
      'Windows',
      [WAITING],
    ],
    [
      'is left alone while any selector is invalid',
      { taints: [UPDATING] },
      { pools: [...worker.pools, invalid] },
      'InvalidSelector',
      [UPDATING],
    ],
  ])('%s', (_name, options, cluster, reason, taints) => {
    expect(outcome(options, cluster)).toEqual([reason, taints]);
  });
});

test("a Degraded node needs attention, in its daemon's words", () => {
  const [plan] = plans([node({ state: { ...selected, state: 'Degraded', reason: 'failed to drain' } })], worker);
  expect(plan).toMatchObject({
    warn: true,
    message: 'Is Degraded, and has not reached v2 of pool worker: failed to drain',
  });
});

test('a node counts as held only once it has a taint', () => {
  const holds = [[], [WAITING]].map((taints) => plans([node({ taints })], worker)[0].hold);
  expect(holds).toEqual([undefined, { ends: false }]);
});

describe('in image mode, a node', () => {
  const config = (currentImagePullSpec: string, current = '', name = 'worker'): OsConfig => ({
    metadata: { name: 'layered', annotations: mco({ 'current-machine-os-build': current }) },
    spec: { machineConfigPool: { name } },
    status: { currentImagePullSpec },
  });
  const build = (name: string, { of = 'v2', by = 'layered', image = 'os@2', status = 'True' } = {}): OsBuild => ({
    metadata: { name },
    spec: { machineConfig: { name: of }, machineOSConfig: { name: by } },
    status: { digestedImagePushSpec: image, conditions: [{ type: 'Succeeded', status }] },
  });
  const failed = build('failed', { status: 'False' });

  test.each<[string, OsConfig, OsBuild[], Reason]>([
    ['waits for a ready image', config('os@2'), [build('b')], 'Waiting'],
    ['is left alone before any build', config('os@2'), [], 'ImageNotReady'],
    ['is left alone until the build succeeds', config('os@2'), [failed], 'ImageNotReady'],
    ['is left alone until the config shows the image', config('os@1'), [build('b')], 'ImageNotReady'],
    ['never takes two empty images for equal', config(''), [build('b', { image: '' })], 'ImageNotReady'],
    ['ignores builds of another target', config('os@2', 'b'), [build('b', { of: 'v1' })], 'ImageNotReady'],
    ['ignores builds of another config', config('os@2'), [build('b', { by: 'other' })], 'ImageNotReady'],
    ['goes by the named build', config('os@2', 'failed'), [build('b'), failed], 'ImageNotReady'],
    ['goes by any build if the named one is gone', config('os@2', 'gone'), [failed, build('b')], 'Waiting'],
    ['ignores the config of another pool', config('os@2', '', 'infra'), [build('b')], 'UpToDate'],
  ])('%s', (_name, osConfig, osBuilds, reason) => {
    const taints = reason === 'Waiting' ? [WAITING] : [];
    expect(outcome({ state: runs('v2') }, { ...worker, osConfigs: [osConfig], osBuilds })).toEqual([reason, taints]);
  });

  test.each<[string, string, Reason]>([
    ['os@1', 'os@1', 'Waiting'],
    ['os@1', 'os@2', 'Updating'],
    ['os@2', 'os@2', 'UpToDate'],
  ])('that runs %s and desires %s is %s', (currentImage, desiredImage, reason) => {
    const cluster = { ...worker, osConfigs: [config('os@2')], osBuilds: [build('b')] };
    expect(outcome({ state: { ...runs('v2'), currentImage, desiredImage } }, cluster)[0]).toBe(reason);
  });
});

describe('under rules, a node', () => {
  const old = { version: 'v1.33.4' };
  const fresh = { version: 'v1.34.0' };
  const marked = { ...fresh, taints: [OUTDATED] };
  const broken = rule({ source: 'colour' }, 'broken');
  const byLabel = rule({ source: 'label:image', target: '2' });

  test.each<[string, NodeOptions, ConfigMap[], Reason, Taint[]]>([
    ['is tainted by its kubelet', old, [rule()], 'Outdated', [OUTDATED]],
    ['is tainted by its OS', {}, [rule({ source: 'osImage', target: 'Debian 13' })], 'Outdated', [OUTDATED]],
    ['is freed by its kernel', marked, [rule({ source: 'kernelVersion', target: '6.1.0-18\n' })], 'UpToDate', []],
    ['is tainted by a label', { labels: { worker: '', image: '1' } }, [byLabel], 'Outdated', [OUTDATED]],
    ['is not judged without a value', marked, [byLabel], 'UpToDate', []],
    ['has no label called constructor', {}, [rule({ source: 'label:constructor' })], 'UpToDate', []],
    ['is not judged unless selected', { ...old, labels: {} }, [rule()], 'NoPool', []],
    ['is freed when the rule goes', marked, [], 'NoPool', []],
    ['is tainted if any rule asks', fresh, [rule(), rule({ target: 'v2.0' }, 'next')], 'Outdated', [OUTDATED]],
    ['keeps its taint while a rule is malformed', marked, [rule(), broken], 'MalformedRule', [OUTDATED]],
    ['gains none from a malformed rule', old, [broken], 'MalformedRule', []],
    ['is still tainted by a valid rule beside it', old, [broken, rule()], 'Outdated', [OUTDATED]],
  ])('%s', (_name, options, configMaps, reason, taints) => {
    expect(outcome(options, { configMaps })).toEqual([reason, taints]);
  });

  test("gets a pool's taint and a rule's in one write", () => {
    expect(outcome(old, { ...worker, configMaps: [rule()] })).toEqual(['Waiting', [WAITING, OUTDATED]]);
  });

  test('is compared with the newest of the selected Ready nodes', () => {
    const nodes = [
      node({ name: 'old', version: 'v1.9.0' }),
      node({ name: 'new', version: 'v1.10.0' }),
      node({ name: 'down', version: 'v1.11.0', ready: false }),
      node({ name: 'unselected', version: 'v1.12.0', labels: {} }),
    ];
    const all = plans(nodes, { configMaps: [rule({ target: 'newest' })] });
    expect(all.filter(({ reason }) => reason === 'Outdated').map(({ key }) => key)).toEqual(['old', 'down']);
  });
});

describe('a pass', () => {
  const recheck = (options: NodeOptions, cluster: Cluster) =>
    plans([node(options)], cluster).find(({ recheckAt }) => recheckAt)?.recheckAt;

  test.each<[string, NodeOptions, Cluster, number | undefined]>([
    ['follows a rollout', { taints: [WAITING] }, worker, NOW + 30_000],
    ['follows a rule', { version: 'v1.33.4' }, { configMaps: [rule()] }, NOW + 30_000],
    ['lets a paused pool sleep', { taints: [WAITING] }, paused, undefined],
    ['lets a finished pool sleep', { state: runs('v2'), taints: [UPDATING] }, worker, undefined],
  ])('%s', (_name, options, cluster, at) => {
    expect(recheck(options, cluster)).toBe(at);
  });

  test('is repeated 2 s after a write, and only then', () => {
    const [writing, quiet] = plans([node(), node({ name: 'b', taints: [WAITING] })], worker);
    expect(writing).toMatchObject({ key: 'a', wake: [{ key: ALL, at: NOW + 2000 }] });
    expect([quiet.steps, quiet.wake]).toEqual([[], undefined]);
  });

  test('reports the progress of each pool and rule', () => {
    const nodes = [node({ version: 'v1.34.0' }), node({ state: selected }), node({ state: runs('v2') })];
    const reports = plans(nodes, { ...worker, configMaps: [rule()] }).filter(({ progress }) => progress);
    expect(reports).toMatchObject([
      { reason: 'RollingOut', subject: { target: worker.pools[0] }, progress: { done: 1, total: 3 } },
      { reason: 'RolledOut', subject: { target: rule() }, progress: { done: 1, total: 1 } },
    ]);
  });

  test.each<[Record<string, string>, string]>([
    [{ nodeSelector: 'wroker' }, 'Rule upgrade selects no node.'],
    [{ nodeSelector: 'wroker', target: 'newest' }, 'Rule upgrade selects no node.'],
    [{ source: 'label:imgae' }, 'Rule upgrade selects no node that has label:imgae.'],
  ])('asks for attention to the rule %j, and shows no progress', (data, message) => {
    const all = plans([node({ version: 'v1.34.0' })], { configMaps: [rule(data)] });
    expect(all.filter(({ warn, progress }) => warn ?? progress)).toMatchObject([{ reason: 'NoNodes', message }]);
  });

  test.each(['newest', '1.30.4'])('with target %s, taints no node for its commit hash', (target) => {
    const versions = ['v1.29.9-eks-aaaaaaa', 'v1.30.4-eks-e7c01ab', 'v1.30.4-eks-5b2f0dd'];
    const nodes = versions.map((version) => node({ name: version, version }));
    const outdated = plans(nodes, { configMaps: [rule({ target })] }).filter(({ reason }) => reason === 'Outdated');
    expect(outdated.map(({ key }) => key)).toEqual([versions[0]]);
  });

  test('warns once of each invalid selector and malformed rule, not of every node', () => {
    const cluster = { pools: [...worker.pools, invalid], configMaps: [rule({ target: '' })] };
    const warnings = plans([node()], cluster).filter(({ warn }) => warn);
    expect(warnings.flatMap(({ steps }) => steps)).toMatchObject([
      { type: 'Warning', once: true, target: invalid, message: expect.stringContaining('unknown operator "Near"') },
      { type: 'Warning', once: true, message: 'Rule upgrade is malformed: target is required' },
    ]);
  });

  test('stores the newest version only when it changes', () => {
    const noted = (value?: Record<string, string>) =>
      plans([node({ version: 'v1.34.0' })], { configMaps: [rule({ target: 'newest' })], state: { name: 'n', value } })
        .flatMap(({ steps = [] }) => steps)
        .map((step) => step.do === 'compareAndSet' && step.value);
    expect(noted({ upgrade: 'v1.33.0' })).toEqual([{ upgrade: 'v1.34.0' }]);
    expect(noted({ upgrade: 'v1.34.0' })).toEqual([]);
  });
});

describe("one node's run", () => {
  const wakes = (options: NodeOptions, cluster: Cluster) => plans([node(options)], { key: 'a', ...cluster })[0].wake;
  const relative = { configMaps: [rule({ target: 'newest' })], state: { name: 'n', value: { upgrade: 'v1.33.0' } } };

  test('checks its own write, and sees to it that a pass follows the node', () => {
    expect(wakes({}, worker)).toEqual([
      { key: 'a', at: NOW + 2000 },
      { key: ALL, at: NOW + 30_000 },
    ]);
    expect(wakes({ state: runs('v2') }, worker)).toEqual([]);
  });

  test('asks for a pass if the node is newer than any before', () => {
    expect(wakes({ version: 'v1.33.0' }, relative)).toEqual([]);
    expect(wakes({ version: 'v1.34.0' }, relative)).toEqual([{ key: ALL, at: NOW + 2000 }]);
  });

  test('is done if the node is gone', () => {
    expect(plans([], { key: 'a', ...worker })).toMatchObject([{ key: 'a', reason: 'NodeGone' }]);
  });

  test('is described by its pool, its state and its rules', () => {
    const observed = seeing([node({ version: 'v1.33.4', taints: [WAITING] })], {
      key: 'a',
      ...worker,
      configMaps: [rule()],
    });
    expect(facts(observed)).toEqual({
      pool: 'worker',
      target: 'v2',
      ...runs('v1'),
      'rule upgrade': 'kubeletVersion is v1.33.4, the target v1.34.0',
      taints: 'UpdateInProgress:PreferNoSchedule',
    });
  });
});

test('release removes all three taints and no other, whatever the pools say', () => {
  const hard = { ...WAITING, effect: 'NoSchedule' };
  const freed = release([node({ taints: [hard, ...OUR_TAINTS] }), node({ name: 'b', taints: [hard] })]);
  expect(freed.map((plan) => [plan.key, taintsAfter(plan)])).toEqual([['a', [hard]]]);
});

test('in any cluster, foreign taints stay as they are and a second pass writes nothing', () => {
  const foreign: Taint[] = [
    { key: 'dedicated', value: 'db', effect: 'PreferNoSchedule' },
    { key: 'unreachable', effect: 'NoExecute', timeAdded: '2030-05-01T11:00:00Z' },
    ...OUR_TAINTS.map(({ key }) => ({ key, effect: 'NoSchedule' })),
  ];
  const config = fc.constantFrom('v1', 'v2', '');
  const state = { currentConfig: config, desiredConfig: config, currentImage: config, desiredImage: config };
  const options = fc.record({
    labels: fc.dictionary(fc.constantFrom('worker', 'infra', 'gpu'), fc.constant('')),
    state: fc.record(state, { requiredKeys: [] }),
    taints: fc.shuffledSubarray([...foreign, ...OUR_TAINTS]),
    version: fc.constantFrom('v1.33.4', 'v1.34.0', ''),
  });
  const cluster = fc.record({
    pools: fc.subarray([pool('worker', 'v2'), pool('infra', 'v1', { paused: true }), pool('gpu'), invalid]),
    configMaps: fc.subarray([rule(), rule({ target: 'newest' }, 'newest'), rule({ source: '' }, 'broken')]),
  });
  const property = fc.property(options, cluster, (given, objects) => {
    const after = taintsAfter(plans([node(given)], objects)[0]);
    const notOurs = (taints: Taint[]) => taints.filter((taint) => !OUR_TAINTS.includes(taint));
    expect(notOurs(after)).toEqual(notOurs(given.taints));
    expect(plans([node({ ...given, taints: after })], objects)[0].steps).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
