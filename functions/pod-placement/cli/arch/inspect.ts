// Finds out what each distinct image holds: from a saved report if one is given, and otherwise from its registry.
import pLimit from 'p-limit';
import * as v from 'valibot';
import { compareText } from '../../../../shared/kube/objects.js';
import type { ImageAnswer, ImageQuery } from '../images.js';
import { BrokenFile } from '../../../../shared/cli/snapshot/documents.js';
import { readDocuments } from '../../../../shared/cli/snapshot/files.js';
import { imageKey, type ImageRow } from './report.js';
import type { Workload } from './workloads.js';
import { imagesOf, osOf } from '../../pod.js';

/** Below what the inspector admits for one host, so that no image waits in its queue. */
const AT_ONCE = 24;

const SAVED = v.object({
  images: v.array(
    v.object({
      image: v.string(),
      os: v.optional(v.string(), 'linux'),
      architectures: v.optional(v.array(v.string())),
      anyCpu: v.optional(v.literal(true)),
    }),
  ),
});

/** The images that an earlier `-o json` could read. */
export async function savedImages(file: string): Promise<ImageRow[]> {
  const document = (await readDocuments(file)).find(Boolean);
  const { success, output, issues } = v.safeParse(SAVED, document ?? {});
  if (!success) {
    throw new BrokenFile(file, `${v.getDotPath(issues[0]) ?? 'it'} is not as sluice arch -o json writes it`);
  }
  return output.images.flatMap(({ architectures, ...rest }) => (architectures ? { ...rest, architectures } : []));
}

/** One for each image and operating system, with the pull secrets of all the pods that use it. */
export function queriesFor(workloads: Workload[]): ImageQuery[] {
  const found = new Map<string, { image: string; os: string; secrets: Map<string, ImageQuery['pullSecrets'][0]> }>();
  for (const {
    identity: { namespace },
    pods,
  } of workloads) {
    for (const pod of pods) {
      const os = osOf(pod);
      for (const { name: image } of imagesOf(pod)) {
        const query = found.get(imageKey(image, os)) ?? { image, os, secrets: new Map<string, never>() };
        for (const { name } of pod.spec.imagePullSecrets ?? []) {
          if (name) query.secrets.set(`${namespace}/${name}`, { namespace, name });
        }
        found.set(imageKey(image, os), query);
      }
    }
  }
  return [...found.values()]
    .map(({ image, os, secrets }) => ({ image, os, pullSecrets: [...secrets.values()] }))
    .sort((a, b) => compareText(a.image, b.image) || compareText(a.os, b.os));
}

export async function inspectAll(
  queries: ImageQuery[],
  inspect: (query: ImageQuery) => Promise<ImageAnswer>,
  onProgress: (done: number) => void,
): Promise<Map<string, ImageRow>> {
  let done = 0;
  const rows = await pLimit(AT_ONCE).map(queries, async (query): Promise<ImageRow> => {
    const answer = await inspect(query);
    onProgress(++done);
    return { image: query.image, os: query.os, ...answer };
  });
  return new Map(rows.map((row) => [imageKey(row.image, row.os), row]));
}
