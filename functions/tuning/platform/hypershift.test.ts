import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { linuxNode, performanceProfile, stateOf } from '../../../test/actors/tuning-objects.js';
import { OWN_NAMESPACE, Rig, SETTLE_MS, tuned } from '../rig.fixtures.js';
import { ASKED_FOR, RENDERED } from '../performance-profile/render/rendering.js';
import { configMapSlot, MANAGEMENT_CONFIG_MAP, LABEL } from './config-maps.js';
import { PROFILE, TUNED } from '../tuneds/kinds.js';

const COPY = 'mine-e40c292c';

const configMap = (name: string, label: string, data: object) => ({
  kind: 'ConfigMap',
  metadata: {
    name,
    namespace: OWN_NAMESPACE,
    labels: { [label]: 'true', [LABEL.nodePool]: 'a' },
    annotations: { [LABEL.nodePool]: 'clusters/a' },
  },
  data,
});
const declared = (name: string, ...rules: object[]) => stringify(tuned(name, ...rules));
const hosted = () => new Rig({ HYPERSHIFT: 'true' }).add(linuxNode('n', { [LABEL.nodePool]: 'a' }));
const retype = (rig: Rig, name: string, tuning: string) => rig.patch(MANAGEMENT_CONFIG_MAP, name, { data: { tuning } });

async function withTuned(): Promise<Rig> {
  const rig = hosted().add(configMap('tuned-a', LABEL.tuned, { tuning: declared('mine', {}) }));
  await rig.settle();
  expect(await rig.report('a=1', 'n').settle()).toEqual(['create ConfigMap nto-mc-a']);
  return rig;
}

async function withProfile(): Promise<Rig> {
  const rig = hosted().add(configMap('in', LABEL.performanceProfile, { tuning: stringify(performanceProfile('p')) }));
  await rig.settle();
  await rig.report('a=1', 'n').settle();
  return rig;
}

test.each<[string, (rig: Rig) => unknown, string[]]>([
  [
    'has a field that the API server would drop',
    (rig) => retype(rig, 'tuned-a', declared('mine', { x: 1, match: null })),
    [],
  ],
  [
    'uses the former key',
    (rig) => rig.patch(MANAGEMENT_CONFIG_MAP, 'tuned-a', { data: { tuning: null, tuned: declared('mine', {}) } }),
    [],
  ],
  ['is no longer YAML', (rig) => retype(rig, 'tuned-a', '{'), []],
  ['has a rule without a priority', (rig) => retype(rig, 'tuned-a', declared('mine', { priority: null })), []],
  [
    'gains a document',
    (rig) => retype(rig, 'tuned-a', `---\n${declared('mine', {})}---\n---\n${declared('more')}`),
    ['create Tuned more-e40c292c'],
  ],
  [
    'now matches by label',
    (rig) => retype(rig, 'tuned-a', declared('mine', { match: [] })),
    [`patch Tuned ${COPY}`, 'delete ConfigMap nto-mc-a'],
  ],
  [
    'has its copy edited',
    (rig) => rig.patch(TUNED, COPY, { spec: { recommend: [] } }).runKey('bootcmdline'),
    [`patch Tuned ${COPY}`],
  ],
  ['has its copy deleted', (rig) => rig.delete(TUNED, COPY).runKey('bootcmdline'), [`create Tuned ${COPY}`]],
  ['does not declare a Tuned', (rig) => rig.add(tuned('tenant', {})), ['delete Tuned tenant']],
])("a NodePool's ConfigMap that %s", async (_name, change, writes) => {
  const rig = await withTuned();
  await change(rig);
  expect(await rig.settle()).toEqual(writes);
  expect(rig.applied.includes('delete ConfigMap nto-mc-a')).toBe(writes.includes('delete ConfigMap nto-mc-a'));
});

test('a node of no NodePool gets the default alone', async () => {
  const rig = await withTuned();
  await rig.add(linuxNode('stray')).settle();
  expect(rig.find(PROFILE, 'stray').spec.profile).toMatchObject([{ name: 'openshift' }]);
});

test("the old signal releases nothing while the Tuned's copy lags", async () => {
  const rig = await withProfile();
  retype(rig, 'in', stringify(performanceProfile('p', { cpu: { reserved: '0', isolated: '1' } }))).applied.length = 0;
  for (const fn of ['performance-profile', 'performance-profile', 'bootcmdline']) await rig.runKey(fn);
  expect(rig.applied.filter((text) => text.includes('ConfigMap'))).not.toContainEqual(
    expect.stringMatching(/config-in|nto-mc/),
  );
  expect(rig.applied).toContain('patch ConfigMap tuned-in');
});

