import { Redis } from 'ioredis';
import { EventEmitter } from 'node:events';
import { isIP } from 'node:net';

const COMMAND_MS = 250;
/** The first connection may also need DNS and TLS. */
const FIRST_CONNECTION_MS = 1000;
const PROBE_EVERY_MS = 500;

/**
 * Runs every command that we use: a read-only replica, a full server and a narrow ACL all answer a PING. SET comes
 * first, as a full server refuses only a script's first write.
 */
const PROBE = `
redis.call('SET', KEYS[1], '', 'PX', 1000)
redis.call('MGET', KEYS[1])
redis.call('DEL', KEYS[1])
redis.call('ZADD', KEYS[1], 'LT', 0, 'probe')
redis.call('ZRANGEBYSCORE', KEYS[1], 0, 0)
redis.call('ZRANGE', KEYS[1], 0, 0)
redis.call('ZREM', KEYS[1], 'probe')
redis.call('HSET', KEYS[1], 'probe', '')
redis.call('HGET', KEYS[1], 'probe')
redis.call('HDEL', KEYS[1], 'probe')
return redis.call('TYPE', KEYS[1])`;

/** Only the first is used. The others show whether the server is in cluster mode, whatever it says of itself. */
const PROBE_KEYS = ['probe', 'timers', 'timer-tokens'];

export interface RedisOptions {
  url: string;
  namespace: string;
  /** Never writes, not even to probe. */
  readOnly?: boolean;
}

/**
 * Redis, for callers that must not wait for it. After one timeout or refusal it is skipped, until a probe answers.
 * Emits `down` and `back`.
 */
export class RedisConnection extends EventEmitter<{ down: [cause: string]; back: [] }> {
  /** Differs after each restart or failover of the server. */
  runId = '';
  readonly #client: Redis;
  readonly #firstOutcome: Promise<void>;
  readonly #prober: NodeJS.Timeout;
  #state: 'connecting' | 'up' | 'down' | 'closed' = 'connecting';
  #settleFirst = (): void => undefined;
  #lastReplyAt = 0;
  #isClusterMode = false;

  constructor(private readonly options: RedisOptions) {
    super();
    const { protocol, hostname } = new URL(options.url);
    // Hosted Redis routes by the server name, which Node does not send by itself. An address may not be sent as one.
    const servername = isIP(hostname.replace(/^\[|\]$/g, '')) ? undefined : hostname;
    this.#client = new Redis(options.url, {
      tls: protocol === 'rediss:' ? { servername } : undefined,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      disableClientInfo: true,
      disconnectTimeout: 0,
      // Replaces a connection whose peer vanished without closing it.
      socketTimeout: 5000,
      retryStrategy: (attempts) => Math.min(attempts * 100, 1000),
    });
    this.#client.on('ready', () => void this.#probe());
    this.#client.on('error', (error: Error) => this.#goDown(error.message));
    this.#client.on('close', () => this.#goDown('the connection closed'));
    this.#prober = setInterval(() => this.#state === 'down' && void this.#probe(), PROBE_EVERY_MS).unref();

    const overdue = setTimeout(() => this.#goDown('no connection yet'), FIRST_CONNECTION_MS);
    this.#firstOutcome = new Promise<void>((resolve) => (this.#settleFirst = resolve)).then(() =>
      clearTimeout(overdue),
    );
  }

  get isUp(): boolean {
    return this.#state === 'up';
  }

  key(name: string): string {
    return `sluice:v1:${this.options.namespace}:${name}`;
  }

  /** Undefined if Redis did not answer. A command that timed out may still run, so it must be safe to repeat. */
  async attempt<T>(command: (client: Redis) => Promise<T>): Promise<T | undefined> {
    if (this.#state === 'connecting') await this.#firstOutcome;
    if (!this.isUp) return undefined;
    try {
      return await this.#inTime(command(this.#client));
    } catch (error) {
      this.#goDown((error as Error).message);
      return undefined;
    }
  }

  /** Null if the key is absent or, unlike with GET, of another type. Undefined if Redis did not answer. */
  async read(name: string): Promise<Buffer | null | undefined> {
    return (await this.attempt((client) => client.mgetBuffer(this.key(name))))?.[0];
  }

  script<T>(source: string, keys: string[], args: (string | number | Buffer)[]): Promise<T | undefined> {
    return this.attempt(() => this.#eval(source, keys, args) as Promise<T>);
  }

  close(): void {
    this.#state = 'closed';
    this.#settleFirst();
    clearInterval(this.#prober);
    this.#client.disconnect();
  }

  /** In cluster mode a script's keys must share a slot, which a part in braces ensures. A lone key needs none. */
  #eval(source: string, keys: string[], args: (string | number | Buffer)[]): Promise<unknown> {
    const slot = this.#isClusterMode && keys.length > 1 ? `{${this.options.namespace}}` : '';
    return this.#client.eval(source, keys.length, ...keys.map((name) => this.key(slot + name)), ...args);
  }

  async #probe(): Promise<void> {
    try {
      const info = await this.#inTime(this.#client.info('server'));
      if (/_mode:sentinel/.test(info))
        throw new Error("REDIS_URL names a Sentinel's port, and must name the primary's");
      if (!this.options.readOnly) await this.#inTime(this.#eval(PROBE, PROBE_KEYS, []));
      this.runId = /^run_id:(\w+)/m.exec(info)?.[1] ?? 'unknown';
    } catch (error) {
      if ((error as Error).message.startsWith('CROSSSLOT') && !this.#isClusterMode) {
        this.#isClusterMode = true;
        return this.#probe();
      }
      // After a failover, only a new connection reaches the new primary.
      if ((error as Error).message.includes('READONLY')) this.#client.disconnect(true);
      this.#goDown((error as Error).message);
      return;
    }
    const was = this.#state;
    if (was === 'closed') return;
    this.#state = 'up';
    this.#settleFirst();
    if (was === 'down') this.emit('back');
  }

  #goDown(cause: string): void {
    if (this.#state === 'down' || this.#state === 'closed') return;
    this.#state = 'down';
    this.#settleFirst();
    this.emit('down', cause);
  }

  /** Times out on silence from Redis, not on a busy event loop: replies that have arrived are read first. */
  #inTime<T>(reply: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const check = () => {
        if (performance.now() - this.#lastReplyAt < COMMAND_MS) timer.refresh();
        else reject(new Error(`no answer in ${COMMAND_MS} ms`));
      };
      const timer = setTimeout(() => setImmediate(check), COMMAND_MS);
      void reply.then(resolve, reject).finally(() => {
        this.#lastReplyAt = performance.now();
        clearTimeout(timer);
      });
    });
  }
}
