// The static pods that a MachineConfig puts on a node.
import * as v from 'valibot';
import type { MachineConfig } from '../../shared/kube/pools.js';
import { isEntry } from './config.js';
import { decodeContents } from '../../shared/kube/ignition.js';
import { readManifest } from './manifest-text.js';

/** The kubelet reads no subdirectory and no hidden file, but any extension. */
const MANIFEST_PATH = /^\/etc\/kubernetes\/manifests\/[^./][^/]*$/;

const text = v.nullish(v.string());
// The API server keeps `spec.config` without looking into it.
const FILES = v.nullish(v.array(v.object({ path: v.string(), contents: v.optional(v.unknown()) })), []);
const CONTENTS = v.nullish(v.object({ source: text, compression: text }), {});
const POD = v.object({
  apiVersion: v.literal('v1'),
  kind: v.literal('Pod'),
  metadata: v.object({ name: v.string(), namespace: text }),
});

/** Entries of the form `namespace/name`. Throws, naming the path, if a manifest cannot be decoded. */
export function staticPodsOf(config: MachineConfig): string[] {
  const files = v.safeParse(FILES, config.spec?.config?.storage?.files);
  if (!files.success) throw new Error('spec.config.storage.files is not a list of files');

  return files.output.flatMap(({ path, contents }) => {
    if (!MANIFEST_PATH.test(path)) return [];
    try {
      const fields = v.safeParse(CONTENTS, contents);
      if (!fields.success) throw new Error('its contents are not a source and a compression');
      return podOf(decodeContents(fields.output)) ?? [];
    } catch (error) {
      throw new Error(`${path} cannot be decoded: ${(error as Error).message}`, { cause: error });
    }
  });
}

/** None for a file from which the kubelet would start nothing. */
function podOf(manifest: Buffer): string | undefined {
  const pod = v.safeParse(POD, readManifest(manifest));
  if (!pod.success) return undefined;
  const { name, namespace } = pod.output.metadata;
  const entry = `${namespace || 'default'}/${name}`;
  return isEntry(entry) ? entry : undefined;
}
