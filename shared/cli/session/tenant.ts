// A user whose rights end at one namespace.
import { hasStatus } from '../../kube/api-error.js';
import type { Kind } from '../../kube/objects.js';
import type { Reader } from '../../kube/reads.js';

/** Whether the user may list `kind` in this namespace, and not across all. */
export async function isConfinedTo(namespace: string, kind: Kind, reader: Reader): Promise<boolean> {
  // No object has this name, so the lists cost the API server little.
  const fields = `metadata.namespace=${namespace},metadata.name=-`;
  const mayList = (scope?: string) =>
    reader.list(kind, { namespace: scope, fields }).then(Boolean, (error: unknown) => {
      if (hasStatus(error, 403)) return false;
      throw error;
    });
  return !(await mayList()) && mayList(namespace);
}

/** Lists this namespace in place of all, so that rights in it are enough. */
export const narrowed = (reader: Reader, namespace: string): Reader => ({
  get: reader.get.bind(reader),
  serves: reader.serves.bind(reader),
  list: (kind, query) => reader.list(kind, { ...query, namespace: query?.namespace ?? namespace }),
});
