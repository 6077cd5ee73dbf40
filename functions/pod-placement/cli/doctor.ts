import { NAMES } from '../../../shared/kube/install.js';
import { apiGroup } from '../../../shared/kube/objects.js';
import type { DoctorFacts } from '../../../shared/cli/doctor/facts.js';
import { CLUSTER_CONFIG } from '../configs.js';
import { GATE } from '../names.js';
import { containersOf, type Check, type Finding } from '../../../shared/cli/doctor/install.js';
import { NODE } from '../../../shared/kube/kinds.js';
import { KNATIVE_SERVICE } from '../../../shared/kube/knative.js';
import { imageInspector } from './images.js';

export const doctor: DoctorFacts = {
  replaces: { name: 'the Multiarch Tuning Operator', deployment: 'pod-placement-controller' },
  gate: { holds: 'pods', schedulingGate: GATE, config: { kind: CLUSTER_CONFIG, name: 'cluster' } },
  ownGroups: [apiGroup(CLUSTER_CONFIG)],
  machineSettings: ['REGISTRY_ALLOW_LOOPBACK'],
  serverSettings: ['REGISTRY_CLOUD_LOGINS'],
};

export const checkArchitectures: Check = async (install): Promise<Finding[]> => {
  const { world, namespace } = install;
  const service = await world.get(KNATIVE_SERVICE, NAMES.service, { namespace });
  const image = install.image ?? containersOf(service?.spec)[0]?.image;
  const nodes = await world.list({ ...NODE, cluster: 'management' });
  const present = nodes.flatMap(({ metadata: { labels = {} }, status }) =>
    labels['kubernetes.io/os'] === 'windows'
      ? []
      : labels['kubernetes.io/arch'] || status?.nodeInfo?.architecture || [],
  );
  // With --image the user asks about that image; otherwise a cluster of one architecture has shown that it runs.
  if (!image || (!install.image && new Set(present).size < 2)) return [];

  const secrets = (service?.spec?.template?.spec?.imagePullSecrets ?? []).flatMap(({ name }) => name || []);
  const pullSecrets = secrets.map((name) => ({ name, namespace }));
  const answer = await imageInspector(world, install.localSettings)({ image, os: 'linux', pullSecrets });
  if ('error' in answer) {
    const message = `${image} cannot be inspected from here: ${answer.error}.`;
    if (install.image) throw new Error(message);
    const fix = 'Check the same image under a name that you can reach: sluice doctor --image REF';
    return [{ reason: 'ImageUnknown', message, fix, advice: true }];
  }

  const built = answer.architectures;
  const lacking = [...new Set(present)].filter((architecture) => !built.includes(architecture)).sort();
  if (!lacking.length) return [];
  return [
    {
      reason: 'MissingArchitecture',
      message: `${image} runs on ${built.join(', ')}, so a cold start on a node of ${lacking.join(', ')} would fail.`,
      fix: 'npm run image -- REF, then kn func deploy --image REF --build=false --push=false',
    },
  ];
};
