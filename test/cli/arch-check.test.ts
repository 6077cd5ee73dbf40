// `sluice arch --require` on what charts and GitOps repositories hold: all that may run is judged or named.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { ownedBy, pod, podSpec, workload } from '../../functions/pod-placement/cli/arch/arch.fixtures.js';
import type { Json } from '../sandbox/cluster.js';
import { PROJECT, Workspace } from '../sandbox/workspace.js';
import { offline } from './sluice.fixtures.js';

const workspace = new Workspace();
afterAll(() => workspace.destroy());

/** Never dialled: the command refuses loopback unless it is told otherwise. */
const [WEB, OLD, LOST] = ['web', 'old', 'lost'].map((name) => `127.0.0.1:1/${name}:1`);
const IMAGES = workspace.write('images.json', {
  images: [
    { image: WEB, architectures: ['amd64', 'arm64'] },
    { image: OLD, architectures: ['amd64'] },
  ],
});
const [web, old, lost] = [WEB, OLD, LOST].map((image) => podSpec({ [image]: 1 }));
const GOOD = workload('Deployment', 'good', web);

const run = (args: string[], stdin?: string | Buffer) =>
  offline(['arch', '--require', 'arm64', '--images', IMAGES, ...args], { stdin, env: { HOME: workspace.folder } });
const check = (objects: Json[], ...flags: string[]) =>
  run(['-f', '-', '-o', 'json', ...flags], JSON.stringify([GOOD, ...objects]));
const rowsOf = ({ workloads }: Json): string[] =>
  workloads
    .filter(({ name }: Json) => name !== 'good')
    .map((row: Json) => [row.kind, row.name, row.verdict, row.cpuMillis, row.within].join(' ').trim());
const custom = (kind: string, spec?: object, more?: object, apiVersion = 'example.test/v1'): Json => ({
  apiVersion,
  kind,
  metadata: { name: 'x', namespace: 'shop' },
  spec,
  ...more,
});

let folders = 0;
function folderOf(files: Record<string, Json>): string {
  const root = `folder-${++folders}`;
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(workspace.path(`${root}/${name}`)), { recursive: true });
    workspace.write(`${root}/${name}`, typeof content === 'string' ? content : JSON.stringify(content));
  }
  return workspace.path(root);
}

const withParameter = (value?: string) =>
  custom('Template', undefined, {
    parameters: [
      { name: 'IMAGE', value },
      ...Object.entries({ NAME: 'api', N: '3' }).map(([name, value]) => ({ name, value })),
    ],
    objects: [workload('DeploymentConfig', '${NAME}', podSpec({ '${IMAGE}': 1 }), { replicas: '${{N}}' })],
  });

test.each<[string, Json, string]>([
  [
    'a ScaledJob',
    custom('ScaledJob', { jobTargetRef: { parallelism: 2, template: { spec: old } } }),
    'ScaledJob x Blocked 2000',
  ],
  [
    'each group of a RayCluster',
    custom('RayCluster', { head: { template: { spec: web } }, workers: [{ replicas: 4, template: { spec: old } }] }),
    'RayCluster x Blocked 5000',
  ],
  ['a PodTemplate', custom('PodTemplate', undefined, { template: { spec: old } }, 'v1'), 'PodTemplate x Blocked 1000'],
  [
    'a Knative Service',
    custom('Service', { template: { spec: old } }, {}, 'serving.knative.dev/v1'),
    'Service x Blocked 1000',
  ],
  ['a Template, with its defaults', withParameter(OLD), 'DeploymentConfig api Blocked 3000 template/shop/x'],
  [
    "an operator's image",
    custom('Prometheus', { replicas: 2, image: OLD, resources: { requests: { cpu: 2 } } }),
    'Prometheus x Blocked 4000',
  ],
  ['one under another key, beside odd fields', custom('Db', { imageName: WEB, resources: 'large' }), 'Db x Ready 0'],
  [
    'one beside a pod template',
    custom('Db', { template: { spec: web }, backup: { toolImage: OLD } }),
    'Db x Blocked 1000',
  ],
  ['one beside items', custom('Db', { image: OLD }, { items: [] }), 'Db x Blocked 0'],
])('judges %s', async (_name, object, row) => {
  const { code, json } = await check([object]);
  expect([rowsOf(json), code]).toEqual([[row], row.includes('Ready') ? 0 : 1]);
});

