import assert from 'node:assert/strict';
import { MACHINE_CONFIG } from '../../shared/kube/pools.js';
import { toYaml } from '../../shared/kube/yaml-text.js';
import { linuxNode, nodeRole, performanceProfile, ROLE, tunablePool } from '../actors/tuning-objects.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { runCommand, type Benchmark } from './measure.js';

const POOLS = 100;
const NODES_EACH = 20;
const CONFIGS_EACH = 5;
const MOST = { seconds: 3, peakMB: 300 };

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

function machineConfig(name: string, role: string, text: string): Json {
  const files = times(3, (index) => ({
    path: `/etc/${name}/${index}.conf`,
    contents: { source: `data:,${encodeURIComponent(`${text}\n`.repeat(20))}` },
  }));
  const spec = { config: { ignition: { version: '3.4.0' }, storage: { files } } };
  return { ...ref(MACHINE_CONFIG, name), metadata: { name, labels: { [ROLE]: role } }, spec };
}

export default {
  title: `sluice preview on two revisions in YAML, with an edit that every pool takes; the aim is ${MOST.seconds} s and ${MOST.peakMB} MB`,
  sandbox: { components: ['update-taint'] },
  async run({ workspace }) {
    async function row(size: number, hasProfiles: boolean) {
      const pools = ['worker', ...times(size - 1, (index) => `pool-${index}`)];
      const nodes = pools.flatMap((pool) =>
        times(NODES_EACH, (index) => linuxNode(`${pool}-${index}`, { ...nodeRole('worker'), ...nodeRole(pool) })),
      );
      // One MachineConfig in ten is the workers', which every pool merges.
      const revision = (edit: string) => [
        ...times(size * CONFIGS_EACH, (index) =>
          machineConfig(`50-config-${index}`, index % 10 ? pools[index % size] : 'worker', index ? 'a = 1' : edit),
        ),
        ...(hasProfiles ? pools.slice(1).map((pool) => performanceProfile(pool)) : []),
      ];
      const save = (name: string, objects: Json[]) => workspace.write(name, objects.map(toYaml).join('---\n'));
      const base = save('base.yaml', [...pools.map(tunablePool), ...nodes]);
      const args = [
        '--base',
        base,
        '--before',
        save('before.yaml', revision('a = 1')),
        '-f',
        save('after.yaml', revision('a = 2')),
      ];

      const { json, ...cost } = await runCommand(['preview', ...args], { RELEASE_VERSION: '4.22.0' });
      assert.deepEqual(json.errors, []);
      assert.deepEqual(
        json.pools.map(({ action, nodes, because }: Json) => [action, nodes, because.length]),
        pools.map(() => ['reboot', NODES_EACH, 1]),
      );
      return cost;
    }

    const rows = {};
    for (const hasProfiles of [false, true]) {
      for (const size of [POOLS / 10, POOLS]) {
        const label = `${size} pools of ${NODES_EACH} nodes, ${size * CONFIGS_EACH} MachineConfigs`;
        rows[hasProfiles ? `${label}, a profile each` : label] = await row(size, hasProfiles);
      }
    }
    return rows;
  },
} satisfies Benchmark;
