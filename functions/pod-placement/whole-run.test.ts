// Pods, a registry that changes, and admission that refuses parts of our write, all drawn at once.
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { POD, type Pod } from '../../shared/kube/kinds.js';
import { allowsNode } from '../../shared/kube/node-affinity.js';
import { blockingTaints } from '../../shared/kube/tolerations.js';
import { TestRegistry } from '../../shared/registry/registry.fixtures.js';
import { ALL } from '../../shared/sdk/contract.js';
import { Settings } from '../../shared/sdk/settings.js';
import { MemoryWorld } from '../../shared/testing/memory-world.js';
import { podPlacement } from './index.js';
import { ARCH } from './names.js';
import { affinityOf, CREATED, podWith } from './placement.fixtures.js';
import { isGated } from './pod.js';

const CPUS = ['amd64', 'arm64', 's390x'];
const TAGS = ['app', 'sidecar'];
const VIRTUAL = { key: 'virtual-kubelet.io/provider', value: 'lab', effect: 'NoSchedule' };
const node = (name: string, labels: object, ...taints: object[]) => ({
  metadata: { name, labels: { zone: 'a', ...labels } },
  taints,
});
const real = (cpu: string, ...taints: object[]) => node(cpu, { [ARCH]: cpu, [`beta.${ARCH}`]: cpu }, ...taints);
const NODES = [
  real('amd64'),
  real('arm64'),
  real('s390x', { key: ARCH, value: 's390x', effect: 'NoSchedule' }),
  node('virtual', { type: 'virtual-kubelet' }, VIRTUAL),
];
const term = (key: string, value: string) => ({ matchExpressions: [{ key, operator: 'In', values: [value] }] });

const builds = fc.subarray([...CPUS, 'arm'], { minLength: 1 });
/** What the registry holds and does from then on, and a pod that comes at that time. */
const moment = fc.record({
  tags: fc.tuple(builds, builds),
  lacksFirstEntry: fc.constantFrom(false, false, true),
  down: fc.constantFrom(false, false, false, true),
  images: fc.subarray(TAGS, { minLength: 1 }),
  nodeSelector: fc.constantFrom(
    undefined,
    undefined,
    undefined,
    { [`beta.${ARCH}`]: 'arm64' },
    { type: 'virtual-kubelet' },
  ),
  terms: fc.constantFrom(undefined, [term('zone', 'a')], [{}, term('zone', 'a'), term(`beta.${ARCH}`, 'amd64')]),
  tolerations: fc.constantFrom(undefined, [{ operator: 'Exists' }], [{ key: VIRTUAL.key, operator: 'Exists' }]),
  refused: fc.subarray(['tolerations', 'requiredDuring', 'preferredDuring', 'labels', 'annotations']),
  bySafetyNet: fc.constantFrom(false, false, false, false, true),
});

const nodesFor = ({ spec }: Pod) =>
  NODES.filter((each) => allowsNode(spec, each) && !blockingTaints(spec.tolerations, each.taints).length).map(
    ({ metadata }) => metadata.name,
  );

test('the gate comes off, and no pod loses a node that could run it', { timeout: 120_000 }, async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: CREATED });
  onTestFinished(() => void vi.useRealTimers());
  const registry = await TestRegistry.start({ plain: true });
  const env = { REGISTRY_ALLOW_LOOPBACK: 'true', REGISTRY_INSECURE: registry.host, TOLERATE_ARCHITECTURES: 's390x' };
  const plugins = { nodeAffinityScoring: { enabled: true, platforms: [{ architecture: 'arm64', weight: 50 }] } };
  const { release } = podPlacement.declare({ namespace: 'own' });
  const met = new Set<string>();

  const property = fc.asyncProperty(fc.array(moment, { minLength: 2, maxLength: 4 }), async (moments) => {
    const world = new MemoryWorld().add({
      kind: 'ClusterPodPlacementConfig',
      metadata: { name: 'cluster' },
      spec: { plugins },
    });
    const fn = podPlacement.create(new Settings({ POD_NAMESPACE: 'own', ...env }));
    /** What a node would find under each tag, and what the registry last told Sluice. */
    const pullable = new Map<string, string[]>();
    const lastTold = new Map<string, string[]>();

    for (const { tags, lacksFirstEntry, down, images, terms, refused, bySafetyNet, ...spec } of moments) {
      vi.advanceTimersByTime(30_000);
      registry.intercept = (_, response) => down && response.writeHead(503).end();
      const build = (tag: string, cpu: string) => registry.entry(cpu, { labels: { tag } });
      for (const [index, tag] of TAGS.entries()) {
        const manifests = tags[index].map((cpu) => build(tag, cpu));
        registry.content.set(tag, registry.content.get(registry.store({ manifests })));
        const lacking = lacksFirstEntry && manifests.length > 1;
        if (lacking) registry.content.delete(manifests[0].digest);
        pullable.set(tag, tags[index].slice(Number(lacking)));
      }
      const containers = images.map((tag) => ({ name: tag, image: `${registry.image}:${tag}` }));
      const pod = podWith({ ...spec, ...affinityOf(terms), containers }, { creationTimestamp: new Date().toJSON() });
      world.add({ kind: 'Pod', ...pod });
      world.admission = ({ body }) => refused.find((field) => JSON.stringify(body).includes(`"${field}`));

      const [reconciler, key] = bySafetyNet ? [release, ALL] : [fn, 'shop/web'];
      registry.requests.length = 0;
      for (let runs = 0; runs < 5 && isGated(world.find(POD, 'web')); runs++) {
        const [plan] = reconciler.decide(await reconciler.observe(key, world), Date.now());
        met.add(plan.reason);
        await world.apply(plan);
        if (plan.recheckAt) vi.setSystemTime(plan.recheckAt);
      }
      const asked = !down && registry.requests.length > 0;
      if (asked) for (const tag of images) lastTold.set(tag, pullable.get(tag));

      // While the registry is down no node can pull, and the last answer stands.
      const found = images.map((tag) => (down ? lastTold.get(tag) : pullable.get(tag)) ?? CPUS);
      const runnable = CPUS.filter((cpu) => found.every((each) => each.includes(cpu)));
      const couldRun = (name: string) => (name === 'virtual' ? runnable.length > 0 : runnable.includes(name));
      const placed = world.find(POD, 'web');
      expect(isGated(placed)).toBe(false);
      expect(nodesFor(placed)).toEqual(expect.arrayContaining(nodesFor(pod).filter(couldRun)));

      // Unless that very part is refused, it is also kept off the nodes that an image is not built for.
      const listed = CPUS.filter((cpu) => images.every((tag) => tags[TAGS.indexOf(tag)].includes(cpu)));
      if (
        asked &&
        listed.length &&
        runnable.length &&
        terms?.length !== 3 &&
        !refused.some((field) => field.endsWith('During'))
      ) {
        expect(nodesFor(placed).filter((name) => name !== 'virtual' && !listed.includes(name))).toEqual([]);
      }
    }
  });
  await fc.assert(property, { seed: 23, numRuns: 80 });
  expect([...met].sort()).toEqual([
    'NoCommonArchitecture',
    'Placed',
    'Released',
    'Retrying',
    'Uninspected',
    'UserDecided',
  ]);
});