const rollout = (replicas: number) =>
  custom('Rollout', { replicas, workloadRef: { kind: 'Deployment', name: 'api' } }, {}, 'argoproj.io/v1alpha1');

test.each<[string, Json, RegExp]>([
  ['an image that cannot be read', pod('x', lost), /loopback/],
  [
    'an image without its tag',
    custom('Prometheus', { image: 'prom', version: 'v3' }),
    /^spec.image names prom without a tag$/,
  ],
  [
    'an image in parts',
    custom('Db', { image: { repository: 'db', tag: '1' } }),
    /^spec.image names an image in parts$/,
  ],
  ["Flux's replacements", custom('Kustomization', { images: [{ name: 'a', newTag: '2' }] }), /^spec.images/],
  ['a chart', custom('HelmRelease', { chart: { spec: {} } }), /helm template/],
  [
    "an operator's own image",
    custom('Search', { podTemplate: { spec: { containers: [{ name: 'es' }] } } }),
    /no image for the container es/,
  ],
  ['a parameter with no default', withParameter(), /not an image reference/],
  ['a masked image', workload('Deployment', 'x', podSpec({ '***': 1 })), /not an image reference/],
  ['a trigger', workload('DeploymentConfig', 'x', web, { triggers: [{ imageChangeParams: {} }] }), /ImageStream/],
  [
    'a malformed pod spec',
    custom('Db', { pod: { ...web, nodeSelector: [] } }),
    /^spec.pod is not .*nodeSelector must be a map$/,
  ],
  [
    'a pod in text',
    custom('ConfigMap', undefined, { data: { pod: stringify(old) } }, 'v1'),
    /^data.pod holds a pod spec as text$/,
  ],
  ['a Rollout without its Deployment', rollout(2), /Deployment api, which is not in the input/],
])('names as not judged, and fails for, %s', async (_name, object, reason) => {
  const { code, json } = await check([object]);
  expect(code).toBe(1);
  expect(json.workloads[0]).toMatchObject({
    verdict: 'Unknown',
    notJudged: [{ reason: expect.stringMatching(reason) }],
  });
  expect((await run(['-f', '-'], JSON.stringify(object))).out).toContain(json.workloads[0].notJudged[0].reason);
});

test.each<[string, Json]>([
  [
    'a schema',
    custom('CustomResourceDefinition', { openAPIV3Schema: { default: old, properties: { image: { default: OLD } } } }),
  ],
  [
    "a policy's pattern",
    custom('ClusterPolicy', { pattern: { spec: { containers: [{ name: '*', image: '!*:latest' }] } } }),
  ],
  ['other containers', custom('BlobStore', { containers: [{ name: 'logs' }] })],
  ['labels and status', custom('Service', { selector: { image: 'resizer' } }, { status: { image: OLD } })],
  ['pictures', custom('Page', { image: 'https://example.test/a.png', headerImage: '/a.png', altImage: 'A red door' })],
  ['a setting', custom('ConfigMap', undefined, { data: { image: 'logo.png' } }, 'v1')],
  ["a chart's values", { image: { repository: 'web' } }],
])('finds no fault in %s', async (_name, object) => {
  const { code, json } = await check([object]);
  expect([rowsOf(json), code]).toEqual([[], 0]);
});

