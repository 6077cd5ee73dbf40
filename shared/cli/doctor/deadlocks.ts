// A gate that holds what the function needs in order to start can never be lifted.
import { NAMES } from '../../kube/install.js';
import { NODE } from '../../kube/kinds.js';
import { isEmptySelector, matches } from '../../kube/selectors.js';
import { messageOf } from '../output/wording.js';
import { factsOf, gateOf } from '../product.js';
import { unlessRefused } from '../session/world.js';
import { wouldGatePod } from './admission.js';
import { gatesOn } from './gate-objects.js';
import { managementKind, type Check, type Finding, type Install, type Resource } from './install.js';
import { allNamespaces, namespaceOfHost, ON_THE_PATH } from './namespaces.js';
import { redisUrl } from './settings.js';

/** Knative creates an ExternalName Service named after ours. It points at the ingress that carries every event. */
const ROUTE = managementKind<Resource<{ externalName?: string }>>('v1', 'Service', 'services');

export const checkDeadlocks: Check = async (install) =>
  (await Promise.all([checkNamespaces(install), checkNodes(install), ...functionsOwn(install)])).flat();

const functionsOwn = ({ product, running, world, namespace }: Install): Promise<Finding[]>[] =>
  factsOf(product, 'deadlocks')
    .filter(({ fn }) => running.some(({ name }) => name === fn))
    .map(({ fact }) => fact(world, namespace));

/** Asks admission by a dry-run create. Reading our gate alone would miss its config and other policy engines. */
async function checkNamespaces(install: Install): Promise<Finding[]> {
  const { world, product, running, namespace } = install;
  const { fn } = gateOf(product, 'pods');
  if (!running.some(({ name }) => name === fn) && !(await gatesOn(install, 'pods')).length) return [];

  const redisHost = URL.parse((await redisUrl(install).catch(unlessRefused)) ?? '')?.hostname;
  const ingressHost = (await world.get(ROUTE, NAMES.service, { namespace }))?.spec?.externalName;
  const needed = [namespace, namespaceOfHost(redisHost), namespaceOfHost(ingressHost)];
  const names = (await allNamespaces(install))
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .map(({ metadata }) => metadata.name)
    .filter((name) => needed.includes(name) || ON_THE_PATH.test(name));

  const probed = names.map(async (name): Promise<Finding[]> => {
    const fix = `Keep ${name} out of spec.namespaceSelector: kubectl edit clusterpodplacementconfig/cluster`;
    try {
      const message = `New pods in namespace ${name} are gated, though the function may need them in order to start.`;
      return (await wouldGatePod(install, name)) ? [{ reason: 'GatedNamespace', message, fix }] : [];
    } catch (error) {
      const message = `Whether namespace ${name} is gated is not known, as a dry run was refused: ${messageOf(error)}`;
      return [{ reason: 'NamespaceUnknown', message, fix, advice: true }];
    }
  });
  return (await Promise.all(probed)).flat();
}

async function checkNodes(install: Install): Promise<Finding[]> {
  const gates = await gatesOn(install, 'nodes');
  if (!gates.length) return [];
  const hosts = (await install.world.list(NODE)).filter(({ spec }) =>
    (spec?.taints ?? []).every(({ key }) => !/^node-role\.kubernetes\.io\/(control-plane|master)$/.test(key)),
  );
  const selectors = gates.map(({ objectSelector }) => objectSelector);
  const coversAll =
    hosts.length > 0 && hosts.every(({ metadata }) => selectors.some((each) => matches(each, metadata.labels)));
  if (!selectors.some(isEmptySelector) && !coversAll) return [];
  return [
    {
      reason: 'EveryNodeGated',
      message: `Gate ${NAMES.nodeGate} selects every worker: if all are replaced at once, the function has nowhere to run.`,
      fix: `Keep one pool out of the objectSelector of ${gates.map(({ object }) => object).join(' and ')}.`,
    },
  ];
}
