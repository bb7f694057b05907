import type { Job } from '../../domain/job';

export type Chunks = AsyncIterable<Buffer>;

/** One container on its way into the cache. */
export interface Unpacking {
  path: string;
  size: number;
  /** Where to write. */
  folder: string;
  job: Job;
  report: (done: number, total: number) => void;
}

/** Embedded images are written here, and rows name them by this path. Rollout ids depend on it, so it never changes. */
export const embeddedFolder = 'embedded';
