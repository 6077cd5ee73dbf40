// What the API server would have refused, of the fields that the functions take on trust. A function that checks its
// own objects, as for a PerformanceProfile, reports a fault in its plan and needs no shape here.
import * as v from 'valibot';
import { isRecord } from '../../data/json.js';
import { isDnsSubdomain } from '../../kube/names.js';
import { parseMillis } from '../../kube/quantity.js';

type Shape = v.GenericSchema;

const TEXT = v.string('must be text, in quotes if it looks like a number or a boolean');
const FLAG = v.boolean('must be true or false');
const NUMBER = v.number('must be a number');
const NOT_A_COUNT = 'must be a whole number';
const COUNT = v.pipe(v.number(NOT_A_COUNT), v.integer(NOT_A_COUNT), v.minValue(0, NOT_A_COUNT));
const CPU = v.custom(
  (value) =>
    (typeof value === 'string' || typeof value === 'number') && parseMillis(String(value).trim()) !== undefined,
  'must be a quantity, such as 500m or 2',
);
/** valibot's object schemas accept an array, so a list in place of a map has to be refused here. */
const MAP = v.custom<Record<string, unknown>>(isRecord, 'must be a map');
const TEXTS = v.pipe(MAP, v.record(v.string(), TEXT));

const list = (item: Shape): Shape => v.array(item, 'must be a list');

function map(optional: Record<string, Shape>, required: Record<string, Shape> = {}): Shape {
  const entries = Object.entries(optional).map(([name, shape]) => [name, v.optional(shape)] as const);
  return v.pipe(MAP, v.object({ ...Object.fromEntries(entries), ...required }, 'is missing'));
}

const REQUIREMENTS = list(map({ key: TEXT, operator: TEXT, values: list(TEXT) }));
const SELECTOR = map({ matchLabels: TEXTS, matchExpressions: REQUIREMENTS });
const TERM = map({ matchExpressions: REQUIREMENTS, matchFields: REQUIREMENTS });
const NAMED = map({ name: TEXT });
const CONDITIONS = list(map({ type: TEXT, status: TEXT, reason: TEXT, message: TEXT, lastTransitionTime: TEXT }));
const TAINTS = list(map({ key: TEXT, value: TEXT, effect: TEXT, timeAdded: TEXT }));
const RESOURCES = map({ requests: map({ cpu: CPU }), limits: map({ cpu: CPU }) });
const CONTAINERS = list(map({ name: TEXT, image: TEXT, imagePullPolicy: TEXT, resources: RESOURCES }));
const CONTAINER_STATUSES = list(map({ name: TEXT, ready: FLAG }));

const POD_SPEC = map(
  {
    initContainers: CONTAINERS,
    nodeName: TEXT,
    nodeSelector: TEXTS,
    os: NAMED,
    imagePullSecrets: list(NAMED),
    schedulingGates: list(NAMED),
    tolerations: TAINTS,
    volumes: list(map({ image: map({ reference: TEXT }) })),
    resources: RESOURCES,
    overhead: map({ cpu: CPU }),
    affinity: map({
      nodeAffinity: map({
        requiredDuringSchedulingIgnoredDuringExecution: map({ nodeSelectorTerms: list(TERM) }),
        preferredDuringSchedulingIgnoredDuringExecution: list(map({ weight: COUNT }, { preference: TERM })),
      }),
    }),
  },
  { containers: CONTAINERS },
);

const METADATA = map(
  {
    namespace: TEXT,
    uid: TEXT,
    generation: NUMBER,
    creationTimestamp: TEXT,
    deletionTimestamp: TEXT,
    labels: TEXTS,
    annotations: TEXTS,
    finalizers: list(TEXT),
    ownerReferences: list(map({ apiVersion: TEXT, kind: TEXT, name: TEXT, controller: FLAG })),
  },
  { name: v.pipe(TEXT, v.check(isDnsSubdomain, 'is not a Kubernetes name')) },
);

const TUNED_PROFILES = list(map({ name: TEXT, data: TEXT }));
const TUNED_MATCHES: Shape = list(map({ label: TEXT, value: TEXT, type: TEXT, match: v.lazy(() => TUNED_MATCHES) }));

const MIRRORS = list(map({ source: TEXT, mirrors: list(TEXT) }));
const DISRUPTION = map({ path: TEXT, name: TEXT, actions: list(map({ type: TEXT })) });

