import { closeSync, openSync, readSync } from 'node:fs';
import type { Rollout } from '../domain/rollout';
import { parseRecord, readRecord } from '../formats/line';
import { changedFileError } from './file-state';

/** Some rows of one file, in file order, as a worker needs them. */
export interface RowBatch {
  path: string;
  rows: Uint32Array;
  offset: Float64Array;
  length: Uint32Array;
  part: Uint16Array;
}

const readAhead = 1 << 18;
/** A gap that costs less to read through than to ask the system again. */
const bridgedGap = 1 << 14;

/** Yields each row's line. The bytes are valid until the next one is asked for. */
export function* linesOf({ path, offset, length }: RowBatch): Generator<Buffer> {
  const endOf = (at: number): number => offset[at] + length[at];
  const file = openSync(path, 'r');
  try {
    let buffer = Buffer.allocUnsafeSlow(0);
    for (let first = 0, last = 0; first < offset.length; first = ++last) {
      const start = offset[first];
      while (
        last + 1 < offset.length &&
        offset[last + 1] - endOf(last) < bridgedGap &&
        endOf(last + 1) - start < readAhead
      )
        last++;
      const size = endOf(last) - start;
      if (buffer.length < size) buffer = Buffer.allocUnsafeSlow(size);
      if (readSync(file, buffer, 0, size, start) < size) throw changedFileError(path);
      for (let at = first; at <= last; at++) yield buffer.subarray(offset[at] - start, endOf(at) - start);
    }
  } finally {
    closeSync(file);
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
      rollouts = wanted?.(line) === false ? undefined : readIndexedLine(line, batch.path);
    if (rollouts) {
      const rollout = rollouts.at(batch.part[at]);
      if (!rollout) throw changedFileError(batch.path);
      yield [at, rollout];
    }
    at++;
  }
}

function readIndexedLine(line: Buffer, path: string): Rollout[] {
  try {
    return readRecord(parseRecord(line)).rollouts;
  } catch {
    throw changedFileError(path);
  }
}
