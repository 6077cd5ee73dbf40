import { groupBy } from '../data/group-by.js';
import { ALL, type DeclaredFunction, type FunctionDefinition, type SluiceFunction } from '../sdk/contract.js';
import { MissingSetting, SettingError, type Topology, type Settings } from '../sdk/settings.js';

export const enableSetting = (name: string): string => `ENABLE_${name.toUpperCase().replaceAll('-', '_')}`;

export const declareFunction = (definition: FunctionDefinition, topology: Topology): DeclaredFunction => ({
  ...definition.declare(topology),
  name: definition.name,
});

export function createFunction(definition: FunctionDefinition, settings: Settings): SluiceFunction {
  const fn = { ...definition.create(settings), ...declareFunction(definition, settings) };
  // A dry run beside the stock controller is how a takeover is rehearsed.
  const ignoresRival = fn.rival && (fn.rival.isIntended?.(settings) || settings.flag('DRY_RUN'));
  return ignoresRival ? { ...fn, rival: undefined } : fn;
}

export interface Selection {
  running: SluiceFunction[];
  /** The functions that cannot run, grouped by the cause: a bad setting, or whatever else `create` threw. */
  stopped: { names: string[]; cause: string; harmless: boolean }[];
  /** False if the settings name no function. */
  chosen: boolean;
  /** A mistake in `FUNCTIONS` itself. The server does not start with one. */
  error?: SettingError;
}

/**
 * `FUNCTIONS` selects; failing that, each `ENABLE_<NAME>` does. With neither, none runs on Knative, where an install
 * must choose, and elsewhere all that have their required settings. Never throws.
 */
export function selectFunctions(definitions: FunctionDefinition[], settings: Settings): Selection {
  const known = definitions.map(({ name }) => name);
  const listed = settings.list('FUNCTIONS').map((name) => name.toLowerCase());
  const unknown = listed.find((name) => !known.includes(name));
  const error =
    unknown === undefined
      ? undefined
      : new SettingError('FUNCTIONS', `names ${JSON.stringify(unknown)}, which is not one of ${known.join(', ')}`);

  // A switch that is neither true nor false counts as on here, so that it is reported below.
  const switchOf = (name: string) => settings.optional(enableSetting(name))?.toLowerCase();
  const isNamed = (name: string) => (listed.length ? listed.includes(name) : (switchOf(name) ?? 'false') !== 'false');
  const chosen = known.some(isNamed);
  const isCandidate = (name: string) => (chosen ? isNamed(name) : !settings.optional('K_SERVICE') && !switchOf(name));

  const create = (definition: FunctionDefinition): SluiceFunction => {
    if (!listed.length) settings.flag(enableSetting(definition.name));
    if (isCandidate(definition.name)) return createFunction(definition, settings);
    const setting = listed.length ? 'FUNCTIONS' : enableSetting(definition.name);
    throw new SettingError(setting, `must enable ${definition.name}, as the rest of its group cannot run without it`);
  };

  const selection: Selection = { running: [], stopped: [], chosen, error };
  // The functions of one group run together or not at all.
  for (const group of groupBy(definitions, ({ name, group = name }) => group).values()) {
    const names = group.map(({ name }) => name).filter(isCandidate);
    if (!names.length) continue;
    try {
      selection.running.push(...group.map(create));
    } catch (thrown) {
      const cause = thrown instanceof Error ? thrown.message : String(thrown);
      // Nobody asked for this function, so a setting that it lacks is no fault.
      selection.stopped.push({ names, cause, harmless: !chosen && thrown instanceof MissingSetting });
      selection.running.push(...group.flatMap((definition) => standIn(definition, settings)));
    }
  }
  return selection;
}

/** What runs in place of a stopped function, if anything. A release takes no key, so every event runs it for all objects. */
function standIn(definition: FunctionDefinition, { namespace }: Settings): SluiceFunction[] {
  const declared = declareFunction(definition, { namespace });
  const { release, releasesIfStopped, watches } = declared;
  if (!release || !releasesIfStopped) return [];
  return [
    {
      ...declared,
      watches: watches.map((watch) => ({ ...watch, keys: () => [ALL] })),
      observe: (_key, world) => release.observe(ALL, world),
      decide: (observed, now) => release.decide(observed, now),
    },
  ];
}
