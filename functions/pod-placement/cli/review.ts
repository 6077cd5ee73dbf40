// What became of the pods that the function has let through, as their labels tell it, and the gated pods that no event
// brings to it. Only the command loads this.
import { groupBy } from '../../../shared/data/group-by.js';
import { applyMergePatch } from '../../../shared/data/merge-patch.js';
import { NODE, POD, type Pod } from '../../../shared/kube/kinds.js';
import { keyOf, type Kind } from '../../../shared/kube/objects.js';
import type { Plan, World } from '../../../shared/sdk/contract.js';
import type { Inquiry, Review } from '../../../shared/cli/review.js';
import { overriding } from '../../../shared/sdk/worlds.js';
import { describe } from '../describe.js';
import { parseReference } from '../../../shared/registry/reference.js';
import { ARCH, GATE, GATED, multiarch, NO_SUPPORTED_ARCH } from '../names.js';
import { ARCHITECTURES } from '../../../shared/kube/architectures.js';
import { observer } from '../observe.js';
import { createdAt, imagesOf, isGated } from '../pod.js';
import { readSettings } from '../settings.js';
import { configsOf } from './configs.js';

const INSPECT_ERROR = multiarch('image-inspect-error');

/** Every pod that was let through uninspected is listed, so keep little of each. */
const OUTLINE: Kind<Pod> = {
  ...POD,
  trim(pod) {
    const { name, namespace, labels, creationTimestamp, deletionTimestamp } = pod.metadata;
    const annotations = { [INSPECT_ERROR]: pod.metadata.annotations?.[INSPECT_ERROR] ?? 'no error is recorded' };
    const containers = imageNames(pod).map((image) => ({ name: '', image }));
    const spec: unknown = { containers, schedulingGates: pod.spec.schedulingGates };
    return { metadata: { name, namespace, labels, annotations, creationTimestamp, deletionTimestamp }, spec } as Pod;
  },
};

export const placementReview: Review = {
  fn: 'pod-placement',
  kind: POD,

  async survey(world, namespace) {
    const [unbound, uninspected] = await Promise.all([
      world.list(OUTLINE, { namespace, fields: 'spec.nodeName=' }),
      world.list(OUTLINE, { namespace, labels: INSPECT_ERROR }),
    ]);
    return { plans: unbound.flatMap(troubleOf), notes: countByHost(uninspected.filter((pod) => !isGated(pod))) };
  },

  async explain(target, inquiry) {
    const pod = target as Pod;
    const plans = troubleOf(pod);
    const configs = await configsOf(pod, inquiry.world);
    // A gated pod that has our labels was copied from a placed one.
    if (isGated(pod) || label(pod, 'scheduling-gate') !== 'removed') return { sees: configs, plans };
    const images = isTorn(pod) ? await architecturesOfImages(pod, inquiry) : {};
    return {
      sees: { ...decisionOf(pod), ...images, ...configs },
      plans: [...plans, ...(await withoutNode(pod, inquiry.world))],
    };
  },
};

const label = ({ metadata }: Pod, name: string): string | undefined => metadata.labels?.[multiarch(name)];
const about = (pod: Pod) => ({ key: keyOf(pod.metadata), subject: { kind: POD, target: pod } });
const imageNames = (pod: Pod): string[] => imagesOf(pod).map(({ name }) => name);
const isUnbound = ({ metadata, spec }: Pod): boolean => !spec.nodeName && !metadata.deletionTimestamp;
const isTorn = (pod: Pod): boolean => isUnbound(pod) && pod.metadata.labels?.[NO_SUPPORTED_ARCH] !== undefined;

function troubleOf(pod: Pod): Plan<'LabelMissing' | 'NoCommonArchitecture'>[] {
  if (isGated(pod)) {
    if (label(pod, 'scheduling-gate') === 'gated') return [];
    const message = `It has the gate but not the label ${GATED}, so no event tells of it and it waits for a resync. Add the label where the gate is set.`;
    return [{ ...about(pod), reason: 'LabelMissing', message, hold: { since: createdAt(pod) } }];
  }
  if (!isTorn(pod)) return [];
  const message = `Sluice made it unschedulable, as its images share no architecture: ${imageNames(pod).join(', ')}. Fix the images and replace the pod.`;
  return [{ ...about(pod), reason: 'NoCommonArchitecture', message, warn: true }];
}

