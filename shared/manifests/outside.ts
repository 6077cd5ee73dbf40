// What `sluice manifests` writes into an author's repository.
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { isSeq, parseDocument } from 'yaml';
import { decodeText } from '../data/decode-text.js';
import { isDnsLabel } from '../kube/names.js';
import type { FunctionDefinition } from '../sdk/contract.js';
import { DEFAULT_NAMESPACE } from '../sdk/settings.js';
import { componentsOf, filesOf, watchComponentsOf } from './components.js';
import { policyPatch } from './confinement.js';
import { toYaml } from './manifest.js';

const HEADER = "# Generated from the function's declaration by `sluice manifests`.\n";

/** With `sluice-` in front, each of these begins the name of a role that an install has. */
const RESERVED = ['core', 'timer', 'gate', 'watch-all-nodes', 'watch-mirror-pods'];

const starter = (
  base: string,
) => `# Yours to edit: \`sluice manifests\` changes only its own lines under \`components\`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The base enables no built-in function. To keep those that you run, name your overlay in its place.
${toYaml([{ resources: [base] }])}`;

/** Where Node finds the package for the running script. A link is not followed, as its target may name a version. */
function baseFrom(folder: string): string {
  const searched = createRequire(realpathSync(process.argv[1] ?? '.')).resolve.paths('kube-sluice') ?? [];
  const base = (modules: string) => path.resolve(modules, 'kube-sluice/eventing/base');
  const found = searched.map(base).find(existsSync) ?? base('node_modules');
  return path.relative(realpathSync(folder), found).replaceAll(path.sep, '/');
}

const accessOf = (definitions: FunctionDefinition[]) =>
  definitions.flatMap((definition) => definition.declare({ namespace: DEFAULT_NAMESPACE }).access);

function filesFor(definition: FunctionDefinition, outside: FunctionDefinition[], builtIn: FunctionDefinition[]) {
  const { name } = definition;
  const taken = [...RESERVED, ...builtIn.flatMap((each) => componentsOf([each])).map((component) => component.name)];
  if (!isDnsLabel(name)) throw new Error(`the function name "${name}" must be a DNS label, such as cordon-until`);
  if (taken.includes(name)) throw new Error(`the function name "${name}" is taken by a part of Sluice`);
  const wider = watchComponentsOf([definition]).map((each) => ({ ...each, name: `${name}-${each.name}`, owner: name }));
  const patch = policyPatch(accessOf([definition]), accessOf(outside), accessOf(builtIn));
  const own = componentsOf([definition]).map((each) => (each.name === name ? { ...each, policyPatch: patch } : each));
  return [...own, ...wider].flatMap(filesOf);
}

/** Returns the paths that it wrote. It replaces and removes only files that it made, and checks all before it writes. */
export function writeOutside(folder: string, outside: FunctionDefinition[], builtIn: FunctionDefinition[]): string[] {
  const at = (file: string) => path.join(folder, file);
  const read = (file: string) => decodeText(readFileSync(at(file)));
  const isOurs = (file: string) => file.endsWith('.yaml') && read(file).startsWith(HEADER.trim());

  const files = new Map(outside.flatMap((definition) => filesFor(definition, outside, builtIn)));
  const foreign = [...files.keys()].find((file) => existsSync(at(file)) && !isOurs(file));
  if (foreign) throw new Error(`${at(foreign)} was not written by this command: move it away, or name another folder`);

  mkdirSync(at('components'), { recursive: true });
  const old = readdirSync(at('components'), { recursive: true, encoding: 'utf8' })
    .map((file) => `components/${file.replaceAll(path.sep, '/')}`)
    .filter((file) => isOurs(file) && !files.has(file));

  const top = ['kustomization.yml', 'Kustomization'].find((file) => existsSync(at(file))) ?? 'kustomization.yaml';
  const kustomization = parseDocument(existsSync(at(top)) ? read(top) : starter(baseFrom(folder)));
  if (kustomization.errors[0]) throw new Error(`${at(top)}: ${kustomization.errors[0].message}`);
  if (!isSeq(kustomization.get('components'))) kustomization.set('components', kustomization.createNode([]));
  const listed = kustomization.get('components') as { items: unknown[] };
  const folderOf = (item: unknown) => path.posix.join(String(item), '.').replace(/\/$/, '');
  const added = outside
    .map(({ name }) => `components/${name}`)
    .filter((component) => !listed.items.map(folderOf).includes(component));
  // In front, as `dry-run` must stay last.
  listed.items = [...added, ...listed.items.filter((item) => !old.includes(`${folderOf(item)}/kustomization.yaml`))];

  for (const file of old) rmSync(at(file));
  for (const [file, objects] of files) {
    mkdirSync(path.dirname(at(file)), { recursive: true });
    writeFileSync(at(file), HEADER + toYaml(objects));
  }
  writeFileSync(at(top), kustomization.toString({ flowCollectionPadding: false, lineWidth: 0 }));
  return [top, ...files.keys()].map(at);
}
