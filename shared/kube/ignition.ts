// The contents of an Ignition file. Only what the config itself holds is read: nothing is ever fetched.
import { dataUriToBuffer } from 'data-uri-to-buffer';
import { gunzipSync } from 'node:zlib';
import { quote } from '../data/quote.js';

const LARGEST_BYTES = 10 * 2 ** 20;
const TOO_LARGE = 'it is larger than 10 MiB';
const DAMAGE = [
  [/^(?!data:)/i, 'its source is not a data: URL'],
  [/^[^,]*$/, 'its data: URL has no comma'],
  [/%(?![\da-f]{2})/i, 'its data: URL has a bad percent escape'],
  [/^[^,]*;base64,(?![\da-z+/%\r\n]*(=[=\r\n]*)?$)/i, 'its data: URL is not valid base64'],
] as const;

export interface Contents {
  source?: string | null;
  compression?: string | null;
}

/** Throws an error that says why, and never quotes the source, which may hold a secret. */
export function decodeContents({ source, compression }: Contents): Buffer {
  if (compression && compression !== 'gzip') throw new Error(`unknown compression ${quote(compression, 40)}`);
  if (!source) return Buffer.alloc(0);
  const bytes = compression ? gunzip(decodeDataUrl(source)) : decodeDataUrl(source);
  if (bytes.length > LARGEST_BYTES) throw new Error(TOO_LARGE);
  return bytes;
}

/** Ignition refuses a damaged URL. The library would skip the damage, which can turn a manifest into none. */
function decodeDataUrl(url: string): Buffer {
  const fault = DAMAGE.find(([pattern]) => pattern.test(url));
  if (fault) throw new Error(fault[1]);
  return Buffer.from(dataUriToBuffer(url).buffer);
}

function gunzip(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: LARGEST_BYTES });
  } catch (error) {
    const tooLarge = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
    throw new Error(tooLarge ? TOO_LARGE : `bad gzip: ${(error as Error).message}`, { cause: error });
  }
}
