// The change that a preview is about: the cluster without it, and with it.
import { sameKind, type Kind } from '../../kube/objects.js';
import type { Reader } from '../../kube/reads.js';
import type { Subject } from '../../sdk/contract.js';
import { objectName } from '../output/wording.js';
import { SETTINGS_KIND, SETTINGS_NAME } from '../session/functions.js';
import { UsageError, type Invocation, type Options } from '../session/invocation.js';
import { openSource, readFiles, type Source } from '../session/source.js';
import { CommandWorld } from '../session/world.js';
import { asStored, frozen, OverlayReader } from './overlay.js';

export type PreviewOptions = Options & { filename: string[]; base?: string[]; failOnReboot?: boolean };

export interface Change {
  cli: Invocation;
  options: PreviewOptions;
  before: Source;
  after: Source;
  edits: Subject[];
}

/** `kinds` are those to read beyond what the functions use. */
export async function readChange(cli: Invocation, options: PreviewOptions, kinds: Kind[]): Promise<Change> {
  if (options.filename.includes('-') && options.base?.includes('-')) {
    throw new UsageError('standard input can be either the change or the base');
  }
  const given = await readFiles(cli, options.filename, kinds, options.namespace);
  const source = await openSource(cli, options, options.base, kinds);
  const before = { ...source, reader: frozen(source.reader) };
  const edits = await asStored(given, worldOf(cli, before.reader), options.at ?? Date.now());
  for (const edit of edits.filter(({ isNew, target }) => isNew && target.metadata.namespace === 'default')) {
    cli.remarks.note(`${objectName(edit)} is taken as a new object in namespace default; -n gives it another.`);
  }
  return { cli, options, edits, before, after: { ...before, reader: new OverlayReader(before.reader, edits) } };
}

export const isOneOf = (kinds: Kind[], { kind }: Subject): boolean => kinds.some((each) => sameKind(each, kind));

export const isSettings = (edit: Subject): boolean =>
  isOneOf([SETTINGS_KIND], edit) && edit.target.metadata.name === SETTINGS_NAME;

export const worldOf = ({ remarks }: Invocation, reader: Reader) =>
  new CommandWorld(reader, () => Promise.resolve(undefined), remarks);
