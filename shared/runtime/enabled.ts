import type { DeclaredFunction, FunctionDefinition, SluiceFunction } from '../sdk/contract.js';
import { MissingSetting, SettingError, type Topology, type Settings } from '../sdk/settings.js';

export const enableSetting = (name: string): string => `ENABLE_${name.toUpperCase().replaceAll('-', '_')}`;

export const declareFunction = (definition: FunctionDefinition, topology: Topology): DeclaredFunction => ({
  ...definition.declare(topology),
  name: definition.name,
});

export const createFunction = (definition: FunctionDefinition, settings: Settings): SluiceFunction => ({
  ...definition.create(settings),
  ...declareFunction(definition, settings),
});

/**
 * `FUNCTIONS` selects; failing that, each `ENABLE_<NAME>` does. With neither, none runs on Knative, where an install
 * must choose, and elsewhere all that have their required settings.
 */
export function chosenDefinitions(definitions: FunctionDefinition[], settings: Settings) {
  const listed = settings.list('FUNCTIONS');
  const unknown = listed.find((name) => !definitions.some((definition) => definition.name === name));
  if (unknown) {
    const known = definitions.map(({ name }) => name).join(', ');
    throw new SettingError('FUNCTIONS', `names ${JSON.stringify(unknown)}, which is not one of ${known}`);
  }

  const isChosen = ({ name }: FunctionDefinition) =>
    listed.length ? listed.includes(name) : settings.flag(enableSetting(name));
  const chosen = definitions.filter(isChosen);
  const automatic = !chosen.length && !settings.optional('K_SERVICE');
  const candidates = automatic ? definitions.filter(({ name }) => !settings.optional(enableSetting(name))) : chosen;

  for (const { name, group } of candidates) {
    const absent = definitions.find((other) => group && other.group === group && !candidates.includes(other));
    if (!absent) continue;
    const setting = listed.length ? 'FUNCTIONS' : enableSetting(absent.name);
    throw new SettingError(setting, `must enable ${absent.name}, as ${name} cannot run without it`);
  }

  return { definitions: candidates, automatic };
}

export function enabledFunctions(all: FunctionDefinition[], settings: Settings): SluiceFunction[] {
  const { definitions, automatic } = chosenDefinitions(all, settings);
  return definitions.flatMap((definition) => {
    try {
      return createFunction(definition, settings);
    } catch (error) {
      if (automatic && error instanceof MissingSetting) return [];
      throw error;
    }
  });
}
