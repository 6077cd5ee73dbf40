import { revision, routeTo } from '../actors/route.js';
import { Service, type Environment } from '../sandbox/knative/service.js';
import { NAMESPACE, type Sandbox } from '../sandbox/sandbox.js';
import { frozen } from '../sandbox/workspace.js';
import { RETRY_AFTER_MS, type ApiProxy, type Misbehaviour } from './api-proxy.js';
import type { Dice } from './dice.js';
import type { Stalls } from './stalls.js';

export const REVISION = 'first';

const JUNK = "redis.call('DEL', KEYS[1]) return redis.call('RPUSH', KEYS[1], 'junk')";

/** Each ends by itself, and leaves all as it was but for what it lost. */
export type Faults = Record<string, (dice: Dice) => Promise<unknown>>;

/** The faults of one group come one after another; those of different groups overlap. */
export function faultGroups(sandbox: Sandbox, proxy: ApiProxy, kills: number[], stalls: Stalls): Faults[] {
  const { service, redis, plane, cluster, sources } = sandbox;
  const misbehave = (how: Misbehaviour) => (dice: Dice) =>
    stalls.record(
      async () => {
        proxy.misbehaviour = how;
        await dice.pause(1000, 3000);
        proxy.misbehaviour = undefined;
      },
      how === 'throttle' ? RETRY_AFTER_MS : 0,
    );
  return [
    {
      'kill -9'(dice) {
        kills.push(Date.now());
        return service.restart('SIGKILL', dice.between(0, 1));
      },
      SIGTERM: (dice) => service.restart('SIGTERM', dice.between(0, 1)),
    },
    {
      'every event lost, with no restart': (dice) =>
        sources.silenced(() => dice.pause(2000, 6000)).then(() => dice.pause(2000, 6000)),
    },
    {
      'Redis killed': (dice) =>
        redis
          .kill()
          .then(() => dice.pause(0, 2500))
          .then(() => redis.start()),
      'Redis frozen': (dice) => frozen(redis.process, () => dice.pause(500, 2500)),
      'Redis emptied': () => redis.command('FLUSHALL'),
      async 'Redis half works'(dice) {
        for (const name of ['timers', 'note:cluster-sizing:claims', 'note:bootcmdline:fast']) {
          await redis.command('EVAL', JUNK, 1, `sluice:v1:${NAMESPACE}:${name}`);
        }
        await redis.command('ACL', 'SETUSER', 'default', '-@scripting');
        await dice.pause(500, 1500);
        await redis.command('ACL', 'SETUSER', 'default', '+@all');
        for (let pauses = 0; pauses < 4; pauses++) await redis.command('CLIENT', 'PAUSE', dice.between(150, 350));
      },
    },
    {
      'a revision that renders differently, and gets no traffic': (dice) =>
        withRevision(sandbox, { ...revision('rival'), RELEASE_VERSION: '5.0.0' }, () => dice.pause(1000, 3000)),
      'a revision that gets the traffic, and is rolled back': (dice) =>
        withRevision(sandbox, revision('next'), async () => {
          await routeTo(cluster, 'next');
          await dice.pause(2000, 4000);
          await routeTo(cluster, REVISION);
        }),
    },
    {
      async 'writes refused, for longer than a pool waits to render'(dice) {
        proxy.refusing = true;
        await dice.pause(5500, 7000);
        proxy.refusing = false;
        await dice.pause(5000, 8000);
      },
    },
    {
      'API server frozen': (dice) => stalls.record(() => frozen(plane.apiServer, () => dice.pause(1000, 4000))),
      'API 429': misbehave('throttle'),
      'API 409': misbehave('conflict'),
      'API answers lost': misbehave('lose'),
    },
  ];
}

/** Runs a further revision of the Service, which begins with a resync, while `during` lasts. */
async function withRevision(sandbox: Sandbox, env: Environment, during: () => Promise<unknown>): Promise<void> {
  const settings = { ...(await sandbox.environment()), ...env };
  const other = await new Service(sandbox.workspace, async () => settings).start();
  await sandbox.redis.command('DEL', `sluice:v1:${NAMESPACE}:marker:${env.K_REVISION}`).catch(() => undefined);
  await other.replicas();
  await during();
  await other.scaleToZero();
  other.close();
}

/** Drops, doubles and reorders events. */
export const unreliableChannel = (dice: Dice) => async (send: () => Promise<void>) => {
  const fate = dice.pick(['drop', 'double', 'delay', 'deliver', 'deliver', 'deliver']);
  if (fate === 'drop') return;
  if (fate === 'delay') return void dice.pause(100, 3000).then(send);
  if (fate === 'double') await send();
  await send();
};
