import { SECRET, type Pod } from '../../shared/kube/kinds.js';
import { splitKey } from '../../shared/kube/objects.js';
import type { World } from '../../shared/sdk/contract.js';
import { choosesArchitecture } from './affinity.js';
import { CLUSTER_CONFIG, NAMESPACE_CONFIG, policyFor } from './configs.js';
import type { Observed } from './decide.js';
import { inspectImages } from './findings.js';
import { Inspector, type ImageResult, type Inquiry } from '../../shared/registry/inspector.js';
import { refuseExcess } from '../../shared/registry/limits.js';
import { keyringOf } from '../../shared/registry/auth/logins.js';
import { LEAN_POD, UNBOUND } from './lean-pod.js';
import { GATED } from './names.js';
import { exemption, imagesOf, isGated, osOf } from './pod.js';
import { FRESH, Reads, RECENT, recently, type Unread } from './reads.js';
import { readRules } from './registry-rules.js';
import type { PlacementSettings } from './settings.js';

export function observer(settings: PlacementSettings): (key: string, world: World) => Promise<Observed> {
  const inspector = new Inspector(settings);
  const registryAccess = recently((world) => readRegistryAccess(world, settings));

  return async (key, world) => {
    const { namespace, name } = splitKey(key);
    if (!namespace) return { type: 'sweep', key, pods: await world.list(LEAN_POD, { fields: UNBOUND }) };

    const reads = new Reads(world);
    // This list is never served from a cache, so start it alongside the pod's read to save a round trip.
    const local = reads.list(NAMESPACE_CONFIG, { namespace, clusterWide: {} });
    const pod = await world.get(LEAN_POD, name, { namespace, batchSelector: GATED, clusterWide: { fields: UNBOUND } });
    if (!pod || !isGated(pod)) return { type: 'free', key, pod };
    const why = exemption(pod, settings.namespace);
    if (why) return { type: 'exempt', pod, why };

    const reading = Promise.all([local, reads.get(CLUSTER_CONFIG, 'cluster', RECENT)]);
    const gated = async (findings?: ImageResult[], alsoUnread: Unread[] = []): Promise<Observed> => {
      const policy = policyFor(pod.metadata.labels, ...(await reading));
      const unread = [...reads.unread, ...alsoUnread];
      return { type: 'gated', pod, policy, findings, unread, tolerable: settings.tolerable };
    };
    if (choosesArchitecture(pod)) return gated();

    const refused = refuseExcess(imagesOf(pod), secretNames(pod), Date.now());
    if (refused) return gated(refused);

    const [{ rules, globalSecret, unread }, ...secrets] = await Promise.all([
      registryAccess(world),
      ...secretNames(pod).map((secret) => reads.get(SECRET, secret, { namespace })),
    ]);
    const inquiry: Inquiry = {
      pod: pod.metadata.uid ?? key,
      tenant: namespace,
      os: osOf(pod),
      keyring: keyringOf(secrets, globalSecret),
      moreLogins: (repository) => [
        ...settings.cloudLogins(repository),
        ...(world.ownLogins?.(repository.host, repository.path) ?? []),
      ],
      rules,
      cached: world.cached.bind(world),
    };
    // Not awaited here, or every pod that queues for a registry would keep its own copy of the Secrets in memory.
    return inspectImages(pod, inspector, inquiry).then((findings) => gated(findings, unread));
  };
}

/** What is the same for every pod. */
async function readRegistryAccess(world: World, settings: PlacementSettings) {
  const [forRules, forSecret] = [new Reads(world), new Reads(world)];
  const [rules, globalSecret] = await Promise.all([
    readRules(forRules, settings),
    forSecret.get(SECRET, settings.globalSecret.name, { ...FRESH, ...settings.globalSecret }),
  ]);
  return { rules, globalSecret, unread: [...forSecret.unread, ...forRules.unread] };
}

const secretNames = ({ spec }: Pod): string[] => [...new Set(spec.imagePullSecrets?.flatMap(({ name }) => name || []))];
