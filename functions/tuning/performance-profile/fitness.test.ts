import { expect, test } from 'vitest';
import { NODE } from '../../../shared/kube/kinds.js';
import { CURRENT_CONFIG, MACHINE_CONFIG } from '../../../shared/kube/pools.js';
import { linuxNode, nodeRole, performanceProfile, ROLE, stateOf } from '../../../test/actors/tuning-objects.js';
import { Rig } from '../rig.fixtures.js';
import { PERFORMANCE_PROFILE } from '../tuneds/kinds.js';

const reserving = (reserved: string, more = {}) => ({ spec: { cpu: { reserved, isolated: '2-5', ...more } } });
const pages = (count: number, more = {}) => ({ defaultHugepagesSize: '1G', pages: [{ size: '1G', count, ...more }] });
const kubelet = (settings: object) => ({
  metadata: { annotations: { 'kubeletconfig.experimental': JSON.stringify(settings) } },
});
const config = (name: string, role: string, ...kernelArguments: string[]) => ({
  kind: 'MachineConfig',
  metadata: { name, labels: { [ROLE]: role } },
  spec: { kernelArguments },
});
const conditionOf = (rig: Rig) =>
  rig.find(PERFORMANCE_PROFILE, 'rt').status.conditions.find(({ status }) => status === 'True');

/** Two nodes with 8 CPUs online. The second has 32 GiB of memory, and the first does not say. */
async function rolledOut(spec = {}): Promise<Rig> {
  const rig = new Rig().addPool('rt', 2).add(performanceProfile('rt', spec));
  await rig.patch(NODE, 'rt-1', { status: { capacity: { memory: '32Gi' } } }).settle();
  await rig.report('a=1', 'rt-0', 'rt-1').settle();
  expect(conditionOf(rig).type).toBe('Available');
  return rig;
}

async function expectVerdict(rig: Rig, edit: object, refusal?: RegExp) {
  const writes = await rig.patch(PERFORMANCE_PROFILE, 'rt', edit).settle();
  const { reason, message } = conditionOf(rig);
  if (refusal) expect([writes, reason, message]).toEqual([[], 'ValidationFailed', expect.stringMatching(refusal)]);
  else expect([writes.length > 0, reason]).toEqual([true, expect.not.stringContaining('Failed')]);
}

test.each<[string, object, RegExp?]>([
  ['the last CPU', reserving('7')],
  ['one beyond it', reserving('0,7-9'), /^spec.cpu: .* 8-9 do not exist on node rt-0.*1 more/],
  ['one that only the edit would take offline', reserving('8', { offlined: '6-7' }), /8 do not exist/],
  ['huge pages that leave some memory', { spec: { hugepages: pages(30) } }],
  ['those that leave less than the kubelet withholds', { spec: { hugepages: pages(31) } }, /31Gi.*node rt-1.*32Gi/],
  ['those of a NUMA node', { spec: { hugepages: pages(400, { node: 0 }) } }, /node rt-1/],
  [
    'those in the kernel arguments',
    { spec: { additionalKernelArgs: ['hugepagesz=2M', 'hugepages=20000'] } },
    /node rt-1/,
  ],
  ['a reservation beyond the memory', kubelet({ systemReserved: { memory: '64Gi' } }), /node rt-1/],
  ['a negative number of pods', kubelet({ maxPods: -5 }), /kubeletconfig.experimental: maxPods/],
])('an edit with %s', async (_name, edit, refusal) => expectVerdict(await rolledOut(), edit, refusal));

const running = (rig: Rig) =>
  ['rt-0', 'rt-1'].forEach((node) =>
    rig.patch(NODE, node, { metadata: { annotations: { [CURRENT_CONFIG]: 'rendered' } } }),
  );

test.each<[string, object, ((rig: Rig) => unknown) | undefined, number]>([
  ['the profile takes two offline', reserving('0', { offlined: '8-9' }).spec, undefined, 9],
  ['the profile turns SMT off', { additionalKernelArgs: ['nosmt'] }, undefined, 15],
  ["the workers' MachineConfig does", {}, (rig) => rig.add(config('smt', 'worker', 'mitigations=auto,nosmt')), 15],
  ['the config that the nodes still run does', {}, (rig) => running(rig.add(config('rendered', '', 'nosmt'))), 15],
  ["another pool's MachineConfig does", {}, (rig) => rig.add(config('smt', 'master', 'nosmt')), 7],
])('the highest CPU that may be reserved, where %s', async (_name, spec, change, highest) => {
  const rig = await rolledOut(spec);
  change?.(rig);
  await expectVerdict(rig, reserving(`${highest + 1}`, { offlined: null }), /do not exist/);
  await expectVerdict(rig, reserving(`${highest}`, { offlined: null }));
});

test('with maxcpus, no CPU is certain to be missing', async () =>
  expectVerdict((await rolledOut()).add(config('few', 'rt', 'maxcpus=8')), reserving('200')));

test('a small node that joins holds the next edit, and what is applied stays and is restored', async () => {
  const rig = (await rolledOut()).add(linuxNode('small', nodeRole('rt')));
  expect(await rig.patch(NODE, 'small', { status: { capacity: { cpu: '1' } } }).settle()).toEqual([]);
  expect(stateOf(rig.find(PERFORMANCE_PROFILE, 'rt').status)).toBe('Available');
  expect(await rig.delete(MACHINE_CONFIG, '50-performance-rt').settle()).toEqual([
    'create MachineConfig 50-performance-rt',
  ]);
  await expectVerdict(rig, { spec: { numa: { topologyPolicy: 'none' } } }, /node small/);
});

test('huge pages that wait for their pool are held if a node with too little memory joins', async () => {
  const rig = await rolledOut();
  await expectVerdict(rig, { spec: { hugepages: pages(16) } });
  rig.add(linuxNode('small', nodeRole('rt'))).patch(NODE, 'small', { status: { capacity: { memory: '8Gi' } } });
  await rig.settle();
  expect(await rig.report('a=2', 'rt-0', 'rt-1', 'small').settle()).toEqual([]);
  expect(conditionOf(rig).message).toContain('node small');
});

test('a new profile is checked too', async () => {
  const rig = new Rig().addPool('rt', 1).add(performanceProfile('rt', reserving('8').spec));
  expect(await rig.settle()).toEqual(['create Tuned default', 'patch PerformanceProfile rt']);
  expect(conditionOf(rig).message).toContain('node rt-0');
});
