import { findCondition } from '../../kube/conditions.js';
import { NAMES } from '../../kube/install.js';
import { KNATIVE_SERVICE } from '../../kube/knative.js';
import { complaintOf, managementKind, notReady } from './install.js';
import type { Check, Resource } from './install.js';
import { stuckPod } from './pods.js';

const VISIBILITY = 'networking.knative.dev/visibility';
const REVISION = managementKind<Resource<unknown>>('serving.knative.dev/v1', 'Revision', 'revisions');
const IF_FULL = 'In a cluster that can be full, set its minimum scale to 1. ';

export const checkService: Check = async (install) => {
  const { world, namespace } = install;
  const fix = `As in docs/install.md: kn func deploy -n ${namespace} --image IMAGE --build=false --push=false`;
  const service = await world.get(KNATIVE_SERVICE, NAMES.service, { namespace });
  if (!service) return [{ reason: 'NoService', message: `There is no Knative Service ${NAMES.service}.`, fix }];

  const latest = service.status?.latestCreatedRevisionName;
  const revision = latest ? await world.get(REVISION, latest, { namespace }) : undefined;
  const complaint = complaintOf(revision);
  const says = `Revision ${latest ?? ''} says ${complaint ?? 'nothing'}`;
  const findings = [
    ...notReady(KNATIVE_SERVICE, service, complaint && says),
    // A Service stays ready while the pod that should wake it waits for room.
    ...(await stuckPod(install, `serving.knative.dev/service=${NAMES.service}`, 'the Service', IF_FULL)),
  ];
  if (revision && findCondition(revision, 'Ready')?.status === 'False') {
    const message = `The newest revision has failed, and Knative does not try it again once the cause is mended. ${says}`;
    findings.push({ reason: 'RevisionFailed', message, fix: `Mend the cause, and deploy again. ${fix}` });
  }
  if (service.metadata.labels?.[VISIBILITY] !== 'cluster-local') {
    findings.push({
      reason: 'PublicService',
      message: 'The Service has a public route, so anyone who reaches the ingress can send it events.',
      fix: `kubectl label -n ${namespace} --overwrite ksvc/${NAMES.service} ${VISIBILITY}=cluster-local`,
    });
  }
  const account = service.spec?.template?.spec?.serviceAccountName ?? 'default';
  if (account !== NAMES.account) {
    const message = `The Service runs as ServiceAccount ${account}, but the roles are bound to ${NAMES.account}.`;
    findings.push({ reason: 'WrongAccount', message, fix });
  }
  return findings;
};
