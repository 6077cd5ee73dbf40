import { InvalidArgumentError, type Command } from 'commander';
import { existsSync } from 'node:fs';
import * as v from 'valibot';
import { sameKind } from '../../kube/objects.js';
import { decode } from '../../redis/state-store.js';
import { binaryMessage } from '../../runtime/http/cloud-events.js';
import type { DeclaredFunction, Subject } from '../../sdk/contract.js';
import { styled, type Terminal } from '../output/terminal.js';
import { reference } from '../output/json.js';
import { fromNow, messageOf, objectName } from '../output/wording.js';
import { connect } from '../session/connection.js';
import { clusterFlags, examples } from '../session/flags.js';
import { declarations } from '../session/functions.js';
import { UsageError, type Invocation, type Options } from '../session/invocation.js';
import { sluiceNamespace } from '../session/session.js';
import { parseTarget, watchedKinds } from '../session/target.js';
import { readObjects } from '../snapshot/files.js';

/** Long enough for a Service that has scaled to zero. */
const TIMEOUT_MS = 60_000;
const LOCAL = 'http://127.0.0.1:8080';

/** On Knative the server replies with only `function`, `key` and `reason`. */
const REPLY = v.object({
  decisions: v.array(
    v.object({
      function: v.string(),
      key: v.string(),
      reason: v.string(),
      message: v.optional(v.string()),
      writes: v.optional(v.array(v.string())),
      recheckAt: v.optional(v.string()),
    }),
  ),
});
const PROBLEM = v.object({ detail: v.string() });

type Decision = v.InferOutput<typeof REPLY>['decisions'][number];
type SendOptions = Options & { to?: string };
/** `whole` is false if only the object's name is known. */
type Outgoing = Subject & { whole: boolean };

export function addSend(program: Command, cli: Invocation): void {
  const command = program
    .command('send')
    .summary('wake the functions for an object')
    .description('Post the CloudEvent that a source would, and print the decisions. The functions do act on it.')
    .argument('<file|kind/name...>', 'the object, or a file, folder or - with objects')
    .option('--to <url>', `where the functions listen (default: $SLUICE_URL, or ${LOCAL})`, parseUrl);
  clusterFlags(command, "the object's namespace")
    .addHelpText(
      'after',
      examples(
        ['sluice send node/worker-1', 'Wake a local `sluice serve` for one node'],
        ['sluice send pool.yaml --to http://127.0.0.1:9090', 'One event for each object in a file'],
      ),
    )
    .action((words: string[], options: SendOptions) => send(cli, words, options));
}

const isHttp = (text: string): boolean => /^https?:$/.test(URL.parse(text)?.protocol ?? '');

function parseUrl(text: string): string {
  if (!isHttp(text)) throw new InvalidArgumentError('Give an http or https URL.');
  return text;
}

async function send(cli: Invocation, words: string[], options: SendOptions): Promise<void> {
  const url = options.to ?? (cli.env.SLUICE_URL || LOCAL);
  if (!isHttp(url)) throw new UsageError('SLUICE_URL is not an http or https URL');
  const functions = declarations(cli.product.functions, sluiceNamespace(cli, options));
  const isFile = (word: string) => word === '-' || /\.(ya?ml|json)$/i.test(word) || existsSync(word);
  const outgoing = words.every(isFile)
    ? await fromFiles(cli, words, functions)
    : [await fromName(cli, words, functions, options)];

  const results: { object: ReturnType<typeof reference>; decisions: Decision[] }[] = [];
  for (const each of outgoing) {
    const decisions = await post(url, each.whole && needsBody(functions, each), each);
    if (!decisions.length) cli.remarks.note(whyUnheard(functions, each));
    if (decisions.some(({ reason }) => reason === 'Failed')) cli.flagFinding();
    if (options.output !== 'json') printDecisions(cli.out, each, decisions);
    results.push({ object: reference(each), decisions });
  }
  if (options.output === 'json') cli.out.json({ events: results, ...cli.remarks.toJSON() });
}

