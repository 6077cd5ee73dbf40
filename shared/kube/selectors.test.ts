import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isEmptySelector, matches, matchesFields, parseSelector, selectorFault, selectorText } from './selectors.js';

const seeded = { seed: 1, numRuns: 300 };
const key = fc.constantFrom('app', 'tier', 'example.com/zone', 'constructor');
const value = fc.constantFrom('a', 'b', 'c');
const labels = fc.dictionary(key, value);
const requirement = fc.oneof(
  fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.uniqueArray(value, { minLength: 1 }) }),
  fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
);
const only = (...matchExpressions) => ({ matchExpressions });

test.each([
  ['an absent selector', undefined, {}, true],
  ['a label with its value', { matchLabels: { app: 'a' } }, { app: 'a', tier: 'b' }, true],
  ['a label with another value', { matchLabels: { app: 'a' } }, { app: 'b' }, false],
  ['an empty value on an absent label', { matchLabels: { app: '' } }, {}, false],
  ['NotIn on an absent label', only({ key: 'app', operator: 'NotIn', values: ['a'] }), {}, true],
  ['Exists on an empty value', only({ key: 'app', operator: 'Exists' }), { app: '' }, true],
  ['Exists on a name that every object inherits', only({ key: 'constructor', operator: 'Exists' }), {}, false],
])('%s', (_name, selector, given, expected) => {
  expect(matches(selector, given)).toBe(expected);
});

test.each([
  [only({ key: 'app', operator: 'Near' }), /unknown operator "Near"/],
  [only({ key: 'app', operator: 'In', values: [] }), /needs values/],
  [only({ key: 'app', operator: 'Exists', values: ['a'] }), /takes no values/],
  [{ matchLabels: { 'a/b/c': 'a' } }, /not a label key/],
  [{ matchLabels: { app: 'two words' } }, /not a label value/],
])('names the fault of %j', (selector, fault) => {
  expect(selectorFault(selector)).toMatch(fault);
});

test('an empty selector is one with no requirement', () => {
  const selectors = [undefined, {}, { matchLabels: {}, matchExpressions: [] }, { matchLabels: { app: '' } }];
  expect(selectors.map(isEmptySelector)).toEqual([true, true, true, false]);
});

test('each operator is the opposite of its twin', () => {
  const twin = { In: 'NotIn', NotIn: 'In', Exists: 'DoesNotExist', DoesNotExist: 'Exists' };
  const opposite = (each, given) =>
    matches(only(each), given) !== matches(only({ ...each, operator: twin[each.operator] }), given);
  fc.assert(fc.property(requirement, labels, opposite), seeded);
});

test('a selector holds when each of its requirements does', () => {
  const conjunction = (all, given) => matches(only(...all), given) === all.every((each) => matches(only(each), given));
  fc.assert(fc.property(fc.array(requirement), labels, conjunction), seeded);
});

test('the text form reads back as the selector that it spells', () => {
  const readsBack = (all) => void expect(parseSelector(selectorText(only(...all)))).toEqual(only(...all));
  fc.assert(fc.property(fc.array(requirement), readsBack), seeded);
  expect(parseSelector('a=b, c!=d, e in (f, g)').matchExpressions).toEqual([
    { key: 'a', operator: 'In', values: ['b'] },
    { key: 'c', operator: 'NotIn', values: ['d'] },
    { key: 'e', operator: 'In', values: ['f', 'g'] },
  ]);
});

test('garbage gives a valid selector or an error that quotes it', () => {
  const garbage = fc.string({ unit: fc.constantFrom(...'ab/=!,() ', ' in ', 'é') });
  const outcome = (text) => {
    try {
      return selectorFault(parseSelector(text)) === undefined;
    } catch (error) {
      return /^".*" is not a label/.test(error.message);
    }
  };
  fc.assert(fc.property(garbage, outcome), seeded);
});

test.each([
  [undefined, true],
  ['spec.nodeName=a', true],
  ['spec.nodeName==a,status.phase=', true],
  ['spec.nodeName=a,status.phase=Running', false],
  ['spec.nodeName=', false],
])('the field selector %s matches a pod on node a: %s', (selector, expected) => {
  expect(matchesFields(selector, { spec: { nodeName: 'a' } })).toBe(expected);
});
