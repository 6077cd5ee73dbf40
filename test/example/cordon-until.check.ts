import { NODE } from 'kube-sluice';
import { MemoryWorld } from 'kube-sluice/testing';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cordonUntil } from './cordon-until.js';

const UNTIL = 'example.com/cordon-until';

await test('a node stays cordoned until its time', async () => {
  const world = new MemoryWorld();
  const metadata = {
    name: 'worker-1',
    labels: { [UNTIL]: '' },
    annotations: { [UNTIL]: new Date(world.now + 1000).toJSON() },
  };
  world.add({ kind: 'Node', metadata, spec: { unschedulable: true } });

  const [plan] = await world.run(cordonUntil, 'worker-1');
  assert.deepEqual([plan?.reason, world.applied], ['Cordoned', []]);

  world.now += 1000;
  await world.run(cordonUntil, 'worker-1');
  assert.deepEqual(world.find(NODE, 'worker-1')?.spec, {});
});