const ANY_OBJECT = map({ spec: MAP, status: map({ conditions: CONDITIONS }) }, { metadata: METADATA });

const BY_KIND = new Map(
  Object.entries({
    ConfigMap: map({ data: TEXTS }),
    Secret: map({ type: TEXT, data: TEXTS, stringData: TEXTS }),
    Node: map({
      spec: map({ taints: TAINTS, providerID: TEXT, unschedulable: FLAG }),
      status: map({ nodeInfo: map({ architecture: TEXT, kubeletVersion: TEXT, osImage: TEXT, kernelVersion: TEXT }) }),
    }),
    Pod: map(
      {
        status: map({ phase: TEXT, containerStatuses: CONTAINER_STATUSES, initContainerStatuses: CONTAINER_STATUSES }),
      },
      { spec: POD_SPEC },
    ),
    MachineConfigPool: map({
      spec: map({ nodeSelector: SELECTOR, machineConfigSelector: SELECTOR, configuration: NAMED, paused: FLAG }),
    }),
    HostedControlPlane: map({ status: map({ nodeCount: NUMBER }) }),
    Tuned: map({
      spec: map({
        profile: TUNED_PROFILES,
        recommend: list(
          map({ profile: TEXT, priority: NUMBER, match: TUNED_MATCHES, machineConfigLabels: TEXTS, operand: MAP }),
        ),
      }),
    }),
    Profile: map({ spec: map({ config: map({ tunedProfile: TEXT }), profile: TUNED_PROFILES }) }),
    MachineConfig: map({
      spec: map({
        kernelArguments: list(TEXT),
        kernelType: TEXT,
        extensions: list(TEXT),
        config: map({
          storage: map({ files: list(map({ path: TEXT, contents: map({ source: TEXT }) })) }),
          systemd: map({ units: list(map({ name: TEXT, dropins: list(NAMED) })) }),
          passwd: map({ users: list(map({ name: TEXT, sshAuthorizedKeys: list(TEXT) })) }),
        }),
      }),
    }),
    KubeletConfig: map({ spec: map({ machineConfigPoolSelector: SELECTOR, kubeletConfig: MAP, logLevel: NUMBER }) }),
    ContainerRuntimeConfig: map({ spec: map({ machineConfigPoolSelector: SELECTOR, containerRuntimeConfig: MAP }) }),
    ImageContentSourcePolicy: map({ spec: map({ repositoryDigestMirrors: MIRRORS }) }),
    ImageDigestMirrorSet: map({ spec: map({ imageDigestMirrors: MIRRORS }) }),
    ImageTagMirrorSet: map({ spec: map({ imageTagMirrors: MIRRORS }) }),
    Image: map({ spec: map({ registrySources: v.pipe(MAP, v.record(v.string(), list(TEXT))) }) }),
    MachineConfiguration: map({
      spec: map({
        nodeDisruptionPolicy: map({ files: list(DISRUPTION), units: list(DISRUPTION), sshkey: DISRUPTION }),
      }),
    }),
    NodePool: map({ spec: map({ config: list(NAMED), tuningConfig: list(NAMED) }) }),
  }),
);

const TEMPLATE = map({}, { spec: POD_SPEC });
const JOB_SPEC = map({ parallelism: COUNT, template: TEMPLATE });

/** For an object of any kind that has a pod template. */
export const WORKLOAD = map({
  spec: map({ replicas: COUNT, parallelism: COUNT, template: TEMPLATE, jobTemplate: map({ spec: JOB_SPEC }) }),
});

/** The first field at fault and what is wrong with it, as in `spec.taints must be a list`. */
export const faultOf = (object: unknown, kind: string, also?: Shape): string | undefined =>
  firstFault(object, ANY_OBJECT, BY_KIND.get(kind), also);

export const podSpecFault = (spec: unknown): string | undefined => firstFault(spec, POD_SPEC);

function firstFault(value: unknown, ...shapes: (Shape | undefined)[]): string | undefined {
  for (const shape of shapes) {
    const [issue] = (shape && v.safeParse(shape, value, { abortEarly: true }).issues) ?? [];
    if (issue) return `${v.getDotPath(issue) ?? ''} ${issue.message}`;
  }
  return undefined;
}
