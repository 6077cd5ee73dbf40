import { expect, test } from 'vitest';
import { applyMergePatch } from '../../shared/data/merge-patch.js';
import { ApiError } from '../../shared/kube/api-error.js';
import type { Pod } from '../../shared/kube/kinds.js';
import { selectFunctions } from '../../shared/runtime/enabled.js';
import { ALL } from '../../shared/sdk/contract.js';
import { Settings } from '../../shared/sdk/settings.js';
import { MemoryWorld } from '../../shared/testing/memory-world.js';
import { archIn } from './affinity.js';
import { CLUSTER_CONFIG } from './configs.js';
import { podPlacement } from './index.js';
import { ARCH, GATE, multiarch } from './names.js';
import { affinityOf, CREATED, podWith } from './placement.fixtures.js';
import { releaser } from './release.js';

const LIFT = { metadata: { labels: { [GATE]: 'removed' } }, spec: { schedulingGates: null } };
const scoring = { nodeAffinityScoring: { enabled: true, platforms: [{ architecture: 'arm64', weight: 100 }] } };

async function plansFor(pod: Pod, fallbackArchitecture: string, configError?: Error) {
  const config = { metadata: { name: 'cluster' }, spec: { fallbackArchitecture, plugins: scoring } };
  const world = new MemoryWorld().add({ kind: 'Pod', ...pod }, { kind: CLUSTER_CONFIG.kind, ...config });
  const release = releaser('own');
  return release.decide(await release.observe(ALL, world.failReads(CLUSTER_CONFIG, configError)), CREATED);
}

test('requires the fallback, adds no preference, and lifts the gate alone if that is refused', async () => {
  const [plan] = await plansFor(podWith(), 'amd64');
  expect(plan).toMatchObject({ key: 'shop/web', hold: { since: CREATED } });
  expect(plan.ifRefused('denied').steps).toMatchObject([{ body: LIFT }]);
  expect(plan.ifRefused('no').ifRefused('no').ifRefused('no').steps[0].body).toEqual({ spec: LIFT.spec });
  const freed = applyMergePatch(podWith(), plan.steps[0].body) as Pod;
  expect(freed.spec).toEqual({
    containers: freed.spec.containers,
    ...affinityOf([{ matchExpressions: [archIn(['amd64'])] }]),
  });
  expect(freed.metadata.labels).toMatchObject({ [GATE]: 'removed', [multiarch('fallback-arch')]: 'amd64' });
});

test.each<[string, Pod, string, Error?]>([
  ['there is no fallback', podWith(), ''],
  ['the config is malformed', podWith(), 'mips'],
  ['the config is forbidden', podWith(), 'amd64', new ApiError(403, 'forbidden')],
  ['the config times out', podWith(), 'amd64', new Error('no answer')],
  ['the pod chose its architecture', podWith({ nodeSelector: { [ARCH]: 'arm64' } }), 'amd64'],
  ['the pod is exempt', podWith({}, { namespace: 'own' }), 'amd64'],
  ['its only term is empty', podWith(affinityOf([{}])), 'amd64'],
])('only lifts the gate if %s', async (_name, pod, fallback, error) => {
  const [plan] = await plansFor(pod, fallback, error);
  expect(plan.steps?.map((step) => step.body)).toEqual([LIFT]);
});

test("leaves a pod alone that has only another's gate", async () => {
  expect(await plansFor(podWith({ schedulingGates: [{ name: 'other' }] }), 'amd64')).toEqual([]);
});

test('runs in place of the function while a bad setting stops that', async () => {
  const env = { FUNCTIONS: 'pod-placement', REGISTRY_MIRRORS: 'nonsense' };
  const { running, stopped } = selectFunctions([podPlacement], new Settings(env));
  expect(stopped).toMatchObject([{ cause: expect.stringMatching(/^REGISTRY_MIRRORS/) }]);

  const [standIn] = running;
  const world = new MemoryWorld().add({ kind: 'Pod', ...podWith() });
  const [key] = standIn.watches[0].keys(podWith().metadata);
  for (const plan of standIn.decide(await standIn.observe(key, world), CREATED)) await world.apply(plan);
  expect(world.find({ kind: 'Pod' }, 'web').spec.schedulingGates).toBeUndefined();
});
