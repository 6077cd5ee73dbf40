import assert from 'node:assert/strict';
import { GATE } from '../../../functions/pod-placement/names.js';
import { POD } from '../../../shared/kube/kinds.js';
import { clusterConfig, gatedPod, preferredOf, requiredOf, scoring } from '../../actors/placement.js';
import type { Setting, Workload } from '../workload.js';

const FOREIGN_GATE = { name: 'example.com/quota' };

export async function pods({ sandbox: { cluster, registry }, dice }: Setting): Promise<Workload> {
  const namespace = await cluster.createNamespace();
  await cluster.create(clusterConfig(scoring(['arm64', 50])));
  const images = await Promise.all(
    [['arm64'], ['amd64', 'arm64'], ['amd64', 's390x']].map(async (required) => ({
      required,
      image: await registry.push(`${required.join('-')}:1`, ...required),
    })),
  );
  const expected = new Map();

  return {
    async step() {
      const { image, required } = dice.pick(images);
      const gates = dice.percent(40) ? [FOREIGN_GATE] : undefined;
      const spec = { schedulingGates: [{ name: GATE }, ...(gates ?? [])] };
      const pod = await cluster.create(
        gatedPod(namespace, image, { spec, pull: dice.pick(['Always', 'IfNotPresent']) }),
      );
      expected.set(pod.metadata.name, { gates, required, preferred: ['arm64:50'] });
    },
    async verify() {
      const outcome = (pod) => ({
        gates: pod.spec.schedulingGates,
        required: requiredOf(pod),
        preferred: preferredOf(pod),
      });
      const all = await cluster.list(POD, { namespace });
      assert.deepEqual(new Map(all.map((pod) => [pod.metadata.name, outcome(pod)])), expected);
      return `${all.length} pods placed`;
    },
  };
}
