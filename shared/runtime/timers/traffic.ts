// During an upgrade two revisions run for a minute or more. The Knative Service says which of them has the traffic.
import type { Clusters } from '../../kube/client/api-client.js';
import { KNATIVE_SERVICE, type KnativeService } from '../../kube/knative.js';
import { ClusterReader } from '../../kube/client/reader.js';
import { SharedReads } from '../reads/shared-reads.js';

/** Another revision has the traffic, and so the work. */
export class NotRouted extends Error {}

/** The revision with the largest share; of equals, the first listed. A revision is listed once for each of its tags. */
export function routedRevision(service: KnativeService | undefined): string | undefined {
  const shares = new Map<string | undefined, number>();
  for (const { revisionName, percent = 0 } of service?.status?.traffic ?? []) {
    if (percent > 0) shares.set(revisionName, (shares.get(revisionName) ?? 0) + percent);
  }
  return [...shares].sort(([, a], [, b]) => b - a)[0]?.[0];
}

export class Traffic {
  /** Set from finding that another revision has the traffic until finding that this one has. */
  standingBy = false;
  readonly #reads = new SharedReads();

  /** Without `service`, this is not Knative, and there is no other revision. */
  constructor(
    private readonly own: { service?: string; namespace: string; revision: string },
    private readonly gained: () => void,
  ) {}

  /** Reads the Service anew, and throws `NotRouted` unless this revision has the traffic. */
  async require(clusters: Clusters): Promise<void> {
    const { service, namespace, revision } = this.own;
    if (!service) return;
    const get = () => new ClusterReader(clusters).get(KNATIVE_SERVICE, service, namespace);
    const found = await this.#reads.read(service, performance.now(), get).catch((cause: unknown) => {
      const what = `Knative Service ${namespace}/${service} must be read to learn which revision may write`;
      throw new Error(`${what}: ${(cause as Error).message}`, { cause });
    });

    const routed = routedRevision(found);
    const wasStandingBy = this.standingBy;
    this.standingBy = routed !== revision;
    if (this.standingBy)
      throw new NotRouted(`Service ${service} routes to ${routed ?? 'no revision'}, not ${revision}.`);
    if (wasStandingBy) this.gained();
  }
}
