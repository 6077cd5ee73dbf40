import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** The text of a YAML or JSON file in UTF-8 or, as PowerShell writes it, in UTF-16. */
export function decodeText(bytes: Buffer): string {
  // YAML's rule for a file without a byte order mark: it starts in ASCII, so a zero byte means UTF-16.
  const unmarked = ['utf-16be', 'utf-16le'][bytes.subarray(0, 2).indexOf(0)];
  // Joined files have a mark each, and a line break appended to UTF-16 leaves half a character.
  return legacyHookDecode(bytes, unmarked).replace(/^\uFEFF|\uFFFD(?![\s\S])/gm, '');
}
