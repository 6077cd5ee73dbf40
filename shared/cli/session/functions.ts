// The functions as the install runs them, as far as the command can tell.
import { CONFIG_MAP } from '../../kube/kinds.js';
import { sameKind, type Kind } from '../../kube/objects.js';
import type { DeclaredFunction, FunctionDefinition } from '../../sdk/contract.js';
import { declareFunction } from '../../runtime/enabled.js';
import { Settings } from '../../sdk/settings.js';
import type { Environment } from '../output/terminal.js';
import { factsOf } from '../product.js';
import type { Invocation } from './invocation.js';

export const SETTINGS_NAME = 'sluice';
export const SETTINGS_KIND: typeof CONFIG_MAP = { ...CONFIG_MAP, cluster: 'management' };

/** What every function watches, may touch and releases, whether it is enabled or not. */
export const declarations = (definitions: FunctionDefinition[], namespace: string): DeclaredFunction[] =>
  definitions.map((definition) => declareFunction(definition, { namespace }));

export const distinctKinds = (uses: { kind: Kind }[]): Kind[] =>
  uses.map(({ kind }) => kind).filter((kind, index, all) => all.findIndex((each) => sameKind(each, kind)) === index);

export const installedSettings = (namespace: string, installed: Environment): Settings =>
  new Settings({ ...installed, POD_NAMESPACE: namespace, K_SERVICE: undefined });

/** The install's settings, overridden by the user's environment. */
export function localSettings({ env, product }: Invocation, namespace: string, installed: Environment = {}): Settings {
  const ofMachine = factsOf(product, 'machineSettings').flatMap(({ fact }) => fact);
  const portable = Object.entries(installed).filter(([name]) => !ofMachine.includes(name));
  const given = Object.entries(env).filter(([, value]) => value);
  const ofServer = factsOf(product, 'serverSettings').flatMap(({ fact }) => fact);
  const usable = [...portable, ...given].filter(([name]) => !ofServer.includes(name));
  return installedSettings(namespace, Object.fromEntries(usable));
}
