import { describe, expect, test } from 'vitest';
import { NODE, POD } from '../../shared/kube/kinds.js';
import { GatedCluster, NAMESPACE } from './cluster.fixtures.js';
import { doctor } from './cli/doctor.js';
import { GATE_LABEL, GATE_TAINT } from './gate.js';
import { DAEMON_SET, type DaemonSpec } from './kinds.js';

const CNI = [{ daemonSets: ['net/cni'] }];
const ALIAS = { key: 'readiness.k8s.io/kube-sluice', effect: 'NoSchedule' };
const UNREGISTERED = { key: 'karpenter.sh/unregistered', effect: 'NoExecute' };
const tolerating = (key: string): DaemonSpec => ({ tolerations: [{ key, operator: 'Exists' }] });

const WAITS = 'Waiting: Missing: DaemonSet net/cni';
const OPENS = 'Registered: All that the node waited for is ready.';
const deadlock = (key: string) =>
  `Unresolved: DaemonSet net/cni does not tolerate the gate, so its pod cannot come: add the toleration {key: ${key}, operator: Exists}`;

async function outcome(cluster: GatedCluster): Promise<string> {
  const { reason, message } = await cluster.run();
  expect(cluster.condition()).toMatchObject({ reason, message });
  expect(cluster.isClosed()).toBe(reason !== 'Registered');
  return `${reason}: ${message}`;
}

test.each<[string, (cluster: GatedCluster) => unknown, string]>([
  ['has a Ready pod', (it) => it.daemonSet('cni').agent('cni'), OPENS],
  ['has no pod', (it) => it.daemonSet('cni'), WAITS],
  ['has a pod that is not Ready', (it) => it.daemonSet('cni').agent('cni', 'a', 'False'), WAITS],
  ['has a pod on another node', (it) => it.daemonSet('cni').agent('cni', 'b'), WAITS],
  ['was made anew', (it) => it.daemonSet('cni').agent('cni').daemonSet('cni'), WAITS],
  [
    'has a terminating pod',
    (it) =>
      it
        .daemonSet('cni')
        .agent('cni')
        .world.patch(POD, 'cni-a', { metadata: { finalizers: ['a'] } })
        .delete(POD, 'cni-a'),
    WAITS,
  ],
  ['does not exist', () => undefined, 'Unresolved: DaemonSet net/cni does not exist'],
  [
    'is being deleted',
    (it) =>
      it
        .daemonSet('cni')
        .world.patch(DAEMON_SET, 'cni', { metadata: { finalizers: ['a'] } })
        .delete(DAEMON_SET, 'cni'),
    'Unresolved: DaemonSet net/cni is being deleted',
  ],
  ['is for other nodes', (it) => it.daemonSet('cni', { nodeSelector: { gpu: 'yes' } }), OPENS],
  ['does not tolerate the gate', (it) => it.daemonSet('cni', {}), deadlock(GATE_TAINT.key)],
  ['does not, but has a pod there', (it) => it.daemonSet('cni', {}).agent('cni', 'a', 'False'), WAITS],
  [
    'does not tolerate the alias that the node has',
    (it) => it.join('a', { taints: [ALIAS] }).daemonSet('cni', tolerating(GATE_TAINT.key)),
    deadlock(ALIAS.key),
  ],
  [
    'does not tolerate another taint',
    (it) =>
      it
        .join('a', { taints: [{ key: 'z', effect: 'NoSchedule' }, GATE_TAINT, { key: 'y', effect: 'NoExecute' }] })
        .daemonSet('cni', tolerating(GATE_TAINT.key)),
    `${WAITS} (does not tolerate y:NoExecute or z:NoSchedule)`,
  ],
])('a DaemonSet that %s', async (_name, arrange, expected) => {
  const cluster = new GatedCluster(CNI).join();
  arrange(cluster);
  expect(await outcome(cluster)).toBe(expected);
});

test('names all that is missing once and in order, and opens on the last', async () => {
  const cluster = new GatedCluster(`
    - { conditions: [{type: b/Ready}, {type: a/Broken, status: False}], csiDrivers: [z.csi, Y.csi] }
    - { daemonSets: [net/dns, net/cni, net/gone], csiDrivers: [z.csi], pods: [net/proxy] }
    - { nodeSelector: {matchLabels: {pool: other}}, daemonSets: [net/other] }`);
  const { world } = cluster.join().daemonSet('cni').daemonSet('dns');
  expect(await outcome(cluster)).toBe(
    'Unresolved: DaemonSet net/gone does not exist; Missing: net/proxy-a, DaemonSet net/cni, DaemonSet net/dns, ' +
      'CSI driver Y.csi, CSI driver z.csi, condition a/Broken=False, condition b/Ready=True',
  );

  cluster.daemonSet('gone').agent('gone').agent('cni').agent('dns');
  world.patch(NODE, 'a', { metadata: { annotations: { 'kube-sluice.dev/static-pods': '' } } });
  world.add({ kind: 'CSINode', metadata: { name: 'a' }, spec: { drivers: [{ name: 'Y.csi' }] } });
  const report = (...statuses: string[]) => {
    const conditions = ['a/Broken', 'b/Ready'].map((type, index) => ({ type, status: statuses[index] }));
    world.patch(NODE, 'a', { status: { conditions } });
  };
  report('True', 'True');
  expect(await outcome(cluster)).toBe('Waiting: Missing: CSI driver z.csi, condition a/Broken=False');

  report('False', 'True');
  world.patch({ kind: 'CSINode' }, 'a', { spec: { drivers: [{ name: 'z.csi' }, { name: 'Y.csi' }] } });
  expect(await outcome(cluster)).toBe(OPENS);
});

