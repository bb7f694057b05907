import { closeSync, openSync, readSync } from 'node:fs';
import { limits } from '../formats/limits';

/** The lines that start from `start` up to `end`, in a file that is read as far as `size`. */
export interface ByteRange {
  path: string;
  start: number;
  end: number;
  size: number;
}

export interface LineVisitor {
  /** The line is `buffer[from, to)`, without its line feed. The buffer is reused afterwards. */
  line: (buffer: Buffer, from: number, to: number, offset: number) => void;
  overlong: () => void;
}

const lineFeed = 0x0a;

export function forEachLine({ path, start, end, size }: ByteRange, visitor: LineVisitor): void {
  const file = openSync(path, 'r');
  try {
    let buffer = Buffer.allocUnsafeSlow(1 << 18);
    // The line that is under way at `start` belongs to the range before.
    let skipping = start > 0;
    let offset = skipping ? start - 1 : 0;
    while (offset < end) {
      const filled = buffer.subarray(
        0,
        readSync(file, buffer, 0, Math.min(buffer.length, size - offset), offset),
      );
      const last = filled.length < buffer.length;
      let from = 0;
      while (offset + from < end && from < filled.length) {
        let to = filled.indexOf(lineFeed, from);
        if (to < 0 && !last) break;
        if (to < 0) to = filled.length;
        if (!skipping) visitor.line(filled, from, to, offset + from);
        skipping = false;
        from = to + 1;
      }
      if (last) return;
      if (from > 0) offset += from;
      else if (skipping) offset += filled.length;
      else if (buffer.length <= limits.lineBytes)
        buffer = Buffer.allocUnsafeSlow(Math.min(4 * buffer.length, limits.lineBytes + 1));
      else {
        visitor.overlong();
        skipping = true;
      }
    }
  } finally {
    closeSync(file);
  }
}
