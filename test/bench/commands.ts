import assert from 'node:assert/strict';
import pLimit from 'p-limit';
import { POOL } from '../../shared/kube/pools.js';
import { configureSizing, hostedObjects } from '../actors/hosted-clusters.js';
import { gatedUntil, nodeObject } from '../actors/kubelet.js';
import { gatedPod, plainPod } from '../actors/placement.js';
import { daemonAnnotations } from '../actors/rollout.js';
import { nodeRole } from '../actors/tuning-objects.js';
import { ref, type Json } from '../sandbox/cluster.js';
import { EVERYTHING, RELEASE_VERSION } from '../sandbox/sandbox.js';
import { runCommand, type Benchmark } from './measure.js';

const SIZES = [
  { nodes: 10, pods: 100, hosted: 5 },
  { nodes: 1000, pods: 10_000, hosted: 500 },
];
const COMMANDS = ['status', 'explain pod/shop/pod-0', 'explain node/node-1', 'explain mcp/worker', 'plan', 'doctor'];

/** Brings a Node to the 8 kB or so of a real one, and a pod to 3 kB. */
const images = Array.from({ length: 60 }, (_, index) => ({ names: [`image-${index}@sha256:${'a'.repeat(96)}`] }));
const env = Array.from({ length: 30 }, (_, index) => ({ name: `SETTING_${index}`, value: 'a'.repeat(40) }));

/** All await an update, and every twentieth is closed. */
function node(index: number): Json {
  const gate = index % 20 === 0 ? gatedUntil('kube-system/proxy') : {};
  const annotations = { ...gate.annotations, ...daemonAnnotations({ currentConfig: 'old', desiredConfig: 'old' }) };
  const labels = { ...gate.labels, ...nodeRole('worker'), 'kubernetes.io/arch': 'amd64' };
  const object = nodeObject(`node-${index}`, { ...gate, annotations, labels });
  return { ...object, status: { ...object.status, images } };
}

/** Every twentieth is gated, and the others run. */
function pod(index: number, image: string, nodes: number): Json {
  const [name, containers] = [`pod-${index}`, [{ name: 'main', image, env }]];
  if (index % 20 === 0) return gatedPod('shop', image, { name, spec: { containers } });
  return plainPod('shop', image, { name, spec: { containers, nodeName: `node-${index % nodes}` } });
}

export default {
  title: 'the commands that read, while the function is down and everything waits',
  sandbox: EVERYTHING,
  async run({ cluster, registry, redis, sources, pings, service }) {
    sources.close();
    pings.close();
    await service.scaleToZero();
    const image = await registry.push('shop/web:1', 'amd64', 'arm64');
    await Promise.all(['shop', 'clusters'].map((name) => cluster.createNamespace(name)));
    await configureSizing(cluster, { increase: '30s', window: '10m' });
    const spec = { nodeSelector: { matchLabels: nodeRole('worker') }, configuration: { name: 'new' } };
    await cluster.create({ ...ref(POOL, 'worker'), spec });

    async function addHosted(index: number) {
      const objects = hostedObjects(`guest-${index}`, { size: 'small', pools: [index % 10 ? 4 : 40] });
      await cluster.createNamespace(objects.plane.metadata.namespace);
      for (const object of [objects.cluster, objects.plane, ...objects.pools]) await cluster.create(object);
    }
    const grow = (from: number, to: number, add: (index: number) => Promise<unknown>) =>
      pLimit(16).map(Array(to - from).keys(), (index) => add(from + index));
    const variables = {
      KUBECONFIG: cluster.kubeconfig,
      REDIS_URL: redis.url,
      REGISTRY_ALLOW_LOOPBACK: 'true',
      REGISTRY_INSECURE: registry.host,
      RELEASE_VERSION,
    };

    const rows = {};
    let had = { nodes: 0, pods: 0, hosted: 0 };
    for (const size of SIZES) {
      await grow(had.nodes, size.nodes, (index) => cluster.create(node(index)));
      await grow(had.pods, size.pods, (index) => cluster.create(pod(index, image, size.nodes)));
      await grow(had.hosted, size.hosted, addHosted);
      had = size;
      for (const line of COMMANDS) {
        const { json, ...cost } = await runCommand(line.split(' '), variables);
        assert.deepEqual(json.errors, []);
        if (line === 'status') {
          assert.equal(json.held.filter(({ object }: Json) => object.kind === 'Pod').length, size.pods / 20);
        }
        rows[`${line}: ${size.nodes} nodes, ${size.pods} pods, ${size.hosted} hosted`] = cost;
      }
    }
    return rows;
  },
} satisfies Benchmark;
