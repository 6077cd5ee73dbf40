// What explain, plan and status look at: a cluster or a snapshot, and the functions as they are set up there.
import type { DeclaredFunction, SluiceFunction, World } from '../../sdk/contract.js';
import type { Kind } from '../../kube/objects.js';
import { selectFunctions } from '../../runtime/enabled.js';
import { DEPLOYMENT } from '../../runtime/rival.js';
import { spansClusters } from '../../runtime/server-settings.js';
import { Settings, type SettingError } from '../../sdk/settings.js';
import { managementKubeconfig } from './connection.js';
import { loginsBesideTheFunction } from './docker-logins.js';
import { declarations, localSettings, SETTINGS_NAME } from './functions.js';
import { readInstalled } from './installed.js';
import { UsageError, type Invocation, type Options } from './invocation.js';
import { checkNamespace, openSource, type Source } from './source.js';
import { stateReader } from './state.js';
import { isConfinedTo, narrowed } from './tenant.js';
import { CommandWorld, goesOnWithout } from './world.js';

export interface Session {
  world: World;
  /** For reads that only add to an answer: a missing permission is then a note, and no failure. */
  incidental: World;
  settings: Settings;
  running: SluiceFunction[];
  /** All functions; see `declarations`. */
  declared: DeclaredFunction[];
  now: number;
  /** False for a snapshot without `--at`: it may be of any age, so nothing in it can be called late. */
  knowsTime: boolean;
  /** True if the cluster is known to have no install in Sluice's namespace. */
  isUninstalled: boolean;
  /** For an object that is named without one. */
  defaultNamespace: string;
  /** Completes the remarks: on the reads that are still under way, and on what a snapshot turned out to lack. */
  finish(): Promise<void>;
}

export const sluiceNamespace = ({ env }: Invocation, options: Options): string =>
  new Settings({ POD_NAMESPACE: options.sluiceNamespace ?? env.POD_NAMESPACE }).namespace;

interface Given {
  source?: Source;
  /** Only these functions, of those that are enabled. */
  only?: string[];
  /** The kind that the question is about, if it is about one namespace. A tenant's rights then suffice. */
  within?: Kind;
}

export async function openSession(cli: Invocation, options: Options, given: Given = {}): Promise<Session> {
  const namespace = sluiceNamespace(cli, options);
  const source = given.source ?? (await openSource(cli, options, options.filename, [DEPLOYMENT]));
  const { isSnapshot } = source;
  if (options.namespace && !isSnapshot) await checkNamespace(source.reader, options.namespace);
  const asked = options.namespace ?? source.namespace;
  const isTenant = given.within && !isSnapshot && (await isConfinedTo(asked, given.within, source.reader));
  if (isTenant) cli.remarks.tenantOf = asked;
  const reader = isTenant ? narrowed(source.reader, asked) : source.reader;

  const readState = stateReader(cli, namespace);
  const note = (text: string) => cli.remarks.note(text);
  const asTenant = isTenant ? { refused: ({ plural }: Kind) => cli.remarks.unseen(plural) } : undefined;
  const incidental = new CommandWorld(
    reader,
    readState,
    asTenant ?? { note, error: (missing) => note(goesOnWithout(missing)) },
  );
  const world = new CommandWorld(reader, readState, asTenant ?? cli.remarks, loginsBesideTheFunction(cli));
  const installed = await readInstalled(world, namespace, incidental);
  const settings = localSettings(cli, namespace, installed.values);
  const running = runningFunctions(cli, settings, installed.configMap !== undefined, given.only);
  if (spansClusters(running) && !isSnapshot && !managementKubeconfig(cli, options)) {
    throw new UsageError(
      'this install manages a hosted cluster: name that with --kubeconfig, and its own with --management-kubeconfig',
    );
  }

  return {
    world,
    incidental,
    settings,
    running,
    declared: declarations(cli.product.functions, namespace),
    now: options.at ?? Date.now(),
    knowsTime: !isSnapshot || options.at !== undefined,
    isUninstalled: !isSnapshot && installed.isAbsent,
    defaultNamespace: source.namespace,
    async finish() {
      await Promise.all([world.settled(), incidental.settled()]);
      source.finish();
    },
  };
}

/** No bad setting ends the command: it is likely to be the very reason that something is stuck. */
function runningFunctions(
  { product, remarks }: Invocation,
  settings: Settings,
  installed: boolean,
  only?: string[],
): SluiceFunction[] {
  const where = `ConfigMap ${settings.namespace}/${SETTINGS_NAME}`;
  const cannotStart = (error: Error) =>
    remarks.error(`Sluice cannot start, as ${error.message}. Correct it in ${where} or in the environment.`);

  const { running, stopped, chosen, error } = selectFunctions(product.functions, settings);
  if (error) cannotStart(error);
  if (installed && !chosen) remarks.note(`${where} enables no function; this is what they would do if it did.`);
  try {
    if (settings.flag('DRY_RUN')) remarks.note('DRY_RUN is set, so the functions log their plans and write nothing.');
  } catch (error) {
    cannotStart(error as SettingError);
  }
  const isWanted = (name: string) => only?.includes(name) ?? true;
  for (const { names, cause, harmless } of stopped.filter((each) => each.names.some(isWanted))) {
    // A tenant cannot read the settings, so a missing one says nothing.
    if (harmless && remarks.tenantOf) continue;
    remarks[harmless ? 'note' : 'error'](
      `Left out ${names.join(', ')}: ${cause}. Set it in ${where} or in the environment.`,
    );
  }
  return running.filter(({ name }) => isWanted(name));
}
