// The promise of the three functions together, under any order of events.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PERFORMANCE_PROFILE, PROFILE } from '../tuneds/kinds.js';
import { cmdlineOf } from '../../../test/actors/tuned-daemon.js';
import { cpuSplit, performanceProfile } from '../../../test/actors/tuning-objects.js';
import { Rig, SETTLE_MS, tuned } from '../rig.fixtures.js';

const NODES = ['rt-0', 'rt-1', 'rt-2'];
const REBOOTS = /(MachineConfig|KubeletConfig) /;

const RUNS = [
  ['tuned-profile', '*'],
  ['bootcmdline', '*'],
  ['performance-profile', '*'],
  ...NODES.flatMap((node) => ['tuned-profile', 'bootcmdline'].map((fn) => [fn, `node/${node}`])),
];

const happening = fc.oneof(
  { weight: 6, arbitrary: fc.record({ run: fc.constantFrom(...RUNS) }) },
  { weight: 2, arbitrary: fc.record({ echo: fc.constantFrom(...NODES) }) },
  { weight: 3, arbitrary: fc.record({ reload: fc.constantFrom(...NODES) }) },
  { weight: 1, arbitrary: fc.record({ other: fc.constantFrom('redisDown', 'redisEmpty', 'redisEmpty', 'newTuned') }) },
);

test('an edit lands whole, once, and only after every node has reloaded', async () => {
  const property = fc.asyncProperty(fc.array(happening, { minLength: 20, maxLength: 60 }), async (happenings) => {
    const rig = new Rig().addPool('rt', NODES.length).add(performanceProfile('rt'));
    const running = new Map<string, string>();
    const reload = (node: string) => {
      running.set(node, cmdlineOf(rig.find(PROFILE, node)));
      rig.report(running.get(node) ?? '', node);
    };
    await rig.settle();
    NODES.forEach(reload);
    await rig.settle();

    rig.patch(PERFORMANCE_PROFILE, 'rt', { spec: cpuSplit(4) }).applied.length = 0;
    const whole = ['MachineConfig 50-nto-rt', 'KubeletConfig performance-rt', 'MachineConfig 50-performance-rt'];
    const landed = () => rig.applied.filter((text) => REBOOTS.test(text)).map((text) => text.replace('patch ', ''));
    for (const [index, next] of happenings.entries()) {
      if ('run' in next) await rig.runKey(next.run[0], next.run[1]);
      else if ('echo' in next) rig.report(running.get(next.echo) ?? '', next.echo);
      else if ('reload' in next) reload(next.reload);
      else if (next.other === 'newTuned') rig.add(tuned(`other-${index}`));
      else {
        rig.states.clear();
        rig.redisUp = next.other === 'redisEmpty';
      }

      const reloaded = [...running.values()].every((cmdline) => cmdline.includes('nohz_full=4-7'));
      expect(reloaded ? [[], whole] : [[]]).toContainEqual(landed());
    }

    rig.redisUp = true;
    await rig.settle();
    NODES.forEach(reload);
    await rig.settle();
    rig.now += SETTLE_MS;
    await rig.settle();
    expect(landed()).toEqual(whole);
  });
  await fc.assert(property, { seed: 5, numRuns: 40 });
});
