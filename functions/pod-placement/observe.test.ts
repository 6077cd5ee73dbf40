// Here every image is barred or malformed, so nothing is dialled. image/inspector.test.ts covers the registries.
import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { ApiError } from '../../shared/kube/api-error.js';
import { POD } from '../../shared/kube/kinds.js';
import { keyOf, type KubeObject } from '../../shared/kube/objects.js';
import { ALL, UnreachableFromCli, type World } from '../../shared/sdk/contract.js';
import { Settings } from '../../shared/sdk/settings.js';
import { MemoryWorld } from '../../shared/testing/memory-world.js';
import { policyFor } from './configs.js';
import { decide } from './decide.js';
import { describe as describeObserved } from './describe.js';
import { ARCH } from './names.js';
import { observer } from './observe.js';
import { affinityOf, CREATED, podWith } from './placement.fixtures.js';
import { rulesWith } from '../../shared/registry/logins.fixtures.js';
import { imagesOf, osOf } from './pod.js';
import { Reads } from './reads.js';
import { readRules } from './registry-rules.js';
import { readSettings } from './settings.js';

const settingsOf = (env: Record<string, string> = {}) => readSettings(new Settings({ POD_NAMESPACE: 'own', ...env }));
const named = (name: string, spec: unknown, namespace?: string) => ({ metadata: { name, namespace }, spec });
const requiring = (key: string, operator: string, ...values: string[]) =>
  affinityOf([{ matchExpressions: [{ key, operator, values }] }]);
const scoring = (architecture: string, enabled = true) => ({
  plugins: { nodeAffinityScoring: { enabled, platforms: [{ architecture, weight: 5 }] } },
});

/** Holds, per kind, its one object or the error that reading it gives. */
function worldOf(content: Record<string, object>): MemoryWorld {
  const world = new MemoryWorld();
  for (const [kind, item] of Object.entries(content)) {
    if (item instanceof Error) world.failReads({ kind }, item);
    else world.add({ kind, ...(item as KubeObject) });
  }
  return world;
}

