import { createReadStream } from 'node:fs';
import type { Transform } from 'node:stream';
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

export const chunkBytes = 1 << 20;

/** Yields a file's bytes, decompressed if need be, each chunk with how much of the file has been read. */
export async function* readChunks(
  path: string,
  decompressor?: (options: { chunkSize: number }) => Transform,
  range?: { start: number; end: number },
): AsyncGenerator<[chunk: Buffer, read: number]> {
  const file = createReadStream(path, { ...range, highWaterMark: chunkBytes });
  const plain = decompressor?.({ chunkSize: chunkBytes });
  if (plain) file.on('error', (error) => plain.destroy(error)).pipe(plain);
  try {
    for await (const chunk of (plain ?? file) as Chunks) yield [chunk, file.bytesRead];
  } finally {
    file.destroy();
  }
}
