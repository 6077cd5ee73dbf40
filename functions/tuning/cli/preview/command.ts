import type { Command } from 'commander';
import { NODE } from '../../../../shared/kube/kinds.js';
import { sameKind, type Kind } from '../../../../shared/kube/objects.js';
import type { Reader } from '../../../../shared/kube/reads.js';
import type { Subject } from '../../../../shared/sdk/contract.js';
import type { PoolOutcome, Side } from './comparison.js';
import { verdictJson } from '../../../../shared/cli/output/json.js';
import { isWaiting, subjectOf } from '../../../../shared/cli/output/plans.js';
import { objectName } from '../../../../shared/cli/output/wording.js';
import { asStored, frozen, OverlayReader } from '../../../../shared/cli/preview/overlay.js';
import { printJson, printMarkdown, printText } from './report.js';
import { clusterFlags, examples, FULL_FLAG, parseTime, repeated } from '../../../../shared/cli/session/flags.js';
import { declarations, localSettings, SETTINGS_KIND, SETTINGS_NAME } from '../../../../shared/cli/session/functions.js';
import { readInstalled } from '../../../../shared/cli/session/installed.js';
import { Remarks, UsageError, type Invocation, type Options } from '../../../../shared/cli/session/invocation.js';
import { openSession, sluiceNamespace } from '../../../../shared/cli/session/session.js';
import { openSource, readFiles, type Source } from '../../../../shared/cli/session/source.js';
import { everything, plansOf, survey, type FunctionPlan } from '../../../../shared/cli/session/survey.js';
import { CommandWorld } from '../../../../shared/cli/session/world.js';
import { rebootPreview } from './index.js';

type PreviewOptions = Options & { filename: string[]; base?: string[]; failOnReboot?: boolean };

/** Tells an invalid object from one that only needs attention, such as a rule that selects no node yet. */
const INVALID = /Invalid|Malformed/;

interface Job {
  cli: Invocation;
  options: PreviewOptions;
  before: Source;
  after: Source;
  edits: Subject[];
}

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
  if (options.filename.includes('-') && options.base?.includes('-')) {
    throw new UsageError('standard input can be either the change or the base');
  }
  const { kinds } = rebootPreview;
  const given = await readFiles(cli, options.filename, kinds, options.namespace);
  const source = await openSource(cli, options, options.base, kinds);
  const before = { ...source, reader: frozen(source.reader) };
  const edits = await asStored(given, worldOf(cli, before.reader), options.at ?? Date.now());
  for (const edit of edits.filter(({ isNew, target }) => isNew && target.metadata.namespace === 'default')) {
    cli.remarks.note(`${objectName(edit)} is taken as a new object in namespace default; -n gives it another.`);
  }
  const job = { cli, options, edits, before, after: { ...before, reader: new OverlayReader(before.reader, edits) } };

  const others = edits.filter((edit) => !isOneOf(kinds, edit));
  const concernsPools =
    others.length < edits.length || others.some((edit) => isOneOf([NODE], edit) || isSettings(edit));
  const pools = concernsPools ? await comparePools(job) : undefined;
  const plans = others.length ? await changedPlans(job, others) : undefined;
  source.finish();

  if (options.failOnReboot && pools?.some(({ reboots }) => reboots !== 'no')) cli.flagFinding();
  if (options.output === 'json') printJson(cli, { pools, plans });
  else if (options.output === 'markdown') printMarkdown(cli, { pools, plans });
  else printText(cli, { pools, plans }, options.full);
}

const isOneOf = (kinds: Kind[], { kind }: Subject): boolean => kinds.some((each) => sameKind(each, kind));

const isSettings = (edit: Subject): boolean =>
  isOneOf([SETTINGS_KIND], edit) && edit.target.metadata.name === SETTINGS_NAME;

const worldOf = ({ remarks }: Invocation, reader: Reader) =>
  new CommandWorld(reader, () => Promise.resolve(undefined), remarks);

async function comparePools({ cli, options, before, after, edits }: Job): Promise<PoolOutcome[]> {
  const namespace = sluiceNamespace(cli, options);
  const sideOf = async ({ reader }: Source): Promise<Side> => {
    // Most who ask have no install, and may read nothing in its namespace.
    const { values } = await readInstalled(worldOf({ ...cli, remarks: new Remarks() }, reader), namespace);
    return { world: worldOf(cli, reader), settings: localSettings(cli, namespace, values) };
  };
  const { pools, faults, notes } = await rebootPreview.compare(await sideOf(before), await sideOf(after), edits);
  for (const note of notes) cli.remarks.note(note);
  for (const fault of faults) cli.remarks.error(fault);
  if (!pools.length && !faults.length && edits.some((edit) => isOneOf(rebootPreview.kinds, edit))) {
    cli.remarks.error('there is no MachineConfigPool to judge the change by');
  }
  return pools;
}

/** The decisions that differ from those without the edits, of the functions that read such objects. */
async function changedPlans({ cli, options, before, after }: Job, edits: Subject[]): Promise<FunctionPlan[]> {
  const readers = declarations(cli.product.functions, sluiceNamespace(cli, options))
    .filter(({ watches, access }) => {
      const kinds = [...watches, ...access].map(({ kind }) => kind);
      return edits.some((edit) => isOneOf(kinds, edit) || isSettings(edit));
    })
    .map(({ name }) => name);
  const common = { ...options, namespace: undefined, at: options.at ?? Date.now() };
  const plansIn = async (source: Source, invocation: Invocation) => {
    const session = await openSession(invocation, common, { source, only: readers });
    return plansOf(session, await survey(invocation, session, everything(session)));
  };
  const describe = (verdict: FunctionPlan) => JSON.stringify(verdictJson(verdict));
  // What is wrong without the edits may be what they put right.
  const unchanged = new Set((await plansIn(before, { ...cli, remarks: new Remarks() })).map(describe));
  const plans = await plansIn(after, cli);

  const edited = new Set(edits.map(objectName));
  for (const { plan } of plans) {
    if (plan.warn && INVALID.test(plan.reason) && edited.has(subjectOf(plan)))
      cli.remarks.error(`${subjectOf(plan)}: ${plan.message}`);
  }
  return plans.filter(
    (verdict) => (Boolean(verdict.plan.steps?.length) || isWaiting(verdict.plan)) && !unchanged.has(describe(verdict)),
  );
}
