// The files of eventing/ that follow from what the functions declare.
import { format, resolveConfig } from 'prettier';
import { NAMES } from '../kube/install.js';
import { runtimeAccess } from '../runtime/timers/ping-source.js';
import type { FunctionDefinition } from '../sdk/contract.js';
import { DEFAULT_NAMESPACE } from '../sdk/settings.js';
import { componentsOf, filesOf, labelled, watchComponentsOf } from './components.js';
import { HEADER } from './files.js';
import { groupsOf, toYaml } from './manifest.js';
import { confinementPolicy } from './policy.js';
import { functionRoles } from './rbac.js';
import { serviceFiles } from './service.js';
import { coreSource, OWN_ADAPTERS, sourceRoles } from './sources.js';
import { webhookFiles } from './webhook.js';

/** Each file's path under eventing/, and its text. */
export async function generate(definitions: FunctionDefinition[]): Promise<[string, string][]> {
  const declarations = definitions.map((each) => each.declare({ namespace: DEFAULT_NAMESPACE }));
  const components = [
    ...groupsOf(definitions, ({ name, group }) => group ?? name).flatMap(componentsOf),
    ...watchComponentsOf(definitions),
  ];
  const files: [string, object[]][] = [
    ['base/rbac.yaml', functionRoles(NAMES.timer, runtimeAccess(DEFAULT_NAMESPACE, declarations))],
    ['base/sources.yaml', [...sourceRoles(NAMES.coreSource, [OWN_ADAPTERS]), labelled(coreSource(), 'core')]],
    ['base/confinement.yaml', confinementPolicy(definitions)],
    ...components.flatMap(filesOf),
    ...serviceFiles(),
    ...webhookFiles(definitions),
  ];
  const style = { ...(await resolveConfig(import.meta.url)), parser: 'yaml' };
  return Promise.all(files.map(async ([file, objects]) => [file, await format(HEADER + toYaml(objects), style)]));
}
