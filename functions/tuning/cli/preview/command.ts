import type { Command } from 'commander';
import { NODE } from '../../../../shared/kube/kinds.js';
import {
  isOneOf,
  isSettings,
  readChange,
  worldOf,
  type Change,
  type PreviewOptions,
} from '../../../../shared/cli/preview/change.js';
import { changedPlans } from '../../../../shared/cli/preview/plans.js';
import { clusterFlags, examples, FULL_FLAG, parseTime, repeated } from '../../../../shared/cli/session/flags.js';
import { localSettings } from '../../../../shared/cli/session/functions.js';
import { readInstalled } from '../../../../shared/cli/session/installed.js';
import { Remarks, type Invocation } from '../../../../shared/cli/session/invocation.js';
import { sluiceNamespace } from '../../../../shared/cli/session/session.js';
import type { Source } from '../../../../shared/cli/session/source.js';
import type { PoolOutcome, Side } from './comparison.js';
import { comparePools, POOL_KINDS } from './index.js';
import { printJson, printMarkdown, printText } from './report.js';

export function addPreview(program: Command, cli: Invocation): void {
  const command = program
    .command('preview')
    .summary('say which pools an edit would reboot')
    .description(
      'Lay a change over the cluster, and say which pools it reboots and why. For a rule or a config, show the ' +
        'plan that it leads to. Needs no install and no Redis, and writes nothing.',
    )
    .requiredOption('-f, --filename <file|dir|->', 'the change, as it stands in git; may be repeated', repeated)
    .option('--base <file|dir|->', 'saved objects to use instead of a cluster; may be repeated', repeated)
    .option('--fail-on-reboot', 'exit with 1 if any pool would or might reboot')
    .option('--at <time>', 'plan as of this RFC 3339 time', parseTime)
    .option(...FULL_FLAG);
  clusterFlags(command, 'the namespace of objects that name none', ['json', 'markdown'])
    .addHelpText(
      'after',
      examples(
        ['sluice preview -f profiles/', 'What would applying this folder reboot?'],
        ['sluice preview -f profiles/ --fail-on-reboot -o markdown', 'A check for a pull request'],
        ['sluice preview --base dump.yaml -f profile.yaml', 'With no cluster'],
      ),
    )
    .action((options: PreviewOptions) => preview(cli, options));
}

async function preview(cli: Invocation, options: PreviewOptions): Promise<void> {
  const change = await readChange(cli, options, POOL_KINDS);
  const { edits } = change;
  const others = edits.filter((edit) => !isOneOf(POOL_KINDS, edit));
  const concernsPools =
    others.length < edits.length || others.some((edit) => isOneOf([NODE], edit) || isSettings(edit));
  const pools = concernsPools ? await judgePools(change) : undefined;
  const plans = others.length ? await changedPlans(change, others) : undefined;
  change.before.finish();

  if (options.failOnReboot && pools?.some(({ reboots }) => reboots !== 'no')) cli.flagFinding();
  if (options.output === 'json') printJson(cli, { pools, plans });
  else if (options.output === 'markdown') printMarkdown(cli, { pools, plans });
  else printText(cli, { pools, plans }, options.full);
}

async function judgePools({ cli, options, before, after, edits }: Change): Promise<PoolOutcome[]> {
  const namespace = sluiceNamespace(cli, options);
  const sideOf = async ({ reader }: Source): Promise<Side> => {
    // Most who ask have no install, and may read nothing in its namespace.
    const { values } = await readInstalled(worldOf({ ...cli, remarks: new Remarks() }, reader), namespace);
    return { world: worldOf(cli, reader), settings: localSettings(cli, namespace, values) };
  };
  const { pools, faults, notes } = await comparePools(await sideOf(before), await sideOf(after), edits);
  for (const note of notes) cli.remarks.note(note);
  for (const fault of faults) cli.remarks.error(fault);
  if (!pools.length && !faults.length && edits.some((edit) => isOneOf(POOL_KINDS, edit))) {
    cli.remarks.error('there is no MachineConfigPool to judge the change by');
  }
  return pools;
}
