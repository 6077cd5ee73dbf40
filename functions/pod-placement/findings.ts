// What was found out about each of a pod's images, and what follows for them all.
import type { Pod } from '../../shared/kube/kinds.js';
import type { ImageResult, Inquiry, Inspector } from '../../shared/registry/inspector.js';
import { ARCHITECTURES } from '../../shared/kube/architectures.js';
import { imagesOf } from './pod.js';

export type ReadImage = Extract<ImageResult, { architectures: unknown }>;
export type UnreadImage = Extract<ImageResult, { failure: unknown }>;

const NEVER_PULLED = "its pull policy is Never, and the node's copy need not be the registry's";

export function inspectImages(pod: Pod, inspector: Inspector, inquiry: Inquiry): Promise<ImageResult[]> {
  const findings = imagesOf(pod).map(async ({ local, ...image }): Promise<ImageResult> => {
    if (!local) return inspector.inspect(image, inquiry);
    return { image: image.name, failure: { error: NEVER_PULLED, attempts: 0, at: Date.now() } };
  });
  return Promise.all(findings);
}

/** The architectures that the read images share, sorted. Undefined if none of them is tied to a CPU. */
export function sharedBy(findings: ImageResult[]): string[] | undefined {
  const images = tiedToCpus(findings);
  return images[0]?.architectures.filter((name) => images.every((each) => each.architectures.includes(name))).sort();
}

/**
 * Where the pod may run: on what its images share. If that is no server's architecture, and they would share arm64 but
 * for images of 32-bit Arm, then also on arm64. Some arm64 processors run those, and nothing else could.
 */
export function allowedBy(findings: ImageResult[]): string[] | undefined {
  const shared = sharedBy(findings);
  if (!shared || ARCHITECTURES.some((name) => shared.includes(name))) return shared;
  const isForArm = ({ architectures }: ReadImage) => architectures.includes('arm') || architectures.includes('arm64');
  return tiedToCpus(findings).every(isForArm) ? [...shared, 'arm64'].sort() : shared;
}

/** The read images that rule out an architecture which another of them runs on. */
export function narrowing(findings: ImageResult[]): ReadImage[] {
  const images = tiedToCpus(findings);
  if (findings.some((finding) => 'anyCpu' in finding)) return images;
  const offered = [...new Set(images.flatMap(({ architectures }) => architectures))];
  return images.filter(({ architectures }) => offered.some((name) => !architectures.includes(name)));
}

const tiedToCpus = (findings: ImageResult[]): ReadImage[] =>
  findings.filter((finding) => 'architectures' in finding).filter(({ anyCpu }) => !anyCpu);
