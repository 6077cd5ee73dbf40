import type { Command } from 'commander';
import { setTimeout as sleep } from 'node:timers/promises';
import { NODE, POD } from '../../kube/kinds.js';
import { isDnsLabel } from '../../kube/names.js';
import type { DeclaredFunction, FunctionDefinition, Release, Subject } from '../../sdk/contract.js';
import { styled } from '../output/terminal.js';
import { reference } from '../output/json.js';
import { count, duration, inNamespace, objectName } from '../output/wording.js';
import { free, type Freed, type Job, type ReleaseOptions } from './free.js';
import { deleteGates, type Gates } from './gates.js';
import { connect } from '../session/connection.js';
import { clusterFlags, examples, parseDuration, repeated } from '../session/flags.js';
import { declarations } from '../session/functions.js';
import { UsageError, type Invocation } from '../session/invocation.js';
import { sluiceNamespace } from '../session/session.js';
import { checkNamespace } from '../session/source.js';
import { parseTarget, type Target } from '../session/target.js';

/** An API server goes on applying a deleted binding until its next refresh, which comes every second. */
const UNBINDING_MS = 2000;
const RESTORE =
  'To restore the gates, apply them as you installed them: kubectl apply -k with your overlay or ' +
  'eventing/gates/NAME, or helm upgrade.';

export function addRelease(program: Command, cli: Invocation): void {
  const command = program
    .command('release')
    .summary('free what Sluice holds')
    .description(
      'Free the pods and nodes that Sluice holds, and take its finalizers off. Needs neither Redis nor the function. ' +
        'Unless a name or a flag narrows it, it first turns the gates off: the step before an uninstall.',
    )
    .argument('[kind/name...]', 'only these pods and nodes')
    .option('--pods', 'lift the scheduling gate from pods, uninspected')
    .option('--nodes', "take Sluice's taints off nodes")
    .option('--function <name>', 'only what this function holds; may be repeated', repeated)
    .option('--older-than <duration>', 'only what has been held this long, such as 5m', parseDuration)
    .option('--past-deadline', 'only what its function should have let through by now')
    .option('--dry-run', 'list it and change nothing')
    .option('-y, --yes', 'turn the gates off without asking');
  clusterFlags(command, 'only pods in this namespace')
    .addHelpText(
      'after',
      examples(
        ['sluice release pod/web-0 node/worker-1 -n shop', 'Free one pod and one node'],
        ['sluice release --pods --older-than 5m', 'Free pods that have waited too long; the gate stays on'],
        ['sluice release --function update-taint', 'After turning one function off'],
        ['sluice release --dry-run', 'See what an uninstall would free'],
        ['sluice release', 'Turn the gates off and free everything'],
      ),
    )
    .action((words: string[], options: ReleaseOptions) => release(withoutSettings(cli), words, options));
}

/** This is the way out of an outage, so no variable that was meant for the server may stop it. */
function withoutSettings(cli: Invocation): Invocation {
  const { MANAGEMENT_KUBECONFIG, POD_NAMESPACE = '', ...env } = cli.env;
  return { ...cli, env: isDnsLabel(POD_NAMESPACE) ? { ...env, POD_NAMESPACE } : env };
}

async function release(cli: Invocation, words: string[], options: ReleaseOptions): Promise<void> {
  const { pods, nodes, olderThan, namespace, dryRun } = options;
  if (nodes && namespace) throw new UsageError('nodes have no namespace, so --nodes does not go with -n');
  if (words.length && (pods ?? nodes)) throw new UsageError('give either names, or --pods and --nodes');
  const targets = parseTargets(words, namespace);
  const declared = declarations(chosenFunctions(cli, options.function), sluiceNamespace(cli, options));
  const connection = connect(cli, { ...options, managementKubeconfig: undefined });
  if (namespace) await checkNamespace(connection.reader, namespace);

  const named = targets.map(({ kind, name, ...given }): Subject => {
    const metadata = { name, namespace: kind.namespaced ? (given.namespace ?? connection.namespace) : undefined };
    return { kind, target: { metadata } };
  });
  const job: Job = { cli, options, connection, ...scopeOf(named, namespace) };
  const isWhole =
    !named.length && [pods, nodes, olderThan, options.pastDeadline, namespace].every((flag) => flag === undefined);
  const wanted = named.length
    ? { pods: named.some(({ kind }) => kind === POD), nodes: named.some(({ kind }) => kind === NODE), deletions: false }
    : { pods: pods ?? !nodes, nodes: (nodes ?? !pods) && namespace === undefined, deletions: isWhole };

  const isBare = isWhole && !options.function;
  if (isBare) await confirm(job);
  const gates = isBare ? await deleteGates(job) : { bindings: [], webhooks: [] };
  if (isBare && !dryRun) cli.remarks.note(RESTORE);
  if (gates.bindings.length + gates.webhooks.length > 0 && !dryRun) await sleep(UNBINDING_MS);

  const kinds = (['pods', 'nodes', 'deletions'] as const).filter((holds) => wanted[holds]);
  const freed = (await Promise.all(kinds.map((holds) => freeAll(job, declared, holds)))).flat();
  if (!cli.remarks.failed) await remarkOnUnheld(job, named, freed);
  report(job, gates, freed);
}

