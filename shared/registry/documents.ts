// What a registry sends, checked, and cut down to the little that is kept. Errors name the document and never quote it.
import { createHash } from 'node:crypto';
import * as v from 'valibot';
import { isRecord } from '../data/json.js';
import { ImageError } from './failure.js';
import { goStruct, parseBody } from './go-json.js';
import { platformOf, type Platform } from './platforms.js';
import { cut, isDigest } from './reference.js';

// Far above any real image. Unbounded, an index could stall the process or fill its memory.
const MOST_ENTRIES = 5000;
const KEPT_PER_PLATFORM = 16;

export const INDEX_TYPES = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
];
const ATTESTATION_MARKS = ['vnd.docker.reference.type', 'vnd.docker.reference.digest'];
const BUNDLE_LABELS = [
  'metrics.builder',
  'bundle.mediatype.v1',
  'bundle.manifests.v1',
  'bundle.metadata.v1',
  'bundle.package.v1',
  'bundle.channels.v1',
  'bundle.channel.default.v1',
].map((name) => `operators.operatorframework.io.${name}`);

const Digest = v.pipe(v.string(), v.check(isDigest));
const Text = v.fallback(v.string(), '');
const Marks = v.optional(v.unknown());
const RawEntry = goStruct({
  digest: Digest,
  mediatype: Text,
  platform: v.optional(goStruct({ architecture: Text, os: Text })),
  annotations: Marks,
});
const RawManifest = goStruct({
  manifests: v.optional(v.array(v.unknown())),
  config: v.optional(goStruct({ digest: Digest })),
});
const RawConfig = goStruct({ architecture: Text, os: Text, config: v.optional(goStruct({ labels: Marks })) });

export interface Entry {
  digest: string;
  isIndex: boolean;
  platform?: Platform;
}

/** An index's entries, or the digest of a single image's config. */
export type Manifest = { entries: Entry[] } | { config: string };

export interface Config {
  platform?: Platform;
  isBundle: boolean;
}

export const digestOf = (body: Buffer, algorithm = 'sha256'): string =>
  `${algorithm}:${createHash(algorithm).update(body).digest('hex')}`;

export const hasDigest = (body: Buffer, digest: string): boolean => digestOf(body, cut(digest, ':')[0]) === digest;

export function parseManifest(body: Buffer, podOs: string): Manifest {
  const { manifests, config } = parseBody(RawManifest, body) ?? {};
  if (config && !manifests?.length) return { config: config.digest };
  if (!manifests) throw new ImageError('its manifest is neither an OCI nor a Docker schema 2 document');
  if (manifests.length > MOST_ENTRIES) throw new ImageError(`its index has more than ${MOST_ENTRIES} entries`);
  return { entries: withoutExcess(manifests.flatMap((raw) => entryOf(raw, podOs) ?? [])) };
}

/** The config of an artifact, such as a signature, names no platform and need not be JSON. */
export function parseConfig(body: Buffer, podOs: string): Config {
  const parsed = parseBody(RawConfig, body);
  return { platform: parsed && platformOf(parsed, podOs), isBundle: hasAny(parsed?.config?.labels, BUNDLE_LABELS) };
}

const hasAny = (marks: unknown, names: string[]): boolean => isRecord(marks) && names.some((name) => name in marks);

/** Undefined for what no node would run: a malformed entry, or an attestation. */
function entryOf(raw: unknown, podOs: string): Entry | undefined {
  const { success, output } = v.safeParse(RawEntry, raw, { abortEarly: true });
  if (!success || hasAny(output.annotations, ATTESTATION_MARKS)) return undefined;
  const platform = output.platform && platformOf(output.platform, podOs);
  if (!platform && output.platform?.architecture) return undefined;
  return { digest: output.digest, isIndex: INDEX_TYPES.includes(output.mediatype), platform };
}

function withoutExcess(entries: Entry[]): Entry[] {
  const counts = new Map<string, number>();
  return entries.filter(({ platform }) => {
    const name = `${platform?.os}/${platform?.cpu}`;
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count <= KEPT_PER_PLATFORM;
  });
}
