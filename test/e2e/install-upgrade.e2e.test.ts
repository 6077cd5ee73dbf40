// The last release, installed by its own page and upgraded by ours, while pods keep arriving in a gated namespace.
import { expect, onTestFinished, test } from 'vitest';
import { isGated } from '../../functions/pod-placement/pod.js';
import { released, requiredOf } from '../actors/placement.js';
import { API_SERVER_SOURCE } from '../sandbox/knative/sources.js';
import { buildRelease, canTestUpgrade } from '../sandbox/released.js';
import { NAMESPACE } from '../sandbox/sandbox.js';
import { useSandbox } from '../sandbox/vitest.js';
import { PROJECT } from '../sandbox/workspace.js';
import { Arrivals, IMAGE, Reader } from './install.fixtures.js';

// The release asks for OpenShift's kinds where they are not served.
const sandbox = useSandbox({ adapterPods: true, allowDenials: true });

const sourceNames = async () => (await sandbox.cluster.list(API_SERVER_SOURCE)).map(({ metadata }) => metadata.name);

test.runIf(canTestUpgrade())('an upgrade leaves no old source, and strands no pod', async () => {
  const { cluster, registry } = sandbox;
  const release = buildRelease('7a88f43');
  sandbox.service.project = release;
  await new Reader(sandbox, release).follow('Install');
  expect(await sourceNames()).toHaveLength(5);

  const reader = new Reader(sandbox, PROJECT);
  await reader.follow('Opt in');
  const arrivals = new Arrivals(sandbox, await registry.push('web:1', 'arm64'));
  onTestFinished(() => arrivals.stop());
  await released(cluster, await arrivals.next({ gated: true }));
  const gatedFrom = arrivals.pods.length;

  await reader.follow('Build the image', 'Say what to install', 'Deploy');
  await arrivals.next({ gated: true });
  await arrivals.stop();

  expect(await sourceNames()).toEqual(['sluice-core', 'sluice-pod-placement-pods']);
  expect(await cluster.kubectl('get', 'cronjobs', '-n', NAMESPACE, '-o', 'wide')).toContain(IMAGE);
  const placed = await Promise.all(arrivals.pods.filter(isGated).map((pod) => released(cluster, pod)));
  expect(placed.length).toBeGreaterThan(arrivals.pods.length - gatedFrom - 1);
  expect(placed.map(requiredOf)).toEqual(placed.map(() => ['arm64']));
  expect(sandbox.pings.fired).not.toContain('sluice-resync');
});
