// Just enough of the ustar format for an image layer. The system's tar would record the builder's user, umask and time.
import { Buffer } from 'node:buffer';

const BLOCK = 512;
const CHECKSUM_AT = 148;

const octal = (value, width) => `${value.toString(8).padStart(width - 1, '0')}\0`;

function header(name, size) {
  const isFolder = name.endsWith('/');
  const block = Buffer.alloc(BLOCK);
  const [mode, owner, group, time] = [octal(isFolder ? 0o755 : 0o644, 8), octal(0, 8), octal(0, 8), octal(0, 12)];
  const blankChecksum = ' '.repeat(8);
  block.write(name, 0, 100);
  block.write([mode, owner, group, octal(size, 12), time, blankChecksum, isFolder ? '5' : '0'].join(''), 100);
  block.write('ustar\x0000', 257);
  const checksum = block.reduce((sum, byte) => sum + byte, 0);
  block.write(octal(checksum, 7), CHECKSUM_AT);
  return block;
}

/** Entries are `[name, content]`, owned by root and readable by all. A name that ends in a slash is a folder. */
export function tar(entries) {
  const blocks = entries.flatMap(([name, content = Buffer.alloc(0)]) => [
    header(name, content.length),
    content,
    Buffer.alloc((BLOCK - (content.length % BLOCK)) % BLOCK),
  ]);
  return Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]);
}