/** The server does not say why it has no decision, so name the functions that could have had one. */
function whyUnheard(functions: DeclaredFunction[], { kind }: Subject): string {
  const watchers = functions.filter(({ watches }) => watches.some((watch) => sameKind(watch.kind, kind)));
  const names = watchers.map(({ name }) => name).join(', ');
  return `No enabled function watches that ${kind.kind}. Functions that watch the kind: ${names}.`;
}

const needsBody = (functions: DeclaredFunction[], { kind }: Pick<Subject, 'kind'>): boolean =>
  functions.some(({ watches }) => watches.some((watch) => sameKind(watch.kind, kind) && watch.source?.mode));

async function fromFiles(cli: Invocation, files: string[], functions: DeclaredFunction[]): Promise<Outgoing[]> {
  const onSkip = (problem: string) => cli.remarks.note(`Skipped ${problem}`);
  const onOther = ({ kind }: Record<string, unknown>) => {
    if (typeof kind === 'string') cli.remarks.note(`No function watches the kind ${kind}, so it was not sent.`);
  };
  const objects = await readObjects(files, { kinds: watchedKinds(functions), stdin: cli.stdin, onSkip, onOther });
  if (!objects.length) throw new Error(`no object of a kind that a function watches is in ${files.join(', ')}`);
  return objects.map((object) => ({ ...object, whole: true }));
}

/** Reads the object only if its source delivers whole objects. One that no longer exists is sent by name, like a deletion. */
async function fromName(cli: Invocation, words: string[], functions: DeclaredFunction[], options: Options) {
  const { kind, name, namespace: given } = parseTarget(words, watchedKinds(functions), options.namespace);
  const namespace = kind.namespaced ? (given ?? connect(cli, options).namespace) : undefined;
  const byName = { kind, target: { metadata: { name, namespace } }, whole: false };
  if (!needsBody(functions, byName)) return byName;
  try {
    const target = await connect(cli, options).reader.get(kind, name, namespace);
    return target ? { kind, target, whole: true } : byName;
  } catch (error) {
    cli.remarks.note(`Sent only the name, as the ${kind.kind} could not be read: ${messageOf(error)}`);
    return byName;
  }
}

async function post(url: string, withBody: boolean, subject: Subject): Promise<Decision[]> {
  const { apiVersion, kind } = subject.kind;
  const { headers, body } = withBody
    ? binaryMessage('dev.knative.apiserver.resource.update', '/sluice/send', { ...subject.target, apiVersion, kind })
    : binaryMessage('dev.knative.apiserver.ref.update', '/sluice/send', reference(subject));

  const { host } = new URL(url);
  const request = { method: 'POST', headers: headers as Record<string, string>, body: body as string };
  const response = await fetch(url, { ...request, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch((error: unknown) => {
    const cause = messageOf((error as Error).cause ?? error);
    throw new Error(
      `${host} does not answer (${cause}); start sluice serve, or give its address with --to or SLUICE_URL`,
    );
  });
  const reply = decode(await response.text());
  if (response.status === 204) return [];
  if (response.status === 202)
    throw new Error(`${host} queued the event and gives no decisions; leave /queue off the address`);
  if (response.ok && v.is(REPLY, reply)) return reply.decisions;
  const detail = v.is(PROBLEM, reply) ? `: ${reply.detail}` : ', but not as Sluice does';
  throw new Error(`${host} answered ${response.status}${detail}`);
}

function printDecisions(out: Terminal, subject: Subject, decisions: Decision[]): void {
  out.line(styled('bold', objectName(subject)), decisions.length ? '' : '  no enabled function cares');
  const rows = decisions.flatMap(({ function: fn, key, reason, message = '', writes = [], recheckAt }) => [
    [fn, key, styled(reason === 'Failed' ? 'red' : 'green', reason), message],
    ...writes.map((write) => ['', '', '', styled('cyan', write)]),
    ...(recheckAt ? [['', '', '', styled('dim', `looks again ${fromNow(Date.parse(recheckAt), Date.now())}`)]] : []),
  ]);
  out.table(rows, '  ');
}
