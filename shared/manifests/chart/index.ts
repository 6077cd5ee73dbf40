// The generated files of eventing/chart: a template for each kustomization, inside the condition that turns it on.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { FunctionDefinition } from '../../sdk/contract.js';
import { EVENTING, HEADER, readText } from '../files.js';
import { readKustomization } from './kustomization.js';
import { ALWAYS, ENABLED, parts } from './parts.js';
import { applyPatch, chartObject, type ChartObject } from './patch.js';
import { and, linesOf, not, onlyIf, or, When } from './template.js';
import { uninstallHooks } from './uninstall.js';
import { bindValues } from './values.js';

interface Template {
  name: string;
  condition: string;
  objects: ChartObject[];
}

const fileOf = (name: string, lines: string[]): [string, string] => [
  `chart/templates/${name}.yaml`,
  `${HEADER}${lines.join('\n')}\n`,
];

function print({ name, condition, objects }: Template): [string, string] {
  const documents = objects.flatMap(({ manifest, unless }) => {
    const leftOut = unless.length > 1 ? or(...unless) : unless[0];
    return onlyIf(leftOut && not(leftOut), ['---', ...linesOf(manifest)]);
  });
  return fileOf(name, onlyIf(condition === ALWAYS ? ENABLED : and(ENABLED, condition), documents));
}

/** Each file's path under eventing/, and its text. It reads the kustomize files, so those must be written first. */
export function generateChart(definitions: FunctionDefinition[]): [string, string][] {
  const templates: Template[] = [];
  const settings: Record<string, unknown> = {};
  const soFar = () => templates.flatMap(({ objects }) => objects);

  for (const { folder, condition } of parts()) {
    const part = readKustomization(folder);
    // Helm keeps its record of the release in the namespace, which must therefore exist already.
    const objects = part.objects.filter(({ kind }) => kind !== 'Namespace').map(chartObject);
    templates.push({
      name: folder.replace('components/', '').replace('gates/', 'gate-').replace('/', '-'),
      condition,
      objects,
    });
    for (const patch of part.patches) applyPatch(soFar(), patch, condition);
    for (const [name, value] of Object.entries(part.settings)) {
      settings[name] = condition === ALWAYS ? value : new When(condition, value, settings[name]);
    }
  }
  const { condition, objects } = uninstallHooks(definitions);
  templates.push({ name: 'uninstall', condition, objects: objects.map(chartObject) });
  bindValues(soFar());

  const crds = readdirSync(path.join(EVENTING, 'crds')).filter((file) => file !== 'kustomization.yaml');
  return [
    ...templates.filter((template) => template.objects.length).map(print),
    fileOf('_components', ['{{- define "sluice.componentSettings" }}', ...linesOf(settings), '{{- end }}']),
    ...crds.map((file): [string, string] => [`chart/crds/${file}`, HEADER + readText(`crds/${file}`)]),
  ];
}
