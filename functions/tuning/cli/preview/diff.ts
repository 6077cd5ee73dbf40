// A difference as the lines that a reviewer reads.
import { changedLines } from '../../../../shared/cli/output/changes.js';
import { isRecord } from '../../../../shared/data/json.js';
import { recordOf } from '../../../../shared/data/loose-json.js';
import { sameJson } from '../../../../shared/data/merge-patch.js';
import { decodeContents } from '../../../../shared/kube/ignition.js';
import type { Difference } from './comparison.js';
import { PULL_SECRET_FILE } from './operator/releases.js';

/** Many pools may share one difference. */
const known = new WeakMap<object, Difference & { lines: string[] }>();

export function diffOf(difference: Difference): string[] {
  const { object, before, after } = difference;
  if (object.startsWith('Secret ')) return ['@@ a Secret is never shown'];
  const key = recordOf(after ?? before);
  const found = known.get(key);
  if (found && found.before === before && found.after === after) return found.lines;

  const secrets: string[] = [];
  const [old, next] = [before, after].map((value) => withoutSecrets(value, secrets));
  // A file that is only encoded in another way is still a new config.
  const lines = sameJson(readable(old), readable(next))
    ? changedLines(old, next)
    : changedLines(readable(old), readable(next));
  known.set(key, { ...difference, lines });
  return lines;
}

/** More people can read a report than a cluster. Each secret is shown as its number, so that a change still shows. */
function withoutSecrets(value: unknown, secrets: string[]): unknown {
  const hidden = (secret: unknown) =>
    `(hidden ${secrets.indexOf(JSON.stringify(secret)) + 1 || secrets.push(JSON.stringify(secret))})`;
  if (typeof value === 'string')
    return value.replace(/^(https?:\/\/)([^/\s]*)@/, (_, scheme: string, login) => `${scheme}${hidden(login)}@`);
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, secrets));
  if (!isRecord(value)) return value;
  const isSecret = (name: string) =>
    name === 'passwordHash' || (name === 'contents' && value.path === PULL_SECRET_FILE);
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, isSecret(name) ? hidden(item) : withoutSecrets(item, secrets)]),
  );
}

/** Files and units by name, with their text decoded, so that a diff shows the line that changes and says where. */
function readable(value: unknown): unknown {
  if (isRecord(value)) {
    const fields = Object.entries(value).map(
      ([name, item]) => [name, name === 'source' ? decoded(value) : readable(item)] as const,
    );
    return Object.fromEntries(fields);
  }
  if (!Array.isArray(value)) return value;
  const named = value.filter(isRecord).flatMap(({ path, name, ...rest }) => {
    const key = path ?? name;
    return typeof key === 'string' ? [[key, readable(rest)] as const] : [];
  });
  return named.length > 0 && new Map(named).size === value.length ? Object.fromEntries(named) : value.map(readable);
}

/** What is no data URL, or not UTF-8, stays as it is. */
function decoded(contents: Record<string, unknown>): unknown {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(decodeContents(contents));
  } catch {
    return contents.source;
  }
}
