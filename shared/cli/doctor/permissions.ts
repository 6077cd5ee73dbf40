// Asks the API server what Sluice's accounts may do, so that any way of granting it counts.
import { NAMES } from '../../kube/install.js';
import { resourcePath } from '../../kube/client/api-client.js';
import { hasStatus } from '../../kube/api-error.js';
import { apiGroup, type Kind } from '../../kube/objects.js';
import type { Access } from '../../sdk/contract.js';
import { runtimeAccess } from '../../runtime/timers/ping-source.js';
import { accessWithRival } from '../../runtime/rival.js';
import { spansClusters } from '../../runtime/server-settings.js';
import { inNamespace, resourceName, some } from '../output/wording.js';
import { declarations } from '../session/functions.js';
import { MissingPermission } from '../session/world.js';
import { gateOf } from '../product.js';
import { applyGate, type Held } from './gate-objects.js';
import { APPLY_OVERLAY, CRON_JOB, managementKind, whereServed } from './install.js';
import type { Check, Finding, Install } from './install.js';
import { SAFETY_NETS } from './safety-net.js';
import { wantedSources } from './source-coverage.js';

const SERVICE_ACCOUNT = managementKind('v1', 'ServiceAccount', 'serviceaccounts');
const REVIEW: Kind = {
  apiVersion: 'authorization.k8s.io/v1',
  kind: 'SubjectAccessReview',
  plural: 'subjectaccessreviews',
  namespaced: false,
};

type Need = Omit<Access, 'verbs' | 'component'> & { verbs: string[]; component?: string };

export const checkPermissions: Check = async (install) => {
  const { world, namespace, running, product } = install;
  // In a hosted cluster the functions use a kubeconfig, not their account.
  const hosted = spansClusters(running);
  const accesses = await Promise.all(running.map((fn) => applicable(install, accessWithRival(fn))));
  const own = accesses.flat().filter(({ kind }) => !hosted || kind.cluster === 'management');
  // The dry-run component takes the rights to write away on purpose.
  const isUsed = (verb: string) => !install.settings.flag('DRY_RUN') || verb === 'get' || verb === 'list';
  const acting = [...runtimeAccess(namespace, running), ...own].map((each) => ({
    ...each,
    verbs: each.verbs.filter(isUsed),
  }));
  const watching = (await wantedSources(install)).map((each) => ({ ...each, verbs: ['get', 'list', 'watch'] }));
  const checkNet = async (holds: Held) => {
    const { name, folder } = SAFETY_NETS[holds];
    const { release } =
      declarations(product.functions, namespace).find((each) => each.name === gateOf(product, holds).fn) ?? {};
    const exists = await world.get(CRON_JOB, name, { namespace });
    return exists && release ? checkAccount(install, name, release.access, applyGate(folder)) : [];
  };

  const findings = await Promise.all([
    checkAccount(install, NAMES.account, acting, APPLY_OVERLAY),
    checkAccount(install, NAMES.sourcesAccount, watching, APPLY_OVERLAY),
    checkNet('pods'),
    checkNet('nodes'),
  ]);
  return findings.flat();
};

/**
 * Drops an optional component's rights unless the cluster serves one of its kinds. Kinds of the core group do not count,
 * as every cluster serves them.
 */
async function applicable(install: Install, access: Access[]): Promise<Access[]> {
  const telling = access.filter(({ component, kind }) => component && apiGroup(kind));
  return (await whereServed(install, telling)).length ? access : access.filter(({ component }) => !component);
}

async function checkAccount(install: Install, account: string, needs: Need[], fix: string): Promise<Finding[]> {
  if (!(await install.world.get(SERVICE_ACCOUNT, account, { namespace: install.namespace }))) {
    return [{ reason: 'MissingAccount', message: `There is no ServiceAccount ${account}.`, fix }];
  }
  const requests = (await whereServed(install, needs)).flatMap((need) =>
    need.verbs.flatMap((verb) => (need.names ?? [undefined]).map((name) => ({ ...need, verb, name }))),
  );
  const answers = await Promise.all(requests.map((request) => isAllowed(install, account, request)));
  const denied = requests.filter((_, index) => !answers[index]);
  if (!denied.length) return [];

  const verbsOn = new Map<string, Set<string>>();
  for (const { verb, kind, subresource, name, namespace } of denied) {
    const resource = [resourceName(kind), subresource].filter(Boolean).join('/');
    const what = [resource, name].filter(Boolean).join(' ') + inNamespace(namespace);
    verbsOn.set(what, (verbsOn.get(what) ?? new Set<string>()).add(verb));
  }
  const described = [...verbsOn].map(([what, verbs]) => `${[...verbs].join('/')} ${what}`);
  const message = `ServiceAccount ${account} may not ${some(described, 8)}.`;
  const components = "Add the enabled functions' -openshift components to your overlay.";
  return [{ reason: 'MissingPermission', message, fix: denied.every(({ component }) => component) ? components : fix }];
}

async function isAllowed(install: Install, account: string, request: Need & { verb: string; name?: string }) {
  const { kind, verb, subresource, name, namespace } = request;
  const spec = {
    user: `system:serviceaccount:${install.namespace}:${account}`,
    groups: ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${install.namespace}`],
    resourceAttributes: { group: apiGroup(kind), resource: kind.plural, subresource, verb, name, namespace },
  };
  try {
    const call = { method: 'POST', path: resourcePath(REVIEW), body: { spec } } as const;
    return (await install.management.call<{ status: { allowed: boolean } }>(call)).status.allowed;
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    const missing = new MissingPermission('create', REVIEW);
    install.remarks.error(missing.message);
    throw missing;
  }
}
