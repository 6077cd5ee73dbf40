import { expect, test } from 'vitest';
import { NODE, POD } from '../../kube/kinds.js';
import type { Query } from '../../kube/reads.js';
import { MACHINE_CONFIG, POOL } from '../../kube/pools.js';
import { SnapshotReader } from './reader.js';

const pod = (namespace: string, name: string, nodeName?: string, labels = {}) => ({
  kind: POD,
  target: { metadata: { namespace, name, labels }, spec: { nodeName } },
});
const reader = new SnapshotReader([
  pod('b', 'three', 'n1'),
  pod('a', 'two', undefined, { x: '1' }),
  pod('a', 'one', 'n1'),
]);

test.each<[Query, string[]]>([
  [{}, ['one', 'two', 'three']],
  [{ namespace: 'a' }, ['one', 'two']],
  [{ labels: 'x in (1,2)' }, ['two']],
  [{ fields: 'spec.nodeName=n1' }, ['one', 'three']],
  [{ fields: 'spec.nodeName=' }, ['two']],
  [{ fields: 'spec.nodeName=n1', namespace: 'b' }, ['three']],
])('lists %j', async (query, names) => {
  expect((await reader.list(POD, query)).map(({ metadata }) => metadata.name)).toEqual(names);
});

test.each([
  ['the newer copy', ['10', '9'], 'first'],
  ['the later of equals', ['9', '9'], 'second'],
  ['a later copy without a version', ['9', undefined], 'second'],
])('keeps %s', async (_name, versions, uid) => {
  const copies = ['first', 'second'].map((uid, index) => ({
    kind: NODE,
    target: { metadata: { name: 'n', uid, resourceVersion: versions[index] } },
  }));
  expect((await new SnapshotReader(copies).get(NODE, 'n'))?.metadata.uid).toBe(uid);
});

test('serves the groups that it has, and remembers the kinds that it lacked', async () => {
  const pools = new SnapshotReader([{ kind: POOL, target: { metadata: { name: 'worker' } } }]);
  expect([await pools.serves(MACHINE_CONFIG), await new SnapshotReader([]).serves(POOL)]).toEqual([true, false]);
  await pools.list(POOL);
  expect([...pools.absent]).toEqual(['MachineConfig']);
});
