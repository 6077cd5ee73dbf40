// What `sluice explain` and `status` tell a tenant about the PodPlacementConfigs of a namespace.
import type { Review } from '../../../shared/cli/review.js';
import { unlessRefused } from '../../../shared/cli/session/world.js';
import { POD, type Pod } from '../../../shared/kube/kinds.js';
import { byName, keyOf } from '../../../shared/kube/objects.js';
import { matches, selectorText, type LabelSelector } from '../../../shared/kube/selectors.js';
import type { Plan, World } from '../../../shared/sdk/contract.js';
import { NAMESPACE_CONFIG, policyFor, type Config } from '../configs.js';
import { multiarch } from '../names.js';
import { listPlatforms } from '../placement.js';
import { isGated } from '../pod.js';

const NO_PREFERENCE = 'plugins.nodeAffinityScoring is not enabled, or lists no platform';

/** Trust the types only once `faultOf` has found nothing. */
function specOf({ spec }: Config): { priority: number; selector: LabelSelector } {
  const { priority, labelSelector } = (spec ?? {}) as { priority?: number; labelSelector?: LabelSelector | null };
  return { priority: priority ?? 0, selector: labelSelector ?? {} };
}

const faultOf = (config: Config): string | undefined => policyFor({}, [config], undefined).faults[0]?.message;

/** One row for each config of the pod's namespace, the strongest first: its priority, and whether it applies. */
export async function configsOf(pod: Pod, world: World): Promise<Record<string, string>> {
  const configs = await world.list(NAMESPACE_CONFIG, { namespace: pod.metadata.namespace }).catch(unlessRefused);
  const rows = (configs ?? [])
    .toSorted((a, b) => specOf(b).priority - specOf(a).priority || byName(a, b))
    .map((config) => [
      `Config ${config.metadata.name}`,
      `priority ${specOf(config).priority}, ${effectOn(pod, config)}`,
    ]);
  return Object.fromEntries(rows) as Record<string, string>;
}

/** A placed pod's annotation says which configs counted then. The configs and its labels may have changed since. */
function effectOn(pod: Pod, config: Config): string {
  const { labels, annotations } = pod.metadata;
  const recorded = (isGated(pod) ? '' : (annotations?.[multiarch('preferred-affinity-sources')] ?? ''))
    .split(',')
    .map((entry) => entry.split(':'))
    .filter(([, , source]) => source === `${NAMESPACE_CONFIG.kind}-${config.metadata.name}`)
    .map(([architecture = '', weight = '', , skipped]) => ({ text: `${architecture} (weight ${weight})`, skipped }));
  const outcomes = recorded.map(({ text, skipped }) => (skipped ? `${text} skipped` : text)).join(', ');
  if (recorded.some(({ skipped }) => !skipped)) return `applied: ${outcomes}`;
  if (outcomes) return `added nothing: ${outcomes}, for an earlier preference or an image that was not read`;

  const fault = faultOf(config);
  if (fault) return `invalid: ${fault}`;
  const { selector } = specOf(config);
  if (!matches(selector, labels)) return `does not apply: the pod's labels do not match ${selectorText(selector)}`;
  const [source] = policyFor(labels, [config], undefined).sources;
  if (!source) return `does not apply: ${NO_PREFERENCE}`;
  if (isGated(pod)) return `selects the pod: ${listPlatforms(source.platforms)}`;
  return 'did not apply: it selects the pod now, but counts only while a new pod is placed';
}

function troubleOf(config: Config): Plan<'InvalidConfig'>[] {
  const message = faultOf(config);
  const subject = { kind: NAMESPACE_CONFIG, target: config };
  return message ? [{ key: keyOf(config.metadata), subject, reason: 'InvalidConfig', message, warn: true }] : [];
}

export const configReview: Review = {
  fn: 'pod-placement',
  kind: NAMESPACE_CONFIG,

  async survey(world, namespace) {
    return { plans: (await world.list(NAMESPACE_CONFIG, { namespace, optional: true })).flatMap(troubleOf), notes: [] };
  },

  async explain(config: Config, { world }) {
    const plans = troubleOf(config);
    if (plans.length) return { sees: {}, plans };
    const { priority, selector } = specOf(config);
    const labels = selectorText(selector);
    const { namespace } = config.metadata;
    const pods = await world.list({ ...POD, metadataOnly: true }, { namespace, labels }).catch(unlessRefused);
    const [source] = policyFor(
      {},
      [{ ...config, spec: { ...(config.spec ?? {}), labelSelector: {} } }],
      undefined,
    ).sources;
    const sees = {
      Priority: String(priority),
      Selects: `${labels || 'every pod'}${pods ? `: ${pods.length} of the pods that exist now` : ''}`,
      Prefers: source ? listPlatforms(source.platforms) : `nothing: ${NO_PREFERENCE}`,
    };
    return { sees, plans };
  },
};
