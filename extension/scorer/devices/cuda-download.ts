import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import yauzl from 'yauzl';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { writeAtomically } from '../../platform/atomic-file';
import { downloadAll } from '../hub/download';
import { findWheel } from './cuda-index';
import { configuredIndex } from './cuda-index-config';
import { fetchedCudaFolder } from './cuda-libraries';
import { gpuProviders } from './providers';
import wheels from './cuda-wheels.json';

export const cudaDownload = {
  bytes: wheels.reduce((sum, { size }) => sum + size, 0),
  licence: "MIT for onnxruntime, and NVIDIA's own for cuBLAS, cuRAND and the CUDA runtime",
};

/** Fetches the makers' own wheels from PyPI or its mirror, checks them, and keeps only their libraries. No Python is involved. */
export async function fetchCudaLibraries(job: Job): Promise<string> {
  if (!gpuProviders().includes('cuda')) {
    throw new UserError('CUDA is used on x64 Linux only. Here the GPU needs no download.');
  }
  const folder = fetchedCudaFolder();
  const downloads = wheels
    .filter(({ libraries }) => !libraries.every((name) => existsSync(join(folder, name))))
    .map((wheel) => ({ ...wheel, path: join(folder, basename(wheel.url)) }));
  const index = configuredIndex();
  for (const download of downloads) {
    // Only the address changes: the size and the hash stay the pinned ones.
    if (index && !existsSync(download.path))
      Object.assign(download, await findWheel(index, basename(download.path), job.signal));
  }
  await downloadAll(downloads, job);
  for (const [done, { path, libraries }] of downloads.entries()) {
    job.report({ stage: 'Unpacking', done, total: downloads.length });
    const zip = await yauzl.openPromise(path);
    for await (const entry of zip.eachEntry()) {
      job.signal.throwIfAborted();
      const name = basename(entry.fileName);
      if (libraries.includes(name))
        await writeAtomically(join(folder, name), await zip.openReadStreamPromise(entry));
    }
    await rm(path);
  }
  return folder;
}
