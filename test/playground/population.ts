// What the playground starts with. The examples in the docs use these names.
import { NODE_POOL } from '../../functions/cluster-sizing/kinds.js';
import { ARCH } from '../../functions/pod-placement/names.js';
import { configureSizing, Guest } from '../actors/hosted-clusters.js';
import { gatedUntil, mirrorPod, registerNode } from '../actors/kubelet.js';
import { gatedPod } from '../actors/placement.js';
import { nodeRole, ROLE, tunablePool } from '../actors/tuning-objects.js';
import { ref, type Cluster } from '../sandbox/cluster.js';
import { eventing, type Sandbox } from '../sandbox/sandbox.js';

const IMAGES = {
  'shop/web:1.0': ['amd64', 'arm64'],
  'shop/batch:1.0': ['amd64', 'arm64'],
  'shop/billing:1.0': ['amd64', 'arm64'],
  'vendor/log-agent:3': ['amd64'],
  'vendor/log-agent:4': ['amd64', 'arm64'],
  'vendor/cilium:1': ['amd64', 'arm64'],
};

export const SUMMARY = `Nodes worker-1 and worker-2 (amd64) and worker-3 (arm64), in pool worker
Pool realtime, of two nodes with TuneD daemons
Deployments web, batch and billing in namespace shop, and DaemonSet cilium in kube-system
HostedCluster blog and its NodePool, in namespace clusters
Images under $REGISTRY/shop and $REGISTRY/vendor`;

export async function populate({ cluster, registry }: Sandbox): Promise<void> {
  for (const [name, architectures] of Object.entries(IMAGES)) await registry.push(name, ...architectures);
  await addPool(cluster, 'worker', { 'worker-1': 'amd64', 'worker-2': 'amd64', 'worker-3': 'arm64' }, 'v1.33.6');
  await addPool(cluster, 'realtime', { 'realtime-1': 'amd64', 'realtime-2': 'amd64' }, 'v1.34.3');

  const container = (image: string, cpu: string) => ({
    name: /\/(.*):/.exec(image)?.[1],
    image: `${registry.host}/${image}`,
    resources: { requests: { cpu } },
  });
  const workload = (kind: string, namespace: string, name: string, pod: object, replicas?: number) =>
    cluster.create({
      apiVersion: 'apps/v1',
      kind,
      metadata: { namespace, name },
      spec: {
        replicas,
        selector: { matchLabels: { app: name } },
        template: { metadata: { labels: { app: name } }, spec: pod },
      },
    });
  await cluster.createNamespace('shop');
  await workload('Deployment', 'shop', 'web', { containers: [container('shop/web:1.0', '500m')] }, 3);
  await workload('Deployment', 'shop', 'batch', { containers: [container('shop/batch:1.0', '1')] }, 1);
  const billing = [container('shop/billing:1.0', '500m'), container('vendor/log-agent:3', '100m')];
  await workload('Deployment', 'shop', 'billing', { containers: billing, nodeSelector: { [ARCH]: 'amd64' } }, 2);
  const agent = { containers: [container('vendor/cilium:1', '100m')], tolerations: [{ operator: 'Exists' }] };
  await workload('DaemonSet', 'kube-system', 'cilium', agent);

  await configureSizing(cluster, { increase: '30s', decrease: '10m' });
  await Guest.create(cluster, 'blog', { pools: [4] });
}

export const UNREPORTED = `Pod report in namespace shop, which is gated
Node edge-1, which is closed although its static pod runs
Rule worker-upgrade, which the workers are behind
40 nodes in the NodePool of HostedCluster blog
PerformanceProfile realtime`;

/** One change for each file of eventing/examples/events to tell of. */
export async function addUnreported({ cluster, registry }: Sandbox): Promise<void> {
  await cluster.create(gatedPod('shop', `${registry.host}/vendor/log-agent:3`, { name: 'report' }));
  const node = await registerNode(cluster, 'edge-1', gatedUntil('kube-system/haproxy'));
  await mirrorPod(cluster, node, 'kube-system/haproxy');
  await cluster.kubectl('apply', '-f', eventing('examples/update-taint-rule.yaml'));
  await configureSizing(cluster, { increase: '0s', decrease: '10m' });
  await cluster.patch(ref(NODE_POOL, 'blog-0', 'clusters'), { spec: { replicas: 40 } });
  await cluster.kubectl('apply', '-f', eventing('examples/performance-profile.yaml'));
}

/** A pool whose nodes all run its config. Only the workers take ordinary pods. */
async function addPool(cluster: Cluster, pool: string, nodes: Record<string, string>, kubeletVersion: string) {
  const config = `rendered-${pool}-1`;
  const annotations = Object.fromEntries(
    Object.entries({ currentConfig: config, desiredConfig: config, state: 'Done' }).map(([key, value]) => [
      `machineconfiguration.openshift.io/${key}`,
      value,
    ]),
  );
  const taints = pool === 'worker' ? [] : [{ key: 'dedicated', value: pool, effect: 'NoSchedule' }];
  for (const [name, architecture] of Object.entries(nodes)) {
    const labels = { [ARCH]: architecture, ...nodeRole('worker'), ...nodeRole(pool) };
    const node = await registerNode(cluster, name, { labels, annotations, taints, cpu: '8', kubeletVersion });
    await cluster.patchStatus(node, { nodeInfo: { architecture } });
  }
  const { spec, ...rest } = tunablePool(pool);
  const machineConfigSelector = pool === 'worker' ? { matchLabels: { [ROLE]: pool } } : spec.machineConfigSelector;
  await cluster.create({ ...rest, spec: { ...spec, machineConfigSelector, configuration: { name: config } } });
}
