import { createReadStream, existsSync } from 'node:fs';
import { cp, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { embeddedFolder } from '../../corpus/containers/unpacking';
import { findSourceFiles } from '../../corpus/source-files';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';

/** Takes a data set out of the disposable cache, for a trainer that needs the images of a Parquet file. Ids stay the same. */
export async function unpackInto(
  paths: readonly string[],
  out: string,
  job: Job,
): Promise<{ folder: string; files: number }> {
  const folder = resolve(out);
  if (existsSync(folder)) throw new UserError(`${folder} exists. Name a new folder.`);
  const sources = await findSourceFiles(paths, job);
  const partial = `${folder}.${process.pid}.partial`;
  const names = new Set<string>();
  try {
    await mkdir(partial, { recursive: true });
    for (const [done, { name, linesPath, ownImages }] of sources.entries()) {
      job.signal.throwIfAborted();
      job.report({ stage: 'Copying', done, total: sources.length });
      // A name may come from inside an archive. The shards of a split share theirs, and are joined.
      const file = join(partial, `${name.replace(/[\\/:]/g, '_')}.jsonl`);
      await writeFile(file, createReadStream(linesPath), { flag: 'a', signal: job.signal });
      names.add(file);
      const images = ownImages && join(ownImages, embeddedFolder);
      if (images && existsSync(images)) await cp(images, join(partial, embeddedFolder), { recursive: true });
    }
    await rename(partial, folder);
    return { folder, files: names.size };
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}
