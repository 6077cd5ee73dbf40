import { describe, expect, test } from 'vitest';
import { ALL, type Plan } from '../../shared/sdk/contract.js';
import { archIn } from './affinity.js';
import type { Source } from './configs.js';
import { decide, type Gated } from './decide.js';
import type { ImageResult } from '../../shared/registry/inspector.js';
import { ARCH, GATE, multiarch } from './names.js';
import { ARCHITECTURES } from '../../shared/kube/architectures.js';
import { affinityOf, CREATED, podWith } from './placement.fixtures.js';

const has = (...architectures: string[]): ImageResult => ({ image: 'web', architectures });
const wasm: ImageResult = { image: 'module', architectures: [...ARCHITECTURES], anyCpu: true };
const failed = (attempts: number, after: number, pause?: number): ImageResult => ({
  image: 'web',
  failure: { error: 'a.io answered 503', attempts, at: CREATED + after, retryAt: pause && CREATED + after + pause },
});
const source = (name: string, weights: object): Source => ({
  name,
  platforms: Object.entries(weights).map(
    ([architecture, weight]) => ({ architecture, weight }) as Source['platforms'][0],
  ),
});
const policy = (sources: Source[] = [], fallback?: string) => ({ sources, fallback, faults: [] });
const gated = (observed: Partial<Gated>): Gated => ({
  type: 'gated',
  pod: podWith(),
  policy: policy(),
  findings: [has('amd64')],
  unread: [],
  tolerable: [],
  ...observed,
});
const planFor = (observed: Partial<Gated>, age = 1000) => decide(gated(observed), CREATED + age)[0];

const bodyOf = (plan: Plan) => plan.steps?.find((step) => step.do === 'patch')?.body as Record<string, never>;
const eventsOf = (plan: Plan) => plan.steps?.filter((step) => step.do === 'event') ?? [];
const prefixed = (labels: object) =>
  Object.fromEntries(Object.entries(labels).map(([name, value]) => [multiarch(name), value]));
const requiring = (...matchExpressions: object[]) => affinityOf([{ matchExpressions }]).affinity;

