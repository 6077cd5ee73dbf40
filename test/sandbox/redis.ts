import { Redis } from 'ioredis';
import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { findTool } from './tools.js';
import { end, freePort, LOOPBACK, type Workspace } from './workspace.js';

export class RedisServer {
  process!: ChildProcess;
  url = '';
  #port = 0;
  readonly #password = randomUUID();

  constructor(
    private readonly workspace: Workspace,
    private readonly firstArguments: string[] = [],
  ) {}

  /** Empty, and at the same URL each time. */
  async start(): Promise<this> {
    this.#port ||= await freePort();
    this.url = `redis://:${this.#password}@${LOOPBACK}:${this.#port}`;
    const args = ['--bind', LOOPBACK, '--port', String(this.#port), '--requirepass', this.#password];
    if (!this.firstArguments.includes('--sentinel')) args.push('--save', '');
    this.process = this.workspace.start('redis', findTool('redis-server'), [...this.firstArguments, ...args]);
    await this.workspace.started('redis', this.process, () => this.command('PING'));
    return this;
  }

  kill(): Promise<void> {
    return end(this.process);
  }

  async command(name: string, ...args: (string | number)[]): Promise<unknown> {
    const client = new Redis(this.url, { retryStrategy: () => null }).on('error', () => undefined);
    try {
      return await client.call(name, ...args);
    } finally {
      client.disconnect();
    }
  }
}
