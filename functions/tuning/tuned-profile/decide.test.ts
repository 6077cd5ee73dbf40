import { describe, expect, test } from 'vitest';
import { NODE, POD } from '../../../shared/kube/kinds.js';
import { DEPS, PROFILE, TUNED } from '../tuneds/kinds.js';
import { linuxNode, nodeRole, ROLE, tunablePool } from '../../../test/actors/tuning-objects.js';
import { Rig, stepsOf, tuned } from '../rig.fixtures.js';

const DEFERRED = 'tuned.openshift.io/deferred';

async function rigWith(...objects: object[]): Promise<Rig> {
  const rig = new Rig().add(...objects);
  await rig.runKey('tuned-profile');
  return rig;
}

describe('selection', () => {
  const labels = { disk: 'nvme', zone: 'a', ...nodeRole('rt'), ...nodeRole('worker') };
  const byPool = (role: string) => ({ machineConfigLabels: { [ROLE]: role } });

  test.each<[string, object, boolean]>([
    ['a rule with no condition', {}, true],
    ['an empty match, whatever the labels', { match: [], ...byPool('other') }, true],
    ['a label', { match: [{ label: 'disk' }] }, true],
    ['a label that only objects inherit', { match: [{ label: 'constructor' }] }, false],
    ['the wrong value', { match: [{ label: 'disk', value: 'sata' }] }, false],
    ['an empty value against another', { match: [{ label: 'disk', value: '' }] }, false],
    ['any one item', { match: [{ label: 'tape' }, { label: 'zone', value: 'a' }] }, true],
    ['a nested match that holds', { match: [{ label: 'disk', match: [{ label: 'zone' }] }] }, true],
    ['a nested match that does not', { match: [{ label: 'disk', match: [{ label: 'tape' }] }] }, false],
    ['a nested match that is malformed', { match: [{ label: 'disk', match: [{ label: 7, match: 'x' }] }] }, false],
    ['a pod label that only the node has', { match: [{ label: 'disk', type: 'pod' }] }, false],
    ["the primary pool's labels", byPool('rt'), true],
    ["another pool's labels", byPool('other'), false],
    ['a failed match, then the pool', { match: [{ label: 'tape' }], ...byPool('rt') }, true],
    ['a lower rank than the default', { priority: 41 }, false],
  ])('%s', async (_name, rule, wins) => {
    const pools = ['rt', 'worker', 'other'].map(tunablePool);
    const rig = await rigWith(...pools, linuxNode('n', labels), tuned('mine', rule));
    expect(rig.find(PROFILE, 'n').spec.config.tunedProfile).toBe(wins ? 'mine' : 'openshift-node');
  });

  const pod = (name: string, nodeName: string | undefined, podLabels: object) => ({
    kind: 'Pod',
    metadata: { name, namespace: 'shop', labels: podLabels },
    spec: { nodeName },
  });
  const onPod = (label: string, more = {}) => ({ label, type: 'pod', ...more });

  test.each<[string, object[], boolean]>([
    ['its label', [onPod('app')], true],
    ['the value on any one pod', [onPod('app', { value: 'db' })], true],
    ['a value that only a pod elsewhere has', [onPod('app', { value: 'web' })], false],
    ['a pod that is not bound', [onPod('pending')], false],
    ['labels of two different pods', [onPod('tier', { match: [onPod('app', { value: 'db' })] })], true],
    ['a node label under it', [onPod('app', { match: [{ label: 'disk' }] })], true],
    ['a node label above it', [{ label: 'disk', match: [onPod('app')] }], true],
    ['a node label that only the pod has', [onPod('app', { match: [{ label: 'tier' }] })], false],
    ['a key that no selector allows', [onPod('a b,')], false],
  ])('a rule for pods, with %s', async (_name, match, wins) => {
    const pods = [
      pod('a', 'n', { app: 'search', tier: '' }),
      pod('b', 'n', { app: 'db' }),
      pod('c', 'm', { app: 'web' }),
      pod('d', undefined, { pending: '' }),
    ];
    const rig = await rigWith(...pods, linuxNode('n', labels), tuned('mine', { match }));
    expect(rig.find(PROFILE, 'n').spec.config.tunedProfile).toBe(wins ? 'mine' : 'openshift-node');
  });

  test('pods are read and polled only while a rule asks for them, and a failed read changes no Profile', async () => {
    const rig = await rigWith(pod('a', 'n', { app: '' }), linuxNode('n'));
    const nextLook = async () => (await rig.decide('tuned-profile', '*'))[0].recheckAt;
    const selected = () => rig.find(PROFILE, 'n').spec.config.tunedProfile;
    expect([await nextLook(), rig.listed.includes('Pod')]).toEqual([undefined, false]);

    await rig.add(tuned('mine', { match: [onPod('app')] })).settle();
    expect([await nextLook(), selected()]).toEqual([rig.now + 15_000, 'mine']);
    await expect(rig.failReads(POD, new Error('forbidden')).settle()).rejects.toThrow('forbidden');
    expect(selected()).toBe('mine');
    await rig.failReads(POD, undefined).delete(POD, 'a').settle();
    expect(selected()).toBe('openshift-node');
  });

  test('equal priorities go by Tuned name, then position', async () => {
    const rig = await rigWith(linuxNode('n'), tuned('b', {}), tuned('a', { profile: 'first' }, { profile: 'second' }));
    expect(rig.find(PROFILE, 'n').spec.config.tunedProfile).toBe('first');
  });

  test('a node of two custom pools is in neither', async () => {
    const node = linuxNode('n', { ...nodeRole('rt'), ...nodeRole('other') });
    const rig = await rigWith(tunablePool('rt'), tunablePool('other'), node, tuned('mine', byPool('rt')));
    expect(rig.find(PROFILE, 'n').spec.config.tunedProfile).toBe('openshift-node');
  });
});

