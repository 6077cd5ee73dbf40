import { RedisConnection } from '../../redis/connection.js';
import { checkRedisUrl } from '../../runtime/server-settings.js';
import { StateStore } from '../../redis/state-store.js';
import type { Invocation } from './invocation.js';
import type { StateReader } from './world.js';

/** Reads Redis if `REDIS_URL` is set and a function asks; never writes. What goes unread is remarked on. */
export function stateReader(cli: Invocation, namespace: string): StateReader {
  let url = cli.env.REDIS_URL?.trim();
  let cause = url ? 'it does not answer' : 'REDIS_URL is not set';
  try {
    url &&= checkRedisUrl(url);
  } catch (error) {
    cli.remarks.error((error as Error).message);
    cause = 'REDIS_URL is not valid';
    url = undefined;
  }
  let states: StateStore | undefined;

  const open = (address: string) => {
    const redis = new RedisConnection({ url: address, namespace, readOnly: true });
    redis.once('down', (reason) => (cause = reason));
    cli.defer(() => redis.close());
    return new StateStore(redis);
  };

  return async (name, schema) => {
    const state = url ? await (states ??= open(url)).read(name, schema) : undefined;
    if (!state) cli.remarks.note(`Redis was not read (${cause}), so whatever depends on it is left undecided.`);
    return state;
  };
}