test('while the rules are malformed, an annotated node goes by its annotation, and any other stays closed', async () => {
  const rules = [...CNI, { daemonSets: ['cni'] }];
  const annotations = { 'kube-sluice.dev/static-pods': '' };
  expect(await outcome(new GatedCluster(rules).join('a', { annotations }))).toMatch(/^Registered/);
  expect(await outcome(new GatedCluster(rules).join())).toMatch(/^Unresolved: .*1\.daemonSets\.0: "cni"/);
});

test.each([[[UNREGISTERED, GATE_TAINT]], [[UNREGISTERED]]])(
  'with %j, the label stays until Karpenter has registered the node',
  async (taints) => {
    const cluster = new GatedCluster([{}]).join('a', { taints });
    expect(await cluster.run()).toMatchObject({ reason: 'Waiting', message: 'Missing: registration by Karpenter' });
    expect(cluster.world.find(NODE, 'a')).toMatchObject({
      metadata: { labels: { [GATE_LABEL]: 'true' } },
      spec: { taints },
    });
    cluster.world.patch(NODE, 'a', { spec: { taints: [GATE_TAINT] } });
    expect(await outcome(cluster)).toMatch(/^Registered/);
  },
);

const [BEFORE, REGISTERED, AFTER] = ['11:00', '12:00', '12:01'].map((clock) => `2999-05-01T${clock}:00Z`);

test.each([
  [BEFORE, BEFORE, `${WAITS} (Ready only on an earlier Node)`],
  [BEFORE, undefined, `${WAITS} (Ready only on an earlier Node)`],
  [BEFORE, AFTER, OPENS],
  [REGISTERED, BEFORE, OPENS],
])('an agent created at %s and Ready since %s', async (creationTimestamp, lastTransitionTime, expected) => {
  const cluster = new GatedCluster(CNI).join('a', { creationTimestamp: REGISTERED }).daemonSet('cni').agent('cni');
  const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime }];
  cluster.world.patch(POD, 'cni-a', { metadata: { creationTimestamp }, status: { conditions } });
  expect(await outcome(cluster)).toBe(expected);
});

test('the CSINode of an earlier Node does not count', async () => {
  const cluster = new GatedCluster([{ csiDrivers: ['disk'] }]).join();
  const ownedBy = (uid: string) => {
    const metadata = { name: 'a', ownerReferences: [{ apiVersion: 'v1', kind: 'Node', name: 'a', uid }] };
    cluster.world.add({ kind: 'CSINode', metadata, spec: { drivers: [{ name: 'disk' }] } });
    return outcome(cluster);
  };
  expect(await ownedBy('earlier')).toBe('Waiting: Missing: CSI driver disk');
  expect(await ownedBy(cluster.world.find(NODE, 'a').metadata.uid)).toBe(OPENS);
});

test.each(['node.cloudprovider.kubernetes.io/uninitialized', 'node.cluster.x-k8s.io/uninitialized'])(
  'a node is not judged by the labels that it has under %s',
  async (key) => {
    const cluster = new GatedCluster(CNI).daemonSet('cni', {
      ...tolerating(GATE_TAINT.key),
      nodeSelector: { gpu: 'yes' },
    });
    cluster.join('a', { taints: [GATE_TAINT, { key, effect: 'NoSchedule' }] });
    expect(await outcome(cluster)).toBe(`Waiting: Missing: the labels that come as taint ${key} goes`);
    cluster.world.patch(NODE, 'a', { metadata: { labels: { gpu: 'yes' } }, spec: { taints: [GATE_TAINT] } });
    expect(await outcome(cluster)).toBe(WAITS);
  },
);

test("a selector's operator and a condition's status may be in any letter case", async () => {
  const nodeSelector = { matchExpressions: [{ key: 'pool', operator: 'doesnotexist' }] };
  const conditions = [
    { type: 'a', status: 'unknown' },
    { type: 'b', status: 'TRUE' },
  ];
  expect(await outcome(new GatedCluster([{ nodeSelector, conditions }]).join())).toBe(
    'Waiting: Missing: condition a=Unknown, condition b=True',
  );
});

describe('doctor', () => {
  const byValue = { tolerations: [{ key: GATE_TAINT.key, value: 'true' }] };
  const wrongEffect = { tolerations: [{ key: GATE_TAINT.key, operator: 'Exists', effect: 'NoExecute' }] };

  test.each<[string, GatedCluster, string[]]>([
    ['a DaemonSet that tolerates all', new GatedCluster(CNI).daemonSet('cni').join(), []],
    ['one that tolerates nothing', new GatedCluster([...CNI, ...CNI]).daemonSet('cni', {}), ['GateNotTolerated']],
    ['one with the wrong effect', new GatedCluster(CNI).daemonSet('cni', wrongEffect), ['GateNotTolerated']],
    ['one that names a value', new GatedCluster(CNI).daemonSet('cni', byValue), []],
    ['one that names an alias', new GatedCluster(CNI).daemonSet('cni', tolerating(ALIAS.key)), []],
    [
      'which no gated node has',
      new GatedCluster(CNI).daemonSet('cni', tolerating(ALIAS.key)).join(),
      ['GateNotTolerated'],
    ],
    ['one that does not exist', new GatedCluster(CNI), ['DaemonSetMissing']],
    ['malformed rules', new GatedCluster([{ daemonsets: [] }]), ['InvalidNodeRules']],
  ])('on %s', async (_name, { world }, reasons) => {
    expect((await doctor.deadlocks?.(world, NAMESPACE))?.map(({ reason }) => reason)).toEqual(reasons);
  });
});
