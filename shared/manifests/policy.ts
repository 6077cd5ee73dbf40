// Fills in confinement.yaml for the built-in functions, keeping its comments.
import { isMap, isSeq, parseAllDocuments } from 'yaml';
import { NAMES } from '../kube/install.js';
import { runtimeAccess } from '../runtime/timers/ping-source.js';
import type { FunctionDefinition } from '../sdk/contract.js';
import { DEFAULT_NAMESPACE as namespace } from '../sdk/settings.js';
import { admissionsOf, gateAccess } from '../webhook/names.js';
import { coveredBy, fieldsByResource, resourceRules } from './confinement.js';
import { readText } from './files.js';

const ACCOUNTS = [
  NAMES.account,
  NAMES.webhook,
  NAMES.safetyNet,
  NAMES.nodeSafetyNet,
  NAMES.preDelete,
  NAMES.postDelete,
];

export function confinementPolicy(definitions: FunctionDefinition[]): object[] {
  const declarations = definitions.map((each) => each.declare({ namespace }));
  const rights = {
    functions: [...runtimeAccess(namespace, declarations), ...declarations.flatMap(({ access }) => access)],
    releases: declarations.flatMap(({ release }) => release?.access ?? []),
    webhook: gateAccess(admissionsOf(definitions, namespace), namespace),
  };
  const all = Object.values(rights).flat();
  const users = ACCOUNTS.map((name) => `system:serviceaccount:${namespace}:${name}`);

  const documents = parseAllDocuments(readText('../shared/manifests/confinement.yaml'));
  const policy = documents[0];
  const variables = policy?.getIn(['spec', 'variables']);
  if (!policy || !isSeq(variables)) throw new Error('confinement.yaml must begin with the policy');
  policy.setIn(['spec', 'matchConstraints', 'resourceRules'], policy.createNode(resourceRules(all)));
  policy.setIn(
    ['spec', 'matchConditions', 0, 'expression'],
    `request.userInfo.username in ${JSON.stringify(users, null, 2)}`,
  );
  for (const [name, access] of Object.entries(rights)) {
    const variable = variables.items.filter(isMap).find((item) => item.get('name') === name);
    variable?.set('expression', fieldsByResource(coveredBy(all, access)));
  }
  return documents;
}
