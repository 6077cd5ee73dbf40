// Kubelet versions: semantic versions, with whatever the distribution appends (`-gke.1200`, `+k3s2`, `-eks-5e0fdde`).
import { compareText } from '../../shared/kube/objects.js';

const VERSION = /^v?(\d+\.\d+\.\d+)(?:-([\w.-]+))?(?:\+([\w.+-]+))?$/i;
const MINOR_VERSION = /^v?(\d+\.\d+)$/i;
const LONGEST = 128;

/** Kubernetes's own pre-releases, at the start of a suffix. Any other suffix is a vendor's. */
const PRE_RELEASE = /^(?:alpha|beta|rc)(?![a-z])(?:\.?\d+)*/;
/**
 * A commit hash, as EKS and OpenShift append one. Digits alone are a build number, as in `-gke.1357001`, unless they are
 * seven and follow no dot.
 */
const HASH = /[-+.]g?(?=\d*[a-f])[\da-f]{7,40}(?![^-+.])|[-+]\d{7}(?![^-+.])/g;

const isVersion = (text: string): boolean => text.length <= LONGEST && VERSION.test(text);

/** Whether a rule can ask for this: a version, or a minor version such as `v1.34`. */
export const isTarget = (text: string): boolean => isVersion(text) || MINOR_VERSION.test(text);

function partsOf(text: string) {
  const [, core = '', suffix = '', build = ''] = VERSION.exec(text) ?? [];
  const preRelease = PRE_RELEASE.exec(suffix)?.[0] ?? '';
  return { core, preRelease, suffix, build, isPlain: suffix === preRelease && !build };
}

/** The same version without its commit hash, which has no order. */
const unhashed = (text: string): string => text.replace(HASH, '');

/**
 * A target with no vendor's suffix is met by any build of that version, and a minor version by any of its patch
 * releases. The `v` is optional.
 */
export function meets(version: string, target: string): boolean {
  if (!isVersion(version)) return false;
  const has = partsOf(version);
  const minor = MINOR_VERSION.exec(target)?.[1];
  if (minor) return has.core.startsWith(`${minor}.`) && !has.preRelease;
  const wanted = partsOf(target);
  if (has.core !== wanted.core) return false;
  return wanted.isPlain
    ? has.preRelease === wanted.preRelease
    : has.suffix === wanted.suffix && has.build === wanted.build;
}

/** Whether the two are versions, and neither comes before the other. */
export const isAsNew = (a: string, b: string): boolean => isVersion(a) && isVersion(b) && compareVersions(a, b) === 0;

/** The highest of those that are versions at all. */
export function highest(texts: Iterable<string>): string | undefined {
  const versions = [...new Set(texts)].filter(isVersion);
  // The text breaks ties, so that every replica picks the same.
  return versions.sort((a, b) => compareVersions(a, b) || compareText(a, b)).at(-1);
}

/** Unlike in SemVer the build counts: `+k3s2` follows `+k3s1`. */
function compareVersions(first: string, second: string): number {
  const a = partsOf(unhashed(first));
  const b = partsOf(unhashed(second));
  const releaseLast = Number(!a.preRelease) - Number(!b.preRelease) || Number(!a.suffix) - Number(!b.suffix);
  return natural(a.core, b.core) || releaseLast || natural(a.suffix, b.suffix) || natural(a.build, b.build);
}

const padNumbers = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(LONGEST, '0'));

const natural = (a: string, b: string): number => compareText(padNumbers(a), padNumbers(b));
