// The rule that no placement may break: the pod is never worse off than it would be unplaced.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyMergePatch } from '../../shared/data/merge-patch.js';
import type { Pod } from '../../shared/kube/kinds.js';
import { allowsNode } from '../../shared/kube/node-affinity.js';
import { archIn } from './affinity.js';
import { policyFor } from './configs.js';
import { decide } from './decide.js';
import type { ImageResult } from '../../shared/registry/inspector.js';
import { ARCH, multiarch } from './names.js';
import { ARCHITECTURES } from '../../shared/kube/architectures.js';
import { affinityOf, CREATED, podWith } from './placement.fixtures.js';
import { isGated } from './pod.js';

const NODES = [...ARCHITECTURES, 'riscv64'];
const ZONE = { key: 'zone', operator: 'In', values: ['a'] };
const SPOT = { key: 'example.com/spot', operator: 'Exists' };

const finding = fc.oneof(
  { weight: 5, arbitrary: fc.subarray(NODES, { minLength: 1 }).map((architectures) => ({ architectures })) },
  { weight: 1, arbitrary: fc.constant({ architectures: [...ARCHITECTURES], anyCpu: true }) },
  { weight: 3, arbitrary: fc.constant({ failure: { error: 'a.io answered 401', attempts: 1, at: CREATED } }) },
);
const platform = fc.record({
  architecture: fc.constantFrom(...ARCHITECTURES),
  weight: fc.integer({ min: 1, max: 100 }),
});
const plugins = fc.record({
  nodeAffinityScoring: fc.record({ enabled: fc.boolean(), platforms: fc.array(platform, { maxLength: 3 }) }),
});
const situation = fc.record({
  images: fc.array(finding, { minLength: 1, maxLength: 4 }),
  local: fc.array(fc.record({ plugins, priority: fc.nat(3) }), { maxLength: 3 }),
  cluster: fc.record({ plugins, fallbackArchitecture: fc.constantFrom('', '', ...ARCHITECTURES) }),
  tolerable: fc.subarray([...ARCHITECTURES]),
  terms: fc.constantFrom(undefined, [{ matchExpressions: [ZONE] }], [{}, { matchExpressions: [ZONE] }]),
});

test(
  'nothing is required, tolerated or preferred that could put a pod where it cannot run',
  { timeout: 60_000 },
  () => {
    const met = new Set<string>();
    const property = fc.property(situation, ({ images, local, cluster, tolerable, terms }) => {
      const pod = podWith({ ...affinityOf(terms), tolerations: [SPOT] });
      const findings = images.map((each, index) => ({ image: `image-${index}`, ...each })) as ImageResult[];
      const configs = local.map((spec, index) => ({ metadata: { name: `config-${index}` }, spec }));
      const policy = policyFor({}, configs, { metadata: { name: 'cluster' }, spec: cluster });
      const [plan] = decide({ type: 'gated', pod, policy, findings, unread: [], tolerable }, CREATED);
      const placed = applyMergePatch(pod, plan.steps[0].body) as Pod;
      met.add(plan.reason);

      // What the scheduler makes of the result, against what the images are known to run on.
      const nodeOf = (name: string) => ({ metadata: { name, labels: { [ARCH]: name, zone: 'a' } } });
      const allowed = NODES.filter((name) => allowsNode(placed.spec, nodeOf(name)));
      const preferred = placed.spec.affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
      const [own, ...added] = placed.spec.tolerations ?? [];
      const read = findings.filter((each) => 'architectures' in each);
      const runnable = NODES.filter((name) => read.every((each) => each.anyCpu || each.architectures.includes(name)));
      const allRead = read.length === findings.length;
      const pinned = !allRead && runnable.includes(cluster.fallbackArchitecture);

      expect([isGated(placed), own]).toEqual([false, SPOT]);
      expect(allowed).toEqual(pinned ? [cluster.fallbackArchitecture] : runnable);
      expect(added.map(({ value }) => value)).toEqual(
        allRead ? tolerable.filter((name) => runnable.includes(name)) : [],
      );
      if (!allRead && !pinned) expect(preferred).toEqual([]);
      else {
        const asked = new Set(
          policy.sources.flatMap(({ platforms }) => platforms.map(({ architecture }) => architecture)),
        );
        expect(preferred.map(({ preference }) => preference.matchExpressions)).toEqual(
          [...asked].map((name) => [archIn([name])]),
        );
      }

      const has = (label: string) => multiarch(label) in (placed.metadata.labels ?? {});
      expect(has('image-inspect-error')).toBe(!allRead);
      if (!allRead) expect(['single-arch', 'multi-arch', ...ARCHITECTURES].filter(has)).toEqual([]);
    });
    fc.assert(property, { seed: 12, numRuns: 2000 });
    expect([...met].sort()).toEqual(['Fallback', 'NoCommonArchitecture', 'Placed', 'Uninspected']);
  },
);
