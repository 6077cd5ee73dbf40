import * as v from 'valibot';
import { once } from 'node:events';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { RedisServer } from '../../test/sandbox/redis.js';
import { needs } from '../../test/sandbox/vitest.js';
import { until } from '../../test/sandbox/wait.js';
import { freePort, frozen, Workspace } from '../../test/sandbox/workspace.js';
import { checkRedisUrl } from '../runtime/server-settings.js';
import { RedisConnection } from './connection.js';
import { StateStore } from './state-store.js';
import { TimerSet } from './timer-set.js';

const workspace = new Workspace();
const server = new RedisServer(workspace);
let redis, states, timers;

afterAll(() => workspace.destroy());
if (needs('redis-server')) {
  beforeAll(() => server.start());
  beforeEach(async () => {
    await server.command('FLUSHALL');
    redis = new RedisConnection({ url: server.url, namespace: 'ns' });
    [states, timers] = [new StateStore(redis), new TimerSet(redis, 'one')];
    await until(() => redis.isUp);
  });
  afterEach(() => redis.close());
}

describe('the connection', () => {
  test('skips a frozen Redis, and says when it is back', async () => {
    const back = once(redis, 'back');
    await frozen(server.process, async () => {
      expect(await states.read('a', v.unknown())).toBeUndefined();
      expect(await redis.attempt(() => Promise.reject(expect.unreachable()))).toBeUndefined();
    });
    await back;
    expect(await states.read('a', v.unknown())).toEqual({ name: 'a' });
  });

  test('does not take a busy event loop for a silent Redis', async () => {
    const reading = states.read('a', v.unknown());
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
    expect(await reading).toEqual({ name: 'a' });
  });

  test('counts a Redis that refuses writes as away, until it takes them', async () => {
    await server.command('CONFIG', 'SET', 'maxmemory', 1);
    await expect(states.replace({ name: 'a' }, 1)).rejects.toThrow(/Redis does not answer/);
    expect(await states.read('a', v.unknown())).toBeUndefined();
    await Promise.all([once(redis, 'back'), server.command('CONFIG', 'SET', 'maxmemory', 0)]);
  });

  test.for(['-@scripting', '-zadd', '-hget', '-mget'])('stays away while the ACL says %s', async (rule) => {
    await server.command('ACL', 'SETUSER', 'narrow', 'reset', 'on', '>secret', '~*', '+@all', rule);
    const narrow = new RedisConnection({ url: server.url.replace(/\/\/(.*@)?/, '//narrow:secret@'), namespace: 'ns' });
    const [cause] = await once(narrow, 'down');
    expect(cause).toMatch(/NOPERM|ACL/);
    await Promise.all([once(narrow, 'back'), server.command('ACL', 'SETUSER', 'narrow', '+@all')]);
    narrow.close();
  });

  test('takes keys of the wrong type, and values of the wrong shape, for absent', async () => {
    for (const name of ['timers', 'timer-tokens', 'marker:one', 'note:a']) {
      await server.command('RPUSH', `sluice:v1:ns:${name}`, 'junk');
    }
    await server.command('SET', 'sluice:v1:ns:note:b', '"text"');
    await redis.attempt((client) => client.set('sluice:v1:ns:note:c', Buffer.from([0xff, 0xfe])));
    expect(await timers.takeDue(Date.now())).toEqual([{ id: '*/marker', token: '-' }]);
    for (const name of ['a', 'b', 'c']) {
      const was = await states.read(name, v.number());
      expect([was, await states.replace(was, 1)]).toEqual([{ name }, true]);
    }
  });

  test('refuses a bad URL without quoting its password', () => {
    for (const url of [
      'http://:hunter2@redis',
      'redis://:hunter2@',
      'redis://:hunter2@redis/x',
      'redis://:hunter2%ff@redis',
      'hunter2',
    ]) {
      expect(() => checkRedisUrl(url)).toThrow(/^REDIS_URL (?!.*hunter2)/);
    }
  });
});

