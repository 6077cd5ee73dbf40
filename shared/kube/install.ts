// The names of what an install consists of. The server, the command and the generated manifests all take them from here.

export const NAMES = {
  service: 'sluice',
  /** The ConfigMap. */
  settings: 'sluice',
  account: 'sluice',
  sourcesAccount: 'sluice-sources',
  /** The base's ApiServerSource. It watches the adapters' pods, and components add built-in kinds to it. */
  coreSource: 'sluice-core',
  timer: 'sluice-timer',
  resync: 'sluice-resync',
  redis: 'sluice-redis',
  redisSecret: 'sluice-redis',
  podGate: 'sluice-pod-gate',
  nodeGate: 'sluice-node-gate',
  safetyNet: 'sluice-safety-net',
  nodeSafetyNet: 'sluice-node-safety-net',
  /** The chart's two uninstall Jobs, and their accounts. */
  preDelete: 'sluice-pre-delete',
  postDelete: 'sluice-post-delete',
  /** The policy that confines the accounts to the fields that they write. */
  confinement: 'sluice-confinement',
  /** The webhook's Deployment, Service, account and Secret. */
  webhook: 'sluice-gate',
  /** What every manifest has in place of Sluice's image. */
  imagePlaceholder: 'kube-sluice',
};

/** An apply removes nothing, so what a function or a version leaves behind is pruned or deleted by this label. */
export const FUNCTION_LABEL = 'kube-sluice.dev/function';

/** Selects the policies, bindings and webhook configurations that gate. */
export const GATE_LABELS = 'app.kubernetes.io/part-of=sluice,app.kubernetes.io/component=gate';

/** The pods of an `openshift-*` namespace are gated only if it has this label, whatever else the config selects. */
export const awaitsOptIn = ({ name, labels }: { name: string; labels?: Record<string, string> }): boolean =>
  name.startsWith('openshift-') && labels?.['kube-sluice.dev/placement'] !== 'on';
