import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { podSpec, workload } from '../../functions/pod-placement/cli/arch/arch.fixtures.js';
import { toYaml } from '../../shared/kube/yaml-text.js';
import { buildRelease } from '../sandbox/released.js';
import { PROJECT } from '../sandbox/workspace.js';
import { round, slowFront, type Benchmark } from './measure.js';

const WORKLOADS = 5000;
const IMAGES = 1000;
const SLOW_MS = 50;
const BASELINE = '1a912f1';
const MOST = { shareOfTime: 0.5, peakMB: 200 };

/** Every tenth image lacks arm64. */
const architecturesOf = (image: number) => (image % 10 ? ['amd64', 'arm64'] : ['amd64']);

/** Makes the command print its own CPU time and peak memory as it ends. */
const USAGE = 'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

export default {
  title: `sluice arch on Deployments in YAML, with a ${SLOW_MS} ms registry; the aim is ${MOST.shareOfTime} of ${BASELINE}'s time, no more requests, and ${MOST.peakMB} MB`,
  sandbox: { components: ['pod-placement'] },
  async run({ registry, workspace }) {
    const front = await slowFront(registry.host, SLOW_MS);
    const all = Array.from({ length: IMAGES }, (_, index) => index);
    await pLimit(8).map(all, (index) => registry.push(`app-${index}:1`, ...architecturesOf(index)));

    async function row(workloads: number, images: number, build = PROJECT) {
      const documents = Array.from({ length: workloads }, (_, index) => {
        const spec = podSpec({ [`${front.host}/app-${index % images}:1`]: '250m' });
        return toYaml(
          workload('Deployment', `app-${index}`, spec, { replicas: 2 }, { namespace: `team-${index % 50}` }),
        );
      });
      const file = workspace.write('workloads.yaml', documents.join('---\n'));
      const env = {
        REGISTRY_ALLOW_LOOPBACK: 'true',
        REGISTRY_INSECURE: front.host,
        DOCKER_CONFIG: workspace.path('none'),
      };

      front.requests = 0;
      const start = performance.now();
      const child = spawn(process.execPath, ['--import', USAGE, 'dist/cli.cjs', 'arch', '-f', file, '-o', 'json'], {
        env,
        cwd: build,
      });
      const [out, err] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
      const seconds = (performance.now() - start) / 1000;

      const { Ready, Blocked } = JSON.parse(out).summary;
      assert.deepEqual(Ready, { workloads: workloads * 0.9, cpuMillis: workloads * 450 });
      assert.deepEqual(Blocked, { workloads: workloads * 0.1, cpuMillis: workloads * 50 });
      const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(err.trim().split('\n').at(-1) ?? '');
      return {
        seconds: round(seconds),
        cpuSeconds: round((userCPUTime + systemCPUTime) / 1e6),
        peakMB: round(maxRSS / 1024),
        requests: front.requests,
      };
    }

    const small = await row(WORKLOADS / 10, IMAGES / 10);
    const baseline = await row(WORKLOADS, IMAGES, buildRelease(BASELINE));
    const large = await row(WORKLOADS, IMAGES);
    const shareOfTime = round(large.seconds / baseline.seconds);
    const aimMet =
      shareOfTime <= MOST.shareOfTime && large.requests <= baseline.requests && large.peakMB <= MOST.peakMB;
    return {
      [`${WORKLOADS / 10} workloads, ${IMAGES / 10} images`]: small,
      [`${WORKLOADS} workloads, ${IMAGES} images`]: { ...large, shareOfTime, aim: aimMet ? 'met' : 'MISSED' },
      [`the same, by ${BASELINE}`]: baseline,
    };
  },
} satisfies Benchmark;
