// The findings that a sandbox would take thousands of objects, or minutes, to provoke.
import { expect, test } from 'vitest';
import { product } from '../../functions/product.js';
import { checkNamespaceLimit } from '../../shared/cli/doctor/adapters.js';
import { checkGates } from '../../shared/cli/doctor/gates.js';
import type { Install } from '../../shared/cli/doctor/install.js';
import { selectFunctions } from '../../shared/runtime/enabled.js';
import { Settings } from '../../shared/sdk/settings.js';
import { MemoryWorld } from '../../shared/testing/memory-world.js';
import { gatedPod, plainPod } from '../actors/placement.js';
import type { Json } from '../sandbox/cluster.js';

function installIn(world: MemoryWorld): Install {
  const settings = new Settings({ FUNCTIONS: 'pod-placement' });
  const { running } = selectFunctions(product.functions, settings);
  return { world, settings, running, product, namespace: settings.namespace } as Json;
}

test.for([
  ['1,400 long names', 1400, 63, {}, []],
  ['three quarters of the limit', 1500, 63, {}, [{ reason: 'ManyNamespaces', advice: true }]],
  ['2,000 long names', 2000, 63, {}, [{ reason: 'TooManyNamespaces', advice: undefined }]],
  ['2,000 short names', 2000, 20, {}, []],
  ['2,000 long names that are not selected', 2000, 63, { matchLabels: { placed: 'on' } }, []],
  ['2,000 long names and no selector', 2000, 63, undefined, []],
] as const)('the limit on namespaces, with %s', async ([, count, length, namespaceSelector, expected]) => {
  const world = new MemoryWorld();
  for (let index = 0; index < count; index++) {
    world.add({ kind: 'Namespace', metadata: { name: String(index).padStart(length, 'n') } });
  }
  const source = { metadata: { name: 'pods' }, spec: { namespaceSelector } };
  expect(await checkNamespaceLimit(installIn(world), source)).toMatchObject(expected);
});

test('pods that have been gated for over a minute are a problem, with or without the label', async () => {
  const aged = (pod: Json, name: string, seconds: number, more?: object) => {
    const creationTimestamp = new Date(Date.now() - seconds * 1000).toJSON();
    return { ...pod, metadata: { ...pod.metadata, name, creationTimestamp, ...more } };
  };
  const world = new MemoryWorld().add(
    aged(gatedPod('shop', 'web'), 'old', 90),
    aged(gatedPod('shop', 'web'), 'unlabelled', 90, { labels: {} }),
    aged(gatedPod('shop', 'web'), 'new', 0),
    aged(plainPod('shop', 'web', { spec: { schedulingGates: [{ name: 'example.com/quota' }] } }), 'theirs', 90),
  );
  const problems = (await checkGates(installIn(world))).filter(({ advice }) => !advice);
  expect(problems).toMatchObject([
    { reason: 'StrandedPods', message: expect.stringMatching(/: shop.old, shop.unlabelled.$/) },
  ]);
});
