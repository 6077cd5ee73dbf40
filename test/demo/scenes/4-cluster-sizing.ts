import { configureSizing, deleteHostedClusters, Guest } from '../../actors/hosted-clusters.js';
import { throughout } from '../../sandbox/wait.js';
import type { Scene } from '../scene.js';

const DELAY_SECONDS = 8;

export default {
  title: 'cluster-sizing: an outage moves nothing, and growth waits out its delay',
  async play({ sandbox, say, show }) {
    const { cluster, service } = sandbox;
    await configureSizing(cluster, { increase: `${DELAY_SECONDS}s` });
    const shop = await Guest.create(cluster, 'shop', { pools: [{ available: 150 }] });
    const blog = await Guest.create(cluster, 'blog', { pools: [4], nodeCount: 4 });
    const row = async (guest: Guest) => {
      const { spec, status } = await cluster.get(guest.objects.pools[0]);
      const { label = '-', target = '-' } = await guest.state();
      return [guest.name, spec.replicas ?? status.replicas, label, target];
    };
    const showFleet = async () => show([['CLUSTER', 'NODES', 'SIZE', 'WAITS FOR'], await row(shop), await row(blog)]);

    await Promise.all([shop.becomes('large'), blog.becomes('small')]);
    say('Two new hosted clusters get their size classes at once.');
    await showFleet();

    say('The API server of shop goes down, and its autoscaled pool now counts no nodes.');
    await shop.setApiServer('False');
    await shop.setAvailable(0);
    const [{ message }] = await sandbox.send(shop.objects.cluster);
    await throughout(1500, async () => (await shop.state()).label === 'large');
    say(message);

    say(`blog grows to 40 nodes, though HyperShift last reported 4. That has to last for ${DELAY_SECONDS} s.`);
    await blog.scale(40);
    const { waitingSince = NaN } = await blog.waits('TransitionDelayNotElapsed');
    await showFleet();
    const wakes = service.wakes;
    const { sizedAt = NaN } = await blog.becomes('medium');
    if (service.wakes > wakes) say('Meanwhile Sluice scaled to zero, and the PingSource that it had armed woke it.');
    say(`blog moved ${(sizedAt - waitingSince) / 1000} s after it grew. shop never moved.`);
    await shop.becomes('large', 0);
    await showFleet();
    await deleteHostedClusters(cluster);
  },
} satisfies Scene;
