import { JsonWriter } from '../formats/json-writer';
import {
  parsedRow,
  scannedRow,
  writeTrainingRow,
  type RowOptions,
  type TrainingRow,
} from '../formats/training-rows';
import { changedFileError } from './file-state';
import { linesOf, visitRows, type RowBatch } from './row-batch';

export interface ExportBatch {
  batch: RowBatch;
  /** The scores of the rows' steps, one row after another. */
  scores: Float64Array;
  options: RowOptions;
  /** Memory that the caller lends for the result, since fresh memory for each batch costs more than filling it. */
  room?: SharedArrayBuffer;
}

export interface ExportedRows {
  bytes: Uint8Array;
  /** Rows that the format cannot hold, each with its cause. */
  dropped: [row: number, cause: string][];
}

const byteOrderMark = Buffer.from('\uFEFF');

function copyLines(batch: RowBatch, out: JsonWriter): void {
  let at = 0;
  for (const line of linesOf(batch)) {
    const repeated = at > 0 && batch.offset[at] === batch.offset[at - 1];
    at++;
    if (repeated) continue;
    // The mark belongs to the file and not to its first line. Python's JSON reader refuses it.
    out.verbatim(line[0] === byteOrderMark[0] && line.indexOf(byteOrderMark) === 0 ? line.subarray(3) : line);
    out.syntax('\n');
  }
}

export function exportRows({ batch, scores, options, room }: ExportBatch): ExportedRows {
  const out = new JsonWriter(room);
  const dropped: ExportedRows['dropped'] = [];
  const { format } = options;
  if (format === 'raw') {
    copyLines(batch, out);
    return { bytes: out.written, dropped };
  }
  const rowOptions = { ...options, format };
  let step = 0;
  function write(at: number, row: TrainingRow | undefined): boolean {
    if (!row) return false;
    const rowScores = row.steps.map(() => scores[step++]);
    const cause = writeTrainingRow(out, row, rowScores, rowOptions);
    if (cause) dropped.push([batch.rows[at], cause]);
    return true;
  }
  visitRows(batch, {
    scanned: (at, scanner) => write(at, scannedRow(scanner)),
    parsed: (at, rollout, record) => write(at, parsedRow(record, rollout)),
  });
  if (step !== scores.length) throw changedFileError(batch.path);
  return { bytes: out.written, dropped };
}
