// Keeps a function from writing while the stock controller that it replaces runs.
import type { V1DeploymentSpec, V1DeploymentStatus } from '@kubernetes/client-node';
import { keyOf, type Kind, type KubeObject } from '../kube/objects.js';
import { ALL, type Access, type Declaration, type Plan, type Rival, type World } from '../sdk/contract.js';

/** No source watches Deployments, so a rival that runs is polled. */
const POLL_MS = 30_000;

interface Deployment extends KubeObject {
  spec?: Partial<V1DeploymentSpec>;
  status?: Partial<V1DeploymentStatus>;
}

export const DEPLOYMENT: Kind<Deployment> = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  plural: 'deployments',
  namespaced: true,
};

const kindOf = ({ cluster }: Rival): Kind<Deployment> => ({ ...DEPLOYMENT, cluster });

export const RIVAL_RUNS = 'StockControllerRuns';

export const howToStop = ({ name }: Rival): string =>
  `Turn ${name} off, as docs/takeover.md describes, or set DRY_RUN=true.`;

/** The function's rights, with the one to look for its rival. */
export function accessWithRival({ access, rival }: Declaration): Access[] {
  if (!rival) return access;
  // A Role cannot be applied to a namespace that does not exist, so use one only where the function has one already.
  const namespace = access.find((each) => each.namespace === rival.namespace)?.namespace;
  return [...access, { kind: kindOf(rival), verbs: ['list'], names: [rival.deployment], namespace }];
}

/** The rival's Deployment, and what shows that it runs; undefined if it does not. */
export async function findRunning(rival: Rival, world: World) {
  const kind = kindOf(rival);
  const found = await world.list(kind, { namespace: rival.namespace, fields: `metadata.name=${rival.deployment}` });
  return found.flatMap((target) => {
    const state = stateOf(target, rival);
    return state ? { subject: { kind, target }, sign: `Deployment ${keyOf(target.metadata)} ${state}` } : [];
  })[0];
}

/** If the rival runs, the plan to follow in place of the function's own. It is for `ALL`, so that a sweep ends it. */
export async function standAside(rival: Rival | undefined, world: World, now: number): Promise<Plan | undefined> {
  const found = rival && (await findRunning(rival, world));
  if (!found) return undefined;
  const message = `Nothing is written while ${rival.name} runs: ${found.sign}. ${howToStop(rival)}`;
  return { key: ALL, reason: RIVAL_RUNS, message, warn: true, subject: found.subject, recheckAt: now + POLL_MS };
}

/** Undefined once the controller is off. Its pods go on writing for a while after the edit that turns it off. */
function stateOf({ metadata, spec, status = {} }: Deployment, { env }: Rival): string | undefined {
  const pods = (status.replicas ?? 0) + (status.terminatingReplicas ?? 0);
  const variables = (spec?.template?.spec?.containers ?? []).flatMap((container) => container.env ?? []);
  // A value that comes from elsewhere is not known here, so it counts as on.
  if (!env || variables.some(({ name, value, valueFrom }) => name === env.name && (value === env.value || valueFrom))) {
    if (spec?.replicas === 0) return pods ? 'still has pods' : undefined;
    return env ? `sets ${env.name}` : 'is not scaled to 0';
  }
  if (status.observedGeneration === undefined) return undefined;
  const updated = status.observedGeneration === metadata.generation ? (status.updatedReplicas ?? 0) : 0;
  return pods > updated ? `still has pods of an earlier revision, which may set ${env.name}` : undefined;
}
