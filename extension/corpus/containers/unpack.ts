import { createWriteStream, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { isCancellation, messageOf, UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { checkUnpackedSize } from './allowance';
import { cachedCopy, type CopiedLines } from './cached-copy';
import { headBytes, headText, packingOf, type Packing } from './packing';
import { RecordSplitter } from './record-splitter';
import { chunkBytes, readChunks, type Chunks, type Unpacking } from './unpacking';

/** Makes the first chunk long enough to tell the packing by. */
async function* withWholeHead(chunks: Chunks): Chunks {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    if (!head) yield chunk;
    else if ((head = Buffer.concat([head, chunk])).length >= headBytes) {
      yield head;
      head = undefined;
    }
  }
  if (head) yield head;
}

async function writeLines(chunks: Chunks, name: string, out: string, job: Job): Promise<CopiedLines> {
  let packing: Packing | undefined;
  async function* lines(): Chunks {
    const splitter = new RecordSplitter();
    for await (let chunk of withWholeHead(chunks)) {
      if (!packing) {
        packing = packingOf(headText(chunk), name);
        if (packing !== 'lines' && packing !== 'document')
          throw new UserError(`${name} holds a ${packing} file in turn. Unpack the outer one first.`);
        if (chunk.toString('utf8', 0, 3) === '\uFEFF') chunk = chunk.subarray(3);
      }
      yield packing === 'lines' ? chunk : splitter.push(chunk);
    }
    yield splitter.end();
  }
  await pipeline(lines, createWriteStream(out, { highWaterMark: chunkBytes }), { signal: job.signal });
  return { file: basename(out), unit: packing === 'lines' ? 'line' : 'record' };
}

async function unpackStream(
  { path, size, folder, job, report }: Unpacking,
  gzip: boolean,
): Promise<CopiedLines[]> {
  async function* counted(): Chunks {
    let unpacked = 0;
    for await (const [chunk, read] of readChunks(path, gzip ? createGunzip : undefined)) {
      checkUnpackedSize(path, size, (unpacked += chunk.length));
      report(read, size);
      yield chunk;
    }
  }
  return [await writeLines(counted(), path, join(folder, '0.jsonl'), job)];
}

async function writeCopy(unpacking: Unpacking, packing: Packing): Promise<CopiedLines[]> {
  if (packing === 'parquet') return (await import('./parquet')).unpackParquet(unpacking);
  if (packing !== 'zip') return unpackStream(unpacking, packing === 'gzip');
  const parts: CopiedLines[] = [];
  for await (const [member, chunks] of (await import('./zip-members')).dataMembers(unpacking)) {
    const out = join(unpacking.folder, `${parts.length}.jsonl`);
    parts.push({ ...(await writeLines(chunks, `${unpacking.path}!/${member}`, out, unpacking.job)), member });
  }
  return parts;
}

/** The file's records as JSON Lines in the cache: one file, or one for each data file in an archive. */
export function unpack(path: string, packing: Packing, job: Job): ReturnType<typeof cachedCopy> {
  const report = (done: number, total: number): void =>
    job.report({ stage: 'Unpacking', done, total, detail: basename(path) });
  return cachedCopy({ original: path, slot: 'unpacked' }, (folder) =>
    writeCopy({ path, size: statSync(path).size, folder, job, report }, packing).catch((error: unknown) => {
      const named =
        error instanceof UserError || isCancellation(error) || (error as NodeJS.ErrnoException).syscall;
      if (named) throw error;
      throw new UserError(
        `${path} is a damaged or cut-off ${packing} file (${messageOf(error)}). Download or write it again.`,
      );
    }),
  );
}
