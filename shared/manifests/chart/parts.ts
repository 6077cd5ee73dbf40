// Which folder of eventing/ each value turns on.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { EVENTING } from '../files.js';
import { and, not, or } from './template.js';

export interface Part {
  folder: string;
  condition: string;
}

export const ALWAYS = 'true';
export const DRY_RUN = '.Values.dryRun';
export const ENABLED = '(ne (toString .Values.enabled) "false")';
const OPENSHIFT = '.Values.openshift';
const CERT_MANAGER = '((.Values.webhook).certManager).enabled';

export const functionOn = (name: string): string => `(index .Values.functions "${name}")`;

/** Not `eq`, which fails on the false that YAML makes of a bare `off`. */
const gateIs = (holds: string, ...choices: string[]): string =>
  `(has .Values.gates.${holds} (list ${choices.map((choice) => `"${choice}"`).join(' ')}))`;

/** These change what comes before them, so their order counts. */
const LAST_COMPONENTS: Record<string, string> = {
  'openshift-uids': OPENSHIFT,
  'own-redis': '.Values.redis.existingSecret',
  'dry-run': DRY_RUN,
};

function conditionOf(component: string): string {
  if (component === 'service') return ALWAYS;
  if (component === 'placement-validation') return and(functionOn('pod-placement'), functionOn(component));
  const owner = /^(.+)-openshift$/.exec(component)?.[1];
  return owner ? and(OPENSHIFT, functionOn(owner)) : functionOn(component);
}

/** Tuning is left to kustomize: taking it over is a procedure, not a value. */
const components = (): [string, string][] => [
  ...readdirSync(path.join(EVENTING, 'components'))
    .filter((name) => existsSync(path.join(EVENTING, 'components', name, 'kustomization.yaml')))
    .filter((name) => !name.startsWith('tuning') && !(name in LAST_COMPONENTS))
    .sort()
    .map((name): [string, string] => [name, conditionOf(name)]),
  ...Object.entries(LAST_COMPONENTS),
];

const gates = (holds: string): Part[] => [
  { folder: `gates/${holds}`, condition: gateIs(holds, 'policy', 'policy-v1beta1') },
  { folder: `gates/${holds}-v1beta1`, condition: gateIs(holds, 'policy-v1beta1') },
  { folder: `gates/${holds}-webhook`, condition: gateIs(holds, 'webhook') },
];

const WEBHOOK = or(gateIs('pods', 'webhook'), gateIs('nodes', 'webhook'));

/** In the order in which kustomize would take them: a part's patches reach only the parts before it. */
export const parts = (): Part[] => [
  { folder: 'base', condition: ALWAYS },
  ...components().map(([name, condition]) => ({ folder: `components/${name}`, condition })),
  ...gates('pods'),
  ...gates('nodes'),
  { folder: 'gates/safety-net', condition: gateIs('pods', 'policy', 'policy-v1beta1', 'webhook') },
  // Not only with an admission gate: a kubelet may register with the taint by itself.
  { folder: 'gates/node-safety-net', condition: and(functionOn('static-pod-gate'), not(DRY_RUN)) },
  { folder: 'gates/webhook', condition: WEBHOOK },
  { folder: 'gates/webhook/openshift', condition: and(OPENSHIFT, not(CERT_MANAGER)) },
  { folder: 'gates/webhook/cert-manager', condition: and(WEBHOOK, CERT_MANAGER) },
  { folder: 'alerts', condition: '.Values.alerts' },
];
