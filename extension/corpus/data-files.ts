import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { UserError } from '../domain/errors';
import { manifestKind, sidecarsOf } from '../domain/export-sidecars';
import { compareCodePoints } from '../domain/ordering';
import { holdsRecords, readHead } from './containers/packing';

export const linesEnding = /\.(jsonl|ndjson)$/i;

/** Also what macOS adds to archives and to other systems' disks. */
export function isHidden(name: string): boolean {
  return name.startsWith('.') || name === '__MACOSX';
}

function isExport(path: string, neighbours: string[]): boolean {
  const { manifest } = sidecarsOf(path, 'raw');
  return (
    neighbours.includes(basename(manifest)) && isFile(manifest) && readHead(manifest).includes(manifestKind)
  );
}

/** The files of the first kind that the folder has, so that no data is read in two forms. */
function dataFilesIn(folder: string, names: string[]): string[] {
  const files = names
    .filter((name) => !isHidden(name) && !(/\.gz$/i.test(name) && names.includes(name.slice(0, -3))))
    .map((name) => join(folder, name));
  const kinds: ((path: string) => boolean)[] = [
    (path) => linesEnding.test(path.replace(/\.gz$/i, '')),
    (path) => /\.parquet$/i.test(path),
    (path) =>
      /\.json\.gz$/i.test(path) || (/\.json$/i.test(path) && isFile(path) && holdsRecords(readHead(path))),
  ];
  for (const isOfKind of kinds) {
    const found = files.filter((path) => isOfKind(path) && isFile(path));
    // A subset that was written beside its sources must not count as one of them the next time.
    const sources = found.filter((path) => !isExport(path, names));
    if (found.length > 0) return sources.length > 0 ? sources : found;
  }
  return [];
}

function isFile(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UserError(`${path} is a link to a file that does not exist.`);
  return stats.isFile();
}

function filesInFolder(folder: string): string[] {
  const names = readdirSync(folder);
  const child = (name: string): string[] =>
    names.filter((each) => each.toLowerCase() === name).map((each) => join(folder, each));
  const inside = (name: string): string[] =>
    child(name).flatMap((path) => (isFile(path) ? [] : filesInFolder(path)));
  const ways = [
    () => inside('annotations'),
    () => child('annotations.zip'),
    () => dataFilesIn(folder, names),
    // Where the hub keeps a data set's Parquet files.
    () => inside('data'),
  ];
  for (const way of ways) {
    const files = way();
    if (files.length > 0) return files;
  }
  return [];
}

function filesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UserError(`${path} does not exist.`);
  if (stats.isFile()) return [path];
  if (!stats.isDirectory())
    throw new UserError(`${path} is not an ordinary file. Save the data to a file first.`);
  const files = filesInFolder(path);
  if (files.length > 0) return files;
  throw new UserError(
    `${path} holds no .jsonl, .json or .parquet file of rollouts, and no annotations folder or annotations.zip.`,
  );
}

/** The order in which the BIS authors' script takes a folder's files. */
export function compareDataFiles(a: string, b: string): number {
  return compareCodePoints(basename(a), basename(b)) || compareCodePoints(a, b);
}

/** The user's files behind files and folders, each once. */
export function listDataFiles(paths: readonly string[]): string[] {
  const files = new Map(
    paths.flatMap((path) => filesAt(resolve(path))).map((file) => [realpathSync(file), file]),
  );
  return [...files.values()].sort(compareDataFiles);
}
