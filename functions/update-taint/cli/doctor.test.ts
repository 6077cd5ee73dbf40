import { expect, test } from 'vitest';
import type { Install } from '../../../shared/cli/doctor/install.js';
import { SnapshotReader } from '../../../shared/cli/snapshot/reader.js';
import { CommandWorld } from '../../../shared/cli/session/world.js';
import { Remarks } from '../../../shared/cli/session/invocation.js';
import { CONFIG_MAP, NODE, type Node } from '../../../shared/kube/kinds.js';
import { node, rule } from '../cluster.fixtures.js';
import { OUTDATED } from '../marks.js';
import { checkKarpenter } from './doctor.js';

const bought = { labels: { worker: '', 'karpenter.sh/nodepool': 'default' } };
const SPARING = 'worker,!karpenter.sh/nodepool';

test.each<[string, Node[], string[], boolean, string[]]>([
  ['no Karpenter', [node({ taints: [OUTDATED] })], ['worker'], false, []],
  ['Karpenter, before any rule', [], [], true, ['advice']],
  ['a rule that would select its first node', [node()], ['worker'], true, ['advice']],
  ['a rule that selects its nodes', [node(bought)], [SPARING, 'worker'], true, ['advice']],
  ['a tainted node of its own', [node({ ...bought, taints: [OUTDATED] })], ['worker'], false, ['problem']],
  ['the fix', [node(bought)], [SPARING], true, []],
  ['the fix, before its first node', [], [SPARING], true, []],
])('%s', async (_name, nodes, selectors, served, expected) => {
  const rules = selectors.map((nodeSelector, index) => rule({ nodeSelector }, `rule-${index}`));
  for (const { metadata } of rules) metadata.labels = { 'kube-sluice.dev/update-taint': 'rule' };
  const reader = new SnapshotReader([
    ...nodes.map((target) => ({ kind: NODE, target })),
    ...rules.map((target) => ({ kind: CONFIG_MAP, target })),
  ]);
  reader.serves = async () => served;
  const world = new CommandWorld(reader, async () => undefined, new Remarks());
  const install = { world, namespace: 'sluice-system', running: [{ name: 'update-taint' }] } as unknown as Install;
  expect((await checkKarpenter(install)).map(({ advice }) => (advice ? 'advice' : 'problem'))).toEqual(expected);
  expect(await checkKarpenter({ ...install, running: [] })).toEqual([]);
});
