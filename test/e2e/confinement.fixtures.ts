// Asks the API server what it would make of a patch from one of the install's accounts. Nothing is stored.
import { resourcePath } from '../../shared/kube/client/api-client.js';
import type { Cluster, Json } from '../sandbox/cluster.js';
import { NAMESPACE } from '../sandbox/sandbox.js';

interface Request {
  subresource?: string;
  /** Sent as `fieldManager`. */
  manager?: string;
  namespace?: string;
}

/** `allowed`, or the change that the policy names. A list is sent as a JSON patch. */
export async function verdict(cluster: Cluster, account: string, target: Json, body: object, request: Request = {}) {
  const { subresource, manager = 'sluice', namespace = NAMESPACE } = request;
  const { apiVersion, kind, metadata } = target;
  const type = { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: Boolean(metadata.namespace) };
  const path = [resourcePath(type, metadata.namespace, metadata.name), subresource].filter(Boolean).join('/');
  const headers = {
    'impersonate-user': `system:serviceaccount:${namespace}:${account}`,
    'content-type': `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json`,
  };
  try {
    await cluster.api.call({ method: 'PATCH', path: `${path}?dryRun=All&fieldManager=${manager}`, headers, body });
    return 'allowed';
  } catch (error) {
    return /has not declared this change.*: (\S+)$/.exec((error as Error).message)?.[1] ?? (error as Error).message;
  }
}
