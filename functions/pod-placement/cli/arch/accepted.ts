// The file of `--accept`: the images and workloads that a team knows of, and that are not to fail its check.
import * as v from 'valibot';
import { BrokenFile } from '../../../../shared/cli/snapshot/documents.js';
import { readDocuments } from '../../../../shared/cli/snapshot/files.js';
import { isRecord } from '../../../../shared/data/json.js';

export interface Accepted {
  images: string[];
  workloads: string[];
}

const NAMES = v.optional(v.array(v.string('must be a name'), 'must be a list'), []);
const FILE = v.pipe(
  v.custom<Record<string, unknown>>(isRecord, 'must be a map of images and workloads'),
  v.strictObject({ images: NAMES, workloads: NAMES }, 'is neither images nor workloads'),
);

export async function readAccepted(file?: string): Promise<Accepted> {
  const lists = (file === undefined ? [] : await readDocuments(file)).map((document) => {
    const { success, output, issues } = v.safeParse(FILE, document ?? {});
    if (!success) throw new BrokenFile(file ?? '', `${v.getDotPath(issues[0]) ?? 'it'} ${issues[0].message}`);
    return output;
  });
  return { images: lists.flatMap(({ images }) => images), workloads: lists.flatMap(({ workloads }) => workloads) };
}
