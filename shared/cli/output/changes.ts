// The writes of a plan, as diffs of the objects that were read.
import { structuredPatch } from 'diff';
import { dump } from 'js-yaml';
import { isRecord } from '../../data/json.js';
import { applyMergePatch } from '../../data/merge-patch.js';
import { SECRET } from '../../kube/kinds.js';
import { sameKind } from '../../kube/objects.js';
import { describeWrite } from '../../kube/writes.js';
import { writesOf } from '../../sdk/plans.js';
import type { Plan, Write } from '../../sdk/contract.js';
import { objectName } from './wording.js';

const CONTEXT_LINES = 2;
const YAML_STYLE = { sortKeys: true, noRefs: true, noArrayIndent: true, lineWidth: -1, skipInvalid: true };

export interface Change {
  /** As the function logs it: `patch Node worker-1 status`. */
  write: string;
  /** Lines that start with `+`, `-` or a space; each hunk is headed by `@@` and the path to it. */
  diff: string[];
}

export const changesOf = (plan: Plan): Change[] => changesBy(writesOf(plan));

/** The writes that the plan holds back because Redis could not be read. */
export const withheldOf = ({ withheld = [] }: Plan): Change[] => changesBy(withheld);

function changesBy(writes: Write[]): Change[] {
  const written = new Map<string, unknown>();
  return writes.map((write) => {
    const before = write.do === 'create' ? undefined : (written.get(objectName(write)) ?? write.target);
    const after = resultOf(write, before);
    written.set(objectName(write), after);
    const diff = sameKind(write.kind, SECRET) ? ['@@ a Secret is never shown'] : diffOf(before, after);
    return { write: describeWrite(write), diff };
  });
}

function resultOf(write: Write, before: unknown): unknown {
  if (write.do === 'create') return write.target;
  if (write.do === 'delete') return undefined;
  return applyMergePatch(before, write.do === 'apply' ? asMergePatch(before, write.body) : write.body);
}

/** Turns a server-side apply into a merge patch. Conditions, merged by type, are the only list that we apply. */
function asMergePatch(base: unknown, body: unknown): unknown {
  if (!isRecord(body)) return body;
  const fields = Object.entries(body).map(([name, value]) => {
    const old = isRecord(base) ? base[name] : undefined;
    return [name, name === 'conditions' && value !== null ? mergedConditions(old, value) : asMergePatch(old, value)];
  });
  return Object.fromEntries(fields);
}

function mergedConditions(...lists: unknown[]): unknown[] {
  const conditions = lists.flat().filter(isRecord);
  return [...new Map(conditions.map((condition) => [condition.type, condition])).values()];
}

function asYaml(object: unknown): string {
  if (!isRecord(object)) return '';
  const { apiVersion, kind, ...body } = object;
  const { uid, resourceVersion, generation, creationTimestamp, ...metadata } = isRecord(body.metadata)
    ? body.metadata
    : {};
  return dump({ ...body, metadata }, YAML_STYLE);
}

function diffOf(before: unknown, after: unknown): string[] {
  const old = asYaml(before);
  const next = asYaml(after);
  if (!old || !next) return linesOf(old + next).map((line) => (old ? '-' : '+') + line);
  const oldLines = linesOf(old);
  const { hunks } = structuredPatch('', '', old, next, '', '', { context: CONTEXT_LINES });
  return hunks.flatMap(({ oldStart, lines }) => [`@@ ${pathTo(oldLines, oldStart - 1)}`.trim(), ...lines]);
}

/** Only the lines that differ, under the path to them. Each side is any JSON, or a list of lines, or absent. */
export function changedLines(before: unknown, after: unknown): string[] {
  const textOf = (value: unknown) =>
    Array.isArray(value) ? value.map((line) => `${String(line)}\n`).join('') : value ? dump(value, YAML_STYLE) : '';
  const old = textOf(before);
  const next = textOf(after);
  const isYaml = !Array.isArray(before ?? after);
  let heading = '';
  return structuredPatch('', '', old, next, '', '', { context: 0 }).hunks.flatMap((hunk) => {
    const path = hunk.oldLines ? pathTo(linesOf(old), hunk.oldStart - 1) : pathTo(linesOf(next), hunk.newStart - 1);
    const headed = isYaml && path !== heading ? [`@@ ${path}`.trim()] : [];
    heading = path;
    return [...headed, ...hunk.lines.map((line) => (isYaml ? line : `${line.charAt(0)}  ${line.slice(1)}`))];
  });
}

const linesOf = (text: string): string[] => text.split('\n').slice(0, -1);

/** The keys that enclose a line, such as `spec.taints`. Hunks show this, as there is no file for a line number to refer to. */
function pathTo(lines: string[], index: number): string {
  const depthOf = (line: string) => line.search(/[^ -]/);
  const path: string[] = [];
  let depth = depthOf(lines[index] ?? '');
  for (const line of lines.slice(0, index).reverse()) {
    if (depthOf(line) < 0 || depthOf(line) >= depth) continue;
    depth = depthOf(line);
    path.unshift(line.slice(depth).replace(/:( .*)?$/, ''));
  }
  return path.join('.');
}
