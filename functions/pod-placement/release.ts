// The way out that needs no registry or Redis. No image is read, so a pod gets the fallback architecture, if there is one.
import type { Pod } from '../../shared/kube/kinds.js';
import { keyOf } from '../../shared/kube/objects.js';
import type { Plan, Reconciler } from '../../shared/sdk/contract.js';
import { choosesArchitecture } from './affinity.js';
import { CLUSTER_CONFIG, policyFor } from './configs.js';
import { LEAN_POD, UNBOUND } from './lean-pod.js';
import { GATE } from './names.js';
import { placementWrite } from './placement.js';
import { createdAt, exemption, isGated, otherGates } from './pod.js';
import { Reads } from './reads.js';
import { fallBack, type Ruling } from './ruling.js';
import { steppingDown } from './step-down.js';

interface Held {
  pods: Pod[];
  fallback?: string;
}

export function releaser(ownNamespace: string): Reconciler<Held> {
  const wouldBeInspected = (pod: Pod) => !exemption(pod, ownNamespace) && !choosesArchitecture(pod);
  return {
    async observe(_key, world) {
      const pods = (await world.list(LEAN_POD, { fields: UNBOUND })).filter(isGated);
      if (!pods.some(wouldBeInspected)) return { pods };
      // A config that cannot be read counts as none: the pods must be freed all the same.
      const config = await new Reads(world).get(CLUSTER_CONFIG, 'cluster', { optional: true });
      return { pods, fallback: policyFor(undefined, [], config).fallback };
    },
    decide: ({ pods, fallback }) =>
      pods.map((pod) => free(pod, fallback && wouldBeInspected(pod) ? fallBack(pod, fallback) : undefined)),
  };
}

function free(pod: Pod, fallen: Ruling | undefined): Plan<'Released'> {
  const subject = { kind: LEAN_POD, target: pod };
  const since = createdAt(pod);
  const plan = {
    key: keyOf(pod.metadata),
    reason: 'Released' as const,
    subject,
    hold: { since, ends: true },
    dueAt: since,
  };

  return steppingDown(fallen ? ['affinity', 'labels'] : ['labels'], (without) => {
    const withLabels = !without.includes('labels');
    if (fallen && !without.includes('affinity')) {
      const message = `The gate is lifted without inspecting the images. ${fallen.message}`;
      return { ...plan, message, steps: [placementWrite(pod, { ruling: fallen, votes: [] }, withLabels)] };
    }
    const spec = { schedulingGates: otherGates(pod) };
    const body = withLabels ? { metadata: { labels: { [GATE]: 'removed' } }, spec } : { spec };
    return {
      ...plan,
      message: 'The gate is lifted without placing the pod.',
      steps: [{ do: 'patch', ...subject, body }],
    };
  });
}
