import workerpool from 'workerpool';
import type { RowGroupJob } from './containers/parquet-rows';
import { countRowWords, identifyRows, readWordings } from './content-keys';
import { exportRows } from './export-rows';
import { readOwnIds } from './own-ids';
import type { RowBatch } from './row-batch';
import { scanRange } from './scan';
import type { Segment } from './segment';
import { searchRows } from './text-search';

const tasks = {
  /** The columns are handed over, not copied. The caller gets the segment itself. */
  scanRange(range: Parameters<typeof scanRange>[0]) {
    const segment = scanRange(range);
    const buffers = Object.values(segment.columns).map((column) => column.buffer);
    return new workerpool.Transfer(segment, buffers) as unknown as Segment;
  },
  exportRows,
  identifyRows,
  readWordings,
  countRowWords,
  readOwnIds,
  searchRows,
  describeCandidates: async (batch: RowBatch) =>
    (await import('./candidate-facts')).describeCandidates(batch),
  listZip: async (path: string) => (await import('./images/zip-reading')).listZip(path),
  unpackRowGroup: async (group: RowGroupJob) =>
    (await import('./containers/parquet-rows')).unpackRowGroup(group),
};

export type CorpusTasks = typeof tasks;

workerpool.worker(tasks);
