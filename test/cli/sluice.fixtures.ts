// Two ways to run the command: in this process, which is quick, and as the bundle that users get.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { product } from '../../functions/product.js';
import type { Environment } from '../../shared/cli/output/terminal.js';
import { run, type Program } from '../../shared/cli/program.js';
import type { Json } from '../sandbox/cluster.js';
import { PROJECT } from '../sandbox/workspace.js';

export const BUNDLE = path.join(PROJECT, 'dist/cli.cjs');
export const EXAMPLE = path.join(PROJECT, 'eventing/examples/snapshot');

export interface Result {
  code: number;
  out: string;
  err: string;
  /** What `-o json` printed. */
  readonly json: Json;
}

/** `json` is inherited, as the report of a failed comparison reads every own property, and most output is not JSON. */
class Ran implements Result {
  constructor(
    readonly code: number,
    readonly out: string,
    readonly err: string,
  ) {}

  get json(): Json {
    return JSON.parse(this.out || JSON.stringify(this.err));
  }
}

interface Given {
  product?: Program;
  env?: Environment;
  stdin?: string | Buffer | Iterable<Buffer>;
  /** Makes standard output a terminal this wide. */
  columns?: number;
}

/** For snapshots only: it knows nothing that `doctor` needs, and has no cluster. */
export async function offline(args: string[], given: Given = {}): Promise<Result> {
  const { env, stdin = '', columns } = given;
  let [out, err] = ['', ''];
  const code = await run(given.product ?? product, args, {
    env: { KUBECONFIG: path.join(EXAMPLE, 'no-kubeconfig'), ...env },
    stdin: Readable.from(typeof stdin === 'string' ? Buffer.from(stdin) : stdin),
    stdout: { write: (more) => (out += more), isTTY: columns !== undefined, columns },
    stderr: { write: (more) => (err += more) },
  });
  return new Ran(code, out, err);
}

/** With no environment but `env`. `line` is split at spaces. */
export async function bundled(line: string, env: Environment, stdin = ''): Promise<Result> {
  const child = spawn(process.execPath, [BUNDLE, ...line.split(' ')], { env });
  child.stdin.end(stdin);
  const [out, err, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return new Ran(code, out, err);
}
