import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Node, Taint } from './kinds.js';
import { editTaints, type TaintEdit } from './taints.js';

const ours = { key: 'ours', effect: 'NoSchedule' };
const other = { key: 'other', value: 'x', effect: 'NoExecute', timeAdded: '2030-05-01T12:00:00Z' };
const sameKey = { key: 'ours', effect: 'NoExecute' };
const nodeWith = (taints?: Taint[]): Node => ({ metadata: { name: 'a', labels: { gate: '' } }, spec: { taints } });
const bodies = (node: Node, edit: TaintEdit) => editTaints(node, edit).map((write) => 'body' in write && write.body);

test.each<[string, Taint[] | undefined, TaintEdit, Taint[] | undefined]>([
  ['adds the first taint', undefined, { add: [ours] }, [ours]],
  ['appends', [other], { add: [ours] }, [other, ours]],
  ['leaves one that is there with a value', [{ ...ours, value: 'by-hand' }], { add: [ours] }, undefined],
  ['removes whatever the value', [{ ...ours, value: 'by-hand' }, other], { remove: [ours] }, [other]],
  ['tells effects apart', [sameKey, ours], { remove: [ours] }, [sameKey]],
  ['removes a key under any effect', [sameKey, other, ours], { remove: [{ key: 'ours' }] }, [other]],
  ['swaps in one write', [sameKey, other], { add: [ours], remove: [sameKey] }, [other, ours]],
  ['writes nothing to remove what is absent', [other], { remove: [ours], removeLabels: ['absent'] }, undefined],
])('%s', (_name, before, edit, taints) => {
  expect(bodies(nodeWith(before), edit)).toEqual(taints ? [{ spec: { taints } }] : []);
});

test('removes a label in the same write, and without touching the taints if they are right', () => {
  const edit = { remove: [ours], removeLabels: ['gate'] };
  const metadata = { labels: { gate: null } };
  expect(bodies(nodeWith([ours]), edit)).toEqual([{ metadata, spec: { taints: [] } }]);
  expect(bodies(nodeWith([other]), edit)).toEqual([{ metadata }]);
});

test('no edit loses, adds, changes or reorders a taint that it does not name', () => {
  const taint = fc.record(
    { key: fc.constantFrom('a', 'b', 'c'), effect: fc.constantFrom('NoSchedule', 'NoExecute'), value: fc.string() },
    { requiredKeys: ['key', 'effect'] },
  );
  const id = ({ key, effect }: Taint) => `${key}:${effect}`;
  const taints = fc.uniqueArray(taint, { selector: id });
  const property = fc.property(taints, taints, fc.nat(6), (before, named, split) => {
    const edit = { add: named.slice(0, split), remove: named.slice(split) };
    const [body] = bodies(nodeWith(structuredClone(before)), edit) as Node[];
    const after = body?.spec?.taints ?? before;
    const isNamed = (each: Taint) => named.map(id).includes(id(each));

    expect(after.filter((each) => !isNamed(each))).toEqual(before.filter((each) => !isNamed(each)));
    expect(after.filter(isNamed).map(id).sort()).toEqual(edit.add.map(id).sort());
    expect(bodies(nodeWith(after), edit)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
