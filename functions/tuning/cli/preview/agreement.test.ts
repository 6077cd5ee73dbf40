// The preview against the functions themselves: each generated edit is previewed, and then made.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NODE } from '../../../../shared/kube/kinds.js';
import { MACHINE_CONFIG, POOL, poolSelects } from '../../../../shared/kube/pools.js';
import type { World } from '../../../../shared/sdk/contract.js';
import { Settings } from '../../../../shared/sdk/settings.js';
import { overriding } from '../../../../shared/sdk/worlds.js';
import { cpuSplit, nodeRole, performanceProfile } from '../../../../test/actors/tuning-objects.js';
import type { Json } from '../../../../test/sandbox/cluster.js';
import { NAMESPACE, Rig, SETTLE_MS } from '../../rig.fixtures.js';
import { PERFORMANCE_PROFILE, PROFILE } from '../../tuneds/kinds.js';
import { KUBELET_CONFIG } from '../../tuneds/profile-objects.js';
import { comparePools } from './index.js';

const POOLS = ['edge', 'radio'];
const PROCESSORS = { 'amd-x86': 'amd64', 'intel-x86': 'amd64', 'arm-aarch64': 'arm64' };
type Processor = keyof typeof PROCESSORS;

/** The values of each part of a profile. Some are two spellings of one thing, and some act only at run time. */
const PARTS: Record<string, unknown[]> = {
  cpu: [
    cpuSplit(2).cpu,
    { reserved: '0-1', isolated: '2-4,5-7' },
    cpuSplit(3).cpu,
    { ...cpuSplit(2).cpu, balanceIsolated: false },
  ],
  numa: [undefined, { topologyPolicy: 'best-effort' }, { topologyPolicy: 'restricted' }],
  additionalKernelArgs: [undefined, [], ['audit=0', 'quiet'], ['quiet', 'audit=0']],
  realTimeKernel: [undefined, { enabled: false }, { enabled: true }],
  workloadHints: [
    undefined,
    { realTime: true },
    { realTime: false },
    { highPowerConsumption: true },
    { perPodPowerManagement: true },
  ],
  hugepages: [
    undefined,
    { defaultHugepagesSize: '2M', pages: [{ size: '2M', count: 8 }] },
    { defaultHugepagesSize: '2M', pages: [{ size: '2M', count: 8, node: 0 }] },
  ],
  net: [undefined, { userLevelNetworking: true }],
  globallyDisableIrqLoadBalancing: [undefined, true],
  hardwareTuning: [undefined, { isolatedCpuFreq: 2_500_000, reservedCpuFreq: 2_800_000 }],
  nodeSelector: POOLS.map(nodeRole),
  annotations: [
    undefined,
    { note: 'any' },
    { 'kube-sluice.dev/rendering': '1' },
    { 'performance.openshift.io/enable-rps': 'true' },
  ],
};
const parts = Object.fromEntries(Object.entries(PARTS).map(([name, values]) => [name, fc.constantFrom(...values)]));
const anyEdit = fc.oneof(...Object.entries(parts).map(([name, values]) => values.map((value) => ({ [name]: value }))));

function profileOf({ annotations, ...spec }: Json): Json {
  const profile = performanceProfile('fast', spec);
  return JSON.parse(JSON.stringify({ ...profile, metadata: { name: 'fast', annotations } }));
}

/** Plays TuneD on a node with this processor. It knows the rendered profiles, and shares no code with the preview. */
function commandLine({ spec }: Json, processor: Processor): string {
  const main: string = spec.config.tunedProfile;
  const text = [main.replace(/-fast$/, `-${processor}-fast`), main]
    .map((name) => spec.profile.find((each: Json) => each.name === name)?.data ?? '')
    .join('\n');
  const keys = new Map([...text.matchAll(/^(cmdline\w*)=\+?(.*)$/gm)].map(([, key, value]) => [key, value]));
  const isolated = /^isolated_cores=(.*)$/m.exec(text)?.[1];
  return [...keys.values()]
    .filter(Boolean)
    .join(' ')
    .replaceAll('${f:intel_recommended_pstate}', 'active')
    .replace(/\$\{(\w+)\}/g, (_, name) => `${name}(${isolated})`);
}

