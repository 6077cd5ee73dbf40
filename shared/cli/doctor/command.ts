import type { Command } from 'commander';
import { selectFunctions } from '../../runtime/enabled.js';
import { checkAdmission } from './admission.js';
import { checkApis } from './apis.js';
import { checkDeadlocks } from './deadlocks.js';
import { checkEventPath } from './event-path.js';
import { checkGates } from './gates.js';
import type { Check, Finding, Install } from './install.js';
import { checkPermissions } from './permissions.js';
import { checkService } from './service.js';
import { checkRedis, checkSettings } from './settings.js';
import { checkSources } from './sources.js';
import { checkStockControllers } from './stock-controllers.js';
import { styled, type Terminal } from '../output/terminal.js';
import { count } from '../output/wording.js';
import { dockerLogins } from '../session/docker-logins.js';
import { connect } from '../session/connection.js';
import { clusterFlags, examples } from '../session/flags.js';
import { installedSettings, localSettings, SETTINGS_KIND, SETTINGS_NAME } from '../session/functions.js';
import { readInstalled } from '../session/installed.js';
import type { Invocation, Options } from '../session/invocation.js';
import { sluiceNamespace } from '../session/session.js';
import { causeOf, CommandWorld } from '../session/world.js';

type Checks = Record<string, Check>;

/** In the order of the report. */
const checksWith = (ofFunctions: Checks): Checks => ({
  settings: checkSettings,
  apis: checkApis,
  service: checkService,
  'event-path': checkEventPath,
  redis: checkRedis,
  sources: checkSources,
  permissions: checkPermissions,
  gates: checkGates,
  deadlocks: checkDeadlocks,
  ...ofFunctions,
  'stock-controllers': checkStockControllers,
  admission: checkAdmission,
});

const MARKS = {
  ok: styled('green', 'ok     '),
  advice: styled('yellow', 'advice '),
  problem: styled('red', 'problem'),
  unknown: styled('yellow', 'unknown'),
};

type DoctorOptions = Options & { image?: string };

interface Result {
  check: string;
  status: keyof typeof MARKS;
  findings: Finding[];
}

export const doctorCommand =
  (ofFunctions: Checks) =>
  (program: Command, cli: Invocation): void => {
    const command = program
      .command('doctor')
      .summary('check the install')
      .description('Check the install, and say how to fix each finding. Changes nothing.')
      .option('--image <ref>', "check this image against the nodes' architectures, instead of the Service's");
    clusterFlags(command, 'the same as --sluice-namespace')
      .addHelpText(
        'after',
        examples(
          ['sluice doctor', 'After an install or an upgrade, and when something is stuck'],
          ['sluice doctor --image registry.example/sluice:0.2.0', 'Before deploying an image'],
        ),
      )
      .action((options: DoctorOptions) => doctor(cli, options, checksWith(ofFunctions)));
  };

async function doctor(cli: Invocation, options: DoctorOptions, checks: Checks): Promise<void> {
  const install = await inspect(cli, options);
  const results = await Promise.all(Object.entries(checks).map(([name, check]) => runCheck(install, name, check)));
  await install.world.settled();
  const problems = results.flatMap(({ findings }) => findings).filter(({ advice }) => !advice).length;
  if (problems) cli.flagFinding();

  const functions = install.running.map(({ name }) => name);
  if (options.output === 'json') {
    cli.out.json({ namespace: install.namespace, functions, checks: results, ...cli.remarks.toJSON() });
    return;
  }
  cli.out.hanging([styled('bold', `Sluice in ${install.namespace}: `)], functions.join(', ') || 'no function');
  cli.out.line();
  for (const result of results) printResult(cli.out, result);
  cli.out.line();
  const caveat = cli.remarks.failed ? ', of what could be checked' : '';
  cli.out.line(styled('bold', `${problems ? count(problems, 'problem') : 'No problems'}${caveat}.`));
}

async function inspect(cli: Invocation, options: DoctorOptions): Promise<Install & { world: CommandWorld }> {
  const { product, remarks } = cli;
  const namespace = sluiceNamespace(cli, { sluiceNamespace: options.sluiceNamespace ?? options.namespace });
  const { reader, clusters } = connect(cli, options);
  const logins = dockerLogins(cli.env, { skipped: (note) => remarks.note(note) });
  const world = new CommandWorld(reader, () => Promise.resolve(undefined), remarks, logins);

  const { values: installed } = await readInstalled(world, namespace);
  // Leave out the user's environment: a variable set there would hide one that the Service lacks.
  const settings = installedSettings(namespace, installed);

  const install = {
    product,
    namespace,
    world,
    management: clusters.management,
    remarks,
    settings,
    image: options.image,
  };
  return { ...install, ...enabled(install), localSettings: localSettings(cli, namespace, installed) };
}

function enabled({ product, settings }: Pick<Install, 'product' | 'settings'>): Pick<Install, 'running' | 'complete'> {
  const { chosen, running, stopped, error } = selectFunctions(product.functions, settings);
  return { running: chosen && !error ? running : [], complete: chosen && !error && !stopped.length };
}

async function runCheck(install: Install, name: string, check: Check): Promise<Result> {
  try {
    // If the user may not read which functions are enabled, most checks would find nothing to check and wrongly pass.
    await install.world.get(SETTINGS_KIND, SETTINGS_NAME, { namespace: install.namespace });
    const findings = await check(install);
    const status = findings.some(({ advice }) => !advice) ? 'problem' : findings.length ? 'advice' : 'ok';
    return { check: name, status, findings };
  } catch (error) {
    install.remarks.error(`${name} could not be checked: ${causeOf(error)}`);
    return { check: name, status: 'unknown', findings: [] };
  }
}

function printResult(out: Terminal, { check, status, findings }: Result): void {
  const indent = ' '.repeat('problem  '.length);
  out.line(MARKS[status], '  ', styled('bold', check));
  // Problems come first, or one would stand under the mark of an advice.
  const ordered = [...findings.filter(({ advice }) => !advice), ...findings.filter(({ advice }) => advice)];
  for (const { message, fix, advice } of ordered) {
    out.hanging([advice && status === 'problem' ? styled('yellow', 'advice'.padEnd(indent.length)) : indent], message);
    out.hanging([indent, styled('cyan', 'fix: ')], fix);
  }
}
