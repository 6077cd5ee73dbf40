import { NODE } from '../../shared/kube/kinds.js';
import { ref } from '../sandbox/cluster.js';
import { objectEvent, post } from '../sandbox/knative/delivery.js';
import { EVERYTHING } from '../sandbox/sandbox.js';
import { end, freePort, LOOPBACK, PROJECT } from '../sandbox/workspace.js';
import { median, round, usage, type Benchmark } from './measure.js';

const ROUNDS = 11;
const BARE = `require('http').createServer((_, response) => response.end()).listen(process.env.PORT, '${LOOPBACK}')`;

export default {
  title: `from starting the process to the reply to its first event; medians of ${ROUNDS}`,
  sandbox: EVERYTHING,
  async run(sandbox) {
    // The first start finds Redis empty and sweeps the cluster; later ones do not.
    await sandbox.resync();
    await sandbox.service.scaleToZero();
    sandbox.sources.close();
    const node = await sandbox.cluster.create(ref(NODE, 'only'));
    const settings = await sandbox.environment();

    async function wake(...args: string[]) {
      const port = await freePort();
      const start = performance.now();
      const env = { ...settings, PORT: String(port) };
      const child = sandbox.workspace.start('cold', process.execPath, args, { cwd: PROJECT, env });
      const answers = async () => (await post(`http://${LOOPBACK}:${port}`, objectEvent(node))).status === 200;
      await sandbox.workspace.started('cold', child, answers, 5);
      const sample = { ms: performance.now() - start, MB: usage(child.pid).peakMB };
      await end(child, 'SIGTERM');
      return sample;
    }

    const samples = { sluice: [], bare: [] };
    for (let count = 0; count < ROUNDS; count++) {
      samples.sluice.push(await wake('dist/server.cjs'));
      samples.bare.push(await wake('-e', BARE));
    }
    const figures = (all) => ({
      ms: round(median(all.map(({ ms }) => ms))),
      MB: round(median(all.map(({ MB }) => MB))),
    });
    const [sluice, bare] = [figures(samples.sluice), figures(samples.bare)];
    return {
      'all seven functions': sluice,
      'a bare Node server': bare,
      ratio: { ms: round(sluice.ms / bare.ms), MB: round(sluice.MB / bare.MB) },
    };
  },
} satisfies Benchmark;