async function converge(rig: Rig, processor: Processor): Promise<void> {
  await rig.settle();
  for (const pool of POOLS) rig.report(commandLine(rig.find(PROFILE, `${pool}-0`), processor), `${pool}-0`);
  await rig.settle();
  rig.now += SETTLE_MS;
  await rig.settle();
}

/** All that the machine-config operator would render for the pool. */
async function configOf(rig: Rig, name: string): Promise<string> {
  const pool = rig.find(POOL, name);
  const machineConfigs = (await rig.list(MACHINE_CONFIG))
    .filter(({ metadata }) => poolSelects(pool.spec.machineConfigSelector, metadata.labels))
    .map(({ metadata, spec }) => JSON.stringify([metadata.name, spec]));
  const kubeletConfigs = (await rig.list(KUBELET_CONFIG))
    .filter(({ spec }: Json) => poolSelects(spec.machineConfigPoolSelector, pool.metadata.labels))
    .map(({ spec }: Json) => JSON.stringify(spec.kubeletConfig));
  return [...machineConfigs, ...kubeletConfigs].sort().join('\n');
}

async function previewThenApply(processor: Processor, before: Json, after: Json) {
  const rig = new Rig();
  for (const pool of POOLS) {
    rig.addPool(pool, 1).patch(NODE, `${pool}-0`, { status: { nodeInfo: { architecture: PROCESSORS[processor] } } });
  }
  await converge(rig.add(profileOf(before)), processor);
  const configs = await Promise.all(POOLS.map((pool) => configOf(rig, pool)));
  expect(configs.filter((config) => config.includes('50-performance-fast'))).toHaveLength(1);

  const stored = rig.find(PERFORMANCE_PROFILE, 'fast');
  const { spec, metadata } = profileOf(after);
  const target = { ...stored, spec, metadata: { ...stored.metadata, annotations: metadata.annotations } };
  const list: World['list'] = async (kind, options) =>
    kind.kind === PERFORMANCE_PROFILE.kind ? ([target] as never) : rig.list(kind, options);
  const settings = new Settings({ RELEASE_VERSION: '4.22.0', WATCH_NAMESPACE: NAMESPACE });
  const { pools, faults } = await comparePools(
    { world: rig, settings },
    { world: overriding(rig, { list }), settings },
    {
      edits: [{ kind: PERFORMANCE_PROFILE, file: 'fast.yaml', target, was: stored, now: target }],
      unread: [],
      lacks: () => false,
    },
  );
  expect(faults).toEqual([]);

  // A merge patch would keep the fields that the edit takes out.
  rig.patch(PERFORMANCE_PROFILE, 'fast', { spec: null, metadata: { annotations: null } });
  rig.patch(PERFORMANCE_PROFILE, 'fast', { spec, metadata });
  await converge(rig, processor);
  const rolled = await Promise.all(POOLS.map(async (pool, index) => (await configOf(rig, pool)) !== configs[index]));
  return POOLS.map((name, index) => ({ ...pools.find((pool) => pool.name === name), rolled: rolled[index] }));
}

test('preview says yes exactly when the functions then make the pool roll out', { timeout: 300_000 }, async () => {
  const seen = { yes: 0, no: 0, maybe: 0 };
  const processors = fc.constantFrom(...(Object.keys(PROCESSORS) as Processor[]));
  const edits = fc.array(anyEdit, { minLength: 1, maxLength: 2 });
  const property = fc.asyncProperty(processors, fc.record(parts), edits, async (processor, before, changes) => {
    const after = Object.assign({}, before, ...changes);
    // The one combination that is invalid.
    fc.pre(![before, after].some((spec) => spec.realTimeKernel?.enabled && spec.workloadHints?.realTime === false));
    for (const { name, reboots, rolled, because } of await previewThenApply(processor, before, after)) {
      if ([before, after].some(({ nodeSelector }) => `node-role.kubernetes.io/${name}` in nodeSelector))
        seen[reboots]++;
      // Of all that a profile renders, only this is left to the node and can stand alone.
      if (reboots === 'maybe') expect(JSON.stringify(because)).toContain('intel_pstate=${f:intel_recommended_pstate}');
      else expect(reboots, `pool ${name}`).toBe(rolled ? 'yes' : 'no');
    }
  });
  await fc.assert(property, { seed: 14, numRuns: 150, endOnFailure: true });
  expect([seen.yes > 30, seen.no > 30, seen.maybe < 10], JSON.stringify(seen)).toEqual([true, true, true]);
});
