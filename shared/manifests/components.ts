// The kustomize components of a function: its roles, its watches, and the setting that enables it.
import { FUNCTION_LABEL, NAMES } from '../kube/install.js';
import type { Kind } from '../kube/objects.js';
import { declareFunction, enableSetting } from '../runtime/enabled.js';
import { accessWithRival } from '../runtime/rival.js';
import { spansClusters } from '../runtime/server-settings.js';
import type { Access, FunctionDefinition } from '../sdk/contract.js';
import { DEFAULT_NAMESPACE } from '../sdk/settings.js';
import type { Group, Manifest } from './manifest.js';
import { functionRoles, tenantRoles } from './rbac.js';
import { sourceRoles, sourcesFor, type Watched } from './sources.js';

interface KustomizeComponent {
  name: string;
  /** The function or group that it belongs to, if any. */
  owner?: string;
  /** What it merges into ConfigMap `sluice`. */
  settings: string[];
  watched: Watched[];
  access: Access[];
  tenantConfigs?: Kind[];
  /** A JSON patch of the confinement policy. Only an outside function has one. */
  policyPatch?: object[];
}

function declared(definitions: FunctionDefinition[], hosted = false) {
  const functions = definitions.map((each) => declareFunction(each, { namespace: DEFAULT_NAMESPACE, hosted }));
  return {
    spans: spansClusters(functions),
    watched: functions.flatMap(({ watches }) =>
      watches.flatMap(({ kind, source }) => (source ? { kind, ...source } : [])),
    ),
    access: functions.flatMap(accessWithRival),
    tenantConfigs: functions.flatMap(({ tenantConfigs = [] }) => tenantConfigs),
  };
}

export function componentsOf(group: Group<FunctionDefinition>): KustomizeComponent[] {
  const name = group[0].group ?? group[0].name;
  const settings = group.map((definition) => `${enableSetting(definition.name)}=true`);
  const part = ({ watched, access }: ReturnType<typeof declared>, belongs: (each: Watched | Access) => boolean) => ({
    watched: watched.filter(belongs),
    access: access.filter(belongs),
  });
  const plain = declared(group);
  const hosted = declared(group, true);
  return [
    { name, settings, tenantConfigs: plain.tenantConfigs, ...part(plain, ({ component }) => !component) },
    { name: `${name}-openshift`, settings: [], ...part(plain, ({ component }) => component === 'openshift') },
    {
      name: `${name}-hypershift`,
      settings: [...settings, 'HYPERSHIFT=true'],
      ...part(hosted, ({ kind }) => hosted.spans && kind.cluster === 'management'),
    },
  ].map((component) => ({ ...component, owner: name }));
}

/** The optional components that add a wider watch, for whichever of these functions ask for it. */
export const watchComponentsOf = (definitions: FunctionDefinition[]): KustomizeComponent[] =>
  ['watch-all-nodes', 'watch-mirror-pods'].map((name) => ({
    name,
    settings: [],
    watched: declared(definitions).watched.filter(({ component }) => component === name),
    access: [],
  }));

export const labelled = (object: Manifest, owner: string): Manifest => ({
  ...object,
  metadata: { ...object.metadata, labels: { [FUNCTION_LABEL]: owner, ...object.metadata.labels } },
});

/** Each file's path and its objects. An optional component that would be empty has none. */
export function filesOf(component: KustomizeComponent): [string, object[]][] {
  const { name, owner = name, settings, watched, access, tenantConfigs = [], policyPatch = [] } = component;
  const prefix = `sluice-${name}`;
  const own = (objects: Manifest[]) => objects.map((object) => labelled(object, owner));
  const sources = sourcesFor(prefix, watched);
  const resources = Object.entries({
    'rbac.yaml': own([
      ...functionRoles(prefix, access),
      ...sourceRoles(prefix, watched),
      ...tenantRoles(prefix, tenantConfigs),
    ]),
    'sources.yaml': own(sources.own),
  }).filter(([, objects]) => objects.length);
  if (!resources.length && name !== owner) return [];

  const merged = { name: NAMES.settings, namespace: DEFAULT_NAMESPACE, behavior: 'merge', literals: settings };
  const additions = sources.shared.map((value) => ({ op: 'add', path: '/spec/resources/-', value }));
  const patches = [
    { kind: 'ApiServerSource', name: NAMES.coreSource, path: 'core-source.yaml', operations: additions },
    { kind: 'ValidatingAdmissionPolicy', name: NAMES.confinement, path: 'confinement.yaml', operations: policyPatch },
  ].filter(({ operations }) => operations.length);
  const kustomization = {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    resources: resources.map(([file]) => file),
    patches: patches.length ? patches.map(({ kind, name, path }) => ({ target: { kind, name }, path })) : undefined,
    configMapGenerator: settings.length ? [merged] : undefined,
  };
  const files: [string, object[]][] = [['kustomization.yaml', [kustomization]], ...resources];
  for (const { path, operations } of patches) files.push([path, [operations]]);
  return files.map(([file, objects]) => [`components/${name}/${file}`, objects]);
}