test('however a workload is wrapped, it is judged', async () => {
  const key = fc.constantFrom('spec', 'template', 'items', 'objects', 'containers', 'image', 'labels', 'raw', 'values');
  const wrapper = fc.oneof(
    fc.constantFrom<(inner: Json) => Json>(
      (inner) => [GOOD, inner],
      (inner) => ({ apiVersion: 'v1', kind: 'List', items: [inner] }),
      (inner) => custom('Template', undefined, { parameters: [{ name: 'A', value: 'b' }], objects: [inner] }),
      (inner) => custom('Operated', { image: WEB, template: { spec: web }, more: inner }),
    ),
    key.map((name) => (inner: Json) => custom('Wrapper', { [name]: inner })),
    key.map((name) => (inner: Json) => custom('Wrapper', { of: { [name]: [{ inner }] } })),
  );
  const core = fc.constantFrom(
    ...['Deployment', 'CronJob', 'Rollout'].map((kind) => workload(kind, 'core', old)),
    pod('core', old),
    custom('Prometheus', { image: OLD }),
    { template: { spec: old } },
  );
  const wrappers = fc.array(wrapper, { maxLength: 18, size: 'max' });
  const property = fc.asyncProperty(core, wrappers, async (inner, all) => {
    const { code, json } = await check([all.reduce((wrapped, wrap) => wrap(wrapped), inner)]);
    expect([code, json.blockers]).toMatchObject([1, [{ image: OLD }]]);
  });
  await fc.assert(property, { seed: 26, numRuns: 200 });
});

test('input past a limit is refused, in a folder too', async () => {
  const nested = (depth: number) => `${'{"a":'.repeat(depth)}${JSON.stringify(old)}${'}'.repeat(depth)}`;
  expect((await run(['-f', '-'], nested(90))).out).toContain(OLD);
  const aliases = `a: &a ${'x'.repeat(100_000)}\nb: [${Array(1000).fill('*a').join()}]`;
  for (const [text, cause] of [
    [nested(100_000), 'nested over 100 deep'],
    [aliases, 'its aliases expand'],
  ]) {
    const folder = folderOf({ 'a.json': GOOD, 'b.yaml': text });
    expect(await run(['-f', folder])).toEqual({ code: 1, out: '', err: expect.stringContaining(cause) });
  }
});

test.each<[string, Record<string, string>, RegExp]>([
  ['a broken file', { 'b.yaml': 'kind: Widget\na: [' }, /^error: \S+b.yaml:\d: not valid YAML/],
  ['a kustomization', { 'prod/kustomization.yaml': '' }, /kustomize build \S+prod \| sluice arch -f -\n$/],
  ['a chart', { 'shop/Chart.yaml': '' }, /helm template \S+shop \| sluice arch -f -\n$/],
  ['a file to be rendered', { 'b.yaml.j2': '' }, /file\/\S+b.yaml.j2 +it has yet to be rendered/],
])('a folder with %s does not pass', async (_name, files, said) => {
  const { code, out, err } = await run(['-f', folderOf({ 'a.json': GOOD, ...files })]);
  expect([code, out + err]).toEqual([1, expect.stringMatching(said)]);
});

test('namesakes are each judged and told apart by file, and a Rollout borrows from its own folder', async () => {
  const environment = (spec: Json, replicas: number) => [
    workload('Deployment', 'api', spec, { replicas: 0 }),
    rollout(replicas),
    pod('job', spec),
  ];
  const folder = folderOf({ 'a/all.json': environment(old, 40), 'b/all.json': environment(web, 2) });
  const { json } = await run(['-f', folder, '-o', 'json']);
  expect(rowsOf(json).map((row, index) => `${row} ${path.relative(folder, json.workloads[index].file)}`)).toEqual([
    'Rollout x Blocked 40000 a/all.json',
    'Pod job Blocked 1000 a/all.json',
    'Deployment api Blocked 0 a/all.json',
    'Rollout x Ready 2000 b/all.json',
    'Pod job Ready 1000 b/all.json',
    'Deployment api Ready 0 b/all.json',
  ]);
  expect((await run(['-f', folder])).out).toContain(`rollout/shop/x in ${folder}/a/all.json`);
});

test('an object that a dump holds twice counts once, but hides neither an edited copy nor a manifest', async () => {
  const running = pod('db-0', web, { uid: 'p', ...ownedBy('StatefulSet', 'db') });
  const stored = (spec: Json) => workload('Deployment', 'api', spec, {}, { uid: 'd' });
  const dump = [running, stored(web)];
  const edits = [stored(old), workload('StatefulSet', 'db', old)];
  const { json } = await run(['-f', folderOf({ 'a.json': dump, 'b.json': edits, 'c.json': dump }), '-o', 'json']);
  expect(rowsOf(json)).toEqual([
    'Deployment api Blocked 1000',
    'StatefulSet db Blocked 1000',
    'Deployment api Ready 1000',
  ]);
});

