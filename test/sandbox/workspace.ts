// A scratch folder and the processes that live in it. Neither outlives this process, Ctrl-C included.
import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { constants, tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { until } from './wait.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const LOOPBACK = '127.0.0.1';

const open = new Set<Workspace>();
process.on('exit', () => open.forEach((workspace) => workspace.destroy()));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

export const isRunning = (child: ChildProcess) => child.exitCode === null && child.signalCode === null;

export async function end(child: ChildProcess, signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
  if (!isRunning(child)) return;
  child.kill(signal);
  await once(child, 'exit');
}

/** While `during` runs, the process keeps its connections open and answers nothing. */
export async function frozen<T>(child: ChildProcess, during: () => Promise<T>): Promise<T> {
  child.kill('SIGSTOP');
  try {
    return await during();
  } finally {
    child.kill('SIGCONT');
  }
}

/** A port stays its owner's while the server is starting, or has been killed. */
const givenOut = new Set<number>();

/** Below the ephemeral range, where an outgoing connection could take the port before its server does. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(10_000, 32_000);
    if (givenOut.has(port)) continue;
    givenOut.add(port);
    const probe = createServer().listen(port, LOOPBACK);
    const [taken] = await once(probe, 'listening').catch(() => [true]);
    await new Promise((resolve) => probe.close(resolve));
    if (!taken) return port;
  }
}

export class Workspace {
  readonly folder = mkdtempSync(path.join(tmpdir(), 'sluice-'));
  readonly #children = new Set<ChildProcess>();

  constructor() {
    open.add(this);
  }

  path(name: string): string {
    return path.join(this.folder, name);
  }

  /** Anything but a string is written as JSON. Returns the path. */
  write(name: string, content: unknown): string {
    writeFileSync(this.path(name), typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o600 });
    return this.path(name);
  }

  log(name: string): string {
    return readFileSync(this.path(`${name}.log`), 'utf8');
  }

  /** Its output goes to the log `name`. */
  start(name: string, command: string, args: string[], options: SpawnOptions = {}): ChildProcess {
    const output = openSync(this.path(`${name}.log`), 'a');
    const child = spawn(command, args, { cwd: this.folder, stdio: ['ignore', output, output], ...options });
    closeSync(output);
    this.#children.add(child);
    return child.on('exit', () => this.#children.delete(child));
  }

  /** Waits for `ready`, and quotes the log if the process ends first. */
  async started(name: string, child: ChildProcess, ready: () => unknown, everyMs = 50): Promise<void> {
    await until(() => !isRunning(child) || ready(), { timeoutMs: 120_000, everyMs });
    if (!isRunning(child)) throw new Error(`${name} ended at its start:\n${this.log(name).slice(-1500)}`);
  }

  destroy(): void {
    for (const child of this.#children) child.kill('SIGKILL');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
    open.delete(this);
  }
}