describe('observing a pod', () => {
  const blocking = named('cluster', { registrySources: { blockedRegistries: ['registry.invalid'] } });
  const Pod = podWith({ containers: [{ image: 'registry.invalid/web' }] });
  const owned = (controller: boolean) => ({
    ownerReferences: [{ apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'a', uid: 'a', controller }],
  });
  const observe = (content: Record<string, object>, cached?: World['cached']) => {
    const world = worldOf({ Image: blocking, ...content });
    if (cached) world.cached = cached;
    return observer(settingsOf())(keyOf((world.find(POD, 'web') ?? Pod).metadata), world);
  };

  test.each<[string, Record<string, object>, string, string?]>([
    ['no pod', {}, 'Gone'],
    ['only the gate of another', { Pod: podWith({ schedulingGates: [{ name: 'other' }] }) }, 'NotGated'],
    ['a system namespace', { Pod: podWith({}, { namespace: 'kube-system' }) }, 'Exempt'],
    ['our namespace', { Pod: podWith({}, { namespace: 'own' }) }, 'Exempt'],
    ['a critical pod', { Pod: podWith({ priorityClassName: 'system-node-critical' }) }, 'Exempt'],
    ['a node name', { Pod: podWith({ nodeName: 'a' }) }, 'Exempt'],
    [
      'a control-plane selector',
      { Pod: podWith({ nodeSelector: { 'node-role.kubernetes.io/master': '' } }) },
      'Exempt',
    ],
    ['a controlling DaemonSet', { Pod: podWith({}, owned(true)) }, 'Exempt'],
    ['an owning DaemonSet', { Pod: podWith(Pod.spec, owned(false)) }, 'Uninspected', 'blocked'],
    ['a chosen architecture', { Pod: podWith({ nodeSelector: { [ARCH]: 'arm64' } }) }, 'UserDecided'],
    ['one chosen by the older label', { Pod: podWith({ nodeSelector: { [`beta.${ARCH}`]: 'arm64' } }) }, 'UserDecided'],
    ['one required by it', { Pod: podWith(requiring(`beta.${ARCH}`, 'In', 'arm64')) }, 'UserDecided'],
    [
      'an image volume',
      {
        Pod: podWith({ containers: [], volumes: [{ name: 'a' }, { image: { reference: 'registry.invalid/model' } }] }),
      },
      'Uninspected',
      'registry.invalid/model',
    ],
    [
      'pull policy Never',
      { Pod: podWith({ containers: [{ image: 'registry.invalid/web', imagePullPolicy: 'Never' }] }) },
      'Uninspected',
      'Never',
    ],
    ['a bad image name', { Pod: podWith({ containers: [{ image: 'Web' }] }) }, 'Uninspected', 'not an image reference'],
    [
      'a malformed config',
      { Pod, PodPlacementConfig: named('bad', scoring('mips'), 'shop') },
      'Uninspected',
      'PodPlacementConfig-bad is ignored',
    ],
    ['configs that time out', { Pod, PodPlacementConfig: new Error('no answer') }, 'ConfigUnreadable', 'no answer'],
    [
      'a secret that fails',
      { Pod, Secret: new ApiError(500, 'no key') },
      'ConfigUnreadable',
      'openshift-config/pull-secret',
    ],
    [
      'forbidden registry rules',
      { Pod, Image: new ApiError(403, 'forbidden') },
      'Uninspected',
      'Image cluster cannot be read',
    ],
  ])('%s', async (_name, content, reason, words = '') => {
    expect(decide(await observe(content), CREATED)).toMatchObject([
      { reason, message: expect.stringContaining(words) },
    ]);
  });

  test('an invalid config gets one Event of its own', async () => {
    const [{ steps }] = decide(
      await observe({ Pod, PodPlacementConfig: named('bad', scoring('mips'), 'shop') }),
      CREATED,
    );
    expect(steps.filter(({ kind }) => kind.kind !== 'Pod')).toMatchObject([
      {
        do: 'event',
        type: 'Warning',
        reason: 'InvalidPlacementConfig',
        once: true,
        target: { metadata: { name: 'bad' } },
      },
    ]);
  });

  test('in the command, a failure is unknown and is described as such', async () => {
    const observed = await observe({ Pod }, () => Promise.reject(new UnreachableFromCli('no route')));
    expect(decide(observed, CREATED)[0].reason).toBe('ImageUnknown');
    expect(describeObserved(observed)).toMatchObject({
      'Image registry.invalid/web': 'unknown: no route',
      Fallback: 'none',
    });
  });

  test('an image that is named twice is inspected once, afresh if either says Always', () => {
    const spec = {
      containers: [{ image: 'a', imagePullPolicy: 'Always' }],
      initContainers: [{ image: 'a' }, { image: 'b', imagePullPolicy: 'Never' }],
      volumes: [{ image: { reference: 'b' } }, { image: { reference: 'c', pullPolicy: 'Always' } }],
    };
    expect(imagesOf(podWith(spec))).toEqual([
      { name: 'a', fresh: true, local: false, volume: false },
      { name: 'b', fresh: false, local: true, volume: false },
      { name: 'c', fresh: true, local: false, volume: true },
    ]);
  });

  test.each([
    [{}, 'linux'],
    [{ nodeSelector: { 'kubernetes.io/os': 'windows' } }, 'windows'],
    [{ nodeSelector: { 'kubernetes.io/os': 'windows' }, os: { name: 'linux' } }, 'linux'],
    [{ nodeSelector: { 'beta.kubernetes.io/os': 'windows' } }, 'windows'],
    [requiring('kubernetes.io/os', 'In', 'windows'), 'windows'],
    [requiring('beta.kubernetes.io/os', 'NotIn', 'linux'), 'windows'],
    [requiring('kubernetes.io/os', 'In', 'windows', 'linux'), 'linux'],
  ])('the OS of %j is %s', (spec, os) => expect(osOf(podWith(spec))).toBe(os));
});

test('sources go by falling priority, then rising name, then the cluster', () => {
  const configs = [
    named('b', { priority: 5, ...scoring('arm64') }),
    named('a', { priority: 5, labelSelector: {}, ...scoring('arm64') }),
    named('default', scoring('arm64')),
    named('top', { priority: 200, labelSelector: { matchLabels: { app: 'web' } }, ...scoring('arm64') }),
    named('other', { labelSelector: { matchLabels: { app: 'db' } }, ...scoring('arm64') }),
    named('off', scoring('arm64', false)),
    named('invalid', { labelSelector: { matchExpressions: [{ key: 'a', operator: 'NotIn' }] }, ...scoring('arm64') }),
  ];
  const { sources, faults, fallback } = policyFor(
    { app: 'web' },
    configs,
    named('cluster', { fallbackArchitecture: '', ...scoring('amd64') }),
  );
  expect(sources.map(({ name }) => name.replace(/^PodPlacementConfig-/, ''))).toEqual([
    'top',
    'a',
    'b',
    'default',
    'ClusterPodPlacementConfig',
  ]);
  expect([faults.map(({ message }) => message), fallback]).toEqual([
    [expect.stringMatching(/-invalid is ignored: spec.labelSelector: NotIn .* needs values/)],
    undefined,
  ]);
});