test('a renamed profile keeps its kernel arguments meanwhile, and leaves no RuntimeClass behind', async () => {
  const rig = await withProfile();
  retype(rig, 'in', stringify({ ...performanceProfile('p'), metadata: { name: 'q' } }));
  const writes = [...(await rig.settle()), ...(await rig.report('a=2', 'n').settle())];
  rig.now += SETTLE_MS;
  writes.push(...(await rig.settle()));
  expect(writes).toContain('delete RuntimeClass performance-p');
  expect(writes).not.toContain('delete ConfigMap nto-mc-a');
});

test('no status tells of a wait, but one tells of a failure', async () => {
  const rig = hosted().add(configMap('in', LABEL.performanceProfile, { tuning: stringify(performanceProfile('p')) }));
  const state = () => stateOf(parse(rig.find(MANAGEMENT_CONFIG_MAP, 'status-in')?.data.status ?? ''));
  await rig.settle();
  expect(state()).toBeUndefined();
  await rig.fail('n').settle();
  expect(state()).toBe('Degraded/TunedProfileDegraded');
  await rig.report('a=1', 'n').settle();
  expect(state()).toBe('Available');
});

test('consent to a rendering that changes nothing is recorded, and leaves the text that HyperShift hashes', async () => {
  const rig = new Rig({ HYPERSHIFT: 'true', RELEASE_VERSION: '5.0.0' }).add(linuxNode('n', { [LABEL.nodePool]: 'a' }));
  const asking = (rendering: string) =>
    stringify({ ...performanceProfile('p'), metadata: { name: 'p', annotations: { [ASKED_FOR]: rendering } } });
  await rig.add(configMap('in', LABEL.performanceProfile, { tuning: asking('1') })).settle();
  await rig.report('a=1', 'n').settle();
  const { data } = rig.find(MANAGEMENT_CONFIG_MAP, 'machineconfig-in');

  expect(await retype(rig, 'in', asking('2')).settle()).toEqual(['patch ConfigMap machineconfig-in']);
  expect(rig.find(MANAGEMENT_CONFIG_MAP, 'machineconfig-in')).toMatchObject({
    metadata: { annotations: { [RENDERED]: '2' } },
    data,
  });
});

test('each function polls the hosted cluster', async () => {
  const rig = await withProfile();
  for (const { name } of rig.functions) expect((await rig.decide(name, '*'))[0].recheckAt).toBe(rig.now + 30_000);
});

test('YAML that means the same keeps its bytes, and new YAML reads the same in either version', () => {
  const metadata = { name: 'x', annotations: {} };
  const stored = { metadata, data: { config: '{"b": 2, "a": 1}' } };
  expect(configMapSlot(stored, 'config', metadata).createOrPatch({ a: 1, b: 2 })).toEqual([]);

  const wanted = { values: ['on', 'y', '0o7', '1e3', '010', '1:30', '2030-01-01', 'a\n  b \n'] };
  const [{ target }] = configMapSlot(undefined, 'config', metadata).createOrPatch(wanted);
  const { config } = (target as typeof stored).data;
  expect([parse(config, { version: '1.1' }), parse(config)]).toEqual([wanted, wanted]);
});

test('garbage in a ConfigMap gets a clear error, and rolls nothing', async () => {
  const pieces = [
    'kind: Tuned\n',
    'kind: PerformanceProfile\n',
    'metadata:',
    ' {name: p}\n',
    'spec:',
    ' &a [*a]',
    '\n',
    '- ',
    '{',
    '!!binary ',
  ];
  const garbage = fc.oneof(
    fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 }),
    fc
      .record({
        kind: fc.constant('PerformanceProfile'),
        metadata: fc.oneof(fc.jsonValue(), fc.constant({ name: 'p' })),
        spec: fc.jsonValue(),
      })
      .map((value) => JSON.stringify(value)),
  );
  const rig = await withProfile();
  rig.add(configMap('tuned-a', LABEL.tuned, {}));
  const property = fc.asyncProperty(garbage, async (text) => {
    rig.patch(MANAGEMENT_CONFIG_MAP, 'status-in', { data: { status: text } });
    const writes = await retype(retype(rig, 'in', text), 'tuned-a', text).settle();
    expect(writes.filter((write) => !write.includes('Tuned p-'))).toEqual([]);
    const status = parse(rig.find(MANAGEMENT_CONFIG_MAP, 'status-in').data.status);
    expect(stateOf(status)).toBe('Degraded/ValidationFailed');
    expect(status.conditions[3].message).toMatch(/^(data\.tuning|metadata|spec)/);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});
