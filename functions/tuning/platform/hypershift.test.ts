import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { cpuSplit, linuxNode, performanceProfile, stateOf } from '../../../test/actors/tuning-objects.js';
import { OWN_NAMESPACE, Rig, SETTLE_MS, tuned } from '../rig.fixtures.js';
import { ASKED_FOR, RENDERED } from '../performance-profile/render/rendering.js';
import { configMapSlot, MANAGEMENT_CONFIG_MAP, LABEL } from './config-maps.js';
import { PROFILE, TUNED } from '../tuneds/kinds.js';
import { RUNTIME_CLASS } from '../tuneds/profile-objects.js';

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

const stateIn = (rig: Rig, input: string) => parse(rig.find(MANAGEMENT_CONFIG_MAP, `status-${input}`).data.status);
const input = (name: string, profile: object) =>
  configMap(name, LABEL.performanceProfile, { tuning: stringify(profile) });
const rolling = (writes: string[]) =>
  writes.filter((text) => /ConfigMap (nto-mc|machineconfig|kubeletconfig)-/.test(text));

test("a profile is held while the NodePool has a KubeletConfig of the user's own", async () => {
  const rig = hosted().add(configMap('more-pods', LABEL.kubeletConfig, {}), input('in', performanceProfile('p')));
  expect(await rig.settle()).toEqual(['create Tuned default', 'patch ConfigMap in']);
  expect(stateOf(stateIn(rig, 'in'))).toBe('Degraded/KubeletConfigConflict');
  expect(stateIn(rig, 'in').conditions[3].message).toContain('more-pods');

  await rig.patch(MANAGEMENT_CONFIG_MAP, 'more-pods', { metadata: { labels: { [LABEL.nodePool]: 'b' } } }).settle();
  expect(rolling(await rig.report('a=1', 'n').settle())).toHaveLength(3);
});

test('an edit that becomes unreadable while its NodePool waits rolls nothing until it is mended', async () => {
  const edited = stringify(performanceProfile('p', cpuSplit(4)));
  const rig = retype(await withProfile(), 'in', edited);
  await rig.settle();
  expect(rolling(await retype(rig, 'in', '{').report('a=2', 'n').settle())).toEqual([]);
  expect(rolling(await retype(rig, 'in', edited).settle())).toHaveLength(3);
});

test.each([
  [15, 'Available'],
  [16, 'Degraded/ValidationFailed'],
])('SMT may be off unseen, so reserving CPU %i of 8 leaves it %s', async (cpu, state) => {
  const profile = performanceProfile('p', { cpu: { reserved: `${cpu}`, isolated: '2-7' } });
  const rig = retype(await withProfile(), 'in', stringify(profile));
  await rig.settle();
  expect(stateOf(stateIn(rig, 'in'))).toBe(state);
});

describe("a profile's ConfigMap that is replaced by one of another name", () => {
  const SWAP = [
    'create ConfigMap kubeletconfig-new',
    'patch ConfigMap nto-mc-a',
    'create ConfigMap machineconfig-new',
    'delete ConfigMap machineconfig-in',
    'delete ConfigMap kubeletconfig-in',
  ];
  const outputs = async (rig: Rig) =>
    Object.fromEntries(
      (await rig.list(MANAGEMENT_CONFIG_MAP)).map(({ metadata, data }) => [metadata.name, data?.config]),
    );

  /** As HyperShift does it: the old one is deleted first. */
  async function replace(rig: Rig, old: string, next: object): Promise<string[]> {
    expect(await rig.delete(MANAGEMENT_CONFIG_MAP, old).settle()).toEqual([]);
    return (await rig.add(next).settle()).filter((text) => !text.startsWith('patch'));
  }

  test.each(['p', 'q'])('keeps its outputs until those of profile %s are ready', async (name) => {
    const rig = await withProfile();
    const before = await outputs(rig);
    await replace(rig, 'in', input('new', performanceProfile(name, cpuSplit(4))));
    rig.now += 10 * SETTLE_MS;
    await rig.settle();
    expect(await outputs(rig)).toMatchObject(Object.fromEntries(Object.entries(before).filter(([, text]) => text)));
    const { uid } = rig.find(MANAGEMENT_CONFIG_MAP, 'new').metadata;
    expect(rig.find(MANAGEMENT_CONFIG_MAP, 'machineconfig-in').metadata.ownerReferences).toMatchObject([{ uid }]);

    const writes = await rig.report('a=2', 'n').settle();
    rig.now += SETTLE_MS;
    expect(rolling([...writes, ...(await rig.settle())])).toEqual(SWAP);
    expect(Object.keys(await outputs(rig)).filter((each) => !each.endsWith('new'))).toEqual(['nto-mc-a']);
    expect(stateOf(stateIn(rig, 'new'))).toBe('Available');
    expect((await rig.list(RUNTIME_CLASS)).map(({ metadata }) => metadata.name)).toEqual([`performance-${name}`]);
  });

  test('with the same profile gives the same text, which HyperShift hashes', async () => {
    const rig = await withProfile();
    const texts = async () =>
      Object.values(await outputs(rig))
        .filter(Boolean)
        .sort();
    const before = await texts();
    expect(rolling(await replace(rig, 'in', input('new', performanceProfile('p'))))).toEqual(SWAP.toSpliced(1, 1));
    expect(await texts()).toEqual(before);
  });

  test('with an invalid profile, and then by the first again, rolls nothing and never has two statuses', async () => {
    const rig = await withProfile();
    const before = await outputs(rig);
    expect(rolling(await replace(rig, 'in', input('new', performanceProfile('p', { cpu: {} }))))).toEqual([]);
    expect(Object.keys(await outputs(rig)).filter((name) => name.startsWith('status-'))).toEqual(['status-new']);
    expect(rolling(await replace(rig, 'new', input('in', performanceProfile('p'))))).toEqual([]);
    expect(await outputs(rig)).toEqual(before);
  });

  test('by none goes after ten seconds', async () => {
    const rig = (await withProfile()).delete(MANAGEMENT_CONFIG_MAP, 'in');
    expect(await rig.decide('performance-profile', 'profile/in')).toMatchObject([{ recheckAt: rig.now + 10_000 }]);
    rig.now += 10_000;
    await rig.settle();
    expect(await outputs(rig)).toEqual({});
  });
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
