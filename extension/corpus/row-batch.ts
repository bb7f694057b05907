import { closeSync, openSync, readSync } from 'node:fs';
import type { Rollout } from '../domain/rollout';
import type { JsonRecord } from '../formats/format';
import { readSlack } from '../formats/json-bytes';
import { parseRecord, readRecord } from '../formats/line';
import { RawScanner } from '../formats/raw-scanner';
import { changedFileError } from './file-state';
import { lineFeed } from './lines';
import { borrowBuffer, returnBuffer } from './read-buffer';

/** Some rows of one file, in file order, as a worker needs them. */
export interface RowBatch {
  path: string;
  rows: Uint32Array;
  offset: Float64Array;
  length: Uint32Array;
  part: Uint16Array;
  responseEnd: Uint16Array;
}

const readAhead = 1 << 18;
/** A gap that costs less to read through than to ask the system again. */
const bridgedGap = 1 << 14;

/** Yields a buffer, the file offset of its start, and the places in the batch of the rows that it holds. */
function* runsOf({ path, offset, length }: RowBatch): Generator<[Buffer, number, number, number]> {
  const endOf = (at: number): number => offset[at] + length[at];
  const file = openSync(path, 'r');
  let buffer = borrowBuffer();
  try {
    for (let first = 0, last = 0; first < offset.length; first = ++last) {
      const start = offset[first];
      while (
        last + 1 < offset.length &&
        (offset[last + 1] === offset[last] ||
          (offset[last + 1] - endOf(last) < bridgedGap && endOf(last + 1) - start < readAhead))
      )
        last++;
      const size = endOf(last) - start;
      if (buffer.length <= size + readSlack) buffer = Buffer.allocUnsafeSlow(2 * size + readSlack);
      if (readSync(file, buffer, 0, size, start) < size) throw changedFileError(path);
      buffer[size] = lineFeed;
      yield [buffer, start, first, last + 1];
    }
  } finally {
    returnBuffer(buffer);
    closeSync(file);
  }
}

/** Yields each row's line. The bytes are valid until the next one is asked for. */
export function* linesOf(batch: RowBatch): Generator<Buffer> {
  const { offset, length } = batch;
  for (const [buffer, start, first, end] of runsOf(batch)) {
    for (let at = first; at < end; at++)
      yield buffer.subarray(offset[at] - start, offset[at] - start + length[at]);
  }
}

export interface RowVisitor {
  /** Gets a line that the scanner could read. Returning false asks for it to be parsed instead. */
  scanned: (at: number, scanner: RawScanner) => boolean | void;
  parsed: (at: number, rollout: Rollout, record: JsonRecord) => void;
}

const scanner = new RawScanner();

/** Visits each row by the quickest way that can read it. */
export function visitRows(batch: RowBatch, visitor: RowVisitor): void {
  const { offset, length, part, path } = batch;
  let parsed: (ParsedLine & { offset: number }) | undefined;
  for (const [buffer, start, first, end] of runsOf(batch)) {
    for (let at = first; at < end; at++) {
      // A double would make the scanner count in doubles.
      const from = (offset[at] - start) | 0;
      const to = from + length[at];
      if (parsed?.offset !== offset[at]) {
        const scanned = scanner.scan(buffer, from, batch.responseEnd[at]) === to;
        if (scanned && visitor.scanned(at, scanner) !== false) continue;
        parsed = { ...readIndexedLine(buffer.subarray(from, to), path), offset: offset[at] };
      }
      if (part[at] >= parsed.rollouts.length) throw changedFileError(path);
      visitor.parsed(at, parsed.rollouts[part[at]], parsed.record);
    }
  }
}

/** Yields each row's place in the batch with its rollout. A line that `wanted` refuses is not parsed. */
export function* rolloutsOf(
  batch: RowBatch,
  wanted?: (line: Buffer) => boolean,
): Generator<[number, Rollout]> {
  let at = 0;
  let rollouts: Rollout[] | undefined;
  for (const line of linesOf(batch)) {
    if (batch.offset[at] !== batch.offset[at - 1])
      rollouts = wanted?.(line) === false ? undefined : readIndexedLine(line, batch.path).rollouts;
    if (rollouts) {
      const rollout = rollouts.at(batch.part[at]);
      if (!rollout) throw changedFileError(batch.path);
      yield [at, rollout];
    }
    at++;
  }
}

interface ParsedLine {
  record: JsonRecord;
  rollouts: Rollout[];
}

function readIndexedLine(line: Buffer, path: string): ParsedLine {
  try {
    const record = parseRecord(line);
    return { record, rollouts: readRecord(record).rollouts };
  } catch {
    throw changedFileError(path);
  }
}
