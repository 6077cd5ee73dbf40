// Checks the adapter pod of each source. Knative calls a source ready while its old pod runs, even if the new one cannot start.
import { SOURCE_NAME } from '../../kube/adapters.js';
import { matches } from '../../kube/selectors.js';
import type { Finding, Install } from './install.js';
import { allNamespaces } from './namespaces.js';
import { isReady, livePods, stuckPod } from './pods.js';
import type { ApiServerSource } from './source-coverage.js';

/** Linux refuses to start a program if one of its environment variables is longer than this. */
const VARIABLE_BYTES = 128 * 1024;
const WARN_FROM = 3 / 4;

export async function checkAdapter(install: Install, source: ApiServerSource): Promise<Finding[]> {
  const { name } = source.metadata;
  const labels = `${SOURCE_NAME}=${name}`;
  const stuck = await stuckPod(install, labels, `ApiServerSource ${name}`);
  if (stuck.length || (await livePods(install, labels)).some(isReady)) return stuck;
  return [
    {
      reason: 'NoAdapter',
      message: `ApiServerSource ${name} has no ready pod, so its events are lost.`,
      fix: `If this lasts: kubectl describe -n ${install.namespace} deployments,pods -l ${labels}`,
    },
  ];
}

/** If a source has a namespaceSelector, even an empty one, Knative lists every match in one variable of its adapter. */
export async function checkNamespaceLimit(install: Install, { metadata, spec }: ApiServerSource): Promise<Finding[]> {
  if (!spec?.namespaceSelector) return [];
  const names = (await allNamespaces(install))
    .filter((each) => matches(spec.namespaceSelector, each.metadata.labels))
    .map((each) => each.metadata.name);
  const share = JSON.stringify({ names, resources: spec.resources }).length / VARIABLE_BYTES;
  if (share < WARN_FROM) return [];

  const over = share >= 1;
  const usage = `The names of its ${names.length} namespaces take ${Math.floor(share * 100)}% of the 128 KiB that fit`;
  return [
    {
      reason: over ? 'TooManyNamespaces' : 'ManyNamespaces',
      message: `ApiServerSource ${metadata.name} ${over ? 'cannot' : 'will soon be unable to'} start a pod. ${usage}.`,
      fix: 'Narrow its namespaceSelector, as docs/install-options.md describes under "Many namespaces".',
      advice: over ? undefined : true,
    },
  ];
}
