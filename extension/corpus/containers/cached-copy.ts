import { hash, randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf, UserError } from '../../domain/errors';
import { cachePath } from '../../platform/folders';
import { changedFileError, fileState } from '../file-state';

/** Raise this when what is written changes. */
const copyVersion = 1;
const abandonedMilliseconds = 24 * 3600_000;

/** One file of JSON Lines in a copy. */
export interface CopiedLines {
  /** Its name in the copy's folder. */
  file: string;
  /** Its name in the user's archive. */
  member?: string;
  unit: 'line' | 'record';
}

interface Contents {
  original: string;
  parts: (CopiedLines & { size?: number })[];
}

export interface CopyKey {
  /** The user's file. */
  original: string;
  /** Tells apart the copies of one file that may stand together. */
  slot: string;
  /** Whatever else the copy depends on. */
  recipe?: string;
}

const digest = (text: string): string => hash('sha256', text).slice(0, 20);

async function readContents(folder: string): Promise<Contents | undefined> {
  try {
    const path = join(folder, 'contents.json');
    const contents = JSON.parse(await readFile(path, 'utf8')) as Contents;
    // This list is written last, so a part that is newer has been edited.
    const written = statSync(path).mtimeMs;
    const whole = contents.parts.every(({ file, size }) => {
      const stats = statSync(join(folder, file));
      return stats.size === size && stats.mtimeMs <= written;
    });
    return whole ? contents : undefined;
  } catch {
    return undefined;
  }
}

const remove = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 2 });

/** The newest earlier copy stays, because an open editor reads from it until the new one is indexed. */
function supersededCopies(current: string, names: string[]): string[] {
  const [slot] = basename(current).split('-');
  const written = (name: string): number =>
    statSync(join(dirname(current), name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return names
    .filter((name) => name.startsWith(slot) && name !== basename(current) && !name.endsWith('.partial'))
    .sort((a, b) => written(b) - written(a))
    .slice(1);
}

/** Removes superseded and damaged copies, copies of files that have gone, and what killed processes left. */
async function removeStale(current: string): Promise<void> {
  const names = await readdir(dirname(current));
  const superseded = supersededCopies(current, names);
  for (const name of names) {
    const folder = join(dirname(current), name);
    const isStale = async (): Promise<boolean> => {
      if (name.endsWith('.partial')) return Date.now() - (await stat(folder)).mtimeMs > abandonedMilliseconds;
      const contents = await readContents(folder);
      return !contents || !existsSync(contents.original) || superseded.includes(name);
    };
    // Another process may be removing it too, or still be reading it.
    await isStale()
      .then((stale) => (stale ? remove(folder) : undefined))
      .catch(() => undefined);
  }
}

/** A folder in the cache that `write` fills once for each state of the user's file. Others see all of it or nothing. */
export async function cachedCopy(
  { original, slot, recipe }: CopyKey,
  write: (folder: string) => Promise<CopiedLines[]>,
): Promise<{ folder: string; parts: CopiedLines[] }> {
  const state = fileState(original);
  if (!state) throw changedFileError(original);
  const name = `${digest(`${original}\n${slot}`)}-${digest(`${copyVersion} ${state.signature} ${recipe}`)}`;
  const folder = cachePath('unpacked', name);
  const cached = await readContents(folder);
  if (cached) return { folder, parts: cached.parts };

  const partial = `${folder}.${randomBytes(4).toString('hex')}.partial`;
  try {
    await mkdir(partial, { recursive: true });
    await removeStale(folder);
    const parts = (await write(partial)).map((part) => ({
      ...part,
      size: fileState(join(partial, part.file))?.size,
    }));
    await writeFile(join(partial, 'contents.json'), JSON.stringify({ original, parts } satisfies Contents));
    await rename(partial, folder).catch(async (error: unknown) => {
      // Another process has finished the same copy first.
      if (!(await readContents(folder))) throw error;
    });
    return { folder, parts };
  } catch (error) {
    const { code = '', syscall } = error as NodeJS.ErrnoException;
    if (syscall !== 'mkdir' && !/^(ENOSPC|EDQUOT|EROFS|EFBIG)$/.test(code)) throw error;
    throw new UserError(
      `${original} could not be unpacked into ${dirname(folder)} (${messageOf(error)}). Free some space there, or set PRM_LENS_CACHE to another folder.`,
    );
  } finally {
    await remove(partial).catch(() => undefined);
  }
}
