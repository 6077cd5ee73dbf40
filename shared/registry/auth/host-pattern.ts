// The host in a pull secret's key, which may hold `*`, `?` and `[a-z]` within each of its dotted parts.
import { splitPort } from '../reference.js';

const LONGEST_DNS_LABEL = 63;
const HOST_CHARACTERS = 'abcdefghijklmnopqrstuvwxyz0123456789-_'.split('');
/** A class in brackets, or one character. */
const TOKEN = /\[[^[\]]+\]|./g;

/** An IPv6 address has brackets too, but with colons inside. */
export const isPattern = (host: string): boolean => /[*?]|\[[^:[]*\]/.test(host);

export function hostMatcher(pattern: string): (host: string) => boolean {
  const wanted = splitPort(pattern);
  const globs = wanted.hostname.split('.').map((glob) => glob.match(TOKEN)?.map(expand) ?? []);
  return (host) => {
    const given = splitPort(host);
    const parts = given.hostname.split('.');
    return (
      wanted.port === given.port &&
      globs.length === parts.length &&
      parts.every((part, index) => part.length <= LONGEST_DNS_LABEL && globFits(globs[index] ?? [], part))
    );
  };
}

/** A tenant writes the glob, and as a regular expression it could take exponential time. */
function globFits(glob: string[], part: string): boolean {
  let inGlob = 0;
  let inPart = 0;
  let star: { inGlob: number; inPart: number } | undefined;
  while (inPart < part.length) {
    if (glob[inGlob] === '*') {
      star = { inGlob: ++inGlob, inPart };
    } else if (glob[inGlob]?.includes(part.charAt(inPart))) {
      inGlob++;
      inPart++;
    } else if (star) {
      inGlob = star.inGlob;
      inPart = ++star.inPart;
    } else {
      return false;
    }
  }
  return glob.slice(inGlob).every((token) => token === '*');
}

/** The characters that a token stands for. A star is left as it is. */
function expand(token: string): string {
  if (token === '?') return HOST_CHARACTERS.join('');
  if (token.length === 1) return token;
  const ranges = [...token.slice(1, -1).matchAll(/(.)(?:-(.))?/g)];
  const isInClass = (each: string) => ranges.some(([, low = '', high = low]) => low <= each && each <= high);
  return HOST_CHARACTERS.filter(isInClass).join('');
}
