import { KNATIVE_SERVICE } from '../../kube/knative.js';
import { apiGroup, type Kind } from '../../kube/objects.js';
import { PING_SOURCE } from '../../runtime/timers/ping-source.js';
import { resourceName } from '../output/wording.js';
import { distinctKinds } from '../session/functions.js';
import { factsOf } from '../product.js';
import { whereServed, type Check, type Finding } from './install.js';
import { API_SERVER_SOURCE } from './source-coverage.js';

export const checkApis: Check = async (install) => {
  const unserved = async (uses: { kind: Kind }[]) => distinctKinds(await whereServed(install, uses, false));
  const list = (kinds: Kind[]) => kinds.map(resourceName).join(', ');
  const findings: Finding[] = [];

  const knative = await unserved([KNATIVE_SERVICE, API_SERVER_SOURCE, PING_SOURCE].map((kind) => ({ kind })));
  if (knative.length) {
    const fix = 'Install Knative Serving and Knative Eventing.';
    findings.push({ reason: 'NoKnative', message: `The cluster does not serve ${list(knative)}.`, fix });
  }

  const isOurs = (kind: Kind) =>
    factsOf(install.product, 'ownGroups').some(({ fact }) => fact.includes(apiGroup(kind)));
  for (const { name, access, watches } of install.running) {
    // A missing kind reads as empty, which is harmless. But a source that watches a missing kind cannot start.
    const watched = watches.filter(({ source }) => source && !source.component);
    const kinds = await unserved([...watched, ...access.filter(({ kind }) => isOurs(kind))]);
    if (!kinds.length) continue;
    findings.push({
      reason: 'MissingCrd',
      message: `${name} is enabled, but the cluster does not serve ${list(kinds)}.`,
      fix: kinds.every(isOurs)
        ? 'kubectl apply --server-side -k eventing/crds'
        : `Install the operator that defines them, or take ${name} out of your overlay.`,
    });
  }
  return findings;
};
