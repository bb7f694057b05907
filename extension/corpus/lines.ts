import { closeSync, openSync, readSync } from 'node:fs';
import { readSlack } from '../formats/json-bytes';
import { limits } from '../formats/limits';
import { borrowBuffer, returnBuffer } from './read-buffer';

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

export interface RunVisitor {
  /** `buffer[from, to)` holds whole lines, each with a line feed, and `offset` is where `buffer[0]` is in the file. */
  run: (buffer: Buffer, from: number, to: number, offset: number) => void;
  overlong: () => void;
  /** Gets each block that starts inside the range, as it is on the disk. */
  block?: (bytes: Buffer) => void;
}

export const lineFeed = 0x0a;
/** Small enough to stay in the processor's cache between reading and scanning. */
export const blockBytes = 1 << 18;

export function forEachRun({ path, start, end, size }: ByteRange, visitor: RunVisitor): void {
  const file = openSync(path, 'r');
  let buffer = borrowBuffer();
  try {
    // The line that is under way at `start` belongs to the range before.
    let skipping = start > 0 && readSync(file, buffer, 0, 1, start - 1) === 1 && buffer[0] !== lineFeed;
    /** The bytes of an unfinished line, which stand at the buffer's start. */
    let held = 0;
    for (let position = start, last = false; !last && position - held < end; position += blockBytes) {
      if (buffer.length <= held + blockBytes + readSlack) buffer = Buffer.concat([buffer], 2 * buffer.length);
      let filled = held + readSync(file, buffer, held, Math.min(blockBytes, size - position), position);
      if (position < end) visitor.block?.(buffer.subarray(held, filled));
      last = filled < held + blockBytes || position + blockBytes === size;
      if (last && filled > 0 && buffer[filled - 1] !== lineFeed) buffer[filled++] = lineFeed;

      const block = buffer.subarray(held, filled);
      const firstFeed = block.indexOf(lineFeed);
      if (!skipping && held + (firstFeed < 0 ? block.length : firstFeed) > limits.lineBytes) {
        visitor.overlong();
        skipping = true;
      }
      if (firstFeed < 0) {
        held = skipping ? 0 : filled;
        continue;
      }
      const offset = position - held;
      const from = skipping ? held + firstFeed + 1 : 0;
      const whole = held + block.lastIndexOf(lineFeed) + 1;
      const to = offset + whole > end ? buffer.indexOf(lineFeed, end - offset - 1) + 1 : whole;
      if (from < to) visitor.run(buffer, from, to, offset);
      skipping = false;
      held = buffer.copy(buffer, 0, whole, filled);
    }
  } finally {
    returnBuffer(buffer);
    closeSync(file);
  }
}

export function forEachLine(range: ByteRange, { line, overlong }: LineVisitor): void {
  forEachRun(range, {
    overlong,
    run(buffer, from, to, offset) {
      while (from < to) {
        const feed = buffer.indexOf(lineFeed, from);
        line(buffer, from, feed, offset + from);
        from = feed + 1;
      }
    },
  });
}
