import { describe, expect, test } from 'vitest';
import type { Condition } from '../../shared/kube/conditions.js';
import type { Node, Pod } from '../../shared/kube/kinds.js';
import type { Plan } from '../../shared/sdk/contract.js';
import { parseConfig } from './config.js';
import { heldSince } from './deadline.js';
import { decide, type Gated } from './decide.js';
import { describe as facts } from './describe.js';
import type { Expected } from './expected.js';
import { CONDITION, GATE_LABEL } from './gate.js';
import { missingMirrors, nodeOfMirror } from './mirror-pods.js';

const time = (clock: string) => `2030-05-01T${clock}Z`;
const at = (clock: string) => Date.parse(time(clock));
const NOW = at('12:00:00');
const TAINT = { key: 'kube-sluice.dev/static-pods-pending', effect: 'NoSchedule' };
const READY = { type: 'Ready', status: 'True' };
const MISSING = 'Missing: kube-system/proxy-a';
const OWNER = { apiVersion: 'v1', kind: 'Node', name: 'a', uid: 'uid-a', controller: true };

const mirror = (metadata: Partial<Pod['metadata']> = {}, nodeName = 'a'): Pod => ({
  metadata: {
    namespace: 'kube-system',
    name: 'proxy-a',
    annotations: { 'kubernetes.io/config.mirror': 'hash' },
    ownerReferences: [OWNER],
    ...metadata,
  },
  spec: { nodeName, containers: [] },
});

const held = (since: string, reason = 'Waiting', message = MISSING): Condition => ({
  type: CONDITION,
  status: 'False',
  reason,
  message,
  lastTransitionTime: time(since),
});

interface Case {
  taints?: (typeof TAINT)[];
  labels?: Record<string, string>;
  condition?: Condition;
  expected?: Expected;
  pods?: Pod[];
  data?: Record<string, string>;
}

function seeing(given: Case): Gated {
  const { taints = [TAINT], labels, condition, pods = [], data } = given;
  const { expected = { entries: ['kube-system/proxy'], from: 'the rules' } } = given;
  const node: Node = {
    metadata: { name: 'a', uid: 'uid-a', labels, creationTimestamp: time('11:00:00') },
    spec: { taints },
    status: { conditions: condition ? [condition, READY] : [READY] },
  };
  const config = parseConfig({ metadata: { name: 'static-pod-gate' }, data });
  const agents = { daemonSets: [], csiDrivers: [], conditions: [] };
  const obstacles =
    'unresolved' in expected
      ? [expected]
      : missingMirrors(node, expected.entries, pods).map((missing) => ({ missing }));
  return { type: 'gated', node, timeout: config, expected, agents, obstacles, since: heldSince(node), foundAgoMs: 0 };
}

const planFor = (given: Case, now = NOW) => decide(seeing(given), now)[0];

const conditionsIn = ({ steps = [] }: Plan) =>
  steps.flatMap((step) => ('body' in step && (step.body as Node).status?.conditions) || []);

/** Each step in a word: `lift`, `record`, `warn`, or the status that the condition gets. */
const summary = (plan: Plan) =>
  plan.steps?.map((step) => {
    if (step.do === 'event') return 'warn';
    if ('subresource' in step) return conditionsIn(plan).find(({ type }) => type === CONDITION)?.status;
    return step.body.spec || step.body.metadata.labels ? 'lift' : 'record';
  });

const HOLD = { onTimeout: 'Hold' };
const unresolved = { unresolved: 'No rule' };
const late = held('11:55:00');
const timedOut = held('11:55:00', 'TimedOut');

test.each<[string, Case, string, string[]]>([
  ['opens when all count', { pods: [mirror()] }, 'Registered', ['lift', 'True']],
  ['opens when none is expected', { expected: { entries: [], from: '' } }, 'Registered', ['lift', 'True']],
  ['opens late without a warning', { pods: [mirror()], condition: late }, 'Registered', ['lift', 'True']],
  ['finishes a lift that was cut short', { pods: [mirror()], taints: [], condition: late }, 'Registered', ['True']],
  ['holds for a missing pod', {}, 'Waiting', ['False']],
  ['holds for an unresolved set', { expected: unresolved }, 'Unresolved', ['False']],
  ['does not repeat itself', { condition: held('11:55:01') }, 'Waiting', []],
  ['dates a condition without a time', { condition: { ...late, lastTransitionTime: undefined } }, 'Waiting', ['False']],
  ['releases the instant the deadline passes', { condition: late }, 'Released', ['lift', 'warn', 'Unknown']],
  [
    'releases an unresolved set too',
    { condition: late, expected: unresolved },
    'Released',
    ['lift', 'warn', 'Unknown'],
  ],
  ['keeps holding on request', { condition: late, data: HOLD }, 'TimedOut', ['record', 'False', 'warn']],
  ['in any letter case', { condition: late, data: { onTimeout: 'hOLD' } }, 'TimedOut', ['record', 'False', 'warn']],
  ['warns only once', { condition: timedOut, data: HOLD }, 'TimedOut', ['record']],
  [
    'nor again as the message changes',
    { condition: timedOut, data: HOLD, expected: unresolved },
    'TimedOut',
    ['record', 'False'],
  ],
  ['nor again as Hold becomes Release', { condition: timedOut }, 'Released', ['lift', 'Unknown']],
  [
    'waits again for a longer timeout',
    { condition: timedOut, data: { timeoutSeconds: '600' } },
    'Waiting',
    ['record', 'False'],
  ],
  ['gives in to a taint removed by hand', { taints: [], condition: late, data: HOLD }, 'Released', ['Unknown']],
  ['clears a label without a taint', { taints: [], labels: { [GATE_LABEL]: '' } }, 'Released', ['lift', 'Unknown']],
  ['starts anew when the taint is back', { condition: { ...late, status: 'Unknown' } }, 'Waiting', ['False']],
])('%s', (_name, given, reason, steps) => {
  const plan = planFor(given);
  expect([plan.reason, summary(plan)]).toEqual([reason, steps]);
});

