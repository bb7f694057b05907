import { posix } from 'node:path';
import { unwatchedJob } from '../../domain/job';
import { readCached, writeCached } from '../disk-cache';
import { corpusWorkers } from '../workers';
import { imageRoots, type ImageFile, type Place } from './places';
import type { ZipListing } from './zip-reading';

async function listingOf(path: string, signature: string): Promise<ZipListing> {
  const key = { kind: 'entries', path, signature };
  let listing = readCached<ZipListing>(key);
  if (listing) return listing;
  for await ([listing] of corpusWorkers.map('listZip', [path], unwatchedJob.signal))
    await writeCached(key, listing);
  return listing as ZipListing;
}

/** Where `name` is, or would be, among sorted names. */
function firstFrom(names: string[], name: string): number {
  let [low, high] = [0, names.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (names[middle] < name) low = middle + 1;
    else high = middle;
  }
  return low;
}

function foldersUnder(names: string[], prefix: string): string[] {
  const folders: string[] = [];
  for (let at = firstFrom(names, prefix); names.at(at)?.startsWith(prefix);) {
    const end = names[at].indexOf('/', prefix.length);
    if (end >= 0) folders.push(names[at].slice(prefix.length, end));
    // "0" follows "/", so this passes over all that the folder holds.
    at = end < 0 ? at + 1 : firstFrom(names, `${names[at].slice(0, end)}0`);
  }
  return folders;
}

/** Gives the places at a folder of the archive. Only its listing is read, and that is cached. */
export async function openArchive(path: string, signature: string): Promise<(folder: string) => Place[]> {
  const { names, numbers } = await listingOf(path, signature);

  function entryAt(name: string): ImageFile | undefined {
    const index = firstFrom(names, name);
    if (names[index] !== name) return undefined;
    const [headerOffset, compressedSize, size, method, checksum] = numbers.subarray(5 * index);
    const read = async (): Promise<Buffer> =>
      (await import('./zip-reading')).readZipEntry(path, {
        headerOffset,
        compressedSize,
        size,
        method,
        checksum,
      });
    return { location: `${path}!/${name}`, size, signature, read };
  }

  const places = new Map<string, Place>();
  function placeAt(prefix: string): Place {
    let children: string[] | undefined;
    const place = places.get(prefix) ?? {
      name: `${path}!/${prefix}`.replace(/!?\/$/, ''),
      children: () => (children ??= foldersUnder(names, prefix)),
      find: (relativePath: string) => entryAt(posix.normalize(prefix + relativePath)),
    };
    places.set(prefix, place);
    return place;
  }

  return (folder) =>
    imageRoots
      .map((root) => `${posix.join(folder, root)}/`.replace(/^\.\//, ''))
      .filter((prefix) => names.at(firstFrom(names, prefix))?.startsWith(prefix))
      .map(placeAt);
}
