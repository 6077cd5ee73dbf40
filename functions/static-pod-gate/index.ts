// Lifts a new node's startup taint once its DaemonSets, CSI drivers, conditions and static pods are there.
import { CONFIG_MAP, EVENT, NODE, POD } from '../../shared/kube/kinds.js';
import { MACHINE_CONFIG } from '../../shared/kube/pools.js';
import { ALL, type Access, type Reconciler, type FunctionDefinition } from '../../shared/sdk/contract.js';
import { admission } from './admit.js';
import { CONFIG_NAME } from './config.js';
import { decide, type Observed } from './decide.js';
import { describe } from './describe.js';
import { CONDITION, GATE_LABEL, GATE_TAINTS } from './gate.js';
import { CSI_NODE, DAEMON_SET } from './kinds.js';
import { nodeOfMirror } from './mirror-pods.js';
import { Observer } from './observe.js';
import { observeHeld, release } from './release.js';

/** Admission or the kubelet puts the taint and the label on, so they may only be removed. */
const LIFT_GATE: Access[] = [
  {
    kind: NODE,
    verbs: ['patch'],
    fields: [
      ...GATE_TAINTS.map(({ key }) => `-spec.taints.${key}:*`),
      `-metadata.labels.${GATE_LABEL}`,
      'metadata.annotations.kube-sluice.dev/*',
    ],
  },
  { kind: NODE, subresource: 'status', verbs: ['patch'], fields: [`status.conditions.${CONDITION}`] },
];

export const staticPodGate: FunctionDefinition = {
  name: 'static-pod-gate',
  declare: ({ namespace }) => ({
    watches: [
      { kind: NODE, keys: ({ name }) => [name], source: { selector: GATE_LABEL } },
      { kind: NODE, keys: ({ name }) => [name], source: { component: 'watch-all-nodes' } },
      {
        kind: POD,
        keys: ({ body }) => nodeOfMirror(body),
        source: { owner: NODE, mode: 'Resource', component: 'watch-mirror-pods' },
      },
      { kind: CONFIG_MAP, keys: ({ name }) => (name === CONFIG_NAME ? [ALL] : []), source: { namespace } },
      // No source: it would need the right to list every MachineConfig, and a held node is checked often anyway.
      { kind: MACHINE_CONFIG, keys: () => [ALL] },
    ],
    access: [
      { kind: NODE, verbs: ['get', 'list'] },
      ...LIFT_GATE,
      { kind: POD, verbs: ['list'] },
      { kind: DAEMON_SET, verbs: ['get'] },
      { kind: CSI_NODE, verbs: ['get'] },
      { kind: CONFIG_MAP, verbs: ['get'], namespace, names: [CONFIG_NAME] },
      { kind: EVENT, verbs: ['create'] },
      { kind: MACHINE_CONFIG, verbs: ['get'], component: 'openshift' },
    ],
    admission,
    release: {
      holds: 'nodes',
      access: [
        { kind: NODE, verbs: ['list'] },
        ...LIFT_GATE,
        { kind: CONFIG_MAP, verbs: ['get'], namespace, names: [CONFIG_NAME] },
      ],
      observe: (_key, world) => observeHeld(world, namespace),
      decide: release,
    },
  }),
  create({ namespace }): Reconciler<Observed> {
    const observer = new Observer(namespace);
    return { observe: (key, world) => observer.observe(key, world), decide, describe };
  },
};
