import workerpool from 'workerpool';
import { describeRows } from './content-keys';
import { scanRange } from './scan';
import { searchRows } from './text-search';

const tasks = {
  scanRange,
  describeRows,
  searchRows,
  listZip: async (path: string) => (await import('./images/zip-reading')).listZip(path),
};

export type CorpusTasks = typeof tasks;

workerpool.worker(tasks);
