import type { Sandbox } from '../sandbox/sandbox.js';
import { frozen } from '../sandbox/workspace.js';
import type { ApiProxy, Misbehaviour } from './api-proxy.js';
import type { Dice } from './dice.js';

/** Each ends by itself, and leaves all as it was but for what it lost. */
export type Faults = Record<string, (dice: Dice) => Promise<unknown>>;

/** The faults of one group come one after another; those of different groups overlap. */
export function faultGroups({ service, redis, plane }: Sandbox, proxy: ApiProxy): Faults[] {
  const misbehave = (how: Misbehaviour) => async (dice: Dice) => {
    proxy.misbehaviour = how;
    await dice.pause(1000, 3000);
    proxy.misbehaviour = undefined;
  };
  return [
    {
      'kill -9': (dice) => service.restart('SIGKILL', dice.between(0, 1)),
      SIGTERM: (dice) => service.restart('SIGTERM', dice.between(0, 1)),
    },
    {
      'Redis killed': (dice) =>
        redis
          .kill()
          .then(() => dice.pause(0, 2500))
          .then(() => redis.start()),
      'Redis frozen': (dice) => frozen(redis.process, () => dice.pause(500, 2500)),
      'Redis emptied': () => redis.command('FLUSHALL'),
    },
    {
      'API server frozen': (dice) => frozen(plane.apiServer, () => dice.pause(1000, 4000)),
      'API 429': misbehave('throttle'),
      'API 409': misbehave('conflict'),
      'API answers lost': misbehave('lose'),
    },
  ];
}

/** Drops, doubles and reorders events. */
export const unreliableChannel = (dice: Dice) => async (send: () => Promise<void>) => {
  const fate = dice.pick(['drop', 'double', 'delay', 'deliver', 'deliver', 'deliver']);
  if (fate === 'drop') return;
  if (fate === 'delay') return void dice.pause(100, 3000).then(send);
  if (fate === 'double') await send();
  await send();
};
