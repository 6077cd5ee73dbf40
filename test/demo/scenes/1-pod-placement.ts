import assert from 'node:assert/strict';
import { isGated } from '../../../functions/pod-placement/pod.js';
import * as placement from '../../actors/placement.js';
import { until } from '../../sandbox/wait.js';
import type { Scene } from '../scene.js';

const { boundNode, clusterConfig, namespaceConfig, nodeOf, plainPod, preferredOf, requiredOf, scoring } = placement;

export default {
  title: 'pod-placement: a new pod waits until its node affinity fits its images',
  async play({ sandbox: { cluster, registry, service }, say, show }) {
    await Promise.all(['amd64', 'arm64'].map((arch) => cluster.create(nodeOf(`${arch}-node`, arch))));
    const shop = await cluster.createNamespace('shop', placement.OPTED_IN);
    const armOnly = await registry.push('shop/encoder:1', 'arm64');
    const portable = await registry.push('shop/web:1', 'amd64', 'arm64');
    say('There is an amd64 and an arm64 node. shop/encoder is built for arm64 only, shop/web for both.');

    const namespaceSelector = { matchLabels: placement.OPTED_IN };
    const config = await cluster.create(clusterConfig({ namespaceSelector, ...scoring(['amd64', 20]) }));
    const labelSelector = { matchLabels: { tier: 'batch' } };
    await cluster.create(namespaceConfig(shop, 'batch', { priority: 100, labelSelector, ...scoring(['arm64', 80]) }));
    await cluster.create(namespaceConfig(shop, 'all', { priority: 10, ...scoring(['arm64', 5]) }));
    say('The cluster gives amd64 weight 20. The namespace gives arm64 5, but 80 for batch pods, at a higher priority.');

    await until(() => placement.wouldGate(cluster, plainPod(shop, portable)));
    await until(() => service.running === 0);
    say(`Sluice is at ${service.running} replicas. Three pods are created, and the API server gates them.`);

    const wakes = service.wakes;
    const created = await Promise.all([
      cluster.create(plainPod(shop, armOnly, { name: 'encoder' })),
      cluster.create(plainPod(shop, portable, { name: 'web' })),
      cluster.create(plainPod(shop, portable, { name: 'web-batch', labels: labelSelector.matchLabels })),
    ]);
    assert.ok(created.every(isGated));
    show([['POD', 'STATE'], ...created.map((pod) => [pod.metadata.name, pod.status.conditions[0].reason])]);

    const nodes = await Promise.all(created.map((pod) => boundNode(cluster, pod)));
    assert.deepEqual(nodes, ['arm64-node', 'amd64-node', 'arm64-node']);
    assert.ok(service.wakes > wakes);
    say('Their events woke Sluice. It read the images and lifted the gates, and kube-scheduler did the rest.');
    const placed = await Promise.all(created.map((pod) => cluster.get(pod)));
    const row = (pod) => [pod.metadata.name, `${requiredOf(pod)}`, `${preferredOf(pod)}`, pod.spec.nodeName];
    show([['POD', 'REQUIRES', 'PREFERS', 'NODE'], ...placed.map(row)]);

    const overlap = async () =>
      (await cluster.eventsOf(placed[2])).find(({ reason }) => reason.endsWith('Duplicates')) ?? false;
    say(`An Event on web-batch tells of the overlap: ${(await until(overlap)).message}`);

    await until(() => service.running === 0);
    say(`Nothing is waiting, so Sluice is back at ${service.running} replicas.`);
    await cluster.delete(config);
  },
} satisfies Scene;
