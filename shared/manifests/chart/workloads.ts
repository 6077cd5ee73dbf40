// The values that each workload takes: where it runs, its image, its resources, and its pods' labels and annotations.
import { NAMES } from '../../kube/install.js';
import type { Manifest } from '../manifest.js';
import { update } from './patch.js';
import { or, Value, When } from './template.js';

export interface Container {
  name?: string;
  image: unknown;
  env?: { name?: string; value?: unknown; valueFrom?: { secretKeyRef?: { name: unknown } } }[];
}

/** In parentheses, a missing map reads as empty: `--reuse-values` leaves out whatever the last release did not have. */
const DEPLOYMENT_VALUES: Record<string, string> = {
  [NAMES.redis]: '(.Values.redis)',
  [NAMES.webhook]: '(.Values.webhook)',
};

/** Where a workload has its pod template, and which values are its own. The uninstall Jobs go with the safety nets. */
function placeOf({ apiVersion, kind, metadata }: Manifest): { template: string; values?: string } | undefined {
  if (apiVersion === 'serving.knative.dev/v1') return { template: '/spec/template', values: '.Values' };
  if (kind === 'Deployment') return { template: '/spec/template', values: DEPLOYMENT_VALUES[metadata.name] };
  if (kind === 'Job') return { template: '/spec/template', values: '(.Values.safetyNet)' };
  if (kind === 'CronJob') return { template: '/spec/jobTemplate/spec/template', values: '(.Values.safetyNet)' };
  return undefined;
}

/** Template text for a map or a list. */
export const data = (value: unknown): string =>
  `(${Array.isArray(value) ? 'fromJsonArray' : 'fromJson'} \`${JSON.stringify(value)}\`)`;

export const ifSet = (value: string, otherwise?: unknown) => new When(value, new Value(`toJson ${value}`), otherwise);

/** `concat` appends the user's list to ours. Of two maps, `merge` lets ours win and `mergeOverwrite` the user's. */
const combined = (how: 'concat' | 'merge' | 'mergeOverwrite', value: string) => (ours: unknown) =>
  ours ? new When(value, new Value(`${how} ${data(ours)} ${value} | toJson`), ours) : ifSet(value);

export function bindWorkload(manifest: Manifest): void {
  const place = placeOf(manifest);
  if (!place) return;
  const { template, values } = place;
  if (!values) throw new Error(`the chart has no values for ${manifest.kind} ${manifest.metadata.name}`);
  const bind = (path: string, change: (old: unknown) => unknown) => update(manifest, template + path, change);

  bind('/metadata/labels', combined('merge', `${values}.podLabels`));
  bind('/metadata/annotations', combined('merge', `${values}.podAnnotations`));
  bind('/spec/nodeSelector', combined('mergeOverwrite', `${values}.nodeSelector`));
  bind('/spec/tolerations', combined('concat', `${values}.tolerations`));
  bind('/spec/affinity', () => ifSet(`${values}.affinity`));
  bind('/spec/containers/0/resources', combined('mergeOverwrite', `${values}.resources`));

  const secrets = [...new Set(['(.Values.global)', '.Values', values])].map((each) => `${each}.imagePullSecrets`);
  const allSecrets = new Value(`include "sluice.pullSecrets" (list ${secrets.join(' ')})`);
  bind('/spec/imagePullSecrets', () => new When(or(...secrets), allSecrets));

  const withImages = (value: string) => (containers: unknown) =>
    (containers as Container[] | undefined)?.map((container) => {
      const image = container.image as string;
      const source =
        image === NAMES.imagePlaceholder ? '.Values.image (print ":" .Chart.AppVersion)' : `${value} "${image}"`;
      return { ...container, image: new Value(`include "sluice.image" (list . ${source}) | quote`) };
    });
  bind('/spec/containers', withImages(`${values}.image`));
  bind('/spec/initContainers', withImages(`${values}.initImage`));
}