test.each<[string, Pod]>([
  ['an ordinary pod', mirror({ annotations: {} })],
  ['a pod of another namespace', mirror({ namespace: 'default' })],
  ['a pod on another node', mirror({}, 'b')],
  ["an earlier Node's pod", mirror({ ownerReferences: [{ ...OWNER, uid: 'earlier' }] })],
  ['a pod that the Node does not control', mirror({ ownerReferences: [{ ...OWNER, controller: false }] })],
  ['a terminating pod', mirror({ deletionTimestamp: time('11:59:00') })],
])('%s does not count', (_name, pod) => {
  expect(planFor({ pods: [pod] })).toMatchObject({ reason: 'Waiting', message: MISSING });
});

test('names each missing pod once, in order; the transition time and other conditions stay', () => {
  const plan = planFor({ condition: held('11:59:00'), expected: { entries: ['z/z', 'b/c', 'z/z'], from: '' } });
  expect(conditionsIn(plan)).toEqual([held('11:59:00', 'Waiting', 'Missing: b/c-a, z/z-a'), READY]);
  expect(plan.hold).toEqual({ since: at('11:59:00') });
});

test('lifts every gate taint and the label in one write, and nothing else', () => {
  const alias = { key: 'startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods', effect: 'NoExecute' };
  const foreign = { key: 'cni', effect: 'NoSchedule' };
  const taints = [
    alias,
    foreign,
    { ...TAINT, key: 'readiness.k8s.io/kube-sluice' },
    TAINT,
    { ...TAINT, effect: 'NoExecute' },
  ];
  expect(planFor({ taints, labels: { [GATE_LABEL]: 'true' }, pods: [mirror()] }).steps?.[0]).toHaveProperty('body', {
    spec: { taints: [foreign] },
    metadata: { labels: { [GATE_LABEL]: null } },
  });
});

test.each<[string, Case, number | undefined]>([
  ['in 2 s', {}, at('12:00:02.400')],
  ['in 10 s while unresolved', { expected: unresolved }, at('12:00:10.400')],
  ['at a deadline that is sooner', { condition: held('11:55:02') }, at('12:00:02')],
  ['at the deadline that the condition will give', { data: { timeoutSeconds: '1' } }, at('12:00:01')],
  ['in 10 s once timed out', { condition: timedOut, data: HOLD }, at('12:00:10.400')],
  ['never once open', { pods: [mirror()] }, undefined],
])('looks again %s', (_name, given, recheckAt) => {
  expect(planFor(given, at('12:00:00.400')).recheckAt).toBe(recheckAt);
});

test('a sweep wakes the gated nodes and warns once of each bad setting', () => {
  const configMap = { metadata: { name: 'static-pod-gate' }, data: { onTimeout: 'keep' } };
  expect(decide({ type: 'sweep', gated: ['a'], configMap, config: parseConfig(configMap) }, NOW)).toMatchObject([
    { wake: [{ key: 'a' }] },
    { warn: true, steps: [{ do: 'event', once: true, message: expect.stringContaining('onTimeout: "keep"') }] },
  ]);
});

test('describes what it expects and until when', () => {
  expect(facts(seeing({ condition: held('11:59:00') }))).toEqual({
    taint: 'present',
    expects: 'kube-system/proxy (from the rules)',
    deadline: `${time('12:04:00')}, then Release`,
  });
});

describe("a Pod's event", () => {
  test("wakes a mirror pod's node", () => {
    expect(nodeOfMirror(mirror())).toEqual(['a']);
  });

  test.each([
    undefined,
    { metadata: { ownerReferences: 'Node' }, spec: null },
    mirror({ ownerReferences: [{ ...OWNER, kind: 'DaemonSet' }] }),
    mirror({}, '*'),
  ])('wakes nothing for body %#', (body) => {
    expect(nodeOfMirror(body)).toEqual([]);
  });
});
