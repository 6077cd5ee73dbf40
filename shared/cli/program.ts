import { Command, CommanderError } from 'commander';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { hasStatus } from '../kube/api-error.js';
import { Progress } from './output/progress.js';
import { Terminal, type Environment, type Stream } from './output/terminal.js';
import { messageOf } from './output/wording.js';
import type { Product } from './product.js';
import { examples, inCommanderOrder } from './session/flags.js';
import { EXIT, Remarks, UsageError, type Invocation } from './session/invocation.js';

/** The product, and its commands in the order of `--help`. */
export interface Program extends Product {
  commands: ((program: Command, cli: Invocation) => void)[];
}

export interface Surroundings {
  env: Environment;
  stdin: Readable & { isTTY?: boolean };
  stdout: Stream;
  stderr: Stream;
}

/** Runs one command line, and resolves to its exit code. */
export async function run(product: Program, args: string[], surroundings: Surroundings): Promise<number> {
  const { env, stdin, stdout, stderr } = surroundings;
  const progress = new Progress(stderr);
  const remarks = new Remarks();
  for (const mistake of product.mistakes) remarks.error(mistake);
  const deferred: (() => void)[] = [];
  let code: number = EXIT.fine;
  const cli: Invocation = {
    product,
    env,
    stdin,
    progress,
    remarks,
    out: new Terminal(progress.yieldingTo(stdout), env),
    ask: stdin.isTTY && stderr.isTTY ? (question) => ask(question, surroundings) : undefined,
    flagFinding: () => (code = EXIT.finding),
    defer: (close) => deferred.push(close),
  };

  try {
    await programFor(product, cli, surroundings).parseAsync(inCommanderOrder(args), { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode ? EXIT.usage : EXIT.fine;
    const advice = hasStatus(error, 401) ? '; the cluster does not accept your credentials, so log in again' : '';
    remarks.error(messageOf(error) + advice);
    code = error instanceof UsageError ? EXIT.usage : EXIT.finding;
  } finally {
    for (const close of deferred) close();
    progress.clear();
  }
  remarks.print(new Terminal(stderr, env));
  return code || (remarks.failed ? EXIT.finding : EXIT.fine);
}

/** The end of input is an empty answer. */
async function ask(question: string, { env, stdin, stderr }: Surroundings): Promise<string> {
  new Terminal(stderr, env).hanging([], question);
  for await (const line of createInterface({ input: stdin })) return line.trim();
  return '';
}

function programFor({ commands }: Program, cli: Invocation, { stdout, stderr }: Surroundings): Command {
  const program = new Command('sluice')
    .description('Ask what Sluice holds back and why, see what it would write, check its install, and let things go.')
    .version(cli.product.version)
    .exitOverride()
    .showHelpAfterError('(add --help for usage and examples)')
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) })
    .addHelpText(
      'after',
      examples(
        ['sluice arch', 'What can run on arm64?'],
        ['sluice status', 'What is held?'],
        ['sluice explain pod/web-0 -n shop', 'Why is it waiting?'],
        ['sluice plan', 'What would Sluice do?'],
      ) + '\n\nExit codes: 0 fine, 1 a finding or a failure, 2 wrong usage.',
    );
  for (const add of commands) add(program, cli);
  return program;
}

export async function runAndExit(product: Program): Promise<void> {
  // `sluice plan | head` closes the pipe early, which must not stop a command halfway.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  const code = await run(product, process.argv.slice(2), process);
  // Connections to registries may be kept open, so the process is ended once its output is out.
  process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
}
