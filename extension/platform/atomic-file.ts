import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';

type Chunk = string | Uint8Array;

/** Each chunk is one write, so many short lines are best joined first. */
export type Content = Chunk | Iterable<Chunk> | AsyncIterable<Chunk>;

/** A link is followed, as an ordinary write would follow it, and not replaced. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

/** For files in the project and the cache: readers see the old file or the whole new one. Outputs have `output.ts`. */
export async function writeAtomically(named: string, content: Content): Promise<void> {
  const path = realPath(named);
  await mkdir(dirname(path), { recursive: true });
  const partial = `${path}.${randomBytes(4).toString('hex')}.partial`;
  try {
    await writeFile(partial, content, { flag: 'wx' });
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true });
    throw error;
  }
}
