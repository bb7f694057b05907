import { closeSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';

const tailBytes = 1 << 14;

/** A checksum of the bytes just before `size`. It tells a file that has grown from one written again, and longer. */
export function tailChecksum(path: string, size: number): number {
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(Math.min(size, tailBytes));
    readSync(file, bytes, 0, bytes.length, size - bytes.length);
    return crc32(bytes);
  } finally {
    closeSync(file);
  }
}
