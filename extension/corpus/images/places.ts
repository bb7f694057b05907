import { readdirSync, realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unwatchedJob } from '../../domain/job';
import { readCached, writeCached } from '../disk-cache';
import { fileState } from '../file-state';
import { corpusWorkers } from '../workers';
import type { ZipListing } from './zip-reading';

export interface ImageFile {
  /** A real path, or an archive's path and an entry's name. */
  location: string;
  size: number;
  /** Changes when the content does. */
  signature: string;
  read: () => Promise<Buffer>;
}

/** A folder, or a folder inside an archive. */
export interface Place {
  name: string;
  find: (relativePath: string) => ImageFile | undefined;
  /** The names directly inside. */
  children: () => string[];
}

export function fileAt(path: string): ImageFile | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    const location = realpathSync.native(path);
    return {
      location,
      size: stats.size,
      signature: `${stats.size}:${stats.mtimeMs}`,
      read: () => readFile(location),
    };
  } catch {
    // Another machine's path may run through a file or a closed folder, or be no legal path here.
    return undefined;
  }
}

function folderPlace(folder: string): Place {
  let children: string[] | undefined;
  return {
    name: folder,
    find: (path) => fileAt(join(folder, path)),
    children: () => (children ??= readdirSync(folder)),
  };
}

async function listingOf(path: string, signature: string): Promise<ZipListing> {
  const key = { kind: 'zip', path, signature };
  let listing = readCached<ZipListing>(key);
  if (listing) return listing;
  for await ([listing] of corpusWorkers.map('listZip', [path], unwatchedJob.signal))
    await writeCached(key, listing);
  return listing as ZipListing;
}

async function zipPlaces(path: string): Promise<Place[]> {
  const signature = fileState(path)?.signature ?? '';
  const { names, numbers } = await listingOf(path, signature);
  const entries = new Map(names.map((name, index) => [name, index]));
  return ['', 'images/'].map((prefix): Place => {
    let children: string[] | undefined;
    const inside = (): string[] =>
      names
        .filter((name) => name.startsWith(prefix))
        .map((name) => name.slice(prefix.length).split('/', 1)[0]);
    return {
      name: `${path}!/${prefix}`.replace(/\/$/, ''),
      children: () => (children ??= [...new Set(inside())]),
      find(relativePath) {
        const index = entries.get(prefix + relativePath);
        if (index === undefined) return undefined;
        const [headerOffset, compressedSize, size, method] = numbers.subarray(4 * index, 4 * index + 4);
        const read = async (): Promise<Buffer> =>
          (await import('./zip-reading')).readZipEntry(path, { headerOffset, compressedSize, size, method });
        return { location: `${path}!/${prefix}${relativePath}`, size, signature, read };
      },
    };
  });
}

/** A folder with its `images` folder. */
export function foldersAt(base: string): Place[] {
  return [base, join(base, 'images')]
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory())
    .map(folderPlace);
}

/** The archive that `base` is, or the `images.zip` that it holds. */
export function archiveAt(base: string): { path: string; open: () => Promise<Place[]> } | undefined {
  const path = /\.zip$/i.test(base) ? base : join(base, 'images.zip');
  let places: Promise<Place[]> | undefined;
  return fileAt(path) && { path, open: () => (places ??= zipPlaces(path)) };
}
