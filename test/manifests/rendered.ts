// The manifests as kustomize renders them.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import type { Json } from '../sandbox/cluster.js';
import { eventing } from '../sandbox/sandbox.js';
import { findTool } from '../sandbox/tools.js';

/** The names of the kustomizations in a folder of eventing/. */
export const kustomizations = (folder: 'overlays' | 'gates' | 'components'): string[] =>
  readdirSync(eventing(folder)).filter((name) => existsSync(eventing(folder, name, 'kustomization.yaml')));

export function render(folder: string): Json[] {
  const text = execFileSync(findTool('kubectl'), ['kustomize', folder], { encoding: 'utf8', stdio: 'pipe' });
  return parseAllDocuments(text).map((document) => document.toJS());
}

export const ofKind = (objects: Json[], ...kinds: string[]): Json[] =>
  objects.filter(({ kind }) => kinds.includes(kind));

export const settingsOf = (objects: Json[]): Record<string, string> =>
  ofKind(objects, 'ConfigMap').find(({ metadata }) => metadata.name === 'sluice').data;

/** The pod template of each workload. */
export const podsOf = (objects: Json[]): Json[] =>
  objects.flatMap(({ spec }) => (spec?.jobTemplate?.spec ?? spec)?.template ?? []);
