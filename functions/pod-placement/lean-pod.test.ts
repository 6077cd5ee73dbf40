import { expect, test } from 'vitest';
import { changesOf } from '../../shared/cli/output/changes.js';
import { applyMergePatch } from '../../shared/data/merge-patch.js';
import type { Pod } from '../../shared/kube/kinds.js';
import { trimmed } from '../../shared/kube/reads.js';
import { decide } from './decide.js';
import { LEAN_POD } from './lean-pod.js';
import { GATE, multiarch } from './names.js';
import { CREATED, podWith } from './placement.fixtures.js';

const LIMIT = 256 * 1024;
const ERROR = multiarch('image-inspect-error');
const findings = [{ image: 'web', failure: { error: 'a.io answered 404', attempts: 1, at: CREATED } }];
const NEEDED = ERROR.length + findings[0].failure.error.length;

function giveUpOn(pod: Pod) {
  const observed = {
    pod: trimmed(LEAN_POD, pod),
    policy: { sources: [], faults: [] },
    findings,
    unread: [],
    tolerable: [],
  };
  return decide({ type: 'gated', ...observed }, CREATED)[0];
}

test('keeps little of a pod with large annotations and containers', () => {
  const big = 'x'.repeat(100_000);
  const many = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`key-${index}`, '']));
  const container = { name: 'main', image: 'web', env: [{ name: 'BIG', value: big }] };
  const spec = { containers: [container], initContainers: [container], volumes: [{ name: big }] };
  const lean = trimmed(LEAN_POD, podWith(spec, { annotations: { ...many, big, [ERROR]: big } }));
  expect(JSON.stringify(lean).length).toBeLessThan(500);
});

test.each<[string, Record<string, string>, boolean]>([
  ['that fills the limit exactly', { a: 'x'.repeat(LIMIT - NEEDED - 1) }, true],
  ['that is one byte too long', { a: 'x'.repeat(LIMIT - NEEDED) }, false],
  ['that fits in characters, but not in bytes', { a: 'é'.repeat(LIMIT / 2 - 10) }, false],
  ['that takes the place of an inherited one', { [ERROR]: 'x'.repeat(LIMIT - ERROR.length) }, true],
])('an annotation of ours %s', (_name, annotations, written) => {
  const pod = podWith({}, { annotations });
  const { metadata } = applyMergePatch(pod, giveUpOn(pod).steps[0].body) as Pod;
  expect(metadata.annotations?.[ERROR]).toBe(written ? 'a.io answered 404' : undefined);
  expect(metadata.labels).toMatchObject({ [GATE]: 'removed', [ERROR]: '' });
});

test('the diff of a write changes the same lines as it would for the whole pod', () => {
  const pod = podWith({ restartPolicy: 'Never' }, { annotations: { team: 'shop' }, labels: { [GATE]: 'gated' } });
  const plan = giveUpOn(pod);
  const changed = (steps: object[]) => changesOf({ ...plan, steps })[0].diff.filter((line) => /^[+-]/.test(line));
  expect(changed(plan.steps)).toEqual(changed([{ ...plan.steps[0], target: pod }]));
  expect(changed(plan.steps)).toContain(`+    ${ERROR}: a.io answered 404`);
});
