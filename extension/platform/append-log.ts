import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  openSync,
  readFileSync,
  readSync,
  truncateSync,
} from 'node:fs';
import { lockFile } from './file-lock';

// A log is JSON Lines that only grow. A kill or a power cut may leave its last line half written. That line was
// never reported as saved, so readers pass over it and the next writer drops it.

const lineFeed = 0x0a;
const waitMilliseconds = 20_000;

/** An editor may have saved the file without its last line feed. */
function isWhole(lastLine: Buffer): boolean {
  try {
    JSON.parse(lastLine.toString().trim());
    return true;
  } catch {
    return false;
  }
}

/** The log without a half-written last line. A missing log is empty. It needs no lock. */
export function readLog(path: string): Buffer {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const lastLine = bytes.lastIndexOf(lineFeed) + 1;
  return isWhole(bytes.subarray(lastLine)) ? bytes : bytes.subarray(0, lastLine);
}

function afterLastLineFeed(file: number, size: number): Buffer {
  for (let length = 1; ; length *= 64) {
    const tail = Buffer.alloc(Math.min(length, size));
    readSync(file, tail, 0, tail.length, size - tail.length);
    const start = tail.lastIndexOf(lineFeed) + 1;
    if (start > 0 || tail.length === size) return tail.subarray(start);
  }
}

/**
 * Adds all of the lines or none, for a job that holds the lock while it runs. Without `durable` they survive a kill,
 * but not a power cut.
 */
export function appendLines(path: string, lines: string, { durable = false } = {}): void {
  const file = openSync(path, 'a+');
  try {
    let { size } = fstatSync(file);
    const unended = afterLastLineFeed(file, size);
    const whole = unended.length > 0 && isWhole(unended);
    if (unended.length > 0 && !whole) truncateSync(path, (size -= unended.length));
    try {
      appendFileSync(file, whole ? `\n${lines}` : lines);
      if (durable) fsyncSync(file);
    } catch (error) {
      // What is reported as not saved must not turn up later.
      truncateSync(path, size);
      throw error;
    }
  } finally {
    closeSync(file);
  }
}

/**
 * Waits for the log's lock, so that what `change` reads of the log still holds when it appends. Lines are on the
 * disk when `append` returns. `change` must not be asynchronous, nor lock the same log again.
 */
export function withLog<Result>(path: string, change: (append: (lines: string) => void) => Result): Result {
  const lock = lockFile(path, waitMilliseconds);
  try {
    return change((lines) => appendLines(path, lines, { durable: true }));
  } finally {
    lock.release();
  }
}
