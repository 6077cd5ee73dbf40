import assert from 'node:assert/strict';
import pLimit from 'p-limit';
import { CONFIG_MAP, NODE, POD } from '../../shared/kube/kinds.js';
import { csiNode, daemonSet, reportReady } from '../actors/daemon-sets.js';
import { GATE_TAINT, GATED, registerNode } from '../actors/kubelet.js';
import { ref, type Cluster, type Json } from '../sandbox/cluster.js';
import { NAMESPACE } from '../sandbox/sandbox.js';
import { sleep, until } from '../sandbox/wait.js';
import { measure, round, type Benchmark } from './measure.js';

const DRIVER = 'disk.example.com';
/** A CSINode is read every 3 to 4 s. Over 30 such rounds, one more or less moves the rate by only 3%. */
const WAIT_MS = 120_000;
const PATIENT = { timeoutMs: 300_000, everyMs: 500 };

/** Registers a gated node with its CSI driver, and returns its agent's pod, which is not Ready. */
async function join(cluster: Cluster, name: string, { apiVersion, kind, metadata, spec }: Json): Promise<Json> {
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }];
  await cluster.create(csiNode(name, DRIVER));
  await registerNode(cluster, name, GATED);
  return cluster.create({
    ...ref(POD, name),
    metadata: { ...spec.template.metadata, name, namespace: metadata.namespace, ownerReferences },
    spec: { ...spec.template.spec, nodeName: name },
  });
}

export default {
  title: `nodes that wait ${WAIT_MS / 1000} s for a DaemonSet, by a rule that also names a CSI driver`,
  sandbox: { components: ['static-pod-gate'], idleMs: 2 * WAIT_MS },
  async run(sandbox) {
    const { cluster, service, sources } = sandbox;
    const rules = JSON.stringify([{ daemonSets: ['kube-system/cni'], csiDrivers: [DRIVER] }]);
    await cluster.create({ ...ref(CONFIG_MAP, 'static-pod-gate', NAMESPACE), data: { rules, timeoutSeconds: '3600' } });
    const cni = await cluster.create(daemonSet('cni'));

    const rows: Record<string, Record<string, number>> = {};
    for (const size of [100, 1000]) {
      await cluster.patchStatus(cni, { desiredNumberScheduled: size });
      const pods = await pLimit(8).map(Array(size).keys(), (index) => join(cluster, `of-${size}-${index}`, cni));
      const isWaiting = ({ status }: Json) => status.conditions.some(({ reason }: Json) => reason === 'Waiting');
      await until(async () => (await cluster.list(NODE)).every(isWaiting), PATIENT);
      await until(async () => {
        const delivered = sources.delivered.length;
        await sleep(2000);
        return sources.delivered.length === delivered;
      }, PATIENT);

      const writesBefore = sandbox.writes().length;
      const { seconds, apiCalls, cpuSeconds, peakMB } = await measure(sandbox, () => sleep(WAIT_MS));
      const writes = sandbox.writes().length - writesBefore;
      assert.equal(writes, 0, 'waiting nodes were written');

      await pLimit(8).map(pods, (pod) => reportReady(cluster, pod));
      const readyAt = performance.now();
      await until(async () => !(await cluster.list(NODE, { labels: GATE_TAINT.key })).length, PATIENT);
      rows[`${size} nodes`] = {
        writes,
        'API calls/s': round(apiCalls / seconds),
        'API calls/s/node': round(apiCalls / seconds / size),
        cores: round(cpuSeconds / seconds),
        peakMB,
        'last Ready to last open, s': round((performance.now() - readyAt) / 1000),
      };
      await service.scaleToZero();
      for (const kind of [NODE, POD]) await cluster.deleteAll(kind);
    }
    const perNode = (size: number) => rows[`${size} nodes`]['API calls/s/node'];
    const seen = JSON.stringify(rows, null, 2);
    assert.ok(perNode(100) < 1, `100 nodes cost 100 calls a second or more: ${seen}`);
    assert.ok(perNode(1000) <= perNode(100) * 1.1, `the calls grow faster than the nodes: ${seen}`);
    return rows;
  },
} satisfies Benchmark;
