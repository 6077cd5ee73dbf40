// Finds out what each distinct image holds: from a saved report if one is given, and otherwise from its registry.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import * as v from 'valibot';
import { compareText } from '../../../../shared/kube/objects.js';
import type { ImageAnswer, ImageQuery } from '../images.js';
import { BrokenFile } from '../../../../shared/cli/snapshot/documents.js';
import { readDocuments } from '../../../../shared/cli/snapshot/files.js';
import { imageKey, usesOf, type ImageRow, type ImageUse } from './report.js';
import type { Workload } from './workloads.js';

/** A run is mostly waiting for registries, so each is asked about many images at once. */
const PER_HOST = { first: 64, again: 8 };
/** Over all hosts. Those that wait for a silent host fail together, so this is well above what one host admits. */
const IN_FLIGHT = 256;
const PAUSE_MS = 1000;

const SAVED = v.object({
  images: v.array(
    v.object({
      image: v.string(),
      os: v.optional(v.string(), 'linux'),
      volume: v.optional(v.boolean()),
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

/** One for each use of an image, with the pull secrets of all the pods that make it. */
export function queriesFor(workloads: Workload[]): ImageQuery[] {
  const found = new Map<string, { use: ImageUse; secrets: Map<string, ImageQuery['pullSecrets'][0]> }>();
  for (const { identity, pods } of workloads) {
    const { namespace } = identity;
    for (const pod of pods) {
      for (const use of usesOf(pod)) {
        const query = found.get(imageKey(use)) ?? { use, secrets: new Map<string, never>() };
        for (const { name } of pod.spec.imagePullSecrets ?? []) {
          if (name) query.secrets.set(`${namespace}/${name}`, { namespace, name });
        }
        found.set(imageKey(use), query);
      }
    }
  }
  return [...found.values()]
    .map(({ use, secrets }) => ({ ...use, pullSecrets: [...secrets.values()] }))
    .sort((a, b) => compareText(a.image, b.image) || compareText(imageKey(a), imageKey(b)));
}

/** A check must not fail for a registry's hiccup, or for our own haste: such images are asked about again, slowly. */
export async function inspectAll(
  queries: ImageQuery[],
  inspector: (perHost: number) => (query: ImageQuery) => Promise<ImageAnswer>,
  onProgress: (done: number, total: number) => void,
): Promise<Map<string, ImageRow>> {
  const rows = new Map<string, ImageRow>();
  async function pass(asked: ImageQuery[], perHost: number): Promise<ImageQuery[]> {
    const inspect = inspector(perHost);
    let done = 0;
    const answered = await pLimit(IN_FLIGHT).map(asked, async (query) => {
      const answer = await inspect(query);
      onProgress(++done, asked.length);
      return { query, answer };
    });
    return answered.flatMap(({ query, answer }) => {
      const { image, os, volume } = query;
      rows.set(imageKey(query), { image, os, volume, ...('error' in answer ? { error: answer.error } : answer) });
      return 'error' in answer && answer.transient ? query : [];
    });
  }

  const busy = await pass(queries, PER_HOST.first);
  if (busy.length) await sleep(PAUSE_MS).then(() => pass(busy, PER_HOST.again));
  return rows;
}
