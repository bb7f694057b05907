import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import { compareCodePoints } from '../domain/ordering';

export interface SourceFile {
  /** The name of the source, for rows that do not name their own. */
  name: string;
  /** The user's file. */
  path: string;
  /** The JSON Lines that are read: the user's file itself, unless that has to be unpacked. */
  linesPath: string;
}

const dataEnding = /\.(jsonl|ndjson)$/i;

function filesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UserError(`${path} does not exist.`);
  if (stats.isFile()) return [path];
  if (!stats.isDirectory())
    throw new UserError(`${path} is not an ordinary file. Save the data to a file first.`);
  const names = readdirSync(path);
  if (names.includes('annotations')) return filesAt(join(path, 'annotations'));
  const files = names
    .filter((name) => dataEnding.test(name) && !name.startsWith('.'))
    .map((name) => join(path, name));
  if (files.length === 0) throw new UserError(`${path} holds no .jsonl file and no annotations folder.`);
  return files;
}

/** The user's files behind files and folders, each once, in code-point order of their names. */
export function listDataFiles(paths: readonly string[]): string[] {
  const files = new Map(
    paths.flatMap((path) => filesAt(resolve(path))).map((file) => [realpathSync(file), file]),
  );
  return [...files.values()].sort(
    (a, b) => compareCodePoints(basename(a), basename(b)) || compareCodePoints(a, b),
  );
}

export function findSourceFiles(paths: readonly string[], job: Job): Promise<SourceFile[]> {
  job.signal.throwIfAborted();
  const files = listDataFiles(paths);
  const stems = files.map((path) => basename(path).replace(dataEnding, ''));
  return Promise.resolve(
    files.map((path, index) => {
      const unique = stems.indexOf(stems[index]) === stems.lastIndexOf(stems[index]);
      return {
        name: unique ? stems[index] : `${basename(dirname(path))}/${basename(path)}`,
        path,
        linesPath: path,
      };
    }),
  );
}
