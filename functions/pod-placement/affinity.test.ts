import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matches } from '../../shared/kube/selectors.js';
import { archIn, choosesArchitecture, countVotes, withPreferences, withRequirement, type Term } from './affinity.js';
import { ARCH } from './names.js';
import { ARCHITECTURES } from '../../shared/kube/architectures.js';
import { affinityOf, podWith } from './placement.fixtures.js';

const SEEDED = { seed: 2, numRuns: 500 };
const ZONE = { key: 'zone', operator: 'In', values: ['a'] };
const NOT_AMD = { key: ARCH, operator: 'NotIn', values: ['amd64'] };

const architecture = fc.constantFrom(...ARCHITECTURES);
const term = fc.record(
  {
    matchExpressions: fc.shuffledSubarray([ZONE, NOT_AMD, { key: 'disk', operator: 'Exists' }]),
    matchFields: fc.subarray([{ key: 'metadata.name', operator: 'In', values: ['node'] }]),
  },
  { requiredKeys: [] },
);
const supported = fc.subarray([...ARCHITECTURES], { minLength: 1 });
const isEmpty = (each: Term) => !each.matchExpressions?.length && !each.matchFields?.length;
const merged = (terms: Term[], values: string[]) =>
  withRequirement(podWith(affinityOf(terms)), archIn(values)) ?? terms;

test.each<[string, object, boolean]>([
  ['nothing', {}, false],
  ['a node selector', { nodeSelector: { [ARCH]: 'arm64' } }, true],
  ['every term, by any operator', affinityOf([{ matchExpressions: [ZONE, NOT_AMD] }]), true],
  ['one term of two', affinityOf([{ matchExpressions: [NOT_AMD] }, { matchExpressions: [ZONE] }]), false],
  ['a preference', affinityOf(undefined, [{ weight: 1, preference: { matchExpressions: [NOT_AMD] } }]), false],
])('the architecture is chosen by %s', (_name, spec, chosen) => {
  expect(choosesArchitecture(podWith(spec))).toBe(chosen);
});

test('a merge makes only the edits that a gated pod allows, and a second one makes none', () => {
  const property = fc.property(fc.array(term, { minLength: 1 }), supported, (terms, values) => {
    const before = structuredClone(terms);
    const after = merged(terms, values);
    expect([terms, after.length]).toEqual([before, before.length]);
    before.forEach(({ matchExpressions = [], matchFields }, index) => {
      expect(after[index].matchExpressions?.slice(0, matchExpressions.length) ?? []).toEqual(matchExpressions);
      expect([after[index].matchFields, isEmpty(after[index])]).toEqual([matchFields, isEmpty(before[index])]);
    });
    expect(withRequirement(podWith(affinityOf(after)), archIn(values))).toBeUndefined();
  });
  fc.assert(property, SEEDED);
});

test('a node fits afterwards if it did before and can run the images, or the user vouched for it', () => {
  const node = fc.record(
    { [ARCH]: architecture, zone: fc.constantFrom('a', 'b'), disk: fc.constant('') },
    { requiredKeys: [ARCH] },
  );
  const property = fc.property(fc.array(term, { minLength: 1 }), supported, node, (terms, values, labels) => {
    const fits = (each: Term) => !isEmpty(each) && matches({ matchExpressions: each.matchExpressions }, labels);
    const vouches = (each: Term) => each.matchExpressions?.includes(NOT_AMD);
    const expected = terms.some((each) => fits(each) && (values.includes(labels[ARCH]) || vouches(each)));
    expect(merged(terms, values).some(fits)).toBe(expected);
  });
  fc.assert(property, SEEDED);
});

test("each architecture is preferred once, at the first weight given, after the user's other preferences", () => {
  const platform = fc.record({ architecture, weight: fc.integer({ min: 1, max: 100 }) });
  const source = fc.record({ name: fc.string(), platforms: fc.array(platform, { minLength: 1 }) });
  const own = { weight: 7, preference: { matchExpressions: [ZONE] } };
  const pod = podWith(affinityOf(undefined, [own]));
  const property = fc.property(fc.array(source, { minLength: 1 }), (sources) => {
    const all = sources.flatMap(({ platforms }) => platforms);
    const expected = [...new Set(all.map((each) => each.architecture))].map((name) => ({
      weight: all.find((each) => each.architecture === name)?.weight,
      preference: { matchExpressions: [archIn([name])] },
    }));
    expect(withPreferences(pod, countVotes(sources, false))).toEqual([own, ...expected]);
  });
  fc.assert(property, SEEDED);
});
