import type { FileHandle } from 'node:fs/promises';
import { noLabel } from '../../corpus/columns';
import { batchBytes } from '../../corpus/corpus';
import type { ExportBatch } from '../../corpus/export-rows';
import { Fingerprinter } from '../../corpus/fingerprint';
import { corpusWorkers } from '../../corpus/workers';
import type { ExportOptions } from '../../domain/export-options';
import type { Job } from '../../domain/job';
import { pastLabels } from '../../formats/training-rows';
import prompts from '../../scorer/prompts/system-prompts.json';
import type { WrittenFile } from './manifest';
import type { Pool } from './pool';

/** The step after a row's last label, if that label is an error and the file judges nothing later. */
function labelsEnd({ corpus: { stepStart, columns }, scores }: Pool, row: number): number {
  let end = stepStart[row + 1];
  while (end > stepStart[row] + 1 && Number.isNaN(scores[end - 1]) && columns.fileLabel[end - 1] === noLabel)
    end--;
  return columns.fileLabel[end - 1] < 0 ? end : stepStart[row + 1];
}

export function countCutShort(pool: Pool, rows: Uint32Array): number {
  return rows.reduce(
    (count, row) => count + Number(labelsEnd(pool, row) < pool.corpus.stepStart[row + 1]),
    0,
  );
}

/** A step with a label and no score counts as 0 where it is negative, and else as 1: a neutral step is no error. */
function scoresOf(pool: Pool, rows: Uint32Array): Float64Array {
  const {
    scores,
    corpus: { stepStart, columns },
  } = pool;
  const chosen = new Float64Array(rows.reduce((count, row) => count + columns.steps[row], 0));
  for (let at = 0, filled = 0; at < rows.length; at++) {
    const judgedEnd = labelsEnd(pool, rows[at]);
    for (let step = stepStart[rows[at]], end = stepStart[rows[at] + 1]; step < end; step++) {
      const labelled = Number.isNaN(scores[step]) && columns.fileLabel[step] !== noLabel;
      chosen[filled++] =
        step >= judgedEnd ? pastLabels : labelled ? Number(columns.fileLabel[step] >= 0) : scores[step];
    }
  }
  return chosen;
}

/** Workers spell the rows, and they are written here in order. */
export async function writeRows(
  file: FileHandle,
  { pool, rows, options }: { pool: Pool; rows: Uint32Array; options: ExportOptions },
  job: Job,
): Promise<WrittenFile> {
  const rowOptions = {
    ...options,
    systemPrompt: new TextEncoder().encode(JSON.stringify(prompts.visualprm.text)),
  };
  const rooms: SharedArrayBuffer[] = [];
  function* batches(): Generator<Required<ExportBatch>> {
    for (const batch of pool.corpus.batches(rows)) {
      const room = rooms.pop() ?? new SharedArrayBuffer(2 * batchBytes);
      yield { batch, scores: scoresOf(pool, batch.rows), options: rowOptions, room };
    }
  }
  const fingerprinter = new Fingerprinter();
  const dropped = new Map<string, number[]>();
  let [done, written] = [0, 0];
  for await (const [exported, { batch, room }] of corpusWorkers.map('exportRows', batches(), job.signal)) {
    fingerprinter.add(exported.bytes);
    await file.writeFile(exported.bytes);
    rooms.push(room);
    for (const [row, cause] of exported.dropped)
      if (!dropped.get(cause)?.push(row)) dropped.set(cause, [row]);
    written += batch.rows.length - exported.dropped.length;
    job.report({ stage: 'Writing', done: (done += batch.rows.length), total: rows.length });
  }
  job.signal.throwIfAborted();
  return {
    size: fingerprinter.size,
    fingerprint: fingerprinter.finish(),
    written,
    dropped: Array.from(dropped, ([cause, list]) => ({ cause, rows: Uint32Array.from(list) })),
  };
}
