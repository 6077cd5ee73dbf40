// Kubelet versions: semantic versions, with whatever the distribution appends (`-gke.1200`, `+k3s2`, `-eks-5e0fdde`).
import { compareText } from '../../shared/kube/objects.js';

const VERSION = /^v?(\d+\.\d+\.\d+)(?:-([\w.-]+))?(?:\+([\w.+-]+))?$/;
const LONGEST = 128;

/** The highest of those that are versions at all. */
export function highest(texts: Iterable<string>): string | undefined {
  const versions = [...new Set(texts)].filter((text) => text.length <= LONGEST && VERSION.test(text));
  return versions.sort(compareVersions).at(-1);
}

/** A total order, so that every replica picks the same. Unlike in SemVer the build counts: `+k3s2` follows `+k3s1`. */
function compareVersions(a: string, b: string): number {
  const [, coreA = '', preA = '', buildA = ''] = VERSION.exec(a) ?? [];
  const [, coreB = '', preB = '', buildB = ''] = VERSION.exec(b) ?? [];
  const releaseLast = Number(!preA) - Number(!preB);
  return natural(coreA, coreB) || releaseLast || natural(preA, preB) || natural(buildA, buildB) || compareText(a, b);
}

const padNumbers = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(LONGEST, '0'));

const natural = (a: string, b: string): number => compareText(padNumbers(a), padNumbers(b));