describe('a rented Redis', () => {
  const connect = (url) => {
    const connection = new RedisConnection({ url: checkRedisUrl(url), namespace: 'ns' });
    onTestFinished(() => connection.close());
    return connection;
  };

  test('in cluster mode keeps timers, and opens the values that are there', async () => {
    const bus = String(await freePort());
    const config = [
      '--cluster-enabled',
      'yes',
      '--cluster-port',
      bus,
      '--cluster-config-file',
      workspace.path('nodes.conf'),
    ];
    const shard = await new RedisServer(workspace, config).start();
    await shard.command('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
    await until(() => shard.command('SET', 'sluice:v1:ns:note:a', '7'));

    const connection = connect(shard.url);
    await until(() => connection.isUp);
    const set = new TimerSet(connection, 'one');
    await set.update('a/x', { set: { at: 1000, token: 'mine' } });
    expect(await set.takeDue(1000)).toContainEqual({ id: 'a/x', token: 'mine' });
    const store = new StateStore(connection);
    const was = await store.read('a', v.number());
    expect([was.value, await store.replace(was, 8), await shard.command('GET', 'sluice:v1:ns:note:a')]).toEqual([
      7,
      true,
      '8',
    ]);
  });

  test('takes a password with a bare %', async () => {
    await server.command('ACL', 'SETUSER', 'pasted', 'on', '>q7%xL2%', '~*', '+@all');
    const connection = connect(server.url.replace(/\/\/.*@/, '//pasted:q7%xL2%@'));
    expect(await connection.attempt((client) => client.acl('WHOAMI'))).toBe('pasted');
  });

  test("names a Sentinel's port", async () => {
    const sentinel = await new RedisServer(workspace, [workspace.write('sentinel.conf', ''), '--sentinel']).start();
    expect(await once(connect(sentinel.url), 'down')).toEqual([expect.stringContaining("a Sentinel's port")]);
  });
});

describe('shared state', () => {
  test('is replaced by one of two rivals, whose write is safe to repeat', async () => {
    const was = await states.read('a', v.unknown());
    expect([await states.replace(was, [1]), await states.replace(was, [2]), await states.replace(was, [1])]).toEqual([
      true,
      false,
      true,
    ]);
    expect(await server.command('GET', 'sluice:v1:ns:note:a')).toBe('[1]');
    await states.replace(await states.read('a', v.unknown()), undefined);
    expect(await server.command('EXISTS', 'sluice:v1:ns:note:a')).toBe(0);
  });

  test('that is unreadable counts as lost, and can be replaced', async () => {
    await server.command('SET', 'sluice:v1:ns:note:a', '{torn');
    const was = await states.read('a', v.unknown());
    expect([was.value, await states.replace(was, 1)]).toEqual([undefined, true]);
  });
});

describe('the timers', () => {
  const taken = async (set, now) => (await set.takeDue(now)).map(({ id }) => id);
  const forgetResync = async (set) => set.update('*/marker', { remove: (await set.takeDue(0))[0].token });

  test('yield one resync per revision, and another after Redis is emptied or restarted', async () => {
    await forgetResync(timers);
    expect(await taken(timers, 1)).toEqual([]);
    expect(await taken(new TimerSet(redis, 'two'), 1)).toEqual(['*/marker']);
    await server.command('FLUSHALL');
    expect(await taken(timers, 1)).toEqual(['*/marker']);

    // As if restored from a backup: the marker is there, but from another run.
    const marker = await server.command('GET', 'sluice:v1:ns:marker:one');
    await server.kill();
    await Promise.all([once(redis, 'back'), server.start()]);
    await server.command('SET', 'sluice:v1:ns:marker:one', marker);
    expect(await taken(timers, 1)).toEqual(['*/marker']);
  });

  test('keep the earlier of two times, and come due again if their taker never finishes', async () => {
    await forgetResync(timers);
    for (const at of [2000, 1000, 3000]) await timers.update('a/x', { set: { at, token: `${at}` } });
    expect([await timers.earliest(), await timers.earliest('a/x')]).toEqual([1000, Infinity]);
    const takes = [
      await taken(timers, 999),
      await taken(timers, 1000),
      await taken(timers, 1001),
      await taken(timers, 31_000),
    ];
    expect(takes).toEqual([[], ['a/x'], [], ['a/x']]);
  });

  test('are removed only by whoever knows their latest setting', async () => {
    await timers.update('a/x', { set: { at: 1000, token: 'old' } });
    await timers.update('a/x', { set: { at: 1000, token: 'new' } });
    await timers.update('a/x', { remove: 'old' });
    expect(await timers.earliest()).toBe(1000);
    await timers.update('a/x', { remove: 'new' });
    expect(await timers.earliest()).toBe(Infinity);
  });
});