test("a Profile follows its rule's operand and deferral, and loses them with it", async () => {
  const operand = { debug: true, verbosity: 2, tunedConfig: { reapply_sysctl: false } };
  const rig = new Rig().add(linuxNode('n'), tuned('mine', { operand }));
  rig.patch(TUNED, 'mine', { metadata: { annotations: { [DEFERRED]: 'update' } } });
  await rig.patch(NODE, 'n', { spec: { providerID: 'aws:///a/b' } }).settle();
  expect(rig.find(PROFILE, 'n')).toMatchObject({
    metadata: { annotations: { [DEFERRED]: 'update' }, ownerReferences: [{ name: 'default', controller: true }] },
    spec: { config: { tunedProfile: 'mine', providerName: 'aws', ...operand } },
  });

  await rig
    .patch(PROFILE, 'n', { metadata: { annotations: { theirs: 'kept' } } })
    .delete(TUNED, 'mine')
    .settle();
  const { metadata, spec } = rig.find(PROFILE, 'n');
  expect(Object.keys(metadata.annotations)).toEqual([DEPS, 'theirs']);
  expect([spec.config.debug, spec.config.tunedConfig, spec.profile.length]).toEqual([false, {}, 1]);
});

test('the fingerprint sorts by name, and tells a Tuned from its namesake', async () => {
  const rig = await rigWith(linuxNode('n'), tuned('net-b'), tuned('net'));
  const fingerprint = () => rig.find(PROFILE, 'n').metadata.annotations[DEPS];
  const first = fingerprint();
  expect(first).toMatch(/^4\.22\.0,default:1,net:1,net-b:1,kube-sluice\.dev\/uids:\w+$/);
  await rig.delete(TUNED, 'net').add(tuned('net')).settle();
  expect(fingerprint()).not.toBe(first);
});

const manage = (managementState: string) => (rig: Rig) => rig.patch(TUNED, 'default', { spec: { managementState } });
const duplicate = { ...tuned('twin'), spec: { profile: [{ name: 'openshift', data: 'other' }] } };

test.each<[string, (rig: Rig) => unknown, string, string[]]>([
  ['nothing has changed', () => undefined, 'UpToDate', []],
  ['any Tuned has', (rig) => rig.add(tuned('other')), 'ProfileWritten', ['patch Profile n']],
  ['the Profile is gone', (rig) => rig.delete(PROFILE, 'n'), 'ProfileWritten', ['create Profile n']],
  ['the Node is gone', (rig) => rig.delete(NODE, 'n'), 'NoLinuxNode', ['delete Profile n']],
  ['both are', (rig) => rig.delete(NODE, 'n').delete(PROFILE, 'n'), 'NoLinuxNode', []],
  ['no rule matches', (rig) => rig.patch(TUNED, 'default', { spec: { recommend: [] } }), 'NoRuleMatches', []],
  ['a profile is defined twice', (rig) => rig.add(duplicate), 'DuplicateProfile', []],
  ['the default is gone', (rig) => rig.delete(TUNED, 'default'), 'DefaultMissing', ['create Tuned default']],
  ['the default is Unmanaged', manage('Unmanaged'), 'Unmanaged', []],
  ['the default is Removed', manage('Removed'), 'Removed', ['delete Profile n']],
  ['Tuneds are not served', (rig) => rig.delete(TUNED, 'default').unserved.add('Tuned'), 'NotInstalled', []],
])("a node's key when %s", async (_name, change, reason, steps) => {
  const rig = await rigWith(linuxNode('n'));
  change(rig);
  rig.reads.length = 0;
  const plans = await rig.decide('tuned-profile', 'node/n');
  expect([plans.map((plan) => plan.reason), stepsOf(...plans)]).toEqual([[reason], steps]);
  expect(rig.listed).toEqual(['Tuned', 'MachineConfigPool']);
});

test('each Tuned says whether it is valid', async () => {
  const pods = tuned('pods', { match: [{ label: 'a', match: [{ label: 'b', type: 'pod' }] }] });
  const rig = await rigWith(pods, duplicate, tuned('fine'), { ...tuned('copy'), spec: tuned('fine').spec });
  const valid = (name: string) => rig.find(TUNED, name).status.conditions[0];
  expect(['fine', 'copy', 'pods'].map(valid)).toMatchObject(Array(3).fill({ status: 'True', reason: 'AsExpected' }));
  expect(['twin', 'default'].map(valid)).toMatchObject(
    [/openshift/, /openshift/].map((cause) => ({
      status: 'False',
      reason: 'InvalidConfiguration',
      message: expect.stringMatching(cause),
    })),
  );
});
