import { expect, test } from 'vitest';
import { namedBy, route } from '../../shared/runtime/http/routing.js';
import { Settings } from '../../shared/sdk/settings.js';
import { ref } from '../../test/sandbox/cluster.js';
import { clusterSizing } from './index.js';
import { HOSTED_CLUSTER, HOSTED_CONTROL_PLANE, NODE_POOL, SIZING_CONFIGURATION } from './kinds.js';

const sizing = { name: 'cluster-sizing', ...clusterSizing.declare({ namespace: 'sluice-system' }) };
const pool = (spec?: unknown) => ({ ...ref(NODE_POOL, 'workers', 'ns'), spec });

test.each<[string, object, string[]]>([
  ['a cluster wakes itself', ref(HOSTED_CLUSTER, 'a', 'ns'), ['ns/a']],
  ['a pool wakes its cluster', pool({ clusterName: 'a' }), ['ns/a']],
  ['a pool without a spec wakes its namespace', pool(), ['ns/*']],
  ['as does one that names no possible cluster', pool({ clusterName: 'a/b' }), ['ns/*']],
  ['a control plane wakes its cluster', ref(HOSTED_CONTROL_PLANE, 'a.b', 'my-ns-a-b'), ['my-ns/a.b']],
  ['a stray control plane wakes nothing', ref(HOSTED_CONTROL_PLANE, 'a', 'elsewhere'), []],
  ['the configuration wakes everything', ref(SIZING_CONFIGURATION, 'cluster'), ['*']],
  ['under another name it wakes nothing', ref(SIZING_CONFIGURATION, 'other'), []],
])('%s', (_name, object, keys) => {
  expect(route([sizing], namedBy(object)).map(({ key }) => key)).toEqual(keys);
});

test('an unknown source is refused at the start', () => {
  expect(() => clusterSizing.create(new Settings({ CLUSTER_SIZING_SOURCE: 'nodes' }))).toThrow(
    'CLUSTER_SIZING_SOURCE must be one of auto, node-pools',
  );
});
