// What the command says of a fleet, on saved objects.
import { expect, test } from 'vitest';
import { CONFIGURATION, hostedObjects, sizingSpec, type Shape } from '../../../test/actors/hosted-clusters.js';
import { offline } from '../../../test/cli/sluice.fixtures.js';

const NOW = '2030-05-01T12:00:00Z';
const FLEET: Record<string, Shape> = {
  calm: { size: 'small', sizedAt: Date.parse(NOW) - 60_000, pools: [3], autoNodes: 2 },
  down: { size: 'large', pools: [{ available: 0 }], apiServer: 'False' },
  falls: { size: 'large', pools: [50] },
  grows: { size: 'small', pools: [50] },
  paused: { size: 'small', pools: [150], pausedUntil: 'true', namespace: 'other' },
};
const SIZER = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'operator', namespace: 'hypershift' },
  spec: { template: { spec: { containers: [{ env: [{ name: 'ENABLE_SIZE_TAGGING', value: '1' }] }] } } },
};

function sluice(line: string, more: object[] = [], env = {}) {
  const guests = Object.entries(FLEET).map(([name, shape]) => hostedObjects(name, shape));
  const configuration = { ...CONFIGURATION, spec: sizingSpec({ limit: 1, window: '10m', increase: '30s' }) };
  const items = [configuration, ...guests.flatMap(({ cluster, plane, pools }) => [cluster, plane, ...pools]), ...more];
  const stdin = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  return offline([...line.split(' '), '-f', '-', '--at', NOW], { stdin, env: { FUNCTIONS: 'cluster-sizing', ...env } });
}

test('status lists every hosted cluster, with the time that its place in line gives', async () => {
  const { code, out } = await sluice('status');
  expect(code).toBe(0);
  expect(out.slice(out.indexOf('HOSTED CLUSTER'))).toBe(`\
HOSTED CLUSTER  SIZE   NODES  COUNTED FROM         TARGET  WHEN
clusters/calm   small  5      NodePools+Karpenter  small   -
clusters/down   large  1      NodePools            -       -
clusters/falls  large  50     NodePools            medium  in 19m
clusters/grows  small  50     NodePools            medium  in 9m
other/paused    small  150    NodePools            large   paused
`);
  expect((await sluice('status -o wide')).out).toMatch(/^clusters\/calm .* 1m ago +Steady +5 nodes in its pools/m);
});

test('-o json has the same rows, and -n keeps to one namespace', async () => {
  const { hostedClusters } = (await sluice('status -o json -n clusters')).json;
  expect(hostedClusters.map(({ name }) => name)).toEqual(['calm', 'down', 'falls', 'grows']);
  expect(hostedClusters[2]).toEqual({
    namespace: 'clusters',
    name: 'falls',
    size: 'large',
    sizedAt: '2020-01-01T00:00:00.000Z',
    nodes: 50,
    countedFrom: 'NodePools',
    target: 'medium',
    basis: '50 nodes in its pools',
    movesAt: '2030-05-01T12:19:00.000Z',
    reason: 'ConcurrencyLimitReached',
  });
});

test("beside HyperShift's sizer, status and explain say why nothing moves, and plan still shows the writes", async () => {
  const { code, json } = await sluice('status -o json', [SIZER]);
  expect([code, json.held, json.attention]).toMatchObject([1, [], [{ reason: 'StockControllerRuns' }]]);
  expect(json.hostedClusters.map(({ movesAt }) => movesAt)).toEqual(Array(5).fill(undefined));
  expect((await sluice('explain hc/grows -n clusters', [SIZER])).out).toContain('StockControllerRuns');

  const { plans, notes } = (await sluice('plan -o json', [SIZER])).json;
  expect(plans.map(({ reason }) => reason)).toContain('TransitionDelayNotElapsed');
  expect(notes).toContain("Sluice leaves the work to HyperShift's sizer while that runs.");
});

test.each([{ CLUSTER_SIZING_SOURCE: 'auto' }, { DRY_RUN: 'true' }])(
  'with %j the sizer is meant to run',
  async (env) => {
    expect((await sluice('status -o json', [SIZER], env)).json.attention).toEqual([]);
  },
);