describe('required affinity', () => {
  const error = { 'image-inspect-error': '', 'image-inspect-error-count': '5' };

  test.each<[string, Partial<Gated>, string, object | undefined, object, string[]]>([
    [
      'is what all images share, sorted',
      { findings: [has('s390x', 'riscv64', 'arm64', 'amd64'), has('riscv64', 'arm64')] },
      'Placed',
      requiring(archIn(['arm64', 'riscv64'])),
      { 'node-affinity': 'set', 'multi-arch': '', arm64: '' },
      ['ArchAwarePredicateSet'],
    ],
    [
      'fits no node if they share none, whatever the fallback',
      { findings: [has('amd64'), has('arm64')], policy: policy([], 'amd64') },
      'NoCommonArchitecture',
      requiring({ key: multiarch('no-supported-arch'), operator: 'Exists' }),
      { 'node-affinity': 'set', 'no-supported-arch': '' },
      ['NoSupportedArchitecturesFound'],
    ],
    [
      'takes in arm64 only if nothing else could run 32-bit Arm code',
      { findings: [has('arm'), has('amd64', 'arm64')] },
      'Placed',
      requiring(archIn(['arm64'])),
      { 'node-affinity': 'set' },
      ['ArchAwarePredicateSet'],
    ],
    [
      'leaves a virtual node open, by a term of its own',
      { pod: podWith({ nodeSelector: { type: 'virtual-kubelet' } }) },
      'Placed',
      affinityOf(
        [archIn(['amd64']), { key: ARCH, operator: 'DoesNotExist' }].map((each) => ({ matchExpressions: [each] })),
      ).affinity,
      { 'node-affinity': 'set', 'single-arch': '', amd64: '' },
      ['ArchAwarePredicateSet'],
    ],
    [
      'is not added to an empty term',
      { pod: podWith(affinityOf([{}])) },
      'Placed',
      undefined,
      { 'node-affinity': 'not-set', 'single-arch': '', amd64: '' },
      ['ArchAwareSchedGateRemovalSuccess'],
    ],
    [
      'is left to a user who chose',
      { findings: undefined },
      'UserDecided',
      undefined,
      { 'node-affinity': 'not-set' },
      ['ArchAwarePredicatesConflict'],
    ],
    [
      'is absent if no image is tied to a CPU',
      { findings: [wasm] },
      'Placed',
      undefined,
      { 'node-affinity': 'not-set' },
      ['ArchAwareSchedGateRemovalSuccess'],
    ],
    [
      'is not narrowed by such an image',
      { findings: [wasm, has('riscv64')] },
      'Placed',
      requiring(archIn(['riscv64'])),
      { 'node-affinity': 'set', 'single-arch': '' },
      ['ArchAwarePredicateSet'],
    ],
    [
      'is absent if no image can be read',
      { findings: [failed(5, 500)] },
      'Uninspected',
      undefined,
      { 'node-affinity': 'not-set', ...error },
      ['ArchAwareSchedGateRemovalSuccess', 'ArchAwareInspectionError'],
    ],
    [
      'is what the read images share, if they lack the fallback',
      { findings: [has('arm64', 'amd64'), failed(5, 500)], policy: policy([], 's390x') },
      'Uninspected',
      requiring(archIn(['amd64', 'arm64'])),
      { 'node-affinity': 'set', ...error },
      ['ArchAwarePredicateSet', 'ArchAwareInspectionError'],
    ],
    [
      'fits no node if the read images share none',
      { findings: [has('amd64'), failed(5, 500), has('arm64')], policy: policy([], 'amd64') },
      'NoCommonArchitecture',
      requiring({ key: multiarch('no-supported-arch'), operator: 'Exists' }),
      { 'node-affinity': 'set', 'no-supported-arch': '', ...error },
      ['NoSupportedArchitecturesFound', 'ArchAwareInspectionError'],
    ],
    [
      'is the fallback, if the read images have it',
      { findings: [has('amd64', 's390x'), failed(5, 500)], policy: policy([], 's390x') },
      'Fallback',
      requiring(archIn(['s390x'])),
      { 'node-affinity': 'set', 'fallback-arch': 's390x', ...error },
      ['ArchAwarePredicateSet', 'ArchAwareInspectionError', 'ArchAwareFallbackPredicateSet'],
    ],
  ])('%s', (_name, observed, reason, affinity, labels, events) => {
    const plan = planFor(observed);
    expect(plan).toMatchObject({ key: 'shop/web', reason, hold: { since: CREATED, ends: true } });
    expect(bodyOf(plan).spec).toEqual({ schedulingGates: null, affinity });
    expect(bodyOf(plan).metadata['labels']).toEqual(prefixed({ 'scheduling-gate': 'removed', ...labels }));
    expect(plan.steps?.[0].do).toBe('patch');
    expect(eventsOf(plan).map((event) => event.reason)).toEqual(events);
  });

  test("control characters in an image's name reach no Event", () => {
    const findings = [{ ...failed(1, 0), image: 'app\u001b[2J\u009b\u202e' }];
    expect(eventsOf(planFor({ findings }))[1].message).toMatch(/^app\\u001b\[2J\\u009b\\u202e cannot/);
  });

  test('the error annotation is cut to 256 characters', () => {
    const findings = [{ image: 'web', failure: { error: 'x'.repeat(300), attempts: 1, at: CREATED } }];
    expect(bodyOf(planFor({ findings })).metadata['annotations']).toEqual(
      prefixed({ 'image-inspect-error': 'x'.repeat(256) }),
    );
  });

  test('the decision and its Event name each image that narrows the result, and no other', () => {
    const findings = [
      { image: 'wide', architectures: ['amd64', 'arm64', 's390x'] },
      { image: 'two', architectures: ['arm64', 'amd64'] },
      { image: 'one', architectures: ['amd64'] },
    ];
    const message = 'Requires what its images support: amd64. two has only amd64, arm64; one has only amd64.';
    const plan = planFor({ findings });
    expect([plan.message, eventsOf(plan)[0].message]).toEqual([message, `Removed the scheduling gate. ${message}`]);
    expect(planFor({ findings: [has('amd64'), has('amd64')] }).message).toBe(
      'Requires what its images support: amd64.',
    );
  });

  test('a copy of a placed pod loses what is no longer true', () => {
    const stale = prefixed({ 'image-inspect-error': '' });
    const pod = podWith({}, { labels: { ...stale, ...prefixed({ amd64: '', arm64: '' }) }, annotations: stale });
    expect(bodyOf(planFor({ pod })).metadata).toMatchObject({
      labels: prefixed({ 'image-inspect-error': null, arm64: null, amd64: '' }),
      annotations: prefixed({ 'image-inspect-error': null }),
    });
  });
});

describe('waiting', () => {
  const unread = (passing: boolean) => [{ message: 'Secret shop/login cannot be read', passing }];

  test.each<[string, Partial<Gated>, number, string, number?]>([
    ['for the next attempt', { findings: [failed(1, 900, 500)] }, 1000, 'Retrying', 1400],
    ['for the earliest of several', { findings: [failed(4, 900, 4000), failed(1, 900, 500)] }, 1000, 'Retrying', 1400],
    [
      'for an attempt that was set before the pod turned 30 s',
      { findings: [failed(2, 29_999, 1000)] },
      30_500,
      'Retrying',
      30_999,
    ],
    ['not after a failure at 30 s', { findings: [failed(1, 30_000, 500)] }, 30_000, 'Uninspected'],
    ['even if another image is lost', { findings: [failed(1, 900), failed(1, 900, 500)] }, 1000, 'Retrying', 1400],
    [
      'for longer, by the time that it stood in line at a registry',
      {
        findings: [
          {
            image: 'web',
            failure: { error: '503', attempts: 1, at: CREATED + 60_000, queuedMs: 31_000, retryAt: CREATED + 60_500 },
          },
        ],
      },
      60_000,
      'Retrying',
      60_500,
    ],
    ['for a read that failed', { unread: unread(true) }, 1000, 'ConfigUnreadable', 2000],
    [
      'for a secret, before believing a refusal',
      { unread: unread(true), findings: [failed(1, 900)] },
      1000,
      'ConfigUnreadable',
      2000,
    ],
    ['not for a read at 30 s', { unread: unread(true) }, 30_000, 'Placed'],
    ['not for a read that is forbidden', { unread: unread(false) }, 1000, 'Placed'],
  ])('%s', (_name, observed, age, reason, recheckAfter) => {
    const plan = planFor(observed, age);
    expect([plan.reason, plan.recheckAt]).toEqual([reason, recheckAfter && CREATED + recheckAfter]);
    expect(plan.steps === undefined).toBe(recheckAfter !== undefined);
  });

  test('going on without a read warns, and names it', () => {
    expect(planFor({ unread: unread(false) })).toMatchObject({
      warn: true,
      message: expect.stringContaining('shop/login'),
    });
  });

  test('an image that the command cannot reach plans nothing, however old the pod', () => {
    const plan = planFor({ findings: [{ image: 'web', unreachable: 'no route' }] }, 60_000);
    expect(plan).toMatchObject({
      reason: 'ImageUnknown',
      message: expect.stringContaining('no route'),
      hold: { since: CREATED },
    });
    expect([plan.steps, plan.recheckAt]).toEqual([undefined, undefined]);
  });
});

describe('preferences', () => {
  const sources = [
    source('high', { arm64: 80 }),
    source('middle', { arm64: 9, amd64: 8 }),
    source('low', { amd64: 1 }),
  ];
  const told = (plan: Plan) =>
    eventsOf(plan)
      .filter(({ type }) => type === 'Normal')
      .map(({ reason, message }) => `${reason}: ${message}`);

  test('overlap is judged per architecture, and told per source', () => {
    const plan = planFor({ policy: policy(sources) });
    expect(bodyOf(plan).metadata).toMatchObject({
      labels: prefixed({ 'preferred-node-affinity': 'set' }),
      annotations: prefixed({
        'preferred-affinity-sources': 'arm64:80:high,arm64:9:middle:skipped,amd64:8:middle,amd64:1:low:skipped',
      }),
    });
    expect(told(plan)).toEqual([
      expect.stringMatching(
        /^ArchAwarePredicateSet: .* support: amd64. high prefers arm64 .* middle prefers amd64 .* Skipped arm64 .* low added/,
      ),
      expect.stringMatching(/^ArchAwarePreferredAffinityDuplicates: low added nothing. Skipped amd64/),
    ]);
  });

  test("a pod whose namespace overrides the cluster's config gets one Event", () => {
    const both = [source('PodPlacementConfig-team', { arm64: 80 }), source('ClusterPodPlacementConfig', { arm64: 5 })];
    expect(eventsOf(planFor({ policy: policy(both) })).map(({ reason }) => reason)).toEqual(['ArchAwarePredicateSet']);
  });

  test('an unread image withholds them, unless the fallback holds the pod to one architecture', () => {
    const findings = [has('amd64', 'arm64'), failed(1, 0)];
    const withheld = planFor({ findings, policy: policy(sources) });
    expect(bodyOf(withheld).spec['affinity']).toEqual(requiring(archIn(['amd64', 'arm64'])));
    expect(bodyOf(withheld).metadata['labels']).toMatchObject(prefixed({ 'preferred-node-affinity': 'not-set' }));
    expect(told(withheld)).toEqual([expect.stringContaining('an image was not read')]);
    expect(planFor({ findings, policy: policy(sources, 'amd64') }).message).toContain('Prefers arm64 (weight 80)');
  });

  test("the user's own silences every source", () => {
    const pod = podWith(affinityOf(undefined, [{ weight: 1, preference: { matchExpressions: [archIn(['s390x'])] } }]));
    const plan = planFor({ pod, policy: policy(sources) });
    expect(bodyOf(plan).spec['affinity']).toEqual(requiring(archIn(['amd64'])));
    expect(bodyOf(plan).metadata['labels']).toMatchObject(prefixed({ 'preferred-node-affinity': 'not-set' }));
    expect(told(plan)).toEqual([expect.stringContaining('its own architecture preference')]);
  });
});

describe('tolerations', () => {
  const arm = { key: ARCH, operator: 'Equal', value: 'arm64', effect: 'NoSchedule' };
  const observed = (tolerations?: object[], findings: ImageResult[] = [has('amd64', 'arm64')]) => ({
    pod: podWith({ tolerations }),
    findings,
    tolerable: ['arm64', 's390x'],
  });
  const written = (plan: Plan) => bodyOf(plan).spec['tolerations'];

  test.each<[object, boolean]>([
    [{ operator: 'Exists' }, true],
    [{ operator: 'Exists', effect: 'NoSchedule' }, true],
    [{ key: ARCH, operator: 'Exists' }, true],
    [{ key: ARCH, value: 'arm64' }, true],
    [arm, true],
    [{ ...arm, value: 'amd64' }, false],
    [{ ...arm, effect: 'PreferNoSchedule' }, false],
    [{ operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 }, false],
    [{ key: 'example.com/spot', operator: 'Exists' }, false],
  ])("the pod's own %j covers the taint: %s", (own, covered) => {
    expect(written(planFor(observed([own])))).toEqual(covered ? undefined : [own, arm]);
  });

  test.each([[['amd64', 'arm']], [['arm']]])('none is added for 32-bit Arm in %j', (architectures) => {
    expect(written(planFor(observed([], [has(...architectures)])))).toBeUndefined();
  });

  test('none is added on the strength of a fallback, or for a pod that chose its architecture', () => {
    const unread = { ...observed([], [has('arm64'), failed(1, 0)]), policy: policy([], 'arm64') };
    const plans = [planFor(unread), planFor({ ...observed(), findings: undefined })];
    expect(plans.map(written)).toEqual([undefined, undefined]);
  });

  test('a pod whose toleration admission refused goes without it', () => {
    const plan = planFor(observed());
    expect([written(plan), written(plan.ifRefused('denied'))]).toEqual([[arm], undefined]);
  });
});

describe('a refused write', () => {
  const PARTS = { toleration: 'tolerations', affinity: 'affinity', labels: 'labels' };
  const partsIn = (plan: Plan) => {
    const { metadata = {}, spec } = bodyOf(plan);
    return Object.keys(PARTS).filter((part) => PARTS[part] in { ...metadata, ...spec });
  };
  const everything = { findings: [has('arm64')], tolerable: ['arm64'] };

  test.each<[Partial<Gated>, string[]]>([
    [everything, ['toleration,affinity,labels', 'affinity,labels', 'labels', 'toleration,affinity', 'affinity', '']],
    [{}, ['affinity,labels', 'labels', 'affinity', '']],
    [{ findings: undefined }, ['labels', '']],
  ])('steps down to the gate alone, and tries nothing twice', (observed, expected) => {
    const tried = [];
    for (let plan = planFor(observed); plan; plan = plan.ifRefused?.('no')) tried.push(partsIn(plan).join());
    expect(tried).toEqual(expected);
  });

  test('gets one Warning, which says what was left out and who refused it', () => {
    const plan = planFor(everything).ifRefused('policy a says no').ifRefused('webhook b says no');
    expect(plan).toMatchObject({ reason: 'PartlyRefused', warn: true, hold: { ends: true } });
    expect(eventsOf(plan).map(({ type, message }) => [type, message])).toEqual([
      ['Normal', 'Removed the scheduling gate.'],
      [
        'Warning',
        'Left out the toleration and the affinity, as the API server refused more: webhook b says no; policy a says no',
      ],
    ]);
  });

  test.each([[[failed(5, 0)]], [[has('amd64'), has('arm64')]]])(
    'leaves no label that tells of a lost affinity',
    (findings) => {
      const { labels } = bodyOf(planFor({ findings, policy: policy([], 'amd64') }).ifRefused('no')).metadata;
      expect(labels).toMatchObject(prefixed({ 'node-affinity': 'not-set' }));
      expect(Object.keys(labels).join()).not.toMatch(/fallback|no-supported/);
    },
  );
});

test('an exempt pod loses our gate and no other', () => {
  const pod = podWith({ schedulingGates: [{ name: 'a' }, { name: GATE }, { name: 'b' }] });
  const [plan] = decide({ type: 'exempt', pod, why: 'it names its node' }, CREATED);
  expect(bodyOf(plan).spec).toEqual({ schedulingGates: [{ name: 'a' }, { name: 'b' }] });
  expect(eventsOf(plan)[1]).toMatchObject({ type: 'Warning', reason: 'ArchAwareGatedPodIgnored' });
});

test.each([
  [{ message: 'denied', write: { do: 'patch' } }, ['Placed', 'WriteFailed']],
  [{ message: 'no answer in 10 s' }, ['Placed']],
])('after the failure %j', (failure, reasons) => {
  expect(decide(gated({}), CREATED, failure).map(({ reason }) => reason)).toEqual(reasons);
});

test('a sweep wakes each gated pod under its own key', () => {
  const pods = [podWith(), podWith({ schedulingGates: [{ name: 'other' }] }, { name: 'not-ours' })];
  expect(decide({ type: 'sweep', key: ALL, pods }, CREATED)).toMatchObject([{ key: ALL, wake: [{ key: 'shop/web' }] }]);
});
