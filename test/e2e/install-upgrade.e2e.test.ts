// Each earlier release, installed by its own page and upgraded by ours, while pods keep arriving in a gated namespace.
import { describe, expect, onTestFinished, test } from 'vitest';
import { isGated } from '../../functions/pod-placement/pod.js';
import { gatedUntil, registerNode, taintKeys } from '../actors/kubelet.js';
import { released, requiredOf } from '../actors/placement.js';
import { API_SERVER_SOURCE } from '../sandbox/knative/sources.js';
import { buildRelease, canTestUpgrade } from '../sandbox/released.js';
import { eventing, NAMESPACE } from '../sandbox/sandbox.js';
import { useSandbox } from '../sandbox/vitest.js';
import { sleep, until } from '../sandbox/wait.js';
import { PROJECT } from '../sandbox/workspace.js';
import { Arrivals, IMAGE, Reader } from './install.fixtures.js';

/** The headings that install a release on its own page, and how many sources that makes. */
const RELEASES = [
  { release: '7a88f43', headings: ['Install'], sources: 5 },
  { release: '1a912f1', headings: ['Build the image', 'Say what to install', 'Deploy'], sources: 2 },
] as const;

describe.runIf(canTestUpgrade()).for(RELEASES)('from $release', ({ release, headings, sources }) => {
  // The first release asks for OpenShift's kinds where they are not served.
  const sandbox = useSandbox({ adapterPods: true, allowDenials: release === '7a88f43' });
  const sourceNames = async () => (await sandbox.cluster.list(API_SERVER_SOURCE)).map(({ metadata }) => metadata.name);

  test('an upgrade leaves no old source, and strands no pod', { timeout: 300_000 }, async () => {
    const { cluster, registry } = sandbox;
    const old = buildRelease(release);
    sandbox.service.project = old;
    await new Reader(sandbox, old).follow(...headings);
    expect(await sourceNames()).toHaveLength(sources);

    const reader = new Reader(sandbox, PROJECT);
    await reader.follow('Opt in');
    const arrivals = new Arrivals(sandbox, await registry.push('web:1', 'arm64'));
    onTestFinished(() => arrivals.stop());
    await released(cluster, await arrivals.next({ gated: true }));
    const gatedFrom = arrivals.pods.length;

    // A new revision can take minutes to be ready. Meanwhile the old one works under the new roles and policies.
    await cluster.kubectl('apply', '-k', eventing('overlays/kubernetes'));
    await sleep(2000);
    expect(requiredOf(await released(cluster, await arrivals.next({ gated: true })))).toEqual(['arm64']);
    const node = await registerNode(cluster, 'joining', gatedUntil());
    await until(async () => expect(taintKeys(await cluster.get(node))).toEqual([]));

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
});
