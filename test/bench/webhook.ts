import assert from 'node:assert/strict';
import { once } from 'node:events';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { NAMES } from '../../shared/kube/install.js';
import { SECRET } from '../../shared/kube/kinds.js';
import { issue } from '../../shared/webhook/issue.js';
import { clusterConfig, OPTED_IN, plainPod } from '../actors/placement.js';
import { gateObjects, startGate } from '../actors/webhook.js';
import { ref } from '../sandbox/cluster.js';
import { NAMESPACE } from '../sandbox/sandbox.js';
import { until } from '../sandbox/wait.js';
import { freePort, LOOPBACK } from '../sandbox/workspace.js';
import { median, round, usage, type Benchmark } from './measure.js';

const [REVIEWS, CALLERS] = [1000, 16];
const HOST = `${NAMES.webhook}.${NAMESPACE}.svc`;
const BARE = `const { PORT, cert, key } = process.env;
require('https').createServer({ cert, key }, (q, r) => q.resume().on('end', () => r.end('patchType'))).listen(PORT, '${LOOPBACK}')`;

export default {
  title: `the webhook beside a bare Node server with TLS: memory after one review, and after ${REVIEWS}`,
  sandbox: { components: [] },
  async run(sandbox) {
    const { cluster, workspace } = sandbox;
    const [pair, port, barePort] = [await issue(HOST, Date.now()), await freePort(), await freePort()];
    const items = gateObjects('webhook', port);
    await cluster.kubectl('apply', '-f', workspace.write('gate.json', { apiVersion: 'v1', kind: 'List', items }));
    await cluster.patch(ref(SECRET, NAMES.webhook, NAMESPACE), {
      stringData: { 'tls.crt': pair.cert, 'tls.key': pair.key },
    });
    await cluster.createNamespace('shop', OPTED_IN);
    await cluster.create(clusterConfig());

    const object = plainPod('shop', 'registry.invalid/never-read:1');
    const body = JSON.stringify({
      request: { uid: '1', operation: 'CREATE', kind: { kind: 'Pod' }, namespace: 'shop', object },
    });
    const agent = new https.Agent({ keepAlive: true, ca: pair.cert, servername: HOST });
    async function review(port: number): Promise<number> {
      const start = performance.now();
      const [response] = await once(
        https.request({ host: LOOPBACK, port, agent, method: 'POST', path: '/pods' }).end(body),
        'response',
      );
      assert.match(await text(response), /patchType/);
      return performance.now() - start;
    }
    async function row(pid: number, port: number) {
      await until(() => review(port));
      const first = usage(pid).peakMB;
      const times = await pLimit(CALLERS).map(Array(REVIEWS).fill(port), review);
      return { 'MB at first': round(first), 'peak MB': round(usage(pid).peakMB), 'p50 ms': round(median(times)) };
    }

    const env = { ...pair, PORT: String(barePort) };
    return {
      'sluice gate': await row((await startGate(sandbox, port)).pid, port),
      'a bare server': await row(workspace.start('bare', process.execPath, ['-e', BARE], { env }).pid, barePort),
    };
  },
} satisfies Benchmark;
