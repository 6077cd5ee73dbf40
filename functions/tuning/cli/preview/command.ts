import type { Command } from 'commander';
import { messageOf } from '../../../../shared/cli/output/wording.js';
import { isSettings, readChange, type Change, type PreviewOptions } from '../../../../shared/cli/preview/change.js';
import { worldOf } from '../../../../shared/cli/preview/overlay.js';
import { changedPlans } from '../../../../shared/cli/preview/plans.js';
import { isOneOf } from '../../../../shared/cli/preview/revision.js';
import { clusterFlags, examples, FULL_FLAG, parseTime, repeated } from '../../../../shared/cli/session/flags.js';
import { localSettings } from '../../../../shared/cli/session/functions.js';
import { readInstalled } from '../../../../shared/cli/session/installed.js';
import { Remarks, UsageError, type Invocation } from '../../../../shared/cli/session/invocation.js';
import { sluiceNamespace } from '../../../../shared/cli/session/session.js';
import type { Source } from '../../../../shared/cli/session/source.js';
import { CONFIG_MAP, NODE } from '../../../../shared/kube/kinds.js';
import type { Comparison, PoolOutcome, Side } from './comparison.js';
import { isNodeFile } from './configs.js';
import { comparePools } from './index.js';
import { HOSTED_CLUSTER, KNOWLEDGE, NODE_POOL, POOL_KINDS, TUNING_KINDS } from './kinds.js';
import { compareNodePools } from './node-pools.js';
import { printJson, printMarkdown, printText, type Preview } from './report.js';

export function addPreview(program: Command, cli: Invocation): void {
  const command = program
    .command('preview')
    .summary('say which pools an edit would reboot')
    .description(
      'Lay a change over the cluster, and say which pools it reboots and why. For a rule or a config, show the ' +
        'plan that it leads to. Needs no install and no Redis, and writes nothing.',
    )
    .requiredOption('-f, --filename <file|dir|->', 'the change, as it stands in git; may be repeated', repeated)
    .option(
      '--before <file|dir|->',
      'the same files before the change, so that deletions count; may be repeated',
      repeated,
    )
    .option('--base <file|dir|->', 'saved objects to use instead of a cluster; may be repeated', repeated)
    .option('--fail-on-reboot', 'exit with 1 if any pool would or might reboot, or would degrade')
    .option('--at <time>', 'plan as of this RFC 3339 time', parseTime)
    .option(...FULL_FLAG);
  clusterFlags(command, 'the namespace of objects that name none', ['json', 'markdown'])
    .addHelpText(
      'after',
      examples(
        ['sluice preview -f profiles/', 'What would applying this folder reboot?'],
        ['sluice preview --before main/ -f head/ --fail-on-reboot -o markdown', 'A check for a pull request'],
        ['sluice preview --base dump.yaml -f profile.yaml', 'With no cluster'],
      ),
    )
    .action((options: PreviewOptions) => preview(cli, options));
}

async function preview(cli: Invocation, options: PreviewOptions): Promise<void> {
  const result = await judge(cli, options).catch((error: unknown): Preview => {
    if (options.output !== 'markdown' || error instanceof UsageError) throw error;
    // The comment is all that a reviewer sees.
    cli.remarks.error(messageOf(error));
    return {};
  });
  if (options.failOnReboot && result.pools?.some(({ reboots }) => reboots !== 'no')) cli.flagFinding();
  if (options.output === 'json') printJson(cli, result);
  else if (options.output === 'markdown') printMarkdown(cli, result);
  else printText(cli, result, options.full);
}

async function judge(cli: Invocation, options: PreviewOptions): Promise<Preview> {
  const change = await readChange(cli, options, KNOWLEDGE);
  const planned = change.edits.filter((edit) => !isOneOf(TUNING_KINDS, edit) && !edit.isOld);
  const pools = await judgePools(change);
  const plans = planned.length > 0 ? await changedPlans(change, planned) : undefined;
  change.before.finish();
  if (!pools.length && !plans) cli.remarks.note('Nothing in the change concerns a pool or a function.');
  return { pools, plans };
}

async function judgePools(change: Change): Promise<PoolOutcome[]> {
  const { cli, options, edits, unread } = change;
  const namespace = sluiceNamespace(cli, options);
  const sideOf = async ({ reader }: Source): Promise<Side> => {
    // Most who ask have no install, and may read nothing in its namespace.
    const { values } = await readInstalled(worldOf({ remarks: new Remarks() }, reader), namespace);
    return { world: worldOf(cli, reader), settings: localSettings(cli, namespace, values) };
  };
  const [before, after] = [await sideOf(change.before), await sideOf(change.after)];
  const needsPools = unread.length > 0 || edits.some((edit) => isOneOf(POOL_KINDS, edit));
  const mayConcernPools = edits.some((edit) => isOneOf([NODE], edit) || isNodeFile(edit) || isSettings(edit));

  const found: Comparison[] = [];
  if (after.settings.hosted && needsPools) {
    throw new Error(
      'a hosted cluster has no MachineConfigPools: give its NodePools and their ConfigMaps, with HYPERSHIFT=false',
    );
  }
  if (!after.settings.hosted && (needsPools || mayConcernPools)) found.push(await comparePools(before, after, change));
  if (edits.some((edit) => isOneOf([NODE_POOL, HOSTED_CLUSTER, CONFIG_MAP], edit))) {
    found.push(await compareNodePools([before, after], change));
  }
  for (const { notes, faults } of found) {
    for (const note of notes) cli.remarks.note(note);
    for (const fault of faults) cli.remarks.error(fault);
  }
  const pools = found.flatMap((each) => each.pools);
  if (needsPools && !pools.length && !cli.remarks.failed && !change.before.isSnapshot) {
    cli.remarks.error('there is no MachineConfigPool to judge the change by');
  }
  return pools;
}
