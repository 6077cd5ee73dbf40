// The command on the example snapshot.
import { expect, test } from 'vitest';
import type { Json } from '../sandbox/cluster.js';
import { EXAMPLE, offline } from './sluice.fixtures.js';

const sluice = (line: string, given?: Parameters<typeof offline>[1]) =>
  offline([...line.split(' '), '-f', EXAMPLE, '--at', '2026-03-02T10:00:00Z'], given);
const authors = ({ plans, waiting }: Json) => new Set([...plans, ...waiting].map((plan: Json) => plan.function));

test('plan shows a diff, and says what it could not see', async () => {
  const { out, err } = await sluice('plan');
  expect(out).toContain('  -    key: UpdateInProgress\n  +    key: kube-sluice.dev/updating\n');
  expect(out).toMatch(/pod\/shop\/checkout +ImageUnknown/);
  expect(out).not.toContain('patch Pod shop/checkout');
  expect(err).toContain('Redis was not read (REDIS_URL is not set)');
  expect(err).toMatch(/The snapshot has no .*Secret/);
});

test('on a terminal a diff is coloured, and a long one is folded unless --full is given', async () => {
  const [folded, full] = [await sluice('plan', { columns: 100 }), await sluice('plan --full', { columns: 100 })];
  expect(folded.out).toContain('\u001b[32m+    key: kube-sluice.dev/updating');
  expect(folded.out).toMatch(/\d+ more lines; --full shows all/);
  expect([folded.out.includes('priority: 20'), full.out.includes('priority: 20')]).toEqual([false, true]);
});

test.each(['plan -n shop -o json', '-n shop -o json plan', '--namespace=shop plan -o=json', 'plan -nshop -ojson'])(
  '"%s" keeps to one namespace',
  async (line) => {
    expect(authors((await sluice(line)).json)).toEqual(new Set(['pod-placement']));
  },
);

test('a later file tries out an edit', async () => {
  const stdin = 'apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfigPool\nmetadata: {name: worker}';
  const { out } = await offline(['plan', '-f', EXAMPLE, '-f', '-'], { stdin });
  expect(out).toContain('node/worker-3  NoPool');
});

test('status lists holds with their times, and rollouts with their progress', async () => {
  const { code, out } = await sluice('status');
  expect(code).toBe(0);
  expect(out).toMatch(
    /^node\/edge-1 +static-pod-gate +1m40s +in 2s +Waiting +Missing: kube-system\/keepalived-edge-1$/m,
  );
  expect(out).toMatch(/^machineconfigpool\/worker +update-taint +█{6}░{14} 1\/3 nodes$/m);
});

test('status fails when only a person can help', async () => {
  const stdin = `apiVersion: v1
kind: ConfigMap
metadata: {name: rule, namespace: sluice-system, labels: {kube-sluice.dev/update-taint: rule}}`;
  const { code, out } = await sluice('status -f -', { stdin });
  expect(code).toBe(1);
  expect(out).toMatch(/NEEDS ATTENTION.*\nconfigmap\/sluice-system\/rule +update-taint +MalformedRule/);
});

test('what a function holds is shown even when it is off', async () => {
  const env = { FUNCTIONS: 'update-taint' };
  expect((await sluice('status', { env })).out).toMatch(/pod\/shop\/report +pod-placement +2s +- +NotEnabled/);
  expect((await sluice('explain node/edge-1', { env })).out).toMatch(
    /NotEnabled.*sluice release --function static-pod-gate/,
  );
});

test("explain gives one object's facts, decision, wait and writes", async () => {
  const { json } = await sluice('explain node/edge-1 -o json');
  expect(json.functions[0]).toMatchObject({
    function: 'static-pod-gate',
    sees: { expects: expect.stringContaining('kube-system/keepalived') },
    plans: [
      {
        reason: 'Waiting',
        held: true,
        heldSince: '2026-03-02T09:58:20.000Z',
        recheckAt: '2026-03-02T10:00:02.000Z',
        changes: [{ write: 'patch Node edge-1 status' }],
      },
    ],
  });
});

test("explain shows the wait of a node's pool, and says that it is the pool's", async () => {
  const { out } = await sluice('explain node/rt-1');
  expect(out).toMatch(/^node\/rt-1 {2}not held\n/);
  expect(out).toContain('bootcmdline  about machineconfigpool/realtime, not this object');
  expect(out).toMatch(/signal +unknown without Redis/);
});

test.each([
  ['nobody enabled', {}, 0, 'note'],
  ['is enabled', { FUNCTIONS: 'update-taint,tuned-profile,bootcmdline,performance-profile' }, 1, 'error'],
])('a function that lacks a setting and %s is named, and the rest is planned', async (_name, env, code, level) => {
  expect(await offline(['plan', '-f', `${EXAMPLE}/rollout.yaml`], { env })).toEqual({
    code,
    out: expect.stringContaining('patch Node worker-2'),
    err: expect.stringContaining(
      `${level}: Left out tuned-profile, bootcmdline, performance-profile: RELEASE_VERSION is`,
    ),
  });
});

test('an object that no API server would hold is named, with its field', async () => {
  const stdin = 'apiVersion: v1\nkind: Pod\nmetadata: {name: report, namespace: shop}';
  const { code, err } = await sluice('plan -f -', { stdin });
  expect([code, err]).toEqual([1, 'error: standard input: Pod report: spec is missing\n']);
});

test.each([
  ['', 2, 'Usage: sluice'],
  ['plna', 2, 'Did you mean plan?'],
  ['plan -o yaml', 2, 'Allowed choices are json'],
  ['plan --at yesterday', 2, 'Give a time with its zone'],
  ['explain web', 2, 'is not KIND/NAME'],
  ['release --older-than 5', 2, 'Give a duration'],
  ['release --nodes -n shop', 2, 'nodes have no namespace'],
  ['release mcp/worker', 2, 'no function releases the kind "mcp"; give one of node, pod'],
  ['release pod/web --pods', 2, 'give either names'],
  ['send node/a --to nowhere', 2, 'Give an http or https URL'],
  ['status', 1, 'no-kubeconfig does not exist'],
  ['explain node/absent -f eventing/examples/snapshot', 1, 'there is no Node absent'],
])('"sluice %s" exits with %d', async (line, code, message) => {
  expect(await offline(line.split(' ').filter(Boolean))).toEqual({
    code,
    out: '',
    err: expect.stringContaining(message),
  });
});

test.each(['serve', 'gate', 'send', 'explain', 'plan', 'status', 'doctor', 'release'])(
  '%s --help has examples',
  async (name) => {
    const { code, out } = await offline([name, '--help']);
    expect(code).toBe(0);
    expect(out.split('Examples:')[1]).toContain(`sluice ${name}`);
  },
);