test("registry rules join OpenShift's objects and the settings, and drop what is malformed", async () => {
  const world = worldOf({
    Image: named('cluster', {
      registrySources: {
        insecureRegistries: ['a.io', 7],
        blockedRegistries: 'b.io',
        containerRuntimeSearchRegistries: ['e.io', 'no host'],
      },
    }),
    ImageTagMirrorSet: named('set', { imageTagMirrors: [{ source: 'a.io', mirrors: ['b.io'] }, null] }),
    ConfigMap: { metadata: { name: 'trust', namespace: 'own' }, data: { 'a.io..5000': 'ONE', 'bundle.crt': 'ALL' } },
  });
  const env = {
    REGISTRY_INSECURE: 'c.io:5000',
    REGISTRY_MIRRORS: 'docker.io=d.io/hub',
    REGISTRY_CA_CONFIGMAP: 'trust',
  };
  const own = { source: 'docker.io', mirrors: ['d.io/hub'] };
  expect(await readRules(new Reads(world), settingsOf(env))).toEqual({
    digestMirrors: [own],
    tagMirrors: [{ source: 'a.io', mirrors: ['b.io'] }, own],
    blocked: [],
    allowed: [],
    insecure: ['a.io', 'c.io:5000'],
    search: ['e.io'],
    authorities: new Map(Object.entries({ 'a.io:5000': 'ONE\n', '*': 'ALL\n' })),
  });
});

describe("OpenShift's trust bundles and ImageContentSourcePolicies", () => {
  const mirroring = { source: 'a.io', mirrors: ['b.io'] };
  const configMap = (namespace: string, name: string, data: object) => ({
    kind: 'ConfigMap',
    metadata: { namespace, name },
    data,
  });
  const openShift = () =>
    worldOf({
      Image: named('cluster', {}),
      ImageContentSourcePolicy: named('operators', { repositoryDigestMirrors: [mirroring] }),
    }).add(
      configMap('openshift-config-managed', 'image-registry-ca', { 'registry.svc..5000': 'BUILT-IN' }),
      configMap('openshift-config', 'user-ca-bundle', { 'ca-bundle.crt': 'COMPANY' }),
    );

  test('are followed, the policies for digests alone', async () => {
    expect(await readRules(new Reads(openShift()), settingsOf())).toMatchObject({
      digestMirrors: [mirroring],
      tagMirrors: [],
      authorities: new Map(Object.entries({ 'registry.svc:5000': 'BUILT-IN\n', '*': 'COMPANY\n' })),
    });
  });

  test.each([
    ['are absent if they are forbidden', 403, 0],
    ['are waited for if their reads fail, but bar no registry', 500, 3],
  ])('%s', async (_name, status, awaited) => {
    const error = new ApiError(status, 'no');
    const reads = new Reads(
      openShift().failReads({ kind: 'ConfigMap' }, error).failReads({ kind: 'ImageContentSourcePolicy' }, error),
    );
    expect(await readRules(reads, settingsOf())).toEqual(rulesWith());
    expect(reads.unread.map(({ passing }) => passing)).toEqual(Array(awaited).fill(true));
  });
});

test.each(['ImageDigestMirrorSet', 'ImageTagMirrorSet'])(
  'of two refused reads the same one is named, though that of %s is answered last',
  async (slow) => {
    const world = worldOf({});
    world.list = async ({ kind }) => {
      if (kind === slow) await setImmediate();
      throw new ApiError(403, 'no');
    };
    expect((await readRules(new Reads(world), settingsOf())).unknown).toBe('ImageDigestMirrorSets cannot be read: no');
  },
);

test('a sweep finds a pod that has the gate but not its label', async () => {
  const observed = await observer(settingsOf())(ALL, worldOf({ Pod: podWith() }));
  expect(decide(observed, CREATED)[0].wake).toMatchObject([{ key: 'shop/web' }]);
});

test.each([
  ['GLOBAL_PULL_SECRET', 'a/b/c'],
  ['REGISTRY_INSECURE', 'http://a.io'],
  ['REGISTRY_MIRRORS', 'a.io'],
  ['REGISTRY_MIRRORS', 'a.io=*.b.io'],
  ['REGISTRY_CA_CONFIGMAP', 'other/trust'],
  ['REGISTRY_ALLOW_LOOPBACK', 'yes'],
  ['TOLERATE_ARCHITECTURES', 'arm64,aarch64'],
  ['TOLERATE_ARCHITECTURES', '*'],
])('refuses %s=%s', (name, value) => {
  expect(() => settingsOf({ [name]: value })).toThrow(`${name} must be`);
});