/** The architectures that the function required of the pod. Empty if it required none. */
function requiredOf(pod: Pod): string[] {
  if (label(pod, 'node-affinity') !== 'set') return [];
  const terms = pod.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const named = (terms ?? [])
    .flatMap(({ matchExpressions = [] }) => matchExpressions)
    .flatMap(({ key, operator, values = [] }) => (key === ARCH && operator === 'In' ? values : []));
  return [...new Set(named)];
}

function decisionOf(pod: Pod): Record<string, string> {
  const { annotations = {} } = pod.metadata;
  const supported = ARCHITECTURES.filter((name) => label(pod, name) !== undefined).join(', ');
  const preferences = annotations[multiarch('preferred-affinity-sources')];
  return {
    Decided: requirementOf(pod),
    ...(supported && { 'Images share': supported }),
    ...(label(pod, 'image-inspect-error') !== undefined && { Uninspected: annotations[INSPECT_ERROR] ?? 'yes' }),
    ...(label(pod, 'preferred-node-affinity') === 'set' && { Preferences: preferences ?? 'added' }),
  };
}

function requirementOf(pod: Pod): string {
  if (label(pod, 'no-supported-arch') !== undefined) return 'no node can run it';
  const fallback = label(pod, 'fallback-arch');
  if (fallback) return `requires the fallback architecture, ${fallback}`;
  const required = requiredOf(pod);
  if (required.length) return `requires ${required.join(' or ')}`;
  return label(pod, 'node-affinity') ? 'requires no architecture' : 'released without being placed';
}

async function withoutNode(pod: Pod, world: World): Promise<Plan<'NoNodeOfArchitecture'>[]> {
  const required = requiredOf(pod);
  if (!isUnbound(pod) || !required.length) return [];
  // A user who may not list nodes is told so by the World, and still gets the rest.
  const nodes = await world.list(NODE).catch(() => []);
  const present = new Set(nodes.flatMap(({ metadata }) => metadata.labels?.[ARCH] ?? []));
  if (!present.size || required.some((name) => present.has(name))) return [];
  const message = `Sluice requires ${required.join(' or ')} of it, and the nodes are ${[...present].sort().join(', ')}. Add such a node, or fix the images and replace the pod.`;
  return [{ ...about(pod), reason: 'NoNodeOfArchitecture', message, warn: true }];
}

/** Asks the function about the pod as if it were still gated. Its Event serves where a registry is out of our reach. */
async function architecturesOfImages(pod: Pod, { world, settings, events }: Inquiry): Promise<Record<string, string>> {
  const gated = applyMergePatch(pod, { spec: { affinity: null, schedulingGates: [{ name: GATE }] } });
  const get: World['get'] = (kind, name, options) =>
    kind.kind === POD.kind ? Promise.resolve(gated as never) : world.get(kind, name, options);
  const facts = describe(await observer(readSettings(settings))(keyOf(pod.metadata), overriding(world, { get })));
  const recorded = events.findLast(({ reason }) => reason === 'NoSupportedArchitecturesFound');
  const images = Object.entries(facts).filter(([name]) => name.startsWith('Image '));
  const isKnown = images.length > 0 && !images.some(([, outcome]) => outcome.startsWith('unknown'));
  return { ...Object.fromEntries(images), ...(recorded && !isKnown && { Recorded: recorded.message }) };
}

function countByHost(pods: Pod[]): string[] {
  const errorOf = ({ metadata }: Pod) => metadata.annotations?.[INSPECT_ERROR] ?? '';
  return [...groupBy(pods, (pod) => failedHost(pod, errorOf(pod)))].map(([host, ofHost]) => {
    const [commonest = [], ...others] = [...groupBy(ofHost, errorOf).values()].sort((a, b) => b.length - a.length);
    const counted = ofHost.length === 1 ? '1 pod was' : `${ofHost.length} pods were`;
    const example = commonest.slice(0, 1).map((pod) => `${errorOf(pod)} (such as pod/${keyOf(pod.metadata)})`);
    return `${counted} released with an image of ${host} uninspected: ${example.join()}${others.length ? ', among other errors' : ''}.`;
  });
}

/** A pod records the error and not the image, so where the error names none of its registries, any may be the one. */
function failedHost(pod: Pod, error: string): string {
  const hosts = [...new Set(imageNames(pod).map(hostOf))].sort();
  const named = hosts.filter((host) => error.includes(host)).sort((a, b) => b.length - a.length);
  return named[0] ?? hosts.join(' or ');
}

function hostOf(image: string): string {
  try {
    return parseReference(image).host;
  } catch {
    return 'no valid registry';
  }
}
