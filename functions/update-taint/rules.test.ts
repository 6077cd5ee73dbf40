import fc from 'fast-check';
import { expect, test } from 'vitest';
import { selectorFault } from '../../shared/kube/selectors.js';
import { node, rule } from './cluster.fixtures.js';
import { parseRules, selects } from './rules.js';

test.each([
  'pool=a',
  'pool in (a, b), !spot',
  'matchLabels: {pool: a}',
  '{"matchExpressions": [{"key": "pool", "operator": "In", "values": ["a"]}]}',
])('reads the selector %s', (nodeSelector) => {
  const [parsed] = parseRules([rule({ nodeSelector })]).valid;
  expect(['a', 'c'].map((pool) => selects(parsed, node({ labels: { pool } })))).toEqual([true, false]);
});

test.each([
  [{ nodeSelector: ' ' }, 'nodeSelector is required'],
  [{ nodeSelector: '{}' }, 'nodeSelector: must not be empty'],
  [{ nodeSelector: 'pool in a' }, 'nodeSelector: "pool in a" is not a label requirement'],
  [{ nodeSelector: 'pool: a' }, 'nodeSelector: pool: unknown field'],
  [{ nodeSelector: 'a,'.repeat(500_000) }, 'nodeSelector: longer than'],
  [{ source: 'kubelet' }, 'not "kubelet"'],
  [{ source: 'label:' }, 'not "label:"'],
  [{ target: '' }, 'target is required'],
  [{ target: 'banana' }, 'target must be a version such as v1.34.3 or v1.34, or newest, not "banana"'],
  [{ target: 'v1.34.x' }, 'not "v1.34.x"'],
  [{ target: 'v1' }, 'not "v1"'],
  [{ source: 'osImage', target: 'newest' }, 'target newest needs source kubeletVersion'],
])('names the fault of malformed rule %#', (data, fault) => {
  expect(parseRules([rule(data)])).toMatchObject({
    valid: [],
    malformed: [{ message: expect.stringContaining(fault) }],
  });
});

test.each([
  [
    { source: 'KubeletVersion', target: 'Newest' },
    { source: 'kubeletVersion', target: 'newest' },
  ],
  [{ source: 'kubeletversion', target: 'V1.34' }, { source: 'kubeletVersion' }],
  [
    { source: 'OSIMAGE', target: 'Debian' },
    { source: 'osImage', target: 'Debian' },
  ],
  [{ source: 'Label:Image' }, { source: 'label:Image' }],
])('reads its own words in any letter case: %j', (data, parsed) => {
  expect(parseRules([rule(data)]).valid).toMatchObject([parsed]);
});

test('any ConfigMap gives a usable rule or a message that names the key', () => {
  const piece = fc.constantFrom('a', 'label:', 'osImage', 'newest', 'matchLabels', ' in ', ...' ,=!(){}:/\n');
  const text = fc.oneof(fc.string({ unit: piece, maxLength: 8 }), fc.string({ unit: 'binary' }));
  const data = fc.record({ nodeSelector: text, source: text, target: text }, { requiredKeys: [] });
  const property = fc.property(data, (given) => {
    const { valid, malformed } = parseRules([rule(given)]);
    expect(valid.length + malformed.length).toBe(1);
    for (const { message } of malformed) expect(message).toMatch(/malformed: (nodeSelector|source|target)\b/);
    for (const { selector, read } of valid) {
      expect([selectorFault(selector), typeof read(node())]).toEqual([undefined, 'string']);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
