// The entries of one kubeconfig file. Only those in use are checked, so a half-made one elsewhere does no harm.
import { YAMLException } from 'js-yaml';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import { loadDocuments } from '../../data/bounded-yaml.js';
import { decodeText } from '../../data/decode-text.js';
import { AS_KUBECTL } from '../kubectl-yaml.js';

const MOST_MERGED_KEYS = 100_000;

// The messages are our own, as valibot's would quote the value, which may be a credential.
const string = v.string('must be text');
const text = v.nullish(string, '');
const flag = v.nullish(v.boolean('must be true or false'), false);
const list = <Item extends v.GenericSchema>(item: Item) => v.nullish(v.array(item, 'must be a list'), []);
const map = <Entries extends v.ObjectEntries>(entries: Entries) => v.object(entries, 'must be a map');
const named = list(v.looseObject({ name: v.nullish(v.pipe(v.unknown(), v.transform(String)), '') }, 'must be a map'));

const FILE = map({ 'current-context': text, clusters: named, users: named, contexts: named });

const EXEC = map({
  command: text,
  args: list(string),
  env: list(map({ name: text, value: text })),
  apiVersion: text,
  installHint: text,
  provideClusterInfo: flag,
  interactiveMode: text,
});

const ENTRIES = {
  context: map({ cluster: text, user: text, namespace: text }),
  cluster: map({
    server: text,
    'tls-server-name': text,
    'insecure-skip-tls-verify': flag,
    'certificate-authority': text,
    'certificate-authority-data': text,
    'proxy-url': text,
    'disable-compression': flag,
    extensions: named,
  }),
  user: map({
    'client-certificate': text,
    'client-certificate-data': text,
    'client-key': text,
    'client-key-data': text,
    token: text,
    tokenFile: text,
    // As the JavaScript client spells it.
    'token-file': text,
    username: text,
    password: text,
    as: text,
    'as-uid': text,
    'as-groups': list(string),
    'as-user-extra': v.nullish(v.record(v.string(), list(string), 'must be a map'), {}),
    'auth-provider': v.nullish(v.looseObject({}, 'must be a map')),
    exec: v.nullish(EXEC),
  }),
};

type Section = keyof typeof ENTRIES;
export type Exec = v.InferOutput<typeof EXEC>;
export type KubeconfigFile = v.InferOutput<typeof FILE> & { file: string };

/** An entry's fields. Paths in them are relative to the entry's own file, and `resolve` makes one absolute. */
export type Entry<Name extends Section> = v.InferOutput<(typeof ENTRIES)[Name]> & { resolve(given: string): string };

export function readKubeconfigFile(file: string): KubeconfigFile {
  try {
    const [document] = loadDocuments(decodeText(readFileSync(file)), MOST_MERGED_KEYS, AS_KUBECTL);
    return { ...checked(FILE, document ?? {}), file };
  } catch (cause) {
    // A YAML error goes on to quote the file, credentials and all.
    const problem = cause instanceof YAMLException ? `line ${cause.mark.line + 1} is not valid YAML` : undefined;
    throw new Error(`${file} is not a kubeconfig: ${problem ?? (cause as Error).message}`, { cause });
  }
}

/** Takes the whole entry from the first file that has the name. Like kubectl, it never merges fields of several files. */
export function findEntry<Name extends Section>(
  files: KubeconfigFile[],
  section: Name,
  name: string,
): Entry<Name> | undefined {
  for (const { file, [`${section}s` as const]: entries } of files) {
    const found = entries.find((entry) => entry.name === name);
    if (!found) continue;
    const resolve = (given: string) => given && path.resolve(path.dirname(file), given);
    return { ...checked(ENTRIES[section], found[section] ?? {}, `${file}: ${section} "${name}": `), resolve };
  }
  return undefined;
}

export const anonymousUser = (): Entry<'user'> => ({ ...v.parse(ENTRIES.user, {}), resolve: (given) => given });

function checked<Schema extends v.GenericSchema>(schema: Schema, value: unknown, where = ''): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value);
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new Error(`${where}${v.getDotPath(issue) ?? 'it'} ${issue.message}`);
}
