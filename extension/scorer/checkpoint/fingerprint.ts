import { createHash } from 'node:crypto';
import { createReadStream, existsSync, realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Job } from '../../domain/job';
import { writeAtomically } from '../../platform/atomic-file';
import { cachePath } from '../../platform/folders';
import { adapterFiles, settingsFiles, weightFiles, type Checkpoint } from './checkpoint-files';

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}

/** The files are read again only when their sizes or times change. */
async function digestOfFiles(folder: string, names: string[], job: Job): Promise<string> {
  const paths = [...settingsFiles, ...names].map((name) => join(folder, name)).filter(existsSync);
  const stamps = paths.map((path) => {
    const { size, mtimeMs, ctimeMs } = statSync(path);
    return { path: realpathSync(path), size, mtimeMs, ctimeMs };
  });
  const note = cachePath('models', 'fingerprints', digestOf(stamps));
  if (existsSync(note)) return readFile(note, 'utf8');

  const total = stamps.reduce((sum, { size }) => sum + size, 0);
  const hash = createHash('sha256');
  let done = 0;
  for (const path of paths) {
    for await (const chunk of createReadStream(path, { highWaterMark: 1 << 23, signal: job.signal })) {
      hash.update(chunk as Buffer);
      done += (chunk as Buffer).length;
      job.report({ stage: 'Reading the checkpoint', done, total });
    }
  }
  const fingerprint = hash.digest('hex').slice(0, 16);
  await writeAtomically(note, fingerprint);
  return fingerprint;
}

/**
 * Names a checkpoint by its content: a copy on another machine keeps its scores, and one that training has
 * overwritten does not. A base is read once for all of its adapters.
 */
export async function fingerprintOf({ folder, base }: Checkpoint, job: Job): Promise<string> {
  const model = await digestOfFiles(base ?? folder, weightFiles(base ?? folder), job);
  return base ? digestOf([model, await digestOfFiles(folder, Object.values(adapterFiles), job)]) : model;
}