/** A name is a function's or a group's, such as `tuning`. Without names, all functions are chosen. */
function chosenFunctions({ product: { functions } }: Invocation, names: string[] | undefined): FunctionDefinition[] {
  const known = new Set(functions.flatMap(({ name, group = name }) => [group, name]));
  const unknown = names?.find((name) => !known.has(name));
  if (unknown !== undefined)
    throw new UsageError(`there is no function "${unknown}"; give one of ${[...known].join(', ')}`);
  return functions.filter(({ name, group }) => names?.some((each) => each === name || each === group) ?? true);
}

/** As kubectl takes them: `pod/a node/b`, or `pod a b`. */
function parseTargets(words: string[], namespace?: string): Target[] {
  const [kind = '', ...names] = words;
  const spelled = !kind.includes('/') && names.length ? names.map((name) => [kind, name]) : words.map((word) => [word]);
  return spelled.map((each) => parseTarget(each, [POD, NODE], namespace, 'releases'));
}

function scopeOf(named: Subject[], namespace: string | undefined): Pick<Job, 'namespace' | 'names'> {
  if (!named.length) return { namespace };
  const [only, another] = new Set(named.flatMap(({ target }) => target.metadata.namespace ?? []));
  return { namespace: another ? undefined : only, names: new Set(named.map(objectName)) };
}

async function confirm({ cli, connection, options }: Job): Promise<void> {
  const where = `context ${connection.context} (${connection.clusters.managed.server.host})`;
  if (cli.ask && !options.yes && !options.dryRun) {
    const answer = await cli.ask(`Turn the gates off and free every pod and node in ${where}? [y/N]`);
    if (!/^y(es)?$/i.test(answer)) throw new Error('not confirmed, so nothing was changed');
  } else if (options.output !== 'json') {
    cli.out.hanging([], `In ${where}:`);
  }
}

/** One function after another: two may hold the same node, and their writes would conflict. */
async function freeAll(job: Job, declared: DeclaredFunction[], holds: Release['holds']): Promise<Freed[]> {
  let freed: Freed[] = [];
  for (const { name, release } of declared) {
    if (release?.holds === holds) freed = freed.concat(await free(job, name, release));
  }
  return freed;
}

/** A mistyped name must not pass for an object that is free. */
async function remarkOnUnheld({ cli, connection, options }: Job, named: Subject[], freed: Freed[]): Promise<void> {
  const done = new Set(freed.map(({ subject }) => objectName(subject)));
  for (const subject of named.filter((each) => !done.has(objectName(each)))) {
    const { name, namespace } = subject.target.metadata;
    const [exists] = await connection.reader.list(subject.kind, { namespace, fields: `metadata.name=${name}` });
    if (!exists) cli.remarks.error(`there is no ${subject.kind.kind} ${name}${inNamespace(namespace)}`);
    else if (options.olderThan ?? options.pastDeadline)
      cli.remarks.note(`Sluice has not held ${objectName(subject)} for that long.`);
    else
      cli.remarks.note(
        `${options.function?.join(' or ') ?? 'Sluice'} does not hold it, so see: sluice explain ${objectName(subject)}`,
      );
  }
}

function report({ cli: { out, remarks }, connection, options }: Job, gates: Gates, freed: Freed[]): void {
  const { dryRun = false } = options;
  const deleted = [...gates.bindings, ...gates.webhooks];
  if (options.output === 'json') {
    out.json({
      dryRun,
      context: connection.context,
      deletedBindings: gates.bindings.map(reference),
      deletedWebhooks: gates.webhooks.map(reference),
      released: freed.map(({ fn, subject }) => ({ function: fn, object: reference(subject) })),
      ...remarks.toJSON(),
    });
    return;
  }
  const heldFor = (since?: number) => (since === undefined ? '' : ` after ${duration(Date.now() - since)}`);
  for (const gate of deleted) out.hanging([styled('red', dryRun ? 'would delete' : 'deleted'), ' '], objectName(gate));
  const rows = freed.map(({ fn, subject, since }) => [
    styled('green', dryRun ? 'would release' : 'released'),
    objectName(subject),
    styled('dim', `from ${fn}${heldFor(since)}`),
  ]);
  out.table(rows);
  const objects =
    count(new Set(freed.map(({ subject }) => objectName(subject))).size, 'object') +
    (options.namespace && freed.every(({ subject }) => subject.kind.namespaced) ? inNamespace(options.namespace) : '');
  out.hanging([], styled('bold', dryRun ? `Would release ${objects}; nothing was changed.` : `Released ${objects}.`));
}
