import workerpool from 'workerpool';
import type { RowGroupJob } from './containers/parquet-rows';
import { countRowWords, describeRows } from './content-keys';
import { exportRows, type ExportBatch } from './export-rows';
import type { RowBatch } from './row-batch';
import { scanRange } from './scan';
import { searchRows } from './text-search';

/** Hands a result's arrays over instead of copying them. The caller gets the result itself. */
function moved<Result extends object>(result: Result, arrays: ArrayBufferView[]): Result {
  const buffers = arrays.map((array) => array.buffer);
  return new workerpool.Transfer(result, buffers) as Result;
}

const tasks = {
  scanRange(range: Parameters<typeof scanRange>[0]) {
    const segment = scanRange(range);
    return moved(segment, Object.values(segment.columns));
  },
  exportRows(batch: ExportBatch) {
    const exported = exportRows(batch);
    return moved(exported, [exported.bytes]);
  },
  describeRows,
  countRowWords,
  searchRows,
  describeCandidates: async (batch: RowBatch) =>
    (await import('./candidate-facts')).describeCandidates(batch),
  listZip: async (path: string) => (await import('./images/zip-reading')).listZip(path),
  unpackRowGroup: async (group: RowGroupJob) =>
    (await import('./containers/parquet-rows')).unpackRowGroup(group),
};

export type CorpusTasks = typeof tasks;

workerpool.worker(tasks);
