import { FUNCTION_LABEL, NAMES } from '../../kube/install.js';
import { NODE, POD } from '../../kube/kinds.js';
import { apiGroup, sameKind, type Kind } from '../../kube/objects.js';
import { isEmptySelector } from '../../kube/selectors.js';
import { PING_SOURCE } from '../../runtime/timers/ping-source.js';
import { inNamespace, resourceName } from '../output/wording.js';
import { declarations, distinctKinds } from '../session/functions.js';
import { checkAdapter, checkNamespaceLimit } from './adapters.js';
import { APPLY_OVERLAY, notReady, whereServed, type Check, type Finding, type Install } from './install.js';
import { API_SERVER_SOURCE, covers, usableSources, wantedSources } from './source-coverage.js';
import type { ApiServerSource, Wanted } from './source-coverage.js';

export const checkSources: Check = async (install) => {
  const { world, namespace } = install;
  const listed = await world.list(API_SERVER_SOURCE, { namespace });
  const ours = listed.filter(({ spec }) => spec?.sink?.ref?.name === NAMES.service || !spec?.sink?.ref);
  const missing = (await wantedSources(install)).filter((wanted) => !ours.some((source) => covers(source, wanted)));
  const watches = declarations(install.product.functions, namespace).flatMap(({ watches }) => watches);
  const unserved = distinctKinds(await whereServed(install, watches, false));
  const faults = await Promise.all(ours.map((source) => faultsOf(install, source, unserved)));
  return [
    ...missing.map((wanted) => missingSource(wanted, ours)),
    ...faults.flat(),
    ...(await leftovers(install, ours)),
    ...(await checkPings(install)),
  ];
};

function missingSource(wanted: Wanted, sources: ApiServerSource[]): Finding {
  const { fn, kind, namespace, selector, component } = wanted;
  const reason = 'MissingSource';
  const narrowed = !namespace && sources.find((source) => covers(source, { ...wanted, within: [] }));
  if (narrowed) {
    const message = `ApiServerSource ${narrowed.metadata.name} leaves out namespaces that ${fn} must hear of.`;
    return { reason, message, fix: 'Widen its namespaceSelector in your overlay, and apply that.' };
  }
  const what = `${resourceName(kind)}${inNamespace(namespace)}${selector ? ` labelled ${selector}` : ''}`;
  return {
    reason,
    message: `No ApiServerSource tells ${fn} of ${what}, so it hears of them only at a resync.`,
    fix: component ? `Add eventing/components/${fn}-${component} to your overlay.` : APPLY_OVERLAY,
  };
}

async function faultsOf(install: Install, source: ApiServerSource, unserved: Kind[]): Promise<Finding[]> {
  const { name, namespace = '' } = source.metadata;
  const { resources = [], owner } = source.spec ?? {};
  const findings = [
    ...notReady(API_SERVER_SOURCE, source),
    ...(await checkAdapter(install, source)),
    ...(await checkNamespaceLimit(install, source)),
  ];

  const unknown = resources.find((resource) => unserved.some((kind) => sameKind(kind, resource)));
  if (unknown) {
    findings.push({
      reason: 'UnservedSource',
      message: `ApiServerSource ${name} cannot run: the cluster has no ${unknown.kind} of ${apiGroup(unknown)}.`,
      fix: `Take its component out of your overlay, and: kubectl delete -n ${namespace} apiserversource/${name}`,
    });
  }
  const busy = resources.find(
    (each) => [POD, NODE].some((kind) => sameKind(kind, each)) && isEmptySelector(each.selector),
  );
  if (busy && !owner) {
    findings.push({
      reason: 'NeverIdle',
      message: `ApiServerSource ${name} reports every ${busy.kind}, so the Service will hardly ever scale to zero.`,
      fix: 'If that is not meant, give it a selector or take watch-all-nodes out of your overlay.',
      advice: true,
    });
  }
  return findings;
}

/** Finds shipped sources that are no longer needed: no enabled function uses them, or the base's source covers the same. */
async function leftovers(install: Install, sources: ApiServerSource[]): Promise<Finding[]> {
  const core = sources.find(({ metadata }) => metadata.name === NAMES.coreSource);
  // While a bad setting stops a function, its sources would look unused.
  if (!core || !install.complete) return [];
  const beyondCore = (await usableSources(install)).filter((wanted) => !covers(core, wanted));
  return sources
    .filter((source) => source !== core && source.metadata.labels?.[FUNCTION_LABEL])
    .filter((source) => !beyondCore.some((wanted) => covers(source, { ...wanted, within: [] })))
    .map(({ metadata: { name } }) => ({
      reason: 'LeftoverSource',
      message: `No enabled function needs ApiServerSource ${name}, which keeps a pod running.`,
      fix: `kubectl delete -n ${install.namespace} apiserversource/${name}`,
      advice: true,
    }));
}

async function checkPings({ world, namespace, settings }: Install): Promise<Finding[]> {
  const losses = {
    [NAMES.timer]: 'no timer fires while the Service is at zero',
    [NAMES.resync]: 'a lost event is never made up for',
  };
  const found = Object.entries(losses).map(async ([name, loss]) => {
    const ping = await world.get(PING_SOURCE, name, { namespace });
    if (ping) return notReady(PING_SOURCE, ping);
    // A dry run sets no timer.
    if (name === NAMES.timer && settings.flag('DRY_RUN')) return [];
    return [{ reason: 'MissingPing', message: `There is no PingSource ${name}, so ${loss}.`, fix: APPLY_OVERLAY }];
  });
  return (await Promise.all(found)).flat();
}
