// Reads a kustomization, as far as eventing/ uses the format. Anything else is an error, and a test compares the chart
// with what kustomize itself renders.
import path from 'node:path';
import * as v from 'valibot';
import { parse } from 'yaml';
import { NAMES } from '../../kube/install.js';
import type { Labels } from '../../kube/objects.js';
import { readDocuments, readText } from '../files.js';
import type { Manifest } from '../manifest.js';

const names = v.optional(v.array(v.string()), []);
const optionalText = v.optional(v.string());

const Target = v.strictObject({
  group: optionalText,
  kind: optionalText,
  name: optionalText,
  labelSelector: optionalText,
});
const Operation = v.strictObject({
  op: v.picklist(['add', 'replace', 'remove']),
  path: v.string(),
  value: v.optional(v.unknown()),
});
const Change = v.union([v.array(Operation), v.object({ $patch: v.literal('delete') })]);
const LabelSet = v.strictObject({
  pairs: v.record(v.string(), v.string()),
  includeSelectors: v.optional(v.boolean()),
  includeTemplates: v.optional(v.boolean()),
});
const Generator = v.object({
  name: v.string(),
  namespace: optionalText,
  behavior: v.optional(v.literal('merge')),
  literals: names,
  files: names,
});

const File = v.strictObject({
  apiVersion: v.string(),
  kind: v.string(),
  namespace: optionalText,
  labels: v.optional(v.array(LabelSet), []),
  resources: names,
  configMapGenerator: v.optional(v.array(Generator), []),
  patches: v.optional(v.array(v.strictObject({ target: Target, patch: optionalText, path: optionalText })), []),
});

export interface Patch {
  target: v.InferOutput<typeof Target>;
  change: v.InferOutput<typeof Change>;
}

export interface Kustomization {
  objects: Manifest[];
  /** What it merges into ConfigMap `sluice`. */
  settings: Record<string, string>;
  patches: Patch[];
}

const CLUSTER_SCOPED = /^(Cluster|Namespace$|PriorityClass$|Mutating|Validating)/;

function checked<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  folder: string,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value);
  if (!result.success) throw new Error(`the chart cannot follow eventing/${folder}: ${v.summarize(result.issues)}`);
  return result.output;
}

/** `folder` is relative to eventing/. Resources outside it are left out: the chart has a template for each of those. */
export function readKustomization(folder: string): Kustomization {
  const inFolder = (name: string) => path.posix.join(folder, name);
  const file = checked(File, readDocuments(inFolder('kustomization.yaml'))[0], folder);
  const dataOf = ({ literals, files }: v.InferOutput<typeof Generator>) =>
    Object.fromEntries([
      ...literals.map((literal) => literal.split(/=(.*)/s, 2)),
      ...files.map((name) => [name, readText(inFolder(name))]),
    ]) as Record<string, string>;

  const objects = file.resources
    .filter((name) => !name.startsWith('../'))
    .map(inFolder)
    .flatMap((name) =>
      name.endsWith('.yaml') ? (readDocuments(name) as Manifest[]) : readKustomization(name).objects,
    );
  const settings = {};
  for (const generator of file.configMapGenerator) {
    const { name, namespace } = generator;
    if (name === NAMES.settings) Object.assign(settings, dataOf(generator));
    if (generator.behavior) continue;
    objects.push({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data: dataOf(generator) });
  }
  for (const object of objects) {
    if (file.namespace) setNamespace(object, file.namespace);
    for (const labels of file.labels) addLabels(object, labels);
  }

  const patches = file.patches.map(({ target, patch, path: name = '' }) => ({
    target,
    change: checked(Change, parse(patch ?? readText(inFolder(name))), folder),
  }));
  return { objects, settings, patches };
}

function setNamespace(object: Manifest, namespace: string): void {
  if (!CLUSTER_SCOPED.test(object.kind)) object.metadata.namespace = namespace;
  for (const subject of (object.subjects ?? []) as { namespace?: string }[]) subject.namespace = namespace;
}

const TEMPLATE_LABELS: Record<string, string[]> = {
  Deployment: ['spec.template.metadata.labels'],
  CronJob: ['spec.jobTemplate.metadata.labels', 'spec.jobTemplate.spec.template.metadata.labels'],
};
const SELECTORS: Record<string, string[]> = { Deployment: ['spec.selector.matchLabels'], Service: ['spec.selector'] };

function addLabels(object: Manifest, { pairs, includeSelectors, includeTemplates }: v.InferOutput<typeof LabelSet>) {
  const templates = includeSelectors || includeTemplates ? TEMPLATE_LABELS[object.kind] : undefined;
  const selectors = includeSelectors ? SELECTORS[object.kind] : undefined;
  for (const place of ['metadata.labels', ...(templates ?? []), ...(selectors ?? [])]) {
    let map: Record<string, unknown> = object;
    for (const key of place.split('.')) map = (map[key] ??= {}) as Labels;
    Object.assign(map, pairs);
  }
}
