import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { UserError } from '../domain/errors';
import { manifestKind, sidecarsOf } from '../domain/export-sidecars';
import { compareCodePoints } from '../domain/ordering';
import { isMarked } from '../platform/output-mark';
import { holdsRecords, readHead } from './containers/packing';

export const linesEnding = /\.(jsonl|ndjson)$/i;

/** Also what macOS adds to archives and to other systems' disks. */
export function isHidden(name: string): boolean {
  return name.startsWith('.') || name === '__MACOSX';
}

export function hasManifest(path: string): boolean {
  const { manifest } = sidecarsOf(path, 'raw');
  return existsSync(manifest) && isFile(manifest) && readHead(manifest).includes(manifestKind);
}

function isOutput(path: string): boolean {
  return hasManifest(path) || isMarked(path);
}

type FileTest = (path: string) => boolean;

/** The files of the first kind that the folder has, so that no data is read in two forms. */
function dataFilesIn(folder: string, names: string[], leftOut: FileTest): string[] {
  const files = names
    .filter((name) => !isHidden(name) && !(/\.gz$/i.test(name) && names.includes(name.slice(0, -3))))
    .map((name) => join(folder, name));
  const kinds: FileTest[] = [
    (path) => linesEnding.test(path.replace(/\.gz$/i, '')),
    (path) => /\.parquet$/i.test(path),
    (path) =>
      /\.json\.gz$/i.test(path) || (/\.json$/i.test(path) && isFile(path) && holdsRecords(readHead(path))),
  ];
  for (const isOfKind of kinds) {
    const found = files.filter((path) => isOfKind(path) && isFile(path) && !leftOut(path));
    if (found.length > 0) return found;
  }
  return [];
}

function isFile(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UserError(`${path} is a link to a file that does not exist.`);
  return stats.isFile();
}

function filesInFolder(folder: string, leftOut: FileTest): string[] {
  const names = readdirSync(folder);
  const child = (name: string): string[] =>
    names.filter((each) => each.toLowerCase() === name).map((each) => join(folder, each));
  const inside = (name: string): string[] =>
    child(name).flatMap((path) => (isFile(path) ? [] : filesInFolder(path, leftOut)));
  const ways = [
    () => inside('annotations'),
    () => child('annotations.zip'),
    () => dataFilesIn(folder, names, leftOut),
    // Where the hub keeps a data set's Parquet files.
    () => inside('data'),
  ];
  for (const way of ways) {
    const files = way();
    if (files.length > 0) return files;
  }
  return [];
}

function filesAt(path: string, leftOut: FileTest): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UserError(`${path} does not exist.`);
  if (stats.isFile()) return [path];
  if (!stats.isDirectory())
    throw new UserError(`${path} is not an ordinary file. Save the data to a file first.`);
  // A folder that holds nothing but outputs was opened for their sake.
  for (const test of [leftOut, () => false]) {
    const files = filesInFolder(path, test);
    if (files.length > 0) return files;
  }
  throw new UserError(
    `${path} holds no .jsonl, .json or .parquet file of rollouts, and no annotations folder or annotations.zip.`,
  );
}

/** The order in which the BIS authors' script takes a folder's files. */
export function compareDataFiles(a: string, b: string): number {
  return compareCodePoints(basename(a), basename(b)) || compareCodePoints(a, b);
}

/** The user's files behind files and folders, each once. A folder's outputs are not among them. */
export function listDataFiles(paths: readonly string[], leftOut: FileTest = isOutput): string[] {
  const files = new Map(
    paths.flatMap((path) => filesAt(resolve(path), leftOut)).map((file) => [realpathSync(file), file]),
  );
  return [...files.values()].sort(compareDataFiles);
}

/** The marked outputs that `listDataFiles` leaves out. Exports are not among them: their manifests show what they are. */
export function outputsLeftOut(paths: readonly string[]): string[] {
  const read = new Set(listDataFiles(paths));
  return listDataFiles(paths, hasManifest).filter((path) => !read.has(path) && isMarked(path));
}