test('pods for Windows are left out, and said to be', async () => {
  const windows = { ...lost, nodeSelector: { 'kubernetes.io/os': 'windows' } };
  const objects = [workload('DaemonSet', 'agent', windows), custom('Pair', { a: windows, b: web })];
  const { code, json } = await check(objects);
  expect([code, rowsOf(json), json.images.length]).toEqual([0, ['Pair x Ready 1000'], 1]);
  expect(json.leftOut).toMatchObject([{ name: 'agent', os: 'windows' }, { name: 'x' }]);
  expect((await run(['-f', '-'], JSON.stringify(objects))).out).toMatch(/LEFT OUT.*\ndaemonset\/shop\/agent .*windows/);
});

test.each<[string, number, RegExp]>([
  [`images: ['${OLD}', '${LOST}']\nworkloads: [helmrelease/shop/x]`, 0, /pod\/shop\/a +Blocked, accepted/],
  [
    'workloads: [helmrelease/shop/x]\n---\nworkloads: [pod/shop/a, pod/shop/gone]',
    0,
    /not at fault here: pod\/shop\/gone/,
  ],
  [`images: ['${OLD}']\nworkloads: [helmrelease/shop/x]`, 1, /The check fails: 1 workload[^]*"pod\/shop\/a"/],
  [`images: ['${OLD}', '${LOST}']`, 1, /The check fails: 1 workload[^]*"helmrelease\/shop\/x"/],
  ['# Nothing yet.', 1, /The check fails: 2 workloads/],
  ['image: [a]', 1, /accept.yaml: image is neither images nor workloads/],
  ['- a', 1, /accept.yaml: it must be a map/],
])('--accept %j', async (text, code, said) => {
  const objects = [pod('a', podSpec({ [OLD]: 1, [LOST]: 1 })), custom('HelmRelease', { chart: {} })];
  const result = await run(['-f', '-', '--accept', workspace.write('accept.yaml', text)], JSON.stringify(objects));
  expect([result.code, result.out + result.err]).toEqual([code, expect.stringMatching(said)]);
});

test.each<[string[], number, RegExp]>([
  [[WEB, WEB], 0, /^arm64: 1 of 1 image can run\.\n\nIMAGE +VERDICT +HAS\n\S+web:1 +Ready +amd64,arm64\n/],
  [[WEB, OLD, LOST], 1, /2 images are blocked[^]*old:1 +Blocked +amd64\n\S+lost:1 +Unknown +.*loopback/],
  [['deploy.yaml'], 2, /give -f deploy.yaml/],
  [[WEB, '-f', '-'], 2, /either images or -f/],
])('sluice arch %j needs no cluster', async (args, code, said) => {
  const result = await run(args);
  expect([result.code, result.out + result.err]).toEqual([code, expect.stringMatching(said)]);
});

const example = (name: string) => path.join(PROJECT, 'eventing/examples/arch', `${name}.yaml`);
const objectsIn = (text: string) => parseAllDocuments(text).map((document) => document.toJS());
const crlf = (text: string) => text.replaceAll('\n', '\r\n');

test.each<[string, (text: string) => string | Buffer]>([
  ['with a BOM and CRLF', (text) => `\uFEFF${crlf(text)}`],
  ['by PowerShell', (text) => Buffer.from(`\uFEFF${crlf(text)}`, 'utf16le')],
  ['in big-endian UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ['with empty documents around', (text) => `---\n# saved\n---\n${text}---\n`],
  [
    'as JSON',
    (text) =>
      objectsIn(text)
        .map((each) => JSON.stringify(each, undefined, '\t'))
        .join('\n'),
  ],
])('the examples saved %s give the same report', async (_name, save) => {
  const report = async (workloads: string, images: string) =>
    (await offline(['arch', '-f', workloads, '--images', images])).out;
  const saved = (name: string) => {
    writeFileSync(workspace.path(name), save(readFileSync(example(name), 'utf8')));
    return workspace.path(name);
  };
  const clean = await report(example('workloads'), example('images'));
  expect(clean).toContain('3 of 6 workloads');
  expect(await report(saved('workloads'), saved('images'))).toBe(clean);
});
