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

const pause = (value: string | null) => ({
  metadata: { annotations: { 'performance.openshift.io/pause-reconcile': value } },
});

/** Each is a patch of the profile, given the split that its owner wants. */
const INTERRUPTIONS = {
  pause: () => pause('true'),
  unpause: () => pause(null),
  overlap: () => ({ spec: { cpu: { reserved: '0-7' } } }),
  missingCpu: () => ({ spec: { cpu: { reserved: '40' } } }),
  noPool: () => ({ spec: { nodeSelector: { 'node-role.kubernetes.io/rt': 'x' } } }),
  mend: (reserved: number) => ({ spec: performanceProfile('rt', cpuSplit(reserved)).spec }),
};

const happening = fc.oneof(
  { weight: 6, arbitrary: fc.record({ run: fc.constantFrom(...RUNS) }) },
  { weight: 2, arbitrary: fc.record({ echo: fc.constantFrom(...NODES) }) },
  { weight: 3, arbitrary: fc.record({ reload: fc.constantFrom(...NODES) }) },
  { weight: 1, arbitrary: fc.record({ other: fc.constantFrom('redisDown', 'redisEmpty', 'redisEmpty', 'newTuned') }) },
  { weight: 1, arbitrary: fc.record({ patch: fc.constantFrom(...Object.keys(INTERRUPTIONS)) }) },
);
const history = fc.array(happening, { minLength: 20, maxLength: 40 });

test('each edit lands whole, once, and only after every node has reloaded, however it is interrupted', async () => {
  const whole = ['MachineConfig 50-nto-rt', 'KubeletConfig performance-rt', 'MachineConfig 50-performance-rt'];
  const property = fc.asyncProperty(history, history, async (...histories) => {
    const rig = new Rig().addPool('rt', NODES.length).add(performanceProfile('rt'));
    const edit = (body: object) => rig.patch(PERFORMANCE_PROFILE, 'rt', body);
    const landed = () => rig.applied.filter((text) => REBOOTS.test(text)).map((text) => text.replace('patch ', ''));
    const running = new Map<string, string>();
    const reload = (node: string) => {
      running.set(node, cmdlineOf(rig.find(PROFILE, node)));
      rig.report(running.get(node) ?? '', node);
    };
    async function comeToRest() {
      rig.redisUp = true;
      await rig.settle();
      NODES.forEach(reload);
      await rig.settle();
      rig.now += SETTLE_MS;
      await rig.settle();
    }
    await comeToRest();

    for (const [change, happenings] of histories.entries()) {
      const reserved = 3 + change;
      edit({ spec: cpuSplit(reserved) }).applied.length = 0;
      for (const [index, next] of happenings.entries()) {
        if ('run' in next) await rig.runKey(next.run[0], next.run[1]);
        else if ('echo' in next) rig.report(running.get(next.echo) ?? '', next.echo);
        else if ('reload' in next) reload(next.reload);
        else if ('patch' in next) edit(INTERRUPTIONS[next.patch](reserved));
        else if (next.other === 'newTuned') rig.add(tuned(`other-${change}-${index}`));
        else {
          rig.states.clear();
          rig.redisUp = next.other === 'redisEmpty';
        }

        const reloaded = [...running.values()].every((cmdline) => cmdline.includes(`nohz_full=${reserved}-7`));
        expect(reloaded ? [[], whole] : [[]]).toContainEqual(landed());
      }

      // The profile may still be paused or invalid here.
      await comeToRest();
      expect([[], whole]).toContainEqual(landed());
      edit({ ...INTERRUPTIONS.mend(reserved), ...INTERRUPTIONS.unpause() });
      await comeToRest();
      expect(landed()).toEqual(whole);
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 25 });
});
