import { createReadStream, existsSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { embeddedFolder } from '../../corpus/containers/unpacking';
import { findSourceFiles } from '../../corpus/source-files';
import type { Job } from '../../domain/job';
import { withOutputFolder } from '../../platform/output';

/** Takes a data set out of the disposable cache, for a trainer that needs the images of a Parquet file. Ids stay the same. */
export function unpackInto(
  paths: readonly string[],
  out: string,
  job: Job,
): Promise<{ folder: string; files: number }> {
  const folder = resolve(out);
  return withOutputFolder(folder, async (draft) => {
    const sources = await findSourceFiles(paths, job);
    const names = new Set<string>();
    for (const [done, { name, linesPath, ownImages }] of sources.entries()) {
      job.signal.throwIfAborted();
      job.report({ stage: 'Copying', done, total: sources.length });
      // A name may come from inside an archive. The shards of a split share theirs, and are joined.
      const file = join(draft, `${name.replace(/[\\/:]/g, '_')}.jsonl`);
      await writeFile(file, createReadStream(linesPath), { flag: 'a', signal: job.signal });
      names.add(file);
      const images = ownImages && join(ownImages, embeddedFolder);
      if (images && existsSync(images)) await cp(images, join(draft, embeddedFolder), { recursive: true });
    }
    return { folder, files: names.size };
  });
}
