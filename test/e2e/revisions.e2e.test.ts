// Two revisions of the Service at once, as during an upgrade.
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { configureSizing, deleteHostedClusters, Guest } from '../actors/hosted-clusters.js';
import { revision, routeTo } from '../actors/route.js';
import { ref } from '../sandbox/cluster.js';
import { objectEvent, post } from '../sandbox/knative/delivery.js';
import { Service } from '../sandbox/knative/service.js';
import { NAMESPACE } from '../sandbox/sandbox.js';
import { useSandbox } from '../sandbox/vitest.js';
import { throughout, until } from '../sandbox/wait.js';

const sandbox = useSandbox({
  components: ['cluster-sizing'],
  apis: ['hypershift'],
  env: { ...revision('old'), CLUSTER_SIZING_SOURCE: 'auto' },
  allowDenials: true,
});
let next: Service;

beforeAll(async () => {
  if (!sandbox.cluster) return;
  await routeTo(sandbox.cluster, 'old');
  await configureSizing(sandbox.cluster, {});
  const counting = { ...revision('new'), CLUSTER_SIZING_SOURCE: 'node-pools' };
  next = await new Service(sandbox.workspace, async () => ({ ...(await sandbox.environment()), ...counting })).start();
});
afterEach(() => sandbox.cluster && deleteHostedClusters(sandbox.cluster));
afterAll(() => next?.close());

test('of two revisions that size a cluster differently, only the one with the traffic writes', async () => {
  const guest = await Guest.create(sandbox.cluster, 'disputed', { nodeCount: 3, pools: [{ available: 50 }] });
  const reasonsFrom = async (service: Service) =>
    JSON.parse((await post(service.url, objectEvent(guest.objects.cluster))).body).decisions.map(
      ({ reason }) => reason,
    );
  const stays = (size: string) => throughout(2500, async () => expect(await guest.state()).toMatchObject({ size }));
  await guest.becomes('small');

  expect(await reasonsFrom(next)).toContain('NotRouted');
  await stays('small');

  // The new revision gets no event: it finds out by itself. The old one gets them all, and hands its work over.
  await routeTo(sandbox.cluster, 'new');
  await guest.becomes('medium');
  expect(await reasonsFrom(sandbox.service)).toContain('NotRouted');
  await stays('medium');
  await guest.setAvailable(500);
  await guest.becomes('large');

  await routeTo(sandbox.cluster, 'old');
  await next.scaleToZero();
  expect(sandbox.denials()).toEqual([]);
});

test('without the right to read the Service nothing is written, and the log says why', async () => {
  const { cluster } = sandbox;
  const role = ref({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role' }, 'sluice-timer-read', NAMESPACE);
  await routeTo(cluster, 'old');
  await sandbox.service.scaleToZero();
  const { rules } = await cluster.get(role);
  await cluster.patch(role, { rules: rules.filter(({ resources }) => !resources.includes('services')) });

  const guest = await Guest.create(cluster, 'unread', { nodeCount: 3 });
  await until(() =>
    expect(sandbox.service.log()).toMatch(/Knative Service sluice-system\/sluice must be read.*forbidden/),
  );
  expect((await guest.state()).size).toBeUndefined();
  await cluster.patch(role, { rules });
  await guest.becomes('small');
});
